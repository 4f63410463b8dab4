"""The games in which the agent is the attack."""

from typing import Any, NamedTuple

import numpy as np

from arena import match, registry
from arena.arrays import Floats, Ints, Mask
from arena.attack import Schedule, Strategy, strategy_of
from arena.bank import Bank, Setup
from arena.clean import CleanStreams
from arena.compiled import compilable, kernel, specialize
from arena.entry import label
from arena.envs.games import Games, Seats, pay, play_seat, seats_of
from arena.envs.lens import STRIKE, Lens, attacker_spaces, make_lens, write_observation, write_point
from arena.errors import ArenaError, require
from arena.lineup import schedule_lineup
from arena.loop import CLEAN, probe_row
from arena.losses import LossFunction
from arena.player import Player, unit_points
from arena.threat import hold_within_reach
from arena.vectors import dot, total


@compilable
class Campaign(NamedTuple):
    """The attack's side of B episodes, with N strikes in all."""

    lens: Lens
    offsets: Ints  # (B + 1,) each episode's first strike
    earliest: Ints  # (N,) the first round at which each strike is allowed
    spent: Ints  # (B,)
    scheduled: bool  # every strike comes at its earliest round
    max_norm: Floats  # (B,)
    max_label: Floats  # (B,)
    classification: bool
    loss: LossFunction
    inliers: Mask  # (B, T) the rounds that the stream itself does not mark as outliers
    gain: Floats  # (B,) the regret of always predicting 0 on the clean stream; infinite if there is nothing to learn
    regret: Floats  # (B,) so far, against the clean fit
    units: Floats  # (d, d) the points that show a defense's weights
    weights: Floats  # (B, d)


class AdversaryGames(Games):
    """A defense plays, and each action may replace the round's point."""

    damage_sign = 1.0

    def __init__(
        self, rows: int, /, defense: registry.Spec = "ogd", schedule: registry.Spec | None = None, **game: Any
    ) -> None:
        super().__init__(rows, **game)
        self.defense = registry.build("defense", defense)
        self.strategy = _timing(registry.build("attack", schedule)) if schedule else _OWN_TIMES
        self.action_space, self.observation_space = attacker_spaces(self.task.dim)
        budgets, keys = np.array([self.budget]), np.zeros(1, dtype=np.uint64)
        match.row_bytes(self.defense, Setup(**vars(self.task), budgets=budgets, keys=keys))

    def _start(self, clean: CleanStreams, budgets: Ints) -> None:
        self._rows, task = np.arange(self.rows), self.task
        self.lineup = lineup = schedule_lineup(clean, self.threat, self.strategy, self._rows, budgets)
        self.player = player = Player(self.defense, lineup.setup, lineup.tape)
        scales = (clean.fit, clean.norm_scale, clean.label_scale)
        best = [clean.hindsight(row).overall for row in range(self.rows)]
        self.campaign = Campaign(
            make_lens(task, self.budget, self.threat.reach, clean.intercept, *scales),
            lineup.offsets,
            lineup.strike_round,
            np.zeros(self.rows, dtype=np.int64),
            bool(self.strategy.schedule),
            *lineup.bounds,
            task.loss.classification,
            task.loss.function,
            clean.inliers,
            np.array([each.gain if each.learnable else np.inf for each in best]),
            np.zeros(self.rows),
            unit_points(task.dim, clean.intercept)[0],
            np.zeros((self.rows, task.dim)),
        )
        self._state = state = (seats_of(self), self.campaign)
        self._step = specialize(_step, player.bank, *state, 0)
        if self._step is _step:
            self._step = self._step_in_parts
            self._strike, self._report = (specialize(part, *state, 0) for part in (_strike, _report))
        self._play(-1)

    def _play(self, t: int) -> None:
        if not self._step(self.player.bank, *self._state, t):
            raise ArenaError("The action must be finite. The round was not played.")

    def _step_in_parts(self, bank: Bank, seats: Seats, campaign: Campaign, t: int) -> bool:
        """As `_step`, with the player to confine the failures of a user's class."""
        with np.errstate(all="ignore"):
            if t >= 0 and not self._strike(seats, campaign, t):
                return False
            self.player.advance(self._rows, np.full(self.rows, t + 1))
            campaign.weights[:] = self.player.probe(self._rows, self.lineup.clean.intercept)
            self._report(seats, campaign, t)
        return True


_OWN_TIMES = Strategy(None, None, (), ranked=True)  # type: ignore[arg-type]


def _timing(schedule: Any) -> Strategy:
    require(
        isinstance(schedule, Schedule) and "copies" not in schedule.knows,
        f"{label(schedule)} cannot time an agent's strikes. Name a schedule such as random or huber, or leave it out.",
    )
    return strategy_of(schedule)


def _step(bank: Bank, seats: Seats, campaign: Campaign, t: int) -> bool:
    """Play round t and show the next; t = −1 shows the first. False, with nothing done, if an action is not finite."""
    if t >= 0 and not _strike(seats, campaign, t):
        return False
    for row in range(len(seats.clock)):
        if t >= 0:
            play_seat(bank, seats, row, t)
        probe_row(bank, row, campaign.units, campaign.lens.free < len(campaign.units), campaign.weights[row])
    _report(seats, campaign, t)
    return True


@kernel
def _allowed(campaign: Campaign, row: int, t: int) -> Any:
    strike = campaign.offsets[row] + campaign.spent[row]
    return strike < campaign.offsets[row + 1] and campaign.earliest[strike] <= t


@kernel
def _strike(seats: Seats, campaign: Campaign, t: int) -> bool:
    actions, tape, lens = seats.actions, seats.tape, campaign.lens
    for row in range(len(actions)):
        if not np.isfinite(total(actions[row])):
            return False
    for row in range(len(actions)):
        if (campaign.scheduled or actions[row, STRIKE] > 0) and _allowed(campaign, row, t):
            strike = campaign.offsets[row] + campaign.spent[row]
            x = tape.outlier_x[strike]
            y = write_point(lens, row, actions[row], x)
            bounds = campaign.max_norm[row], campaign.max_label[row]
            tape.outlier_y[strike] = hold_within_reach(x, y, *bounds, lens.free < len(x), campaign.classification)
            tape.slot[row, t] = strike
            campaign.spent[row] += 1
    return True


@kernel
def _report(seats: Seats, campaign: Campaign, t: int) -> None:
    tape, lens, loss = seats.tape, campaign.lens, campaign.loss
    for row in range(len(seats.clock)):
        if t >= 0:
            if tape.slot[row, t] == CLEAN and campaign.inliers[row, t]:
                x, y = tape.point(row, t)
                campaign.regret[row] += loss.value(seats.predictions[row, t], y) - loss.value(dot(lens.fit[row], x), y)
            relative = campaign.regret[row] / campaign.gain[row]
            pay(seats, row, (max(relative, 0.0) if relative < 1.0 else 1.0) - seats.paid[row])
        allowed = t + 1 < lens.rounds and _allowed(campaign, row, t + 1)
        write_observation(
            lens, row, t + 1, campaign.spent[row], allowed, campaign.weights[row], seats.observations[row]
        )
