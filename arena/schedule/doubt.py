"""How much each bot's place is in doubt."""

import numpy as np

from arena.standings.intervals import Floats, Measure

_STEEPNESS = 6.0
"""How fast doubt falls, as a lead grows towards the size that would settle it."""
_SHARE_BELOW = 0.2
"""Roughly the share of the seats that goes to doubt about the lower places."""


def doubts(rated: Measure, settle: int) -> tuple[Floats, Floats]:
    """By bot: the doubt about the top `settle` places that it has a part in, and that about the others."""
    values = np.array(rated.values, float)
    order = np.argsort(-values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    (leads, errors), reach = rated.gaps(), rated.reach(len(order) - 1)
    progress = np.nan_to_num(leads / errors / np.maximum.outer(reach, reach))[order][:, order]
    # By the higher bot and the lower. It is zero once their order is settled.
    pairs = np.triu(np.exp(-_STEEPNESS * np.minimum(progress, 1) ** 2) * (progress <= 1), 1)

    # A bot's claim to a top place is weighed against the holder that it is nearest to.
    holders, claims = pairs[:settle].argmax(axis=0), pairs[:settle].max(axis=0)
    neighbours = pairs.diagonal(1) * (np.arange(len(order) - 1) >= settle)
    at_top, below = np.zeros((2, len(values)))
    at_top[order] = claims + np.bincount(holders, claims, len(order))
    below[order] = (np.append(neighbours, 0) + np.append(0, neighbours)) / 2
    # Seats go by the root of the doubt.
    return at_top, below * (_SHARE_BELOW * np.sqrt(at_top).sum() / len(order)) ** 2
