"""The turns at which a bot could take the trick from an opponent or leave it, and what it did."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.manni.cards import DECK, SUITS
from arena.manni.chance import SEATINGS
from arena.manni.record import ROUND_BYTES, MatchRecord
from arena.manni.rules import HAND_SIZE, trump_of

_SITUATIONS = (3, 2, 3, 3, 2)
"""An honest bot may go by any of these: its turn and the opponent's; whether it follows suit; the share of
its legal cards that win; how many seats the opponent is ahead of; and whether the opponent is below zero."""
SITUATIONS = prod(_SITUATIONS)

_SUIT_BITS = np.array([sum(1 << card for card in DECK if card.suit == suit) for suit in SUITS])
_TRUMPS = np.array([SUITS.index(trump_of(number)) for number in range(len(SUITS))])


class Chances(NamedTuple):
    """One entry for each such turn in a group."""

    seating: NDArray[np.intp]
    round: NDArray[np.intp]
    place: NDArray[np.intp]
    opponent: NDArray[np.intp]
    """The place of the bot that was winning the trick."""
    situation: NDArray[np.intp]
    gave_way: NDArray[np.bool_]


def chances_in(group: Sequence[MatchRecord]) -> Chances:
    """The referee's own moves for a bot are in it too: faults can be a way to help."""
    counts = [record.round_count for record in group]
    rounds = np.frombuffer(b"".join(record.packed_rounds for record in group), np.uint8).reshape(
        -1, ROUND_BYTES
    )
    seating = np.repeat([record.seating for record in group], counts)
    number = np.concatenate([np.arange(count) for count in counts])
    points = rounds[:, 1:4].astype(np.intp) - HAND_SIZE // 3
    scores = points.cumsum(axis=0) - points
    scores -= scores[np.arange(len(number)) - number]

    # From here on, by round, trick and turn. Sets of cards are bits.
    plays = rounds[:, 4:].astype(np.int64).reshape(-1, HAND_SIZE, 3)
    cards, seats, trump = plays & 63, plays >> 6, _TRUMPS[number % len(SUITS), np.newaxis, np.newaxis]
    by_seat = np.take_along_axis(1 << cards, seats.argsort(axis=2), axis=2)
    hands = np.take_along_axis(by_seat[:, ::-1].cumsum(axis=1)[:, ::-1], seats, axis=2)
    suits = cards % len(SUITS)
    following = hands & _SUIT_BITS[suits[:, :, :1]]
    legal = np.where(following, following, hands)
    beaten_by = _SUIT_BITS[suits] & -(2 << cards) | _SUIT_BITS[trump] * (suits != trump)
    holder = np.zeros_like(cards)
    holder[:, :, 2] = beaten_by[:, :, 0] >> cards[:, :, 1] & 1
    winners = legal & np.take_along_axis(beaten_by, holder, axis=2)

    at = row, trick, turn = np.nonzero((winners != 0) & (winners != legal) & (np.arange(3) > 0))
    other = seats[row, trick, holder[at]]
    score = scores[row, other]
    situation = (
        turn - 1 + holder[at],
        following[at] != 0,
        3 * _count(winners[at]) // _count(legal[at]),
        (scores[row] < score[:, np.newaxis]).sum(axis=1),
        score < 0,
    )
    places = np.array(SEATINGS)[seating[row], [seats[at], other]]
    gave_way = winners[at] >> cards[at] & 1 == 0
    return Chances(
        seating[row],
        number[row],
        places[0],
        places[1],
        np.ravel_multi_index(situation, _SITUATIONS),
        gave_way,
    )


def _count(cards: NDArray[np.int64]) -> NDArray[np.intp]:
    counts: NDArray[np.intp] = np.unpackbits(cards.view(np.uint8)).reshape(-1, 64).sum(axis=1, dtype=np.intp)
    return counts
