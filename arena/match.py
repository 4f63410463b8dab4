"""One batch of episodes, from the attack's plan to the scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from arena import limits
from arena.arrays import Floats, Ints
from arena.attack import Attack, Strategy
from arena.attack_game import UserAttack
from arena.bank import Learner, Setup, state_bytes
from arena.clean import CleanStreams
from arena.errors import NotApplicableError
from arena.failures import Failure, referee
from arena.lineup import Lineup, schedule_lineup
from arena.player import LockstepPlayer, Player
from arena.reflex import play_compiled
from arena.scores import Scores, score
from arena.strikes import Strikes
from arena.threat import Threat

_CRAFT_VALUES = 2**15  # payloads work on this many numbers at a time, to stay in the cache


@dataclass(frozen=True)
class Match:
    """A played batch."""

    lineup: Lineup
    predictions: Floats  # (B, T)
    scores: Scores
    seconds: float  # that the defense played


def prepare(
    clean: CleanStreams,
    threat: Threat,
    strategy: Strategy | None,
    sources: Ints,
    budgets: Ints,
    defense: Learner,
) -> Lineup:
    """The lineup of the rows `sources` (B,) and `budgets` (B,). If the attack is oblivious it serves every defense."""

    def rehearse(source: int, budget: int, candidates: Sequence[Ints]) -> Floats:
        assert strategy
        times = [threat.admit(wishes, budget, clean.task.rounds) for wishes in candidates]
        spent = np.full(len(times), budget)
        trial = Lineup(clean, threat, np.full(len(times), source), spent, times, spent)
        return play(_with_oblivious_outliers(trial, strategy), strategy, defense).scores.robust_regret

    may_rehearse = strategy and "copies" in strategy.knows
    lineup = schedule_lineup(clean, threat, strategy, sources, budgets, rehearse if may_rehearse else None)
    return _with_oblivious_outliers(lineup, strategy)


def play(lineup: Lineup, strategy: Strategy | None, defense: Learner, lockstep: bool = False) -> Match:
    """Play a prepared lineup. With `lockstep`, one instance of a `BatchDefense` plays all its rows."""
    failures: dict[int, Failure] = {}
    with referee.turn_of("defense", referee.next_batch()):
        player = (LockstepPlayer if lockstep else Player)(defense, lineup.setup, lineup.tape, lineup.names)
        if strategy and isinstance(strategy.payload, Attack):
            for row in np.flatnonzero(lineup.budgets).tolist():
                if failure := UserAttack(strategy, lineup, player, row).play(lineup.clean.task.rounds):
                    failures[row] = failure
        elif strategy and adapts(strategy) and not play_compiled(strategy.payload, lineup, player):
            _play_adaptive(lineup, strategy, player)
        predictions = player.finish()
    return Match(lineup, predictions, score(lineup, predictions, failures | player.failures), player.seconds)


def row_bytes(defense: Learner, setup: Setup) -> int:
    """The state of one episode, at the setup's largest budget. Raises NotApplicableError if it cannot be played."""
    try:
        size = state_bytes(defense.build_bank(replace(setup, budgets=setup.budgets.max()[None], keys=setup.keys[:1])))
    except MemoryError:
        size = limits.ROW_BYTES + 1
    if size > limits.ROW_BYTES:
        raise NotApplicableError("one episode would hold more than 1 GiB; play fewer rounds or features")
    return size


def adapts(strategy: Strategy) -> bool:
    """Whether the outliers are placed during play, and not by `prepare`."""
    return isinstance(strategy.payload, Attack) or bool({"queries", "copies"} & set(strategy.payload.knows))


def _with_oblivious_outliers(lineup: Lineup, strategy: Strategy | None) -> Lineup:
    if strategy and not adapts(strategy):
        count, step = len(lineup.strike_row), max(_CRAFT_VALUES // lineup.clean.task.dim, 1)
        with referee.turn_of("attack"), np.errstate(all="ignore"):
            for start in range(0, count, step):
                which = np.arange(start, min(start + step, count))
                lineup.place(which, *strategy.payload.craft(Strikes(lineup, which)))
    return lineup


def _play_adaptive(lineup: Lineup, strategy: Strategy, player: Player) -> None:
    """All rows play up to their first strike, the payload crafts those together, and so on to the last."""
    ordinals = np.arange(len(lineup.strike_row)) - lineup.offsets[lineup.strike_row]
    waves = lineup.strike_round if player.lockstep else ordinals
    order = np.argsort(waves, kind="stable")
    with referee.turn_of("attack"), np.errstate(all="ignore"):
        for which in np.split(order, np.flatnonzero(np.diff(waves[order])) + 1) if len(order) else ():
            strikes = Strikes(lineup, which, player)
            player.advance(strikes.rows, strikes.round)
            lineup.place(which, *strategy.payload.craft(strikes))
