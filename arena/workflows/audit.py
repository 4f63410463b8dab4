"""`arena.audit`: search for the attacks that hurt each defense most, and play them on seeds new to the search."""

from collections.abc import Iterable, Iterator
from math import isfinite
from pathlib import Path
from typing import Any

from arena.attack import strategy_of
from arena.attacks.effort import DEFAULT_EFFORT, check_effort
from arena.attacks.search import SEEDS
from arena.entry import is_built_in
from arena.errors import require
from arena.failures import Failure
from arena.leaderboards.breakdown import breakdown
from arena.leaderboards.grid import CELL
from arena.leaderboards.record import Cell
from arena.leaderboards.refinement import next_count
from arena.leaderboards.results import Results
from arena.leaderboards.suite import Suite
from arena.leaderboards.tournament import Tournament
from arena.registry import Spec
from arena.workflows.audit_flags import flags
from arena.workflows.audit_jobs import Job, QueryJob, SearchJob, outcomes
from arena.workflows.audit_report import Audit
from arena.workflows.run import configure


def audit(
    defense: Spec | Iterable[Spec],
    suite: str | Path | Suite = "quick",
    *,
    effort: int = DEFAULT_EFFORT,
    **settings: Any,
) -> Audit:
    """Audit one defense, or several. `settings` are those of `arena.run`.

    `effort` is the number of candidate attacks that the search tries for each stream and outlier count.
    """
    check_effort(effort)
    require("defenses" not in settings, "Give the defenses to audit as the first argument.")
    with Tournament(*configure(suite, defenses=defense, **settings)) as tournament:
        return audit_tournament(tournament, effort)


def audit_tournament(
    tournament: Tournament, effort: int = DEFAULT_EFFORT, defenses: Iterable[str] | None = None
) -> Audit:
    """Run the tournament, audit its defenses or those with these labels, and store the findings."""
    check_effort(effort)
    matrix = tournament.cast.matrix
    require(any(any(each.budgets) for each in matrix.streams), "An audit needs a budget above 0. Give one.")
    require(any(each.ranked for each in matrix.attacks), "An audit needs a ranked attack to compare with. Add one.")
    require(
        set(SEEDS).isdisjoint(matrix.seeds),
        f"Seeds {SEEDS[0]} to {SEEDS[-1]} are the search's own. Choose another first seed.",
    )
    names = list(tournament.cast.defenses if defenses is None else defenses)
    return _Auditor(tournament, tournament.run(), effort, names).run()


class _Auditor:
    def __init__(self, tournament: Tournament, fixed: Results, effort: int, defenses: list[str]) -> None:
        self.tournament, self.fixed, self.effort, self.defenses = tournament, fixed, effort, defenses
        self.streams, self.threshold = fixed.matrix.streams, fixed.matrix.threshold
        # A user's attack counts through the suite, and is kept out of the search so that it cannot stop it.
        self.starts = tuple(name for name, attack in tournament.cast.attacks.items() if is_built_in(attack))
        self.found: dict[Cell, float] = {}  # with the mean damage on the suite's seeds
        self.searched: set[tuple[str, str, int]] = set()
        self.unfinished: dict[str, str] = {}

    def run(self) -> Audit:
        pairs = [(stream, defense) for stream in self.streams for defense in self.defenses]
        queries = dict(self._finished([QueryJob(stream.label, defense) for stream, defense in pairs], "Querying"))
        jobs = [self._job(stream.label, defense, filter(None, stream.budgets)) for stream, defense in pairs]
        while jobs:
            self._search(jobs)
            jobs = list(self._refinements()) if self.tournament.options.refine else []

        for defense in self.defenses:
            if not any(cell.defense == defense for cell in self.found):
                self.unfinished.setdefault(defense, "it cannot play these streams, or they hold nothing to learn")
        audits = self.tournament.episodes(self.found)
        played = Results(self.fixed.matrix, self.fixed.episodes, self.fixed.refinements, audits)
        raised: dict[str, list[str]] = {}
        for defense in (name for name in self.defenses if name not in self.unfinished):
            differences = sorted({flag for job, flag in queries.items() if job.defense == defense and flag})
            raised[defense] = [*differences, *self._flags(played, defense)]
            note = ". ".join([f"effort {self.effort}", *(f"Flag: {flag}" for flag in raised[defense])])
            self.tournament.keep_audit(defense, (cell for cell in self.found if cell.defense == defense), note)
        return Audit(self.tournament.record.results(self.tournament.store), self.effort, raised, self.unfinished)

    def _job(self, stream: str, defense: str, counts: Iterable[int], starts: Iterable[str] = ()) -> SearchJob:
        return SearchJob(stream, defense, tuple(counts), (*starts, *self.starts), self.effort)

    def _finished(self, jobs: Iterable[Job], title: str) -> Iterator[tuple[Any, Any]]:
        for job, outcome in outcomes(self.tournament, [j for j in jobs if j.defense not in self.unfinished], title):
            if isinstance(outcome, Failure):
                self.unfinished[job.defense] = f"during the search {outcome.message}"
            else:
                yield job, outcome

    def _search(self, jobs: list[SearchJob]) -> None:
        self.searched |= {(job.stream, job.defense, count) for job in jobs for count in job.counts}
        finished = self._finished(jobs, "Searching")
        cells = sorted(Cell(job.stream, spec, job.defense, k) for job, found in finished for k, spec in found)
        self.tournament.play(cells, "Playing the attacks found")
        means = self.tournament.episodes(cells).groupby(CELL)["damage"].mean()
        self.found |= {cell: means[cell] for cell in cells}

    def _refinements(self) -> Iterator[SearchJob]:
        """A search halfway between the breakdown count so far and the count searched before it, on each stream."""
        for stream, defense in sorted({each[:2] for each in self.searched}):
            own = {cell: mean for cell, mean in self.found.items() if (cell.stream, cell.defense) == (stream, defense)}
            fixed = breakdown(self.fixed.points(defense, self.threshold, stream=stream), self.threshold).count
            broken = min([fixed, *(cell.budget for cell, mean in own.items() if mean > self.threshold)])
            if not isfinite(broken):
                continue
            counts = [each[2] for each in self.searched if each[:2] == (stream, defense)]
            safe = max((count for count in counts if count < broken), default=0)
            above = min((count for count in counts if count >= broken), default=0)
            if count := next_count(safe, int(broken)):
                yield self._job(stream, defense, [count], (cell.attack for cell in own if cell.budget in (safe, above)))

    def _flags(self, played: Results, defense: str) -> Iterator[str]:
        for stream in self.streams:
            points = played.points(defense, self.threshold, stream=stream.label, audited=True)
            attacks = {point.attack for point in points}
            blind = {name for name in attacks if not strategy_of(self.tournament.cast.attack(name)).knows}
            yield from flags(stream, points, blind, self.threshold)
