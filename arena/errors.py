"""The errors that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class ArenaError(ValueError):
    """Bad input. The message names the cause and the cure; the CLI prints it without a traceback."""


class NotApplicableError(ArenaError):
    """An entry cannot play this game. Its episodes are `skipped`, with the message as the reason."""


def unknown(what: str, name: str, known: Iterable[str]) -> ArenaError:
    """The error for a name that is not among the `known` ones, with the nearest of them."""
    choices = sorted(known)
    nearest = get_close_matches(name, choices, n=1)
    cure = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(choices) or 'none'}."
    return ArenaError(f"Unknown {what} {name!r}. {cure}")


def require(condition: object, message: str) -> None:
    """Refuse input with `message` unless `condition` holds."""
    if not condition:
        raise ArenaError(message)


def require_positive(**values: float) -> None:
    """Refuse parameters that are not above 0."""
    for name, value in values.items():
        require(value > 0, f"{name} must be above 0, not {value}.")


def require_share(**values: float) -> None:
    """Refuse parameters that are not from 0 to 1."""
    for name, value in values.items():
        require(0 <= value <= 1, f"{name} must be from 0 to 1, not {value}.")
