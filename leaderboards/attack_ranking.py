"""The attacks' leaderboard."""

from math import inf
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from arena.leaderboards.bootstrap import mean
from arena.leaderboards.breakdown import breakdown
from arena.leaderboards.ranking import Row, overall, ranked_frame, status, worst_attack

if TYPE_CHECKING:
    from arena.leaderboards.results import Results


def attack_ranking(results: "Results", threshold: float) -> pd.DataFrame:
    """Attacks by their mean damage to the complete defenses. An attack's failure counts as no damage."""
    grid = results.grid
    targets = np.flatnonzero(grid.complete) if grid.complete.any() else np.arange(len(grid.defenses))
    names = [grid.defenses[d] for d in targets]
    damage = mean(np.where(grid.failed("attack"), 0, grid.damage)[targets], 0)  # (N, K, A, S)
    gaps = np.asarray((grid.missing | grid.skipped("attack"))[targets].any((0, 1, 2, 4)))
    worst = [worst_attack(grid, grid.place(name), results.points(name, threshold), threshold) for name in names]
    failures = results.failures("attack")

    ranked: list[Row] = []
    others: list[Row] = []
    harms = {}
    for a, attack in enumerate(results.matrix.attacks):
        harm = harms[attack.label] = overall(damage[:, :, [a]])
        low, high = 100 * np.clip(harm.interval(), 0, 1)
        counts = [breakdown(results.points(name, threshold, attack.label), threshold).count for name in names]
        row = {
            "attack": attack.label,
            "strength": 100 * float(harm.value),
            "strength_low": low,
            "strength_high": high,
            "breaks": sum(0 < count < inf for count in counts),
            "worst_for": sum(w == attack.label and count != 0 for w, count in zip(worst, counts, strict=True)),
            "knows": ", ".join(attack.knows),
            "failures": int(failures.get(attack.label, 0)),
            "status": status(unranked=not attack.ranked, incomplete=gaps[a], stale=results.is_stale(attack.label)),
        }
        (ranked if attack.ranked and not gaps[a] else others).append(row)
    for rows in (ranked, others):
        rows.sort(key=lambda row: (-np.nan_to_num(row["strength"]), row["attack"]))
    return ranked_frame(ranked, others, lambda a, b: harms[a["attack"]].exceeds(harms[b["attack"]]))
