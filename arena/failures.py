"""Failures are results: who failed, how, and where."""

import mmap
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from arena.errors import NotApplicableError

SIDES = ("game", "defense", "attack")
_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), "<frozen")


class Failure(NamedTuple):
    """Why an episode did not finish."""

    status: str
    blame: str
    message: str


class Referee:
    """Tracks whose code is running, so that a process that dies can be blamed on the right side."""

    def __init__(self) -> None:
        self.turn: bytearray | mmap.mmap = bytearray(1)  # an index into SIDES; workers map it to a file
        self.debugging = False  # let exceptions through, for a debugger

    @contextmanager
    def turn_of(self, side: str) -> Iterator[None]:
        before, self.turn[0] = self.turn[0], SIDES.index(side)
        try:
            yield
        finally:
            self.turn[0] = before

    def judge(self, error: BaseException, side: str) -> Failure:
        """The failure that `error`, raised by `side`, stands for."""
        if isinstance(error, NotApplicableError):
            return Failure("skipped", side, str(error))
        if self.debugging:
            raise error
        return Failure("error", side, describe(error))


referee = Referee()


def describe(error: BaseException) -> str:
    """The error in one line, with the innermost line of the user's own code."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        file, package = frame.f_code.co_filename, frame.f_globals.get("__name__", "").partition(".")[0]
        if package != "arena" and not file.startswith(_LIBRARY_FOLDERS):
            place = f" ({Path(file).name}, line {line})"
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}{place}"
