"""Early strikes."""

from dataclasses import dataclass

import numpy as np

from arena.arrays import Ints
from arena.attack import Payload, Plan, Schedule
from arena.attacks.payloads.gross import Gross
from arena.entry import register


@register("front_loaded")
@dataclass(frozen=True)
class FrontLoaded(Schedule):
    """The first k rounds, before the defense has seen anything clean."""

    payload: Payload = Gross()

    def wishes(self, plan: Plan) -> Ints:
        return np.arange(plan.budget)
