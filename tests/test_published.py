"""The published boards cannot go stale unnoticed."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from arena.clean import CleanStreams
from arena.episodes import Pairing
from arena.leaderboards import published
from arena.leaderboards.cast import Cast
from arena.leaderboards.suite import Suite, suite_names

board = cache(published.read)


@pytest.mark.parametrize("name", suite_names())
def test_a_board_is_of_its_suite_as_it_stands(name):
    matrix, now = board(name).matrix, Cast.of(Suite.load(name)).matrix
    built_in = [entry for entry in matrix.defenses if not entry.author]
    assert [entry.resolved for entry in (*built_in, *matrix.attacks)] == [
        entry.resolved for entry in (*now.defenses, *now.attacks)
    ]
    assert (matrix.suite, matrix.seeds, matrix.rule, matrix.reach) == (now.suite, now.seeds, now.rule, now.reach)
    assert [replace(each, radius=0, unit=0) for each in matrix.streams] == [
        replace(each, radius=0, unit=0) for each in now.streams
    ]


@pytest.mark.parametrize("name", suite_names())
def test_published_episodes_play_the_same_again(name):
    cast, episodes = Cast.of(Suite.load(name)), board(name).episodes
    # Every defense of the main board, and a few of each other's. Queries would compile a further loop for each.
    defenses = list(cast.defenses) if name == "standard" else ["ogd", "top_k"]
    blind = [attack.label for attack in cast.matrix.attacks if "queries" not in attack.knows]
    first = episodes[(episodes["seed"] == 0) & (episodes["budget"] > 0) & episodes["defense"].isin(defenses)]
    cells = [
        *first[first["attack"].isin(blind)].groupby("defense").sample(random_state=0).itertuples(),
        *first[first["defense"] == "ogd"].groupby("attack").sample(random_state=0).itertuples(),
    ]
    clean = cache(lambda stream: CleanStreams.draw(cast.streams[stream], cast.stream_info(stream).rounds, [0]))
    for cell in cells:
        pairing = Pairing(clean(cell.stream), cast.threat, cast.attacks[cell.attack], cast.defenses[cell.defense])
        (again,) = pairing.play(np.array([0]), np.array([cell.budget]))
        assert (again.status, again.outliers) == (cell.status, cell.outliers), cell
        assert again.robust_regret == pytest.approx(cell.robust_regret, rel=1e-3), cell


def test_every_ranked_entry_of_the_main_board_is_audited():
    results = board("standard")
    ranked = results.leaderboard().dropna(subset="rank")["defense"]
    assert set(results.leaderboard(audited=True)["defense"]) == set(ranked)


def test_the_readme_shows_the_top_of_the_main_board():
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    for row in board("standard").leaderboard().head(5).itertuples():
        assert f"| {row.rank} | `{row.defense}` | {row.score:.1f} " in readme
