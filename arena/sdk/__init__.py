"""All that a Python bot imports."""

from arena.manni.cards import DECK, Card, Suit
from arena.manni.rules import Rules
from arena.sdk.bot import Bot
from arena.sdk.server import serve
from arena.sdk.view import Play, RoundSummary, View

__all__ = ["DECK", "Bot", "Card", "Play", "RoundSummary", "Rules", "Suit", "View", "serve"]
