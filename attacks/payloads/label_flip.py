"""The clean features with the wrong label."""

from dataclasses import dataclass

from arena.arrays import Floats
from arena.attack import Payload
from arena.entry import register
from arena.strikes import Strikes, require_size


@register("label_flip")
@dataclass(frozen=True)
class LabelFlip(Payload):
    """The clean point with its label negated and, in regression, multiplied by `size`."""

    size: float = 1.0

    def __post_init__(self) -> None:
        require_size(size=self.size)

    def craft(self, strikes: Strikes) -> tuple[Floats, Floats]:
        return strikes.x, -self.size * strikes.y
