"""How likely each bot is to swap a hand, going by what it did in the group's earlier rounds."""

import numpy as np

from arena.luck.deals import Deals
from arena.luck.hands import IN_PLAY, PACKETS, Values, suit_lengths

_SURE = 8
"""Chances are whole eighths, so that a group's figures don't depend on what it is worked out with."""
_THRESHOLDS = (0.0, -0.4, 0.4, -0.8, 0.8, -1.3, -2.0)
"""A hand this many tricks above par is swapped half the time."""
_VAGUENESS = 0.8
"""The range of strengths over which such a habit goes from always to never."""


def swap_chances(deals: Deals, tricks: Values) -> Values:
    """By place, packet and deal. `tricks` is from `expected_tricks`.

    Each bot is taken to have the habit that fits its past best. Nothing of the round itself may be used.
    """
    strength = np.stack([tricks[packet == IN_PLAY].mean(axis=0) for packet in range(PACKETS)])
    trumps = suit_lengths(deals.holders)[:, 0]
    habits = [np.clip(0.5 + (threshold - strength) / _VAGUENESS, 0, 1) for threshold in _THRESHOLDS]
    habits += [trumps < fewest for fewest in range(5)]
    habits += [np.full_like(strength, chance) for chance in (0.5, 1)]
    chances = np.rint(np.array(habits) * _SURE).astype(np.int32)

    every = np.arange(len(deals.group))
    errors = np.zeros((3, len(every), len(habits)), np.int32)
    for taker, places in zip(deals.taker, deals.places, strict=True):
        for position, place in enumerate(places):
            miss = chances[:, position] - _SURE * (taker == position)
            errors[place, every] += (miss**2 * (taker >= position)).T
    before = errors.cumsum(axis=1) - errors
    best = (before - before[:, every - deals.number]).argmin(axis=2)
    chosen: Values = chances[best[:, np.newaxis], np.arange(PACKETS)[:, np.newaxis], every].astype(np.float32)
    chosen /= _SURE
    return chosen
