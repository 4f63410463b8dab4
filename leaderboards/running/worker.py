"""What runs inside a worker process."""

import ctypes
import mmap
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from arena.failures import referee

_PR_SET_PDEATHSIG = 1


def start(board: Path, parent: int) -> None:
    """Cut the worker off from the terminal, tie its life to its parent's, and show the parent the referee's board."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Unlike a thread, the kernel can end a worker that hangs in compiled code.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    with board.open("r+b") as file:
        referee.board = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
    referee.board[2] = os.getpid()


def perform(shipment: Path, function: Callable[[Any, Any], Any], task: Any) -> Any:
    """`function(shared, task)`"""
    return function(_shared(shipment), task)


@cache
def _shared(shipment: Path) -> Any:
    from arena.leaderboards.running.shipment import unpack

    return unpack(shipment)


def _exit_after(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
