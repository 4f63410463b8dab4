"""The same tasks on a Dask cluster. Dask cannot stop a hung task, so each of its threads supervises a process."""

import multiprocessing
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from arena import sources
from arena.errors import ArenaError, require
from arena.leaderboards.running.options import RunOptions
from arena.leaderboards.running.supervisor import Supervisor
from arena.leaderboards.running.workers import Function, Task, Workers

_CONNECT_SECONDS = 10
_RETRIES = 5

# On a Dask worker: the latest run of each thread, with its folder and its supervisor.
_hosted: dict[int, tuple[str, tempfile.TemporaryDirectory[str], Supervisor]] = {}


class ClusterWorkers(Workers):
    """Ships users' files and data once; the package itself must be installed on the cluster."""

    def __init__(self, shipment: Path, options: RunOptions) -> None:
        try:
            import distributed
        except ImportError:
            raise ArenaError('--scheduler needs Dask. In your clone, run: pip install ".[cluster]"') from None
        try:
            self.client = distributed.Client(options.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise ArenaError(f"No Dask scheduler answers at {options.scheduler}. Check the address.") from None
        self.run, self.limits = uuid.uuid4().hex, options.limits
        # A task, unlike scattered data, is done again for workers that join late or replace a lost one.
        self.shipment = self.client.submit(bytes, shipment.read_bytes(), key=f"shipment-{self.run}")

    def map(self, function: Callable[[Any, Task], Any], tasks: Iterable[Task]) -> Iterator[tuple[Task, Any]]:
        import distributed

        tasks, pending = iter(tasks), {}
        finishing = distributed.as_completed(loop=self.client.loop)
        while True:
            room = 2 * max(sum(self.client.nthreads().values()), 8) - len(pending)
            for task in islice(tasks, max(room, 0)):
                order = _Order(self.run, self.limits, sources.package_digest(), function, task)
                future = self.client.submit(_host, self.shipment, order, pure=False, retries=_RETRIES)
                pending[future] = task
                finishing.add(future)
            if not pending:
                return
            for future in finishing.next_batch():
                yield pending.pop(future), self._outcome(future)

    def _outcome(self, future: Any) -> Any:
        try:
            return future.result()
        except ArenaError:
            raise
        except Exception as error:
            raise ArenaError(
                f"The cluster failed ({type(error).__name__}: {error}). Check that it is up, with this package "
                "installed, and run the same command again; finished episodes are kept."
            ) from None

    def close(self) -> None:
        if self.client.status == "running":
            self.client.run(_release, self.run, on_error="ignore")
        self.client.close()


class _Order:
    """Opaque to Dask, which would otherwise search a task's tuples for its own keys."""

    def __init__(self, run: str, limits: tuple[float, int], build: str, function: Function, task: Any) -> None:
        self.run, self.limits, self.build, self.function, self.task = run, limits, build, function, task


def _host(shipment: bytes, order: _Order) -> Any:
    require(
        order.build == sources.package_digest(),
        "A Dask worker has another version of this package. Install the same on all.",
    )
    thread = threading.get_ident()
    if thread in _hosted and _hosted[thread][0] != order.run:
        _hosted.pop(thread)[2].stop()
    if thread not in _hosted:
        multiprocessing.current_process().daemon = False  # or it may not have children
        folder = tempfile.TemporaryDirectory(prefix="arena-")
        path = Path(folder.name) / "shipment"
        path.write_bytes(shipment)
        _hosted[thread] = (order.run, folder, Supervisor(path, *order.limits))
    return _hosted[thread][2].call(order.function, order.task)


def _release(run: str) -> None:
    for thread, (owner, folder, supervisor) in list(_hosted.items()):
        if owner == run:
            del _hosted[thread]
            supervisor.closing.set()
            supervisor.stop()
            folder.cleanup()
