"""A gauntlet's ratings. An entrant's is the mean, over the baselines, of its points a round against each."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from arena.standings.intervals import Floats, noise_of_one_match
from arena.standings.points import penalties, points_without_luck
from arena.store.results import Results


def gauntlet_figures(results: Results) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """The ratings, their covariance and their degrees of freedom.

    An entrant has no rating until it has met every baseline: only other entrants could say how hard the
    rest are. A baseline's rating is how much harder than the others the entrants found it.
    """
    names = sorted(name for name, copies in Counter(results.baselines).items() if name and copies == 2)
    kinds = np.array([names.index(name) if name in names else -1 for name in results.baselines])
    width = max(len(names), 1)
    means, variances, groups = _by_entrant_and_baseline(results, kinds, width)
    rated = (groups > 0).all(axis=1)
    values = np.where(rated, means.mean(axis=1), np.nan)
    spread = variances.sum(axis=1) / width**2
    # Welch's degrees of freedom, since one baseline may give most of the noise.
    doubt = (variances**2 / np.maximum(groups - 1, 1)).sum(axis=1) / width**4
    freedom = np.where((groups > 1).all(axis=1), np.rint(spread**2 / doubt), 0).astype(np.intp)
    if rated.any():
        copies = kinds >= 0
        contrast = (1 / width - np.eye(width))[kinds[copies]] / rated.sum()
        values[copies] = contrast @ means[rated].sum(axis=0)
        spread[copies] = contrast**2 @ variances[rated].sum(axis=0)
        freedom[copies] = freedom[rated].sum()
    return values, np.diag(spread), freedom


def _by_entrant_and_baseline(
    results: Results, kinds: NDArray[np.intp], width: int
) -> tuple[Floats, Floats, Floats]:
    """Points a round, their variance and the number of groups."""
    seated = kinds[results.bots]
    own = np.arange(len(seated)), seated.argmin(axis=1)
    cells = results.bots[own] * width + seated.max(axis=1)

    def total(amounts: Floats) -> Floats:
        return np.bincount(cells, amounts, len(kinds) * width).astype(float)

    scored, rounds = points_without_luck(results), results.rounds.sum(axis=1, dtype=float)
    points = scored[own] - scored.mean(axis=1) - penalties(results)[own]
    groups, played = total(np.ones(len(cells))), np.maximum(total(rounds), 1)
    means = total(points) / played
    variances = total((points - means[cells] * rounds) ** 2) * groups / np.maximum(groups - 1, 1) / played**2
    variances += noise_of_one_match(groups, played) / width
    return means.reshape(-1, width), variances.reshape(-1, width), groups.reshape(-1, width)
