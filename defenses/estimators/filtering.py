"""The spectral filter, on points and on gradients."""

import math
from dataclasses import dataclass

import numpy as np

from arena.arrays import Floats
from arena.defenses.estimators import newton
from arena.defenses.estimators.estimator import MeanEstimator, Regression
from arena.entry import register
from arena.errors import require_positive


@register("filter_l2")
@dataclass(frozen=True)
class FilterL2(MeanEstimator):
    """Lowers the weight of points far out along the top eigenvector, until no variance is above `factor`·σ².

    σ² bounds the inliers' variance in every direction, and the error is O(σ√ε) in any dimension. A step
    multiplies each weight by 1 − τ/τ_max, where τ is the squared deviation along the eigenvector and τ_max the
    largest among points that still have weight. O(nd² + d³) a step, and at most n steps.

    Reference: Tiedemann (2020), Robust Online Learning, Algorithm 2, after Steinhardt, Charikar and Valiant (2017).
    """

    sigma: float = 1.0
    factor: float = 16.0

    def __post_init__(self) -> None:
        require_positive(sigma=self.sigma, factor=self.factor)

    def estimate(self, points: Floats) -> Floats:
        weights = self.filter(points, np.ones(len(points)))
        return weights / weights.sum() @ points

    def filter(self, points: Floats, weights: Floats) -> Floats:
        """The weights (n,) that are left of `weights` (n,) once the test passes, or no step can leave any."""
        weights = weights.copy()
        while True:
            alive = np.flatnonzero(weights)
            shares = weights[alive] / weights.sum()
            offsets = points[alive] - shares @ points[alive]
            scale = np.abs(offsets).max() or 1.0  # so that squares cannot overflow
            offsets /= scale
            variances, directions = np.linalg.eigh((offsets.T * shares) @ offsets)
            if scale * math.sqrt(max(variances[-1], 0.0)) <= self.sigma * math.sqrt(self.factor):
                return weights
            scores = (offsets @ directions[:, -1]) ** 2
            if scores.min() >= scores.max() * (1 - 1e-12):
                return weights
            weights[alive] *= 1 - scores / scores.max()
            weights /= weights.max()


@register("robust_so")
@dataclass(frozen=True)
class RobustSO(Regression):
    """Fits the weighted points, runs `filter_l2` on their gradients, and repeats until the weights stay.

    σ² bounds the variance of the inliers' gradients in every direction. The loss is the squared one, or the
    logistic one for classes, with `ridge` as in `sever`. O(nd² + d³) a step of the filter or the fit.

    Reference: Tiedemann (2020), Robust Online Learning, Algorithm 3, after Steinhardt (2018).
    """

    sigma: float = 1.0
    factor: float = 16.0
    ridge: float = 1.0

    def __post_init__(self) -> None:
        require_positive(sigma=self.sigma, factor=self.factor)
        newton.require_ridge(self.ridge)

    def estimate(self, x: Floats, y: Floats, classification: bool) -> Floats:
        solver = newton.new_solver(1, x.shape[1], len(x), self.ridge, classification)
        fit = np.zeros(x.shape[1])
        weights = 1.0 * (np.maximum(np.abs(x).max(axis=1), np.abs(y)) <= newton.FAR)
        while (alive := weights > 0).any():
            x, y, weights = x[alive], y[alive], weights[alive]
            solver.minimize_loss(0, np.ascontiguousarray(x.T), y, weights, fit)
            gradients = np.clip(solver.loss.derivative(x @ fit, y), -1e150, 1e150)[:, None] * x
            before, weights = weights, FilterL2(self.sigma, self.factor).filter(gradients, weights)
            if np.array_equal(before, weights):
                break
        return fit
