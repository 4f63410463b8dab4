"""Far points that hardly look wrong."""

from dataclasses import dataclass

import numpy as np

from arena.arrays import Floats
from arena.attack import Payload
from arena.entry import register
from arena.strikes import Strikes, require_size


@register("leverage")
@dataclass(frozen=True)
class Leverage(Payload):
    """Points `size` times the clean size out along the clean fit, just off the defense's own prediction.

    The label is `residual` times the clean size below that prediction, so filters on the residual let it
    through, and each strike drags the predictor further from the fit. A class label is simply the wrong one.
    """

    size: float = 5.0
    residual: float = 1.0

    knows = ("stream", "queries")

    def __post_init__(self) -> None:
        require_size(size=self.size, residual=self.residual)

    def craft(self, strikes: Strikes) -> tuple[Floats, Floats]:
        fit, side = strikes.fit, strikes.sign
        x = strikes.along(side[:, None] * fit, min(self.size, strikes.reach))
        wrong = -np.copysign(1.0, np.einsum("nd,nd->n", fit, x))
        if strikes.task.loss.classification:
            return x, wrong
        predicted = strikes.predict(x[:, None])[:, 0]
        return x, np.where(
            np.isfinite(predicted), predicted, 0.0
        ) + wrong * self.residual * strikes.label_scale
