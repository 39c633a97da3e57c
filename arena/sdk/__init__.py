"""All that a Python bot imports."""

from arena.manni.cards import DECK, Card, Suit
from arena.manni.round import IllegalAction
from arena.manni.rules import Rules
from arena.sdk.bot import Bot
from arena.sdk.sampling import sample_deals
from arena.sdk.server import serve
from arena.sdk.table import Table
from arena.sdk.view import Play, RoundSummary, View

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
