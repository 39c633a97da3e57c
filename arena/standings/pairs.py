"""What pairs of bots did at the tables that they shared."""

from typing import NamedTuple

import numpy as np

from arena.standings.intervals import Floats, noise_of_one_match, pair_totals
from arena.standings.points import penalties, points_without_luck
from arena.standings.quantiles import ERROR_RATE, student_t
from arena.store.results import Results


class PairMeans(NamedTuple):
    """By the first bot and the second."""

    means: Floats
    variances: Floats
    groups: Floats


def pair_means(results: Results, amounts: Floats) -> PairMeans:
    """For each round at a shared table. `amounts` are by group, the first bot's place and the second's."""
    bots, count = results.bots, len(results.names)
    rounds = results.rounds.sum(axis=1, dtype=float)[:, np.newaxis, np.newaxis]
    groups = pair_totals(bots, count, np.ones_like(rounds))
    played = np.maximum(pair_totals(bots, count, rounds), 1)
    means = pair_totals(bots, count, amounts) / played
    errors = amounts - rounds * means[bots[:, :, np.newaxis], bots[:, np.newaxis]]
    variances = pair_totals(bots, count, errors**2) * groups / np.maximum(groups - 1, 1) / played**2
    return PairMeans(means, variances + noise_of_one_match(groups, played), groups)


def upsets(results: Results, ratings: list[float | None]) -> list[tuple[int, int]]:
    """Pairs whose first bot is rated no higher, yet clearly outscored the second. The clearest come first.

    If one scale fits the results, fewer than one league in twenty has any.
    """
    points = points_without_luck(results) - penalties(results)
    leads, variances, groups = pair_means(results, points[:, :, np.newaxis] - points[:, np.newaxis])
    rated = np.array(ratings, float)
    tested = (rated[:, np.newaxis] <= rated) & (groups > 1) & ~np.eye(len(rated), dtype=bool)
    reach = student_t(groups[tested] - 1, ERROR_RATE / max(tested.sum(), 1)) * np.sqrt(variances[tested])
    beyond = leads[tested] - reach
    pairs = np.argwhere(tested)[np.argsort(-beyond)[: (beyond > 0).sum()]]
    return [(lower, higher) for lower, higher in pairs.tolist()]
