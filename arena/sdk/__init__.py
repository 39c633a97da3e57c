"""All that a Python bot imports."""

from importlib import import_module
from typing import TYPE_CHECKING

from arena.manni.cards import DECK, Card, Suit
from arena.manni.rules import Rules
from arena.sdk.bot import Bot
from arena.sdk.server import serve
from arena.sdk.view import Play, RoundSummary, View

# These bring in the engine and OpenSSL, which only a bot that searches should pay for at each start.
_LAZY = {
    "IllegalAction": "arena.manni.round",
    "Table": "arena.sdk.table",
    "sample_deals": "arena.sdk.sampling",
}

if TYPE_CHECKING:
    from arena.manni.round import IllegalAction
    from arena.sdk.sampling import sample_deals
    from arena.sdk.table import Table
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)


__all__ = [
    "DECK",
    "Bot",
    "Card",
    "IllegalAction",
    "Play",
    "RoundSummary",
    "Rules",
    "Suit",
    "Table",
    "View",
    "sample_deals",
    "serve",
]
