"""One worker process, watched. It contains accidents; it is no security sandbox."""

import contextlib
import mmap
import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path
from typing import Any

import psutil
from loky.backend.context import LokyContext
from pebble import ProcessExpired, ProcessPool

from arena.errors import ArenaError
from arena.failures import SIDES, Failure
from arena.leaderboards.running import worker
from arena.leaderboards.running.options import DEFAULT_TIMEOUT

_WATCH_SECONDS = 0.05
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Death(Failure):
    """A failure that took the worker with it. `episode` is the referee's name for what was being played."""

    episode: int = -1


class _Context(LokyContext):  # type: ignore[misc]
    """Unlike `spawn`, loky does not run the user's script again, so that needs no `__main__` guard."""

    def Process(self, *args: Any, **kwargs: Any) -> Any:
        return super().Process(*args, **kwargs, env=_ONE_THREAD)


class Supervisor:
    """Runs one task at a time in its worker, and replaces a worker that dies or passes a limit."""

    def __init__(self, shipment: Path, timeout: float, memory: int) -> None:
        self.shipment, self.timeout, self.memory = shipment, timeout, memory
        descriptor, name = tempfile.mkstemp(dir=shipment.parent)
        os.write(descriptor, bytes(24))
        self.board_file, self.board = Path(name), memoryview(mmap.mmap(descriptor, 24)).cast("q")
        os.close(descriptor)
        self.pool: ProcessPool | None = None
        self.closing = threading.Event()

    def call(self, function: Callable[[Any, Any], Any], task: Any) -> Any:
        """`function(shared, task)`, or the Death of the worker."""
        if not self.pool:
            self.board[0] = self.board[2] = 0
            self.pool = ProcessPool(1, 0, worker.start, (self.board_file, os.getpid()), context=_Context())
        future = self.pool.schedule(worker.perform, (self.shipment, function, task))
        spent, episode, checked = dict.fromkeys(SIDES, 0.0), self.board[1], time.monotonic()
        while not wait([future], _WATCH_SECONDS).done:
            side, now = SIDES[self.board[0]], time.monotonic()
            if episode != self.board[1]:
                spent, episode = dict.fromkeys(SIDES, 0.0), self.board[1]
            # A machine that slept, or a stopped run, is not the entry's fault.
            spent[side], checked = spent[side] + min(now - checked, 1.0), now
            if self.closing.is_set():
                return self.stop()
            if spent[side] > (max(self.timeout, DEFAULT_TIMEOUT) if side == "game" else self.timeout):
                return self._death("timeout", f"it spent more than {self.timeout:g} s on an episode (--timeout)")
            if self._resident_bytes() > self.memory:
                return self._death("error", f"it held more than {self.memory / 2**30:.3g} GiB (--memory)")
        try:
            return future.result()
        except ProcessExpired as error:
            how = f"signal {signal.strsignal(-error.exitcode)}" if error.exitcode < 0 else f"exit code {error.exitcode}"
            return self._death("error", f"it ended its process with {how}")

    def stop(self) -> None:
        pool, self.pool = self.pool, None
        if pool:
            pool.stop()
            with contextlib.suppress(psutil.Error):
                if self.board[2] and (process := psutil.Process(self.board[2])).ppid() == os.getpid():
                    for doomed in (*process.children(recursive=True), process):
                        doomed.kill()
            pool.join()

    def _resident_bytes(self) -> int:
        try:
            return int(psutil.Process(self.board[2]).memory_info().rss) if self.board[2] else 0
        except psutil.Error:
            return 0

    def _death(self, status: str, message: str) -> Death:
        death = Death(status, SIDES[self.board[0]], message)
        death.episode = self.board[1]
        self.stop()
        if death.blame == "game":
            raise ArenaError(
                f"A worker failed outside any defense or attack: {message}. Check your stream or loss, if you wrote "
                "one, or raise the limit, and run the same command again; finished episodes are kept."
            )
        return death
