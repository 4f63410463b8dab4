"""Nanoseconds a round of every registered defense, attack and comparator."""

import time
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from arena import registry
from arena.clean import CleanStreams
from arena.comparator import Hindsight
from arena.episodes import Pairing
from arena.threat import Threat
from benchmarks.timing import once

SIZES = [(dim, rounds) for dim in (1, 10, 100) for rounds in (500, 10_000)]
_ROWS = 4
_ENOUGH_SECONDS = 0.3


def table(title: str, names: list[str], cost: Callable[[str, int, int], float]) -> pd.DataFrame:
    """A row a name and a column a size."""
    columns = {
        f"d={dim} T={rounds:,}": [f"{cost(name, dim, rounds) * 1e9:,.0f}".replace("nan", "skipped") for name in names]
        for dim, rounds in SIZES
    }
    return pd.DataFrame({title: names} | columns)


def defense(name: str, dim: int, rounds: int) -> float:
    """The defense's own play, under `random` at 1%."""
    pairing = _pairing(name, "random", dim, rounds)
    return float(pairing.play(*_rows(rounds, 1))[0].seconds) / rounds


def attack(name: str, dim: int, rounds: int) -> float:
    """Whole episodes against `ogd` at 1%, the comparators included."""
    _pairing("ogd", name, 1, min(rounds, 2000)).play(*_rows(100, 1))  # compiles
    pairing, started = _pairing("ogd", name, dim, rounds), time.perf_counter()
    pairing.play(*_rows(rounds, 1))
    if (spent := time.perf_counter() - started) > _ENOUGH_SECONDS:
        return spent / rounds
    return once(lambda: pairing.play(*_rows(rounds, _ROWS))) / rounds / _ROWS


def comparator(name: str, dim: int, rounds: int) -> float:
    """The comparator of 99% of a stream, once that of the whole is known."""
    loss = registry.build("loss", name)
    clean = _clean("classification" if loss.classification else "linear", dim, rounds)
    hindsight = Hindsight(clean.x[0], clean.y[0], loss, clean.task.radius)
    kept = np.arange(rounds) % 100 > 0
    hindsight.best(kept)
    return once(lambda: hindsight.best(kept)) / rounds


def tables() -> list[pd.DataFrame]:
    schedules = list(registry.built_ins("attack"))
    payloads = [name for name in registry.built_ins("payload") if name not in schedules]
    return [
        table("defense", list(registry.built_ins("defense")), defense),
        table("attack", schedules + payloads, attack),
        table("comparator", list(registry.built_ins("loss")), comparator),
    ]


@cache
def _clean(stream: str, dim: int, rounds: int) -> CleanStreams:
    return CleanStreams.draw(registry.build("stream", f"{stream}(dim={dim})"), rounds, range(_ROWS))


def _pairing(defense: str, attack: str, dim: int, rounds: int) -> Pairing:
    entries = registry.build("attack", attack), registry.build("defense", defense)
    return Pairing(_clean("linear", dim, rounds), Threat(), *entries)


def _rows(rounds: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    return np.arange(count), np.full(count, rounds // 100)
