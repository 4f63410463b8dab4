"""What becomes of a task whose worker died."""

from collections import Counter

from arena.failures import Failure
from arena.leaderboards.running.tasks import Task

# Each death costs a new process, and each time-out its whole wait.
_PATIENCE = {"error": 12, "timeout": 3}


class Casualties:
    """Only the episode that was being played fails, and the task's others are played again.

    An entry that keeps dying runs out of patience. From then on a death fails its whole task, and if the entry
    has never finished a task, its remaining ones fail unplayed.
    """

    def __init__(self) -> None:
        self.deaths: Counter[tuple[str, str, str]] = Counter()
        self.exhausted: dict[tuple[str, str], Failure] = {}
        self.finishers: set[tuple[str, str]] = set()

    def finished(self, task: Task) -> None:
        self.finishers |= set(_entries(task))

    def hopeless(self, task: Task) -> Failure | None:
        """The failure to record in place of playing the task, if any."""
        lost = (self.exhausted.get(entry) for entry in _entries(task) if entry not in self.finishers)
        return next(filter(None, lost), None)

    def settle(self, task: Task, death: Failure, episode: int) -> tuple[Task | None, Failure, list[Task]]:
        """The part of the task that failed, its failure, and the tasks to play again."""
        if len(task.episodes) > 1:
            return None, death, [task._replace(episodes={attack: each}) for attack, each in task.episodes.items()]
        ((attack, wanted),) = task.episodes.items()
        entry = (death.blame, attack if death.blame == "attack" else task.defense)
        self.deaths[*entry, death.status] += 1
        if self.deaths[*entry, death.status] > _PATIENCE[death.status]:
            message = f"{death.message}, here or in so many other episodes that this one was not tried alone"
            self.exhausted[entry] = Failure(death.status, death.blame, message)
            return task, self.exhausted[entry], []
        if len(wanted) == 1:
            return task, death, []
        source, budget = divmod(episode, 2**32)
        if episode < 0 or (guilty := (budget, task.seeds[source])) not in wanted:  # a batch class: try it in halves
            halves = (wanted[: len(wanted) // 2], wanted[len(wanted) // 2 :])
            return None, death, [task._replace(episodes={attack: half}) for half in halves]
        others = [each for each in wanted if each != guilty]
        return task._replace(episodes={attack: [guilty]}), death, [task._replace(episodes={attack: others})]


def _entries(task: Task) -> list[tuple[str, str]]:
    return [("defense", task.defense), *(("attack", attack) for attack in task.episodes)]
