"""What each pair of bots does to each other's points, beyond what their strengths predict."""

import numpy as np
from numpy.typing import NDArray

from arena.standings.intervals import Floats, pair_totals
from arena.standings.pairs import pair_means
from arena.standings.quantiles import student_t
from arena.standings.ratings import Fit
from arena.store.results import Results

_PRIOR_GROUPS = 4
"""A pair's noise is taken to be the league's, with the weight of so many of its own groups."""
_USUAL_CLASH = 0.1
_PRIOR_PAIRS = 3
"""Honest styles clash by about so many points a round, with the weight of so many of a bot's own pairs."""
_LEAST_ELSEWHERE = 0.05
"""The share of what is known of two bots' strengths that must come from other tables."""


class Effects:
    """All are by gainer and helper, and in points a round. They are NaN for a pair that can't be judged."""

    def __init__(self, results: Results) -> None:
        fit, count = Fit(results), len(results.names)
        gaps = fit.errors[:, :, np.newaxis] - fit.errors[:, np.newaxis]
        means, variances, self.groups = pair_means(results, gaps)
        rounds = np.maximum(pair_totals(results.bots, count, fit.rounds[:, np.newaxis, np.newaxis]), 1)
        # The fit has put part of a pair's effect down to their strengths. This is the part that it left.
        own = fit.inverse.diagonal()
        left = 1 - rounds / 2 * (own[:, np.newaxis] + own - 2 * fit.inverse)
        judged = (self.groups > 0) & (left > _LEAST_ELSEWHERE) & ~np.eye(count, dtype=bool)
        self._left = np.where(judged, left, np.nan)

        self.effect: Floats = means / self._left
        """The gainer's gain and the helper's loss together."""
        self.gain: Floats = (
            pair_totals(results.bots, count, fit.errors[:, :, np.newaxis]) / rounds / self._left
        )
        self.freedom: Floats = self.groups - 1 + _PRIOR_GROUPS
        usual = (fit.errors**2).sum() / max(2 * fit.rounds.sum(), 1) * 2 / rounds
        self._noise = (variances * (self.groups - 1) + usual * _PRIOR_GROUPS) / self.freedom
        self.reach: Floats = student_t(self.freedom) * np.sqrt(self._noise / self._left)
        """Of the 95% interval of `effect`."""
        self.clash, self._clash_freedom = self._clashes(means)
        """By bot: the variance of its effects with all its opponents, beyond chance."""

    def p_values(self, others: "Effects") -> Floats:
        """How often chance and honest clashes of style, as seen in `others`, give so large an effect."""
        from scipy.special import stdtr

        clash = np.maximum.outer(others.clash, others.clash)
        clash_freedom = np.add.outer(others._clash_freedom, others._clash_freedom)
        spread = self._noise + clash
        freedom = spread**2 / (self._noise**2 / self.freedom + clash**2 / clash_freedom)
        tail: Floats = stdtr(freedom, -self.effect / np.sqrt(spread / self._left))
        return tail

    def _clashes(self, means: Floats) -> tuple[Floats, Floats]:
        weights = np.where(np.isnan(self._left), 0, 1 / (1 + self._noise / _USUAL_CLASH**2))
        excess = np.nansum(weights * (means**2 / self._left - self._noise), axis=1).clip(min=0)
        pairs = weights.sum(axis=1) + _PRIOR_PAIRS
        return (excess + _PRIOR_PAIRS * _USUAL_CLASH**2) / pairs, pairs


def shared_groups(results: Results, *bots: int) -> NDArray[np.bool_]:
    shared: NDArray[np.bool_] = np.isin(results.bots, bots).sum(axis=1) == len(bots)
    return shared
