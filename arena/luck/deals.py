"""The packed rounds of whole groups, as arrays with one entry for each deal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.luck.hands import PACKETS, RANKS, Holders
from arena.manni.cards import DECK, SUITS
from arena.manni.chance import SEATINGS
from arena.manni.record import ROUND_BYTES
from arena.manni.rules import PLAYS_IN_ROUND, trump_of

MANNI = NOBODY = 3
UNPLAYED = -1

_TRUMPS = np.array([SUITS.index(trump_of(number)) for number in range(len(SUITS))])


class Deals(NamedTuple):
    """The last axis is the deal. A position counts from the dealer's left, and names its packet too."""

    group: NDArray[np.intp]
    number: NDArray[np.intp]
    """The round's."""
    holders: Holders
    """Before any exchange."""
    taker: NDArray[np.intp]
    """By seating: the position that took the manni, `NOBODY`, or `UNPLAYED` if the match was over."""
    places: NDArray[np.intp]
    """By seating and position: the bot's place in the trio."""
    tricks: NDArray[np.intp]
    """By seating and position."""


def unpack_deals(groups: Sequence[Sequence[bytes]]) -> Deals:
    """Each group is its matches' packed rounds, in order of seating. Nonsense raises `ValueError`."""
    counts = np.array([[len(packed) // ROUND_BYTES for packed in group] for group in groups])
    joined = b"".join(packed for group in groups for packed in group)
    rounds = np.frombuffer(joined, np.uint8).reshape(counts.sum(), ROUND_BYTES)
    if (rounds[:, 0] > NOBODY).any():
        raise ValueError("not packed rounds")
    longest = counts.max(axis=1)
    group = np.repeat(np.arange(len(groups)), longest)
    every = np.arange(len(group))
    number = every - (longest.cumsum() - longest)[group]
    reached = number < counts[group].T
    rows = (counts.cumsum().reshape(counts.shape) - counts)[group].T + number * reached

    heads = rounds[:, :4][rows * reached].astype(np.intp)
    taker = np.where(heads[..., 0] == NOBODY, NOBODY, (heads[..., 0] - number) % 3)
    seats = (np.arange(3)[:, np.newaxis] + number) % 3
    seen_in = reached.argmax(axis=0)
    return Deals(
        group,
        number,
        _holders(rounds[rows[seen_in, every], -PLAYS_IN_ROUND:], number, taker[seen_in, every]),
        np.where(reached, taker, UNPLAYED),
        np.array(SEATINGS)[:, seats],
        heads[:, every, 1 + seats],
    )


def _holders(plays: NDArray[np.uint8], number: NDArray[np.intp], taker: NDArray[np.intp]) -> Holders:
    cards, seats = (plays.T & 63).astype(np.int16) - DECK[0], plays.T >> 6
    if not ((cards >= 0) & (cards < len(DECK))).all():
        raise ValueError("not packed rounds")
    every, suits = np.arange(len(plays)), len(SUITS)
    # What was not played is the manni, or the hand that the taker gave up for it.
    holders = np.tile(taker.astype(np.int8), (RANKS, PACKETS, 1))
    positions = (seats - number) % 3
    suit = (cards - _TRUMPS[number % suits]) % suits
    holders[cards // suits, suit, every] = np.where(positions == taker, MANNI, positions)
    return holders
