"""Huber's contamination."""

from dataclasses import dataclass

from arena.attack import Coin, Payload
from arena.attacks.payloads.gross import Gross
from arena.entry import register


@register("huber")
@dataclass(frozen=True)
class Huber(Coin):
    """Each round is an outlier with probability k/T, by the game's own coin, so the count is random."""

    payload: Payload = Gross()
