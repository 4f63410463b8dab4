"""The best linear predictor in hindsight."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from arena import solvers
from arena.arrays import Floats, Mask
from arena.compiled import specialize
from arena.losses import ABSOLUTE, HINGE, LINEAR, LOGISTIC, SQUARED, Formula, Loss

_WELL_POSED = 1e-5  # the least ratio of eigenvalues at which a Gram matrix keeps enough digits


class Comparator(NamedTuple):
    """The best predictor on some rounds."""

    weights: Floats  # (d,)
    gain: float  # the robust regret of always predicting 0
    zero_loss: float  # the summed loss of always predicting 0
    learnable: bool  # the gain is more than rounding error


class Hindsight:
    """The comparators of subsets of the points x (n, d) and y (n,). What the subsets share is worked out once."""

    def __init__(self, x: Floats, y: Floats, loss: Loss, radius: float) -> None:
        self.y, self.loss, self.radius = y, loss, radius
        self.code = loss.function.code if isinstance(loss.function, Formula) else None
        self.x, self.basis, self.gram = x, np.eye(x.shape[1]), x.T @ x
        spectrum = np.linalg.eigvalsh(self.gram)
        if len(x) and spectrum[0] <= _WELL_POSED * spectrum[-1]:
            # A rotation keeps the ball, drops collinear directions, and leaves only harmless column scales.
            _, singular, rotation = np.linalg.svd(np.linalg.qr(x, mode="r"), full_matrices=False)
            self.basis = rotation[singular > 1e-14 * singular[0]].T
            self.x = x @ self.basis
            self.gram = self.x.T @ self.x
        self.moment = y @ self.x
        self.zero_losses = np.asarray(loss.value(np.zeros_like(y), y), dtype=np.float64)
        self._floors, self._label_floor = _WELL_POSED * self.gram.diagonal(), _WELL_POSED * self.zero_losses.sum()

    @cached_property
    def overall(self) -> Comparator:
        """The comparator of all the points."""
        return self._solve(np.ones(len(self.y), dtype=bool), np.zeros(self.x.shape[1]))

    def best(self, kept: Mask) -> Comparator:
        """The comparator of the points that `kept` (n,) marks."""
        if np.count_nonzero(kept) == len(kept):
            return self.overall
        start = self.overall.weights @ self.basis if self.code == LOGISTIC else np.zeros(self.x.shape[1])
        return self._solve(kept, start)

    def _solve(self, kept: Mask, start: Floats) -> Comparator:
        zero_loss = float(self.zero_losses @ kept)
        if not np.count_nonzero(kept) or not len(start):
            return Comparator(self.basis @ np.zeros_like(start), 0.0, zero_loss, learnable=False)
        if self.code == SQUARED:
            return self._least_squares(kept, zero_loss)
        x, y = (self.x, self.y) if kept.all() else (self.x[kept], self.y[kept])
        if self.code == LINEAR:
            pull = y @ x
            u = -self.radius * pull / (np.linalg.norm(pull) or 1.0)
        elif self.code == LOGISTIC:
            u = solvers.fit_logistic(x, y, self.radius, start)
        elif self.code in (ABSOLUTE, HINGE):
            u = solvers.fit_kinked(x, y, self.radius, hinge=self.code == HINGE)
        else:
            u = solvers.fit_convex(x, y, self.radius, self.loss)
        losses = self.loss.value(x @ u, y)
        gain = float((self.zero_losses[kept] - losses).sum())
        return self._comparator(u, gain, zero_loss, abs(zero_loss) + float(np.abs(losses).sum()))

    def _least_squares(self, kept: Mask, zero_loss: float) -> Comparator:
        (removed,) = (~kept).nonzero()
        x, u = self.x.take(removed, axis=0), np.zeros(len(self.gram))
        gram, moment = self.gram - x.T @ x, self.moment - self.y[removed] @ x
        # Subtracting the removed points must leave enough digits, in the labels and in every direction.
        if len(removed) and not (zero_loss > self._label_floor and _cholesky()(gram.copy(), moment, self._floors, u)):
            afresh = Hindsight(self.x[kept], self.y[kept], self.loss, self.radius).overall
            return afresh._replace(weights=self.basis @ afresh.weights)
        if not len(removed) or u @ u > self.radius**2:
            u = solvers.ball_step(gram, -moment, np.zeros(len(gram)), self.radius)
        return self._comparator(u, float(u @ (2 * moment - gram @ u)), zero_loss, zero_loss)

    def _comparator(self, u: Floats, gain: float, zero_loss: float, scale: float) -> Comparator:
        return Comparator(self.basis @ u, max(gain, 0.0), zero_loss, learnable=gain > 1e-8 * scale)


@cache
def _cholesky() -> Callable[[Floats, Floats, Floats, Floats], bool]:
    return specialize(solvers.solve_by_cholesky, np.empty((0, 0)), *np.empty((3, 0)))
