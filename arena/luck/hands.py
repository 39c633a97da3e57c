"""How many tricks a hand should take, with all the cards in sight.

A deal is four packets: three hands and the manni. The model is linear, and `python -m benchmarks.luck --fit`
gives its weights. Poor weights would take out less luck, but could bias nothing.
"""

from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Holders: TypeAlias = NDArray[np.int8]
"""By rank from the lowest, suit with trumps first, and deal: the packet that holds the card."""
Values: TypeAlias = NDArray[np.float32]

RANKS = 12
PACKETS = 4
IN_PLAY = np.array([[packet for packet in range(PACKETS) if packet != out] for out in range(PACKETS)])
"""By the packet that is out of play: the other three."""

_TOP = 5
"""So many of a suit's highest cards count for more in the right company."""
_IS_SIDE = np.array([0, 1, 1, 1])[:, np.newaxis]


class Weights(NamedTuple):
    """Each is for trumps, then for a side suit. A card's standing is how many in play are above it."""

    card: tuple[tuple[float, ...], ...]
    """By standing."""
    guarded: tuple[tuple[float, ...], ...]
    """By standing: more for a card with enough beside it to outlast those above."""
    followed: tuple[tuple[float, ...], ...]
    """By standing: more for a card that both opponents can still follow when its turn comes."""
    length: tuple[tuple[float, ...], ...]
    """For each card more than the longer opponent's, more than the shorter's, and fewer than each."""
    ruffing: tuple[tuple[float, ...], ...]
    """The same, for each trump held."""


WEIGHTS = Weights(
    card=(
        (0.51, -0.16, 0.03, 0.07, 0.02, 0.0, -0.03, -0.04, -0.05, -0.06, -0.07, -0.12),
        (0.11, -0.31, 0.03, 0.09, 0.05, 0.02, 0.0, 0.0, -0.01, 0.0, -0.02, -0.06),
    ),
    guarded=((0.51, 0.95, 0.46, 0.18, 0.07), (0.11, 0.6, 0.28, 0.13, 0.08)),
    followed=((-0.09, -0.09, -0.08, -0.15, -0.03), (0.8, 0.56, 0.28, -0.03, -0.02)),
    length=((0.29, 0.09, -0.09, 0.2), (-0.2, -0.09, 0.09, -0.12)),
    ruffing=((-0.05, -0.01, -0.1, -0.03), (0.02, 0.01, 0.03, 0.07)),
)


def suit_lengths(holders: Holders) -> NDArray[np.int16]:
    """By packet, suit and deal."""
    return np.stack([(holders == packet).sum(axis=0, dtype=np.int16) for packet in range(PACKETS)])


def expected_tricks(holders: Holders, weights: Weights = WEIGHTS) -> Values:
    """Tricks above par, by the packet that is out of play, then as in `IN_PLAY`, then by deal."""
    # A bit for each card held, with the highest card in play as the lowest bit.
    standings = np.zeros((*IN_PLAY.shape, *holders.shape[1:]), np.int16)
    for rank in holders:
        held = rank == np.arange(PACKETS, dtype=np.int8)[:, np.newaxis, np.newaxis]
        standings += standings * ~held[:, np.newaxis] + held[IN_PLAY]

    own = suit_lengths(holders)[IN_PLAY]
    left, right = np.roll(own, 1, axis=1), np.roll(own, 2, axis=1)
    shorter, longer = np.minimum(left, right), np.maximum(left, right)
    tricks = _card_values(weights)[_IS_SIDE, np.minimum(shorter, _TOP), standings]
    length, ruffing = (
        np.array(each, np.float32).T[:, _IS_SIDE] for each in (weights.length, weights.ruffing)
    )
    for term, excess in enumerate((own - longer, own - shorter, longer - own, shorter - own)):
        tricks += np.maximum(excess, 0) * (length[term] + ruffing[term] * own[:, :, :1])
    totals: Values = tricks.sum(axis=2)
    totals -= totals.mean(axis=1, keepdims=True)
    return totals


@cache
def _card_values(weights: Weights) -> Values:
    """By kind of suit, the shorter opponent's length, and the bits of the cards held."""
    held = np.arange(1 << RANKS)[:, np.newaxis] >> np.arange(RANKS) & 1
    top, standing = held[:, :_TOP], np.arange(_TOP)
    guarded = top * (held.sum(axis=1, keepdims=True) > standing)
    return np.array(
        [
            [
                held @ card + guarded @ guard + top * (shorter > standing) @ follow
                for shorter in range(_TOP + 1)
            ]
            for card, guard, follow in zip(weights.card, weights.guarded, weights.followed, strict=True)
        ],
        np.float32,
    )
