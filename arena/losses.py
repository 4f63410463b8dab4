"""Losses of a prediction p and a label y."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from arena.compiled import compilable
from arena.entry import Entry, class_name, register

SQUARED, ABSOLUTE, LOGISTIC, HINGE, LINEAR = range(5)


class LossFunction(Protocol):
    """A loss as kernels see it. p and y are numbers, or arrays of one shape."""

    def value(self, p: Any, y: Any) -> Any: ...

    def derivative(self, p: Any, y: Any) -> Any: ...


class Loss(Entry, ABC):
    """A loss that is convex in p. Both methods must take numbers and NumPy arrays alike."""

    entry_kind = "loss"
    classification: ClassVar[bool] = False  # labels are ±1

    @abstractmethod
    def value(self, p: Any, y: Any) -> Any:
        """The loss."""

    @abstractmethod
    def derivative(self, p: Any, y: Any) -> Any:
        """Its derivative in p, or any subgradient."""

    @property
    def name(self) -> str:
        return class_name(self)

    @property
    def function(self) -> LossFunction:
        """The form to keep in a bank."""
        return self

    def __call__(self, p: Any, y: Any) -> Any:
        return self.value(p, y)


@compilable
class Formula(NamedTuple):
    """The built-in losses share one type, so that a defense is compiled once for all five."""

    code: int

    def value(self, p: Any, y: Any) -> Any:
        if self.code == SQUARED:
            return (p - y) * (p - y)
        if self.code == ABSOLUTE:
            return np.abs(p - y)
        if self.code == LOGISTIC:
            return np.maximum(-y * p, 0.0) + np.log1p(np.exp(-np.abs(y * p)))
        if self.code == HINGE:
            return np.maximum(1.0 - y * p, 0.0)
        return y * p

    def derivative(self, p: Any, y: Any) -> Any:
        if self.code == SQUARED:
            return 2.0 * (p - y)
        if self.code == ABSOLUTE:
            return np.sign(p - y)
        if self.code == LOGISTIC:
            return -y / (1.0 + np.exp(y * p))
        if self.code == HINGE:
            return -y * (y * p < 1.0)
        return y


class BuiltInLoss(Loss):
    """One of the five formulas."""

    formula: ClassVar[Formula]

    def value(self, p: Any, y: Any) -> Any:
        return self.formula.value(p, y)

    def derivative(self, p: Any, y: Any) -> Any:
        return self.formula.derivative(p, y)

    @property
    def function(self) -> Formula:
        return self.formula


@register("squared")
class Squared(BuiltInLoss):
    """(p − y)²"""

    formula = Formula(SQUARED)


@register("absolute")
class Absolute(BuiltInLoss):
    """The absolute value of p − y."""

    formula = Formula(ABSOLUTE)


@register("logistic")
class Logistic(BuiltInLoss):
    """ln(1 + exp(−y·p))"""

    formula = Formula(LOGISTIC)
    classification = True


@register("hinge")
class Hinge(BuiltInLoss):
    """max(0, 1 − y·p)"""

    formula = Formula(HINGE)
    classification = True


@register("linear")
class Linear(BuiltInLoss):
    """y·p, with p held to ±R‖x‖."""

    formula = Formula(LINEAR)
