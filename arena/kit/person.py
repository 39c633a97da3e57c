"""Asking a person at a terminal for one decision."""

from itertools import groupby

from arena.manni.cards import CARDS, Card, Hand, by_suit, spelt
from arena.manni.round import Round

_SUIT_SIGNS = str.maketrans("♣♦♥♠", "CDHS", " \ufe0f")
_EXCHANGE = dict.fromkeys(("1", "k", "keep", "n", "no"), False) | dict.fromkeys(
    ("2", "s", "swap", "y", "yes"), True
)
_LEAVE = ("q", "quit", "exit")


class Left(Exception):
    """The person asked to leave, or their input ended."""


def held(hand: Hand) -> str:
    """A hand with a gap between its suits."""
    return "   ".join(spelt(cards) for _, cards in groupby(by_suit(hand), key=lambda card: card.suit))


def ask_exchange() -> bool:
    print("  Choose:  1) keep your hand   2) swap all of it for the manni, unseen")
    while (typed := _read("Keep or swap? ")) not in _EXCHANGE:
        print("Type 1 or keep, or 2 or swap. Type quit to leave.")
    return _EXCHANGE[typed]


def ask_card(current: Round) -> Card:
    """Ask until the answer is a legal card."""
    listed = {str(number): card for number, card in enumerate(by_suit(current.legal), 1)}
    options = [f"{number:>2}) {card}" for number, card in listed.items()]
    print("  Choose: ", "  ".join(options[:6]).lstrip())
    if options[6:]:
        print(" " * 9, "  ".join(options[6:]))
    while True:
        typed = _read("Your card? ")
        try:
            card = listed.get(typed) or Card(typed.translate(_SUIT_SIGNS))
        except ValueError:
            numbers = f"a number from 1 to {len(listed)}" if len(listed) > 1 else "1"
            print(f"Type a card, such as {listed['1']}, or {numbers}. Type quit to leave.")
            continue
        if card in current.legal:
            return card
        print(_objection(current, card))


def _objection(current: Round, card: Card) -> str:
    if card not in current.hands[current.turn]:
        return f"You don't hold {card}."
    led = CARDS[current.legal[0]].suit.name.capitalize()
    return f"You can't play {card}. {led} were led, so you must follow suit with {spelt(current.legal)}."


def _read(prompt: str) -> str:
    try:
        typed = input(prompt).strip().lower()
    except EOFError:
        raise Left from None
    if typed in _LEAVE:
        raise Left
    return typed
