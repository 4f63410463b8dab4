"""The largest gradient within reach."""

from dataclasses import dataclass

import numpy as np

from arena.arrays import Floats
from arena.attack import Payload
from arena.attacks.aim import dots, label_for
from arena.entry import register
from arena.strikes import Strikes


@register("gradient_maximizing")
@dataclass(frozen=True)
class LargestGradient(Payload):
    """The point within reach that has the longest gradient at the defense's present predictor."""

    knows = ("queries",)

    def craft(self, strikes: Strikes) -> tuple[Floats, Floats]:
        weights = strikes.weights()
        # With an intercept the prediction is largest on the side that agrees with it.
        sided = weights * np.copysign(1.0, weights[:, -1:]) if strikes.clean.intercept else weights
        x = strikes.along(sided, strikes.reach)
        against = np.copysign(strikes.reach * strikes.label_scale, -dots(weights, x))
        return x, label_for(strikes.task.loss, against)
