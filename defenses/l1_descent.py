"""Descent on the absolute loss."""

from dataclasses import dataclass

from arena.bank import Bank, Learner, Setup
from arena.defenses.ogd import MANY_BASES, OGD
from arena.defenses.resloped import GradientWrapper
from arena.defenses.wrapper import require_labels
from arena.entry import register
from arena.losses import Absolute


@register("l1_descent")
@dataclass(frozen=True)
class L1Descent(GradientWrapper):
    """Descends on |p − y| whatever the game's loss. O(1) a round beyond the base.

    The paper's estimator is `averaged(l1_descent)`; it is proved only for oblivious noise on the labels.

    Reference: Pesme and Flammarion (2020), on online robust regression by descent on the ℓ1 loss.
    """

    base: Learner = OGD(step=0.1)

    passes_gradients = False
    tuning_grid = MANY_BASES

    def build_bank(self, setup: Setup) -> Bank:
        require_labels(setup)
        return self.resloped(setup, loss=Absolute.formula)
