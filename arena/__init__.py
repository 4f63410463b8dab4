"""Outlier Arena: the benchmark for online learning under outliers and poisoning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from arena.envs.registration import register_with_gymnasium

if TYPE_CHECKING:
    from arena.attack import Attack as Attack
    from arena.attack_game import AttackGame as AttackGame
    from arena.checks import check as check
    from arena.defense import BatchDefense as BatchDefense
    from arena.defense import Defense as Defense
    from arena.defense import GradientLearner as GradientLearner
    from arena.errors import ArenaError as ArenaError
    from arena.errors import NotApplicableError as NotApplicableError
    from arena.game import BatchGame as BatchGame
    from arena.game import Game as Game
    from arena.leaderboards.loading import load_results as load_results
    from arena.live import make as make
    from arena.losses import Loss as Loss
    from arena.replaying import replay as replay
    from arena.stream import Stream as Stream
    from arena.workflows.audit import audit as audit
    from arena.workflows.run import run as run
    from arena.workflows.tune import tune as tune

# Names load on first use, so that `arena --help` imports no numerical library.
_HOMES = {
    "ArenaError": "errors",
    "Attack": "attack",
    "AttackGame": "attack_game",
    "BatchDefense": "defense",
    "BatchGame": "game",
    "Defense": "defense",
    "Game": "game",
    "GradientLearner": "defense",
    "Loss": "losses",
    "NotApplicableError": "errors",
    "Stream": "stream",
    "audit": "workflows.audit",
    "check": "checks",
    "load_results": "leaderboards.loading",
    "make": "live",
    "replay": "replaying",
    "run": "workflows.run",
    "tune": "workflows.tune",
}
__all__ = list(_HOMES)

register_with_gymnasium()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'arena' has no attribute {name!r}")
    return getattr(import_module(f"arena.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
