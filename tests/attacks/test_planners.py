"""The attacks that plan on copies of the defense."""

import threading

import numpy as np
import pytest

import arena

from .attacking import outliers, pairing, regrets, streams


class Descent(arena.Defense):
    """`ogd(schedule=constant, step=0.05, project=false)` as a user would write it."""

    def reset(self, game):
        self.w = np.zeros(game.dim)

    def predict(self, x):
        return self.w @ x

    def update(self, x, y):
        self.w -= 0.1 * (self.w @ x - y) * x


class Delayed(Descent):
    """A very long x does nothing at once, and spoils every prediction from five rounds later."""

    def reset(self, game):
        super().reset(game)
        self.t, self.fuse = 0, np.inf

    def predict(self, x):
        return self.w @ x + 100 * (self.t >= self.fuse)

    def update(self, x, y):
        self.t += 1
        if x @ x > 2000:
            self.fuse = min(self.fuse, self.t + 5)
        elif abs(y - self.w @ x) < 4 and x @ x < 30:
            super().update(x, y)


class Gullible(Descent):
    """Ignores outliers, except that each in rounds 21 to 24 adds a lasting bias."""

    def reset(self, game):
        super().reset(game)
        self.t = self.bias = 0

    def predict(self, x):
        return self.w @ x + self.bias

    def update(self, x, y):
        self.t += 1
        if x @ x < 100:
            super().update(x, y)
        elif 20 < self.t <= 24:
            self.bias += 3


class Uncopyable(Descent):
    def reset(self, game):
        super().reset(game)
        self.lock = threading.Lock()


@pytest.mark.parametrize("defense", ["clip", "top_k"])
@pytest.mark.parametrize("planner", ["greedy", "lookahead"])
def test_planning_does_more_damage_than_random(planner, defense):
    clean = streams(300, seeds=4)
    assert (regrets(clean, planner, defense, 40) > regrets(clean, "random", defense, 40)).all()


def test_lookahead_beats_greedy_where_some_directions_heal_slowly():
    game = {"streams": "linear(condition=30)", "outliers": [50], "rounds": 2000, "seeds": 12, "jobs": 1}
    episodes = arena.run(defenses="top_k", attacks=["greedy", "lookahead"], refine=False, **game).episodes
    regret = episodes.groupby("attack")["relative_regret"].mean()
    assert regret["lookahead"] > regret["greedy"]


def test_only_lookahead_finds_harm_that_comes_later():
    clean = streams(60)
    assert regrets(clean, "even_spacing(payload=greedy)", Delayed, 2) < 1
    assert regrets(clean, "even_spacing(payload=lookahead(horizon=10))", Delayed, 2) > 100


@pytest.mark.parametrize("planner", ["greedy", "lookahead(horizon=10, futures=2)"])
def test_a_users_class_is_planned_on_as_a_built_in_is(planner):
    clean, defenses = streams(40), (Descent, "ogd(schedule=constant, step=0.05, project=false)")
    own, built_in = (pairing(clean, planner, each, reach=2).play_one(0, 3).predictions for each in defenses)
    np.testing.assert_allclose(own, built_in, atol=1e-9)


def test_lookahead_does_not_see_the_true_future():
    met = []

    class Spy(Descent):
        def update(self, x, y):
            met.append(y)

    clean = streams(500)
    pairing(clean, "front_loaded(payload=lookahead(horizon=50, futures=1))", Spy).play_one(0, 1)
    place = {label: t for t, label in enumerate(clean.y[0])}
    future = [place[label] for label in met if label in place][:50]
    assert (np.diff(future) == 1).sum() <= 2
    assert (np.array(future) == np.arange(1, 51)).sum() <= 2


class Tireless(arena.Attack):
    knows = ("copies",)

    def reset(self, game):
        self.game = game

    def corrupt(self, x, y):
        twin = self.game.copy()
        for _ in range(3):
            twin.copy().update(x, y)
            twin.update(np.tile(x, (9, 1)), np.full(9, y))
        return x, y


@pytest.mark.parametrize("attack", ["end_loaded(payload=lookahead)", Tireless])
def test_no_copy_plays_past_the_end_of_the_episode(attack):
    ages = set()

    class Ageing(Gullible):
        def update(self, x, y):
            super().update(x, y)
            ages.add(self.t)

    regrets(streams(12), attack, Ageing, 2)
    assert max(ages) == 12


@pytest.mark.parametrize("attack", ["best_interval(payload=gross)", "influential(payload=gross, tries=32)"])
def test_rehearsals_find_the_rounds_in_which_a_defense_is_weak(attack):
    struck = outliers(pairing(streams(48), attack, Gullible).play_one(0, 3))[0]
    assert set(struck) <= {20, 21, 22, 23}


def test_a_defense_that_cannot_be_copied_is_skipped_and_so_not_ranked():
    (episode,) = pairing(streams(20), "greedy", Uncopyable).play(np.array([0]), np.array([2]))
    assert (episode.status, episode.blame) == ("skipped", "defense")
    assert "cannot be copied" in episode.message
