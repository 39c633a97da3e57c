"""Win rates and points a round, with 95% intervals.

A group's six matches share their deals, so the group is the unit. The schedule fixes the trios, so
only the spread among the groups of one trio is noise: the variance is stratified by trio.
"""

from dataclasses import dataclass
from itertools import product
from math import sqrt
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.manni.chance import SEATINGS
from arena.store.results import Results

Floats: TypeAlias = NDArray[np.float64]
Interval: TypeAlias = tuple[float, float]

# Identical bots cancel exactly, and a few groups may agree by chance. So that neither passes for
# certainty, the noise of one more match is added to what was seen.
_WIN_VARIANCE = 1.0
ROUND_VARIANCE = 4.0
"""Roughly that of the points that a seat makes in one round."""

_WIN_PARTS = 6
"""A win is shared by up to three. Counted in sixths, equal totals are exactly equal."""


@dataclass(frozen=True)
class Measure:
    """One figure for each bot. A bot is an index into `Results.names`."""

    totals: list[float]
    """Wins, or points."""
    values: list[float | None]
    """`None` for a bot without a whole group."""
    intervals: list[Interval | None]
    """`None` for a bot with fewer than two groups."""
    _covariance: Floats
    _freedom: list[int]

    def tells_apart(self, first: int, second: int) -> bool:
        """Whether the interval of the difference excludes zero.

        Whether the bots' own intervals overlap would not do: where they meet, one's gain is the other's loss.
        """
        one, other = self.values[first], self.values[second]
        freedom = min(self._freedom[first], self._freedom[second])
        if one is None or other is None or freedom < 1:
            return False
        spread = self._covariance
        variance = spread[first, first] + spread[second, second] - 2 * spread[first, second]
        return abs(one - other) > student_t(freedom) * sqrt(variance)


def win_rates(results: Results) -> Measure:
    """Wilson's interval, for as many independent matches as would be equally precise."""
    parts = np.rint(results.wins.sum(axis=1) * _WIN_PARTS)
    ratio = _Ratio(results, parts, np.full(len(parts), float(len(SEATINGS) * _WIN_PARTS)))
    matches = np.maximum(ratio.groups * len(SEATINGS), 1)
    covariance = ratio.covariance + np.diag(_WIN_VARIANCE / matches**2)
    binomial = ratio.values * (1 - ratio.values) + _WIN_VARIANCE / matches
    effective = binomial / covariance.diagonal()
    intervals = [
        _wilson(rate, size, student_t(freedom)) if freedom > 0 else None
        for rate, size, freedom in zip(ratio.values.tolist(), effective.tolist(), ratio.freedom, strict=True)
    ]
    return Measure((ratio.totals / _WIN_PARTS).tolist(), ratio.known(), intervals, covariance, ratio.freedom)


def points_per_round(results: Results) -> Measure:
    """Student's interval around total points over total rounds."""
    ratio = _Ratio(results, results.scores.sum(axis=1, dtype=float), results.rounds.sum(axis=1, dtype=float))
    matches = np.maximum(ratio.groups * len(SEATINGS), 1)
    covariance = ratio.covariance + np.diag(ROUND_VARIANCE / (matches * ratio.sizes))
    intervals: list[Interval | None] = []
    for value, variance, freedom in zip(
        ratio.values.tolist(), covariance.diagonal(), ratio.freedom, strict=True
    ):
        reach = student_t(freedom) * sqrt(variance) if freedom > 0 else None
        intervals.append(None if reach is None else (value - reach, value + reach))
    return Measure(ratio.totals.tolist(), ratio.known(), intervals, covariance, ratio.freedom)


def bot_totals(results: Results, amounts: NDArray[np.number] | float) -> Floats:
    """Add up, for each bot, amounts that are given by group and place."""
    weights = np.broadcast_to(amounts, results.bots.shape).ravel()
    return np.bincount(results.bots.ravel(), weights, len(results.names)).astype(float)


def student_t(freedom: int) -> float:
    """The 97.5th percentile of Student's t. Past the table, Fisher's expansion is good to four places."""
    small = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060)
    if freedom <= len(small):
        return small[freedom - 1]
    terms = (1.959964, 2.372271, 2.822499, 2.555850, 1.589534)
    return float(sum(term / freedom**power for power, term in enumerate(terms)))


def _wilson(rate: float, size: float, quantile: float) -> Interval:
    pull = quantile**2 / size
    centre = (rate + pull / 2) / (1 + pull)
    reach = sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    # Rounding must not push an end past the rate itself.
    return max(0.0, min(rate, centre - reach)), min(1.0, max(rate, centre + reach))


class _Ratio:
    """For each bot, the sum of `amounts` (by group and place) over the sum of `sizes` (by group)."""

    def __init__(self, results: Results, amounts: Floats, sizes: Floats) -> None:
        bots, count = results.bots, len(results.names)
        self.groups = bot_totals(results, 1.0)
        self.totals = bot_totals(results, amounts)
        self.sizes = np.maximum(bot_totals(results, sizes[:, np.newaxis]), 1)
        self.values = self.totals / self.sizes
        errors = (amounts - self.values[bots] * sizes[:, np.newaxis]) / self.sizes[bots]

        _, trio, trio_sizes = np.unique(results.trio, return_inverse=True, return_counts=True)
        peers = trio_sizes[trio][:, np.newaxis]
        trio_means = np.stack([np.bincount(trio, column) for column in errors.T], axis=1)[trio] / peers
        # A trio's only group is measured against the bot's overall figure. That counts the differences
        # between trios as noise, so it errs on the wide side.
        alone = peers == 1
        sample = np.where(alone, self.groups[bots], peers)
        errors = np.where(alone, errors, errors - trio_means) * np.sqrt(sample / np.maximum(sample - 1, 1))

        self.covariance: Floats = np.zeros((count, count))
        for one, other in product(range(3), repeat=2):
            np.add.at(self.covariance, (bots[:, one], bots[:, other]), errors[:, one] * errors[:, other])
        means_fitted = bot_totals(results, np.where(alone, 0, 1 / peers)).round().clip(min=1)
        self.freedom: list[int] = (self.groups - means_fitted).astype(int).tolist()

    def known(self) -> list[float | None]:
        return [
            value if groups else None for value, groups in zip(self.values.tolist(), self.groups, strict=True)
        ]
