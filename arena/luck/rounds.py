"""The luck of each round, in tricks. Its mean is exactly zero, whatever the bots do.

The four packets could have gone to the three positions and the manni in 24 equally likely orders. They are
turned up one at a time, each just before its holder is asked about the exchange. Luck is the change that each
makes to the tricks expected, over the orders that are still possible. A bot's answer changes what is
expected too, but that is skill and is not counted. This is AIVAT (Burch and others, 2018) for the deal.

It rests on two facts: a deal is independent of earlier rounds, and a bot sees no packet but its own.
"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from arena.luck.deals import MANNI, NOBODY, Deals, unpack_deals
from arena.luck.habits import swap_chances
from arena.luck.hands import PACKETS, Values, expected_tricks

_ORDERS = np.array(list(permutations(range(PACKETS))))
"""By order and position: the packet. The true order is first, and those that begin like it come next."""
_POSSIBLE = (24, 6, 2, 1)
"""How many orders are left with no packet turned up, one, two and three."""
_GROUPS_AT_ONCE = 40


def group_luck(groups: Sequence[Sequence[bytes]]) -> NDArray[np.float64]:
    """By group and place. Each group is its matches' packed rounds, in order of seating."""
    totals: list[NDArray[np.float64]] = [np.zeros((0, 3))]
    for start in range(0, len(groups), _GROUPS_AT_ONCE):
        deals = unpack_deals(groups[start : start + _GROUPS_AT_ONCE])
        cells = deals.group * 3 + deals.places
        totals.append(np.bincount(cells.ravel(), round_luck(deals).ravel()).reshape(-1, 3).astype(float))
    return np.concatenate(totals)


def round_luck(deals: Deals) -> Values:
    """By seating, position and deal. It is zero where the match was over."""
    tricks = expected_tricks(deals.holders)
    chances = swap_chances(deals, tricks)
    outcomes = [_outcomes(tricks, taker) for taker in range(NOBODY + 1)]
    every = np.arange(len(deals.group))
    luck = np.zeros(deals.places.shape, np.float32)
    for seating, (taker, places) in enumerate(zip(deals.taker, deals.places, strict=True)):
        expected = outcomes[NOBODY]
        for position in (2, 1, 0):
            chance = chances[places[position], np.arange(PACKETS)[:, np.newaxis], every]
            swapped = outcomes[position]
            expected = expected + chance[_ORDERS[:, position], np.newaxis] * (swapped - expected)
            hidden, shown = _POSSIBLE[position : position + 2]
            own_packet = expected[:shown].mean(axis=0) - expected[:hidden].mean(axis=0)
            other_packets = swapped[0] - swapped[:shown].mean(axis=0)
            luck[seating] += own_packet * (taker >= position) + other_packets * (taker == position)
    return luck


def _outcomes(tricks: Values, taker: int) -> Values:
    """By order, position and deal: the tricks to expect if this position takes the manni."""
    packets = _ORDERS.copy()
    packets[:, [taker, MANNI]] = packets[:, [MANNI, taker]]
    hands, out = packets[:, :MANNI], packets[:, MANNI:]
    expected: Values = tricks[out, hands - (hands > out)]
    return expected
