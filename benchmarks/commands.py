"""The comparisons that run the `arena` command."""

import contextlib
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.timing import Row, seconds

_ARENA = str(Path(sys.executable).with_name("arena"))


def run(arguments: str, folder: str) -> tuple[float, float]:
    """The wall time of `arena ARGUMENTS` in the folder, and the most megabytes that one of its workers held."""
    started, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    process = psutil.Popen([_ARENA, *shlex.split(arguments)], cwd=folder, stdout=quiet, stderr=quiet)
    while True:
        try:
            status = process.wait(0.5)
            break
        except psutil.TimeoutExpired:
            with contextlib.suppress(psutil.Error):
                peak = max([peak, *(child.memory_info().rss for child in process.children())])
    assert status == 0, f"arena {arguments} failed"
    return time.perf_counter() - started, peak / 1e6


def afresh(arguments: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        return run(arguments, folder)


def start_up() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for arguments, target in (("--help", 0.2), ("run", 2)):
            command = [_ARENA, arguments]
            spent = seconds(lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True))  # noqa: B023
            work = f"`arena {arguments}`{', all cached' * (arguments == 'run')}"
            yield Row(work, f"{spent:.2f} s", f"{target:g} s", spent <= target)


def memory() -> Iterator[Row]:
    few, many = (afresh(f"run standard -d ogd -d top_k -s linear --seeds {seeds} -j2")[1] for seeds in (100, 1000))
    met = many < min(1000, 1.2 * few)
    yield Row("A worker's memory, 100 and 1,000 seeds", f"{few:.0f} and {many:.0f} MB", "under 1 GB, and flat", met)


def whole_suite() -> Iterator[Row]:
    afresh("run standard --seeds 1 --outliers 0,1 -s linear --no-refine")  # compiles
    two, peak = afresh("run standard -j2")
    yield Row("`standard`, two cores", f"{two / 60:.1f} min, {peak:.0f} MB a worker", "about 10 min", two < 720)
    one, _ = afresh("run standard -j1")
    yield Row("`standard`, two cores against one", f"{one / two:.2f} ×", "1.8 × or more", one / two >= 1.8)


def study() -> Iterator[Row]:
    arguments = "reproduce adaptive-learners --reading game -j2"
    afresh(f"{arguments} --quick")  # compiles
    spent, _ = afresh(arguments)
    yield Row("`adaptive-learners`, one reading, two cores", f"{spent / 60:.1f} min", "about 2 min", spent < 150)
