"""Missing episodes, packed into tasks for the workers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from arena.clean import CleanStreams
from arena.entry import is_built_in
from arena.episodes import Episode, Pairing
from arena.leaderboards.cast import Cast
from arena.lineup import Lineup

_CHUNK_VALUES = 1_000_000  # of the clean streams that a worker holds at once
_CHUNK_SEEDS = 64
_TASK_ROUNDS = 1_500_000
_LINEUP_BYTES = 200 * 2**20

Wanted = list[tuple[int, int]]  # budgets and seeds


class Task(NamedTuple):
    """One defense on some seeds of one stream."""

    stream: str
    defense: str
    seeds: tuple[int, ...]  # the clean streams to draw
    episodes: dict[str, Wanted]  # by attack

    @property
    def size(self) -> int:
        return sum(map(len, self.episodes.values()))


class Stage:
    """The cast in a worker, with what its tasks share: one chunk of clean streams, and their outliers."""

    def __init__(self, cast: Cast) -> None:
        self.cast = cast
        self._drawn: tuple[Any, CleanStreams] | None = None
        self.lineups: LRUCache[Any, Lineup] = LRUCache(_LINEUP_BYTES, _lineup_bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Stage, (self.cast,)

    def clean(self, stream: str, seeds: tuple[int, ...]) -> CleanStreams:
        if not self._drawn or self._drawn[0] != (stream, seeds):
            self._drawn = None
            self.lineups.clear()
            rounds = self.cast.stream_info(stream).rounds
            self._drawn = (stream, seeds), CleanStreams.draw(self.cast.streams[stream], rounds, seeds)
        return self._drawn[1]


def play_task(stage: Stage, task: Task) -> dict[str, list[Episode]]:
    """The task's episodes, by attack."""
    cast, clean = stage.cast, stage.clean(task.stream, task.seeds)
    # A lineup of a very long stream would fill the cache alone.
    lineups = stage.lineups if clean.x.nbytes < _LINEUP_BYTES / 8 else None
    played = {}
    for attack, wanted in task.episodes.items():
        budgets, seeds = np.array(wanted).T.copy()
        pairing = Pairing(clean, cast.threat, cast.attack(attack), cast.defenses[task.defense])
        played[attack] = pairing.play(np.asarray(np.searchsorted(task.seeds, seeds)), budgets, lineups)
    return played


def pack(cast: Cast, missing: dict[tuple[str, str, str], Wanted]) -> Iterator[Task]:
    """Tasks for the episodes that each (stream, attack, defense) misses. Those that share streams come together."""
    # Pools that keep every round are the slowest by far; starting them first keeps the last worker's wait short.
    order = {name: not defense.needs_horizon for name, defense in cast.defenses.items()}
    for info in cast.matrix.streams:
        size = max(min(_CHUNK_VALUES // (info.rounds * (info.dim + 8)), _CHUNK_SEEDS), 1)
        first, chunks = cast.matrix.seeds[0], dict[int, dict[str, dict[str, Wanted]]]()
        for (stream, attack, defense), wanted in missing.items():
            for episode in wanted if stream == info.label else ():
                chunk = chunks.setdefault((episode[1] - first) // size, {})
                chunk.setdefault(defense, {}).setdefault(attack, []).append(episode)
        for number, defenses in sorted(chunks.items()):
            seeds = cast.matrix.seeds[number * size : (number + 1) * size]
            for defense in sorted(defenses, key=order.__getitem__):
                yield from _split(cast, Task(info.label, defense, seeds, defenses[defense]), info.rounds)


def _split(cast: Cast, whole: Task, rounds: int) -> Iterator[Task]:
    """A user's entry gets a task for each attack, so that its worker's death touches no other."""
    shared, size = dict[str, Wanted](), 0
    trusted = is_built_in(cast.defenses[whole.defense])
    for attack, wanted in whole.episodes.items():
        if not trusted or (attack in cast.attacks and not is_built_in(cast.attacks[attack])):
            yield whole._replace(episodes={attack: wanted})
            continue
        shared[attack], size = wanted, size + len(wanted) * rounds
        if size >= _TASK_ROUNDS:
            yield whole._replace(episodes=shared)
            shared, size = {}, 0
    if shared:
        yield whole._replace(episodes=shared)


def _lineup_bytes(lineup: Lineup) -> int:
    return 2 * lineup.tape.slot.nbytes + lineup.tape.outlier_x.nbytes + 3 * lineup.tape.outlier_y.nbytes
