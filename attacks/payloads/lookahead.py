"""Planning many steps."""

from dataclasses import dataclass

import numpy as np

from arena.arrays import Floats
from arena.attacks.planner import Planner, Sample, copies_facing, total_loss
from arena.entry import register
from arena.errors import require
from arena.losses import Linear
from arena.strikes import Strikes

_LONGEST_HORIZON = 2000


@register("lookahead")
@dataclass(frozen=True)
class Lookahead(Planner):
    """The candidate that costs a copy of the defense most over the next `horizon` rounds of a resampled future.

    The copy meets the candidate again wherever the schedule will strike, with the same residual at its predictor
    of that time. Only the first of those strikes is played, and the next is planned afresh.

    Reference: Zhang, Zhu and Lessard (2020), Online Data Poisoning Attacks.
    """

    horizon: int = 100

    def __post_init__(self) -> None:
        usable = 1 <= self.horizon <= _LONGEST_HORIZON
        require(usable, f"horizon must be from 1 to {_LONGEST_HORIZON}, not {self.horizon}.")

    def sample_size(self, strikes: Strikes) -> int:
        return min(self.horizon + 1, strikes.task.rounds)

    def harm(self, strikes: Strikes, sample: Sample, x: Floats, y: Floats) -> Floats:
        length, now = sample.y.shape[1], strikes.round[:, None]
        struck = np.zeros((len(strikes), length + 1), dtype=bool)  # the last column takes those out of sight
        struck[:, 0] = True
        later = np.minimum(strikes.later_rounds(length) - now, length)
        np.put_along_axis(struck, later, True, axis=1)
        copies, rows = copies_facing(strikes, sample, x, y.copy(), struck[:, :length]), np.arange(y.size)
        # A copy must not outlive the episode: some defenses have room for T rounds and no more.
        left = np.minimum(strikes.task.rounds - now, length)
        if not (strikes.task.loss.classification or isinstance(strikes.task.loss, Linear)):
            residuals = (y - strikes.predict(x)).ravel()
            bound = (strikes.reach * strikes.label_scale).repeat(y.shape[1])
            for until in np.minimum(later, left).T[: (later < left).sum(axis=1).max()]:
                copies.advance(rows, until.repeat(y.shape[1]))
                labels = copies.query(rows, x.reshape(y.size, 1, -1))[:, 0] + residuals
                np.copyto(copies.tape.outlier_y, np.clip(labels, -bound, bound), where=np.isfinite(labels))
        copies.advance(rows, left.repeat(y.shape[1]))
        counted = sample.inliers & ~struck[:, :length] & (np.arange(length) < left)
        return total_loss(strikes, copies, copies.predictions, sample.y, counted)
