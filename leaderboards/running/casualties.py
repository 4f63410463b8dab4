"""What becomes of a task whose worker died."""

from collections import Counter
from typing import NamedTuple

from arena.failures import Failure
from arena.leaderboards.running.tasks import Task, Wanted

# Each death costs a new process, and each time-out its whole wait.
PATIENCE = {"error": 8, "timeout": 3}

Role = tuple[str, str, str]  # a stream, a side, and the entry on that side


class Verdict(NamedTuple):
    """The part of a task that failed, if any, and the parts to play again."""

    lost: Task | None
    failure: Failure
    again: list[Task]


class Casualties:
    """An episode fails only if it kills a worker when played alone. The task's others are played again.

    An entry that keeps dying on a stream runs out of patience there. From then on a death fails all the task's seeds
    at that budget, and if the entry has finished nothing on the stream, the rest of it fails unplayed.
    """

    def __init__(self) -> None:
        self.deaths: Counter[tuple[Role, str]] = Counter()
        self.exhausted: dict[Role, Failure] = {}
        self.finishers: set[Role] = set()

    def finished(self, task: Task) -> None:
        self.finishers |= set(_roles(task))

    def hopeless(self, task: Task) -> Failure | None:
        """The failure to record in place of playing the task, if any."""
        roles = _roles(task) if len(task.episodes) == 1 else _roles(task)[:1]  # one attack must not fail another
        return next(filter(None, (self.exhausted.get(role) for role in roles if role not in self.finishers)), None)

    def settle(self, task: Task, death: Failure, episode: int) -> Verdict:
        """`episode` is the referee's name for what the worker was last seen to play."""
        if len(task.episodes) > 1:
            return Verdict(None, death, [task._replace(episodes={a: each}) for a, each in task.episodes.items()])
        ((attack, wanted),) = task.episodes.items()
        role = (task.stream, death.blame, attack if death.blame == "attack" else task.defense)
        if len(wanted) == 1:
            self.deaths[role, death.status] += 1
            if self.deaths[role, death.status] == PATIENCE[death.status]:
                message = f"{death.message}, in so many other episodes that this one was not tried alone"
                self.exhausted[role] = Failure(death.status, death.blame, message)
            return Verdict(task, death, [])
        source, budget = divmod(episode, 2**32)
        named = (budget, task.seeds[source]) if 0 <= source < len(task.seeds) else None
        suspect = named if named and named in wanted else wanted[0]

        def parts(*groups: Wanted) -> list[Task]:
            return [task._replace(episodes={attack: group}) for group in groups if group]

        if role in self.exhausted and suspect == named:
            (cell,) = parts([each for each in wanted if each[0] == budget])
            return Verdict(cell, self.exhausted[role], parts([each for each in wanted if each[0] != budget]))
        # In halves, in case it was no one episode's doing, but their number.
        others = [each for each in wanted if each != suspect]
        return Verdict(None, death, parts([suspect], others[: len(others) // 2], others[len(others) // 2 :]))


def _roles(task: Task) -> list[Role]:
    return [(task.stream, "defense", task.defense), *((task.stream, "attack", attack) for attack in task.episodes)]
