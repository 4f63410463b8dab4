"""Timing, and the rows of the table."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arena.arrays import Floats


class Row(NamedTuple):
    """One comparison."""

    work: str
    measured: str
    target: str
    met: bool


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least wall time of several runs. A first, untimed run compiles."""
    work()
    return min(once(work) for _ in range(repeats))


def once(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def faster(work: str, ours: float, theirs: float, peer: str, target: float) -> Row:
    """Ours should be `target` times as fast. Times are seconds a round."""
    measured = f"{theirs / ours:.1f} × {peer} ({ours * 1e9:,.0f} ns against {theirs * 1e9:,.0f})"
    return Row(work, measured, f"{target:g} × or more", theirs / ours >= target)


def within(work: str, ours: float, theirs: float, peer: str, target: float) -> Row:
    """Ours should take at most `target` times as long."""
    measured = f"{ours / theirs:.2f} × the time of {peer} ({ours * 1e9:,.0f} ns against {theirs * 1e9:,.0f})"
    return Row(work, measured, f"{target:g} × or less", ours / theirs <= target)


def same(what: str, ours: Floats, theirs: Floats, tolerance: float = 1e-9) -> None:
    """Stop unless both sides did the same work."""
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, err_msg=what)


def points(rounds: int, dim: int, seed: int = 0) -> tuple[Floats, Floats]:
    """A linear stream: x (T, d) of norm about 1, and y (T,)."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rounds, dim)) / dim**0.5
    return x, x.sum(axis=1) / dim**0.5 + 0.5 * rng.standard_normal(rounds)
