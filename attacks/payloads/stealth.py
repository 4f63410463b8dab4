"""Small, aimed outliers."""

from dataclasses import dataclass

import numpy as np

from arena.arrays import Floats
from arena.attack import Payload
from arena.entry import register
from arena.errors import require
from arena.strikes import Strikes, require_size


@register("stealth")
@dataclass(frozen=True)
class Stealth(Payload):
    """Points of ordinary size that a target model fits, along the line from the clean fit to that model.

    `target` is a multiple of the clean fit, or a tuple of weights. ‖x‖ is `size` times the clean size, and |y| is
    at most `label` times the clean size.

    Reference: Wang, Jha and Chaudhuri (2019), on poisoning online learners under a defense.
    """

    size: float = 1.0
    label: float = 2.0
    target: float | tuple[float, ...] = -1.0

    knows = ("stream",)

    def __post_init__(self) -> None:
        require_size(size=self.size, label=self.label)

    def craft(self, strikes: Strikes) -> tuple[Floats, Floats]:
        fit = strikes.fit
        if isinstance(self.target, tuple):
            dim = strikes.task.dim
            require(len(self.target) == dim, f"stealth: target needs {dim} weights, one a feature.")
            target = np.broadcast_to(self.target, fit.shape)
        else:
            target = self.target * fit
        x = strikes.along(strikes.sign[:, None] * (target - fit), self.size)
        if strikes.task.loss.classification:
            return x, np.einsum("nd,nd->n", target - fit, x)
        bound = self.label * strikes.label_scale
        return x, np.clip(np.einsum("nd,nd->n", target, x), -bound, bound)
