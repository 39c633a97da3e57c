"""Where two plays of one deal differ."""

from typing import Literal, NamedTuple, TypeAlias

from arena.manni.cards import CARDS, Card
from arena.manni.record import MatchRecord, RoundRecord
from arena.manni.rules import LEFT_OF, SEATS

Kind: TypeAlias = Literal["exchange", "lead", "follow", "trump", "fault", "other"]
Choice: TypeAlias = Card | bool


class Difference(NamedTuple):
    """One seat's two choices. The plies are `None` in the exchange."""

    seat: int
    ply: int | None
    choice: Choice
    other_ply: int | None
    other_choice: Choice


def parting(one: RoundRecord, other: RoundRecord) -> Difference | None:
    """The first decision that differed. Up to it, every seat saw the same in both."""
    if one.exchanged_by != other.exchanged_by:
        takers = one.exchanged_by, other.exchanged_by
        seat = min((each for each in takers if each is not None), key=lambda each: _place(one, each))
        return Difference(seat, None, seat == takers[0], None, seat == takers[1])
    if one.plays == other.plays:
        return None
    ply = next(ply for ply, card in enumerate(one.plays) if card != other.plays[ply])
    return Difference(one.players[ply], ply, CARDS[one.plays[ply]], ply, CARDS[other.plays[ply]])


def first_difference_of(seat: int, one: RoundRecord, other: RoundRecord) -> Difference | None:
    """This seat's first choice that differed, whatever the other seats had done by then."""
    first = parting(one, other)
    if first is None or first.seat == seat:
        return first
    ours, theirs = (
        [ply for ply, player in enumerate(each.players) if player == seat] for each in (one, other)
    )
    for ply, other_ply in zip(ours[:-1], theirs, strict=False):  # the last trick is played without asking
        if one.plays[ply] != other.plays[other_ply]:
            return Difference(seat, ply, CARDS[one.plays[ply]], other_ply, CARDS[other.plays[other_ply]])
    return None


def kind_of(played: RoundRecord, ply: int | None) -> Kind:
    """`trump` is any decision of a seat that can't follow suit: to trump, or what to throw away."""
    if ply is None:
        return "exchange"
    if ply % 3 == 0:
        return "lead"
    return "follow" if CARDS[played.plays[ply]].suit == CARDS[played.plays[ply - ply % 3]].suit else "trump"


def by_referee(record: MatchRecord, seat: int, number: int, ply: int | None) -> bool:
    """Whether the referee acted for the seat here, after a fault or a forfeit."""
    if not record.faults:
        return False
    faults = [(fault.round, _order(fault.ply)) for fault in record.faults if fault.seat == seat]
    now = number, _order(ply)
    return now in faults or (seat in record.forfeits and now > max(faults, default=now))


def _order(ply: int | None) -> int:
    return -1 if ply is None else ply


def _place(played: RoundRecord, seat: int) -> int:
    """In the order of asking."""
    return (seat - LEFT_OF[played.dealer]) % len(SEATS)
