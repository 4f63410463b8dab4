"""Payloads that answer the defense's present predictor, and so can be compiled into its loop."""

from abc import abstractmethod
from typing import Protocol

import numpy as np

from arena.arrays import Floats, Ints
from arena.attack import Payload
from arena.bank import Bank
from arena.compiled import specialize
from arena.lineup import Lineup, Placing
from arena.loop import Tape, advance_row, probe_row
from arena.player import Player, unit_points
from arena.strikes import Strikes

_LONG_ROUNDS = 2000  # shorter episodes would not repay one more compilation for each defense


class Response(Protocol):
    def respond(self, weights: Floats, norm_scale: float, label_scale: float, x: Floats) -> float:
        """Write the outlier's features into x (d,), and return its label."""


class Reflex(Payload):
    """A payload that needs nothing but the predictor that queries show, and the clean scales."""

    knows = ("queries",)

    @abstractmethod
    def response(self, strikes: Strikes) -> Response:
        """The rule, for the game that `strikes` are of."""

    def craft(self, strikes: Strikes) -> tuple[Floats, Floats]:
        weights = strikes.weights()
        x, y = np.empty_like(weights), np.empty(len(weights))
        arguments = (self.response(strikes), weights, strikes.norm_scale, strikes.label_scale, x, y)
        specialize(_respond_all, *arguments)(*arguments)
        return x, y


def play_compiled(payload: Payload, lineup: Lineup, player: Player) -> bool:
    """Place every strike in one compiled call, if that is possible and worth it."""
    clean = lineup.clean
    if not (isinstance(payload, Reflex) and player.compiled and clean.task.rounds >= _LONG_ROUNDS):
        return False
    response = payload.response(Strikes(lineup, np.arange(0)))
    scales = np.stack([clean.norm_scale, clean.label_scale], axis=1)[lineup.tape.source]
    probing = (unit_points(clean.task.dim, clean.intercept)[0], np.empty(clean.task.dim))
    arguments = (player.bank, lineup.tape, player.clock, player.predictions, lineup.placing, response, scales)
    with player.timed():
        specialize(_strike_all, *arguments, *probing)(*arguments, *probing)
    return True


def _respond_all(response: Response, weights: Floats, norms: Floats, labels: Floats, x: Floats, y: Floats) -> None:
    for i in range(len(y)):
        y[i] = response.respond(weights[i], norms[i], labels[i], x[i])


def _strike_all(
    bank: Bank,
    tape: Tape,
    clock: Ints,
    predictions: Floats,
    placing: Placing,
    response: Response,
    scales: Floats,
    units: Floats,
    weights: Floats,
) -> None:
    for strike in range(len(placing.rows)):
        row = placing.rows[strike]
        advance_row(bank, tape, row, placing.rounds[strike], clock, predictions)
        probe_row(bank, row, units, placing.intercept, weights)
        placing.land(tape, strike, response.respond(weights, scales[row, 0], scales[row, 1], tape.outlier_x[strike]))
