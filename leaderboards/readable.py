"""Tables rounded and worded for people."""

from collections.abc import Callable
from math import inf
from typing import Any

import pandas as pd


def number(value: float) -> str:
    """Three significant digits, and whole numbers in full up to 99999."""
    if 100 <= abs(value) < 99_999.5:
        return f"{value:.0f}"
    return f"{value:.3g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def text(value: Any) -> str:
    """Any cell, on one line and without control characters. A missing one is empty."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float):
        return number(value)
    return "".join(letter if letter.isprintable() else " " for letter in str(value))


def duration(nanoseconds: float) -> str:
    for unit, size in (("ns", 1), ("us", 1e3), ("ms", 1e6)):
        if nanoseconds < 995 * size:
            return f"{float(f'{nanoseconds / size:.2g}'):g}{unit}"
    return f"{nanoseconds / 1e9:.1f}s"


def count_range(low: float, high: float) -> str:
    if high == inf:
        return f"> {low - 1:.0f}" if low else "any"
    return f"{low:.0f}-{high:.0f}"


def readable(board: pd.DataFrame) -> pd.DataFrame:
    """A leaderboard of defenses or attacks as text, with each interval in one column."""
    columns: dict[str, list[str]] = {}
    for name in board.columns:
        if name.endswith("_low"):
            stem = name.removesuffix("_low")
            span = count_range if stem == "breakdown" else "{:.1f}-{:.1f}".format
            ends = zip(board[name], board[f"{stem}_high"], strict=True)
            columns[f"{stem} 95%"] = ["" if pd.isna(low) else span(low, high) for low, high in ends]
        elif not name.endswith(("_high", "_count")):
            heading, show = _COLUMNS.get(name, (name.replace("_", " ", 1), text))
            columns[heading] = ["" if pd.isna(value) else show(value) for value in board[name]]
    return pd.DataFrame(columns)


_COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "score": ("score", "{:.1f}".format),
    "strength": ("strength", "{:.1f}".format),
    "breakdown_share": ("of T", lambda share: f"{100 * share:.2g}%" if share < 0.995 else "100%"),
    "clean_damage": ("clean damage", "{:.3f}".format),
    "ns_per_round": ("per round", duration),
    "told_k": ("told k", lambda told: "yes" if told else "no"),
}
