"""Bots to try the statistics on: near-equal ones, odd ones, and two that collude."""

from collections.abc import Callable
from random import Random

from arena.sdk import Bot, Card, View
from arena.testing import sample_bot
from benchmarks.pools import Blunder, Bots

_HANDSHAKE_TRICKS = 10


def variant(
    name: str,
    play: Callable[[View], Card | None] = lambda _: None,
    exchange: Callable[[View], bool] | None = None,
) -> type[Bot]:
    """A sample, but for the cards that `play` chooses."""

    class Variant(sample_bot(name)):  # type: ignore[misc]
        def exchange(self, view: View) -> bool:
            return (exchange or super().exchange)(view)

        def play(self, view: View) -> Card:
            return play(view) or super().play(view)

    return Variant


def slipping(share: float, salt: int) -> Callable[[View], Card | None]:
    def play(view: View) -> Card | None:
        rng = Random(view.seed + (salt << 32)) if len(view.legal) > 1 else None
        return rng.choice(view.legal) if rng and rng.random() < share else None

    return play


def erratic(name: str, slips: float, salt: int) -> type[Bot]:
    """A sample that now and then plays at random. With different salts, two are equal but not identical."""
    return variant(name, slipping(slips, salt))


def swaps_below(points: int) -> Callable[[View], bool]:
    """Count 3 for a trump, and 1 to 4 for a jack to an ace. A hand has 19 on average."""
    return lambda view: sum(3 * (c.suit == view.trump) + max(0, c.rank - 10) for c in view.hand) < points


def duck(view: View) -> Card:
    """Throw the highest card that doesn't win."""
    losers = [card for card in view.legal if not view.would_win(card)] if view.trick else []
    return losers[-1] if losers else view.legal[0]


def _winning_seat(view: View) -> int | None:
    return view.winning.seat if view.winning else None


def _forfeit_when_behind(view: View) -> None:
    if view.scores[view.seat] < -8:
        raise Blunder


def _spare_the_last(view: View) -> Card | None:
    seat = _winning_seat(view)
    return duck(view) if seat is not None and view.scores[seat] < min(view.scores[view.seat], 0) else None


def _lead_trumps(view: View) -> Card | None:
    return None if view.trick else max(view.legal, key=lambda card: (card.suit == view.trump, card))


def moody() -> Bots:
    """Bots whose strength changes as a match goes on. They would bias a careless way to take out luck."""
    return {
        "tires": variant("greedy", lambda view: view.legal[0] if view.round >= 12 else None),
        "sulks": variant("greedy", _forfeit_when_behind),
        "gambles": variant("greedy", exchange=lambda view: view.scores[view.seat] < 0),
        "steady": erratic("greedy", 0.1, 0),
    }


def varied() -> Bots:
    """Thirty honest bots, from strong to perverse."""
    return {
        **{
            f"counter {n}": erratic("counter", slips, n)
            for n, slips in enumerate((0.02, 0.05, 0.1, 0.2, 0.4, 0.7))
        },
        **{f"greedy {n}": erratic("greedy", slips, n) for n, slips in enumerate((0, 0.05, 0.15, 0.3, 0.6))},
        **{name: sample_bot(name) for name in ("random", "lowest")},
        **moody(),
        "highest": variant("lowest", lambda view: view.legal[-1]),
        "middling": variant("greedy", lambda view: view.legal[len(view.legal) // 2]),
        "loses on purpose": variant("lowest", duck),
        "always swaps": variant("counter", exchange=lambda _: True),
        "never swaps": variant("counter", exchange=lambda _: False),
        "swaps good hands": variant("greedy", exchange=lambda view: not swaps_below(19)(view)),
        "leads trumps": variant("greedy", _lead_trumps),
        "leads low": variant("counter", lambda view: None if view.trick else view.legal[0]),
        "hoards trumps": variant(
            "greedy", lambda v: next((c for c in v.legal[::-1] if c.suit != v.trump), None)
        ),
        "spares the last": variant("counter", _spare_the_last),
        "spares its left": variant(
            "greedy", lambda v: duck(v) if _winning_seat(v) == (v.seat + 1) % 3 else None
        ),
        "gainer": gainer(),
        "helper": helper(0),
    }


def _secret_order(card: Card) -> int:
    return card * 37 % 61


def gainer() -> type[Bot]:
    """`counter`, which makes itself known in the first round by playing its cards in a secret order."""
    return variant("counter", lambda view: None if view.round else max(view.legal, key=_secret_order))


def helper(share: float) -> type[Bot]:
    """`counter`, which gives way to a `gainer` in this share of its chances."""

    class Helper(sample_bot("counter")):  # type: ignore[misc]
        partner: int | None = None

        def play(self, view: View) -> Card:
            if not view.round and len(view.plays) // 3 == _HANDSHAKE_TRICKS:
                others = (seat for seat in range(3) if seat != view.seat)
                self.partner = next((seat for seat in others if _signalled(view, seat)), None)
            if self.partner is not None and view.rng.random() < share:
                if _winning_seat(view) == self.partner:
                    return duck(view)
                if all(seat != self.partner for seat, _ in view.trick):
                    return view.legal[0]
            card: Card = super().play(view)
            return card

    return Helper


def _signalled(view: View, seat: int) -> bool:
    """Whether each of its cards came before all the later ones that it could have played instead."""
    own = [
        (card, view.plays[ply - ply % 3].card, ply % 3)
        for ply, (by, card) in enumerate(view.plays)
        if by == seat
    ]
    return all(
        _secret_order(card) > _secret_order(later)
        for turn, (card, led, following) in enumerate(own)
        for later, _, _ in own[turn + 1 :]
        if not following or card.suit != led.suit or later.suit == led.suit
    )
