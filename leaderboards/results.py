"""A tournament's episodes, and all that is computed from them."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from arena.arrays import Floats
from arena.errors import require
from arena.leaderboards import attack_ranking, curves, notes, paired, ranking
from arena.leaderboards.breakdown import Point, breakdown, breakdown_columns
from arena.leaderboards.curves import WORST_CASE
from arena.leaderboards.found import found_points, with_found
from arena.leaderboards.grid import Cell, Grid, failed, whole_cells
from arena.leaderboards.matrix import EPISODE_COLUMNS, EntryInfo, Matrix
from arena.leaderboards.readable import readable, text
from arena.leaderboards.refinement import Refined, refine

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results:
    """The three frames have a row an episode, and are not to be changed.

    `episodes` is the suite's grid. `refinements` lie between its budgets and serve breakdown counts only.
    `audits` were played under attacks found for one defense, and count where `audited=True`.
    """

    def __init__(
        self,
        matrix: Matrix,
        episodes: pd.DataFrame,
        refinements: pd.DataFrame | None = None,
        audits: pd.DataFrame | None = None,
    ) -> None:
        self.matrix = matrix
        self.episodes = episodes if len(episodes) else pd.DataFrame(columns=EPISODE_COLUMNS)
        self.refinements = self._within_matrix(refinements)
        self.audits = self._within_matrix(audits)
        self._measures: dict[str, Floats] = {}
        self._refinings: dict[float, Refined] = {}
        self._boards: dict[tuple[str, float, bool], pd.DataFrame] = {}

    def leaderboard(
        self, rank_by: str = "score", threshold: float | None = None, audited: bool = False
    ) -> pd.DataFrame:
        """A row a defense, best first, by "score", "breakdown" or "regret"."""
        key = (rank_by, self.threshold(threshold), audited)
        if key not in self._boards:
            self._boards[key] = ranking.leaderboard(self, *key)
        return self._boards[key].copy()

    def attack_ranking(self, threshold: float | None = None) -> pd.DataFrame:
        """A row an attack, the most damaging first."""
        return attack_ranking.attack_ranking(self, self.threshold(threshold))

    def breakdown_table(self, threshold: float | None = None) -> pd.DataFrame:
        """Breakdown counts as text, the least over streams: a row a defense, a column an attack."""
        level = self.threshold(threshold)
        defenses = self.leaderboard(threshold=level)["defense"]
        table = {
            self.attack_caption(a): [str(breakdown(self.points(name, level, a.label), level)) for name in defenses]
            for a in self.matrix.attacks
        }
        return pd.DataFrame(table, index=pd.Index(map(self.marked, defenses), name="defense"))

    def breakdowns(self, threshold: float | None = None) -> pd.DataFrame:
        """The breakdown count, with its interval, of each stream, attack and defense."""
        level = self.threshold(threshold)
        rows = [
            {"stream": stream, "attack": attack, "defense": defense}
            | breakdown_columns(self.points(defense, level, attack, stream), level)
            for stream in self.grid.streams
            for attack in (WORST_CASE, *self.grid.attacks)
            for defense in self.grid.defenses
        ]
        return self.with_stale(pd.DataFrame(rows))

    def curves(self, defenses: Sequence[str] = (), attacks: Sequence[str] = (), audited: bool = False) -> pd.DataFrame:
        """Mean damage with its band, and mean robust regret, by budget. One attack is "worst case"."""
        attacks = attacks or [WORST_CASE, *self.grid.attacks]
        return curves.curves(self, defenses or self.entries(audited), attacks, audited)

    def compare(self, first: str, second: str) -> pd.DataFrame:
        """The first defense's score less the second's, with its paired interval: in the worst case and by attack."""
        return paired.differences(self, first, second)

    def crossings(self, first: str, second: str) -> pd.DataFrame:
        """The budgets between which the two defenses' worst-case curves cross."""
        return paired.crossings(self, first, second)

    def notes(self) -> list[str]:
        """Stale entries, failures, skips and what was left out, a line each."""
        return [text(line) for line in notes.notes(self)]

    def wanted_counts(self) -> list[Cell]:
        """The (stream, attack, defense, count) to play next, on all seeds, to refine the breakdown counts."""
        return list(self._refined(self.matrix.threshold).wanted)

    def plot(self, kind: str = "curves", **options: Any) -> "Figure":
        """A figure: "curves", "attacks", "regret", "heatmap" or "tradeoff"."""
        from arena.leaderboards.figures import draw

        return draw(self, kind, **options)

    def __repr__(self) -> str:
        return readable(self.leaderboard()).to_string(index=False)

    def _repr_html_(self) -> str:
        lines = pd.DataFrame({"notes": self.notes()})
        with pd.option_context("display.max_colwidth", None):
            tables = [table for table in (readable(self.leaderboard()), lines) if len(table)]
            return "".join(table.to_html(index=False, border=0) for table in tables)

    # The rest serves the modules that compute and draw.

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.matrix, self.episodes)

    def threshold(self, threshold: float | None) -> float:
        level = self.matrix.threshold if threshold is None else threshold
        require(0 < level < 1, f"The threshold is a damage between 0 and 1, such as 0.5, not {level}.")
        return level

    def entries(self, audited: bool = False) -> list[str]:
        """The defenses on the main board, or on the audited one."""
        if not audited:
            return self.grid.defenses
        names = {defense for _, _, defense, _ in self._found}
        require(names, "No defense in these results has been audited. Run `arena audit SPEC` first.")
        return [defense for defense in self.grid.defenses if defense in names]

    def measure(self, column: str) -> Floats:
        """A column of the episodes, as an array (D, N, K, A, S)."""
        if column not in self._measures:
            self._measures[column] = self.grid.damage if column == "damage" else self.grid.measure(column)
        return self._measures[column]

    def scored(self, column: str, audited: bool = False) -> Floats:
        """As `measure`, under the attacks that count."""
        fixed = self.grid.scored(self.measure(column))
        if not audited:
            return fixed
        return with_found(self.grid, fixed, whole_cells(self.audits, self.matrix.seeds, column))

    def points(
        self,
        defense: str,
        threshold: float,
        attack: str = WORST_CASE,
        stream: str | None = None,
        audited: bool = False,
    ) -> list[Point]:
        """What a breakdown count rests on, on one stream or all."""
        known = self._refined(threshold).points
        if attack != WORST_CASE:
            points = known[defense, attack]
        else:
            points = [point for a in self.matrix.attacks if a.ranked for point in known[defense, a.label]]
            points += found_points(self.grid, self._found, defense) if audited else []
        return [point for point in points if stream in (None, point.stream.label)]

    def failures(self, side: str, audited: bool = False) -> "pd.Series[int]":
        """How many episodes each defense, or each attack, failed."""
        frames = [self.episodes, self.audits] if audited else [self.episodes]
        return notes.distinct(pd.concat([frame[failed(frame, side)] for frame in frames]))[side].value_counts()

    def is_stale(self, label: str) -> bool:
        """Whether an entry's numbers are out of date, through itself, a stream or the attacks that score it."""
        rivals = [a.label for a in self.matrix.attacks if a.ranked and label in self.grid.defenses]
        streams = [] if label in self.grid.streams else self.grid.streams
        return any(name in self.stale for name in (label, *streams, *rivals))

    def marked(self, label: str) -> str:
        """A label for tables and figures that have no column for the status."""
        return f"{label} (stale)" if self.is_stale(label) else label

    def attack_caption(self, attack: EntryInfo) -> str:
        return self.marked(attack.label) + ("" if attack.ranked else " (not ranked)")

    def with_stale(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A frame of streams, attacks and defenses, with a column that says which rows are stale."""
        stale = frame[["stream", "attack", "defense"]].isin(list(self.stale)).any(axis=1)
        if any(attack.stale and attack.ranked for attack in self.matrix.attacks):
            stale |= frame["attack"] == WORST_CASE
        return frame.assign(stale=stale)

    @cached_property
    def stale(self) -> dict[str, str]:
        """Why each stale defense, attack or stream is so."""
        entries = {entry.label: entry.stale for entry in (*self.matrix.defenses, *self.matrix.attacks)}
        streams = {stream.label: stream.stale for stream in self.matrix.streams}
        return {label: reason for label, reason in (*entries.items(), *streams.items()) if reason}

    @cached_property
    def _found(self) -> dict[Cell, Floats]:
        return whole_cells(self.audits, self.matrix.seeds)

    def _refined(self, threshold: float) -> Refined:
        if threshold not in self._refinings:
            cells = whole_cells(self.refinements, self.matrix.seeds)
            self._refinings[threshold] = refine(self.grid, cells, threshold)
        return self._refinings[threshold]

    def _within_matrix(self, frame: pd.DataFrame | None) -> pd.DataFrame:
        if frame is None or frame.empty:
            return self.episodes.iloc[:0]
        defenses, streams = ([part.label for part in parts] for parts in (self.matrix.defenses, self.matrix.streams))
        return frame[frame["defense"].isin(defenses) & frame["stream"].isin(streams)]
