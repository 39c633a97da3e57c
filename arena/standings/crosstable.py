"""How often each bot finishes above each other."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from arena.manni.chance import SEATINGS
from arena.standings.table import Standings
from arena.store.results import Results


@dataclass(frozen=True)
class Crosstable:
    bots: list[str]
    """The ranked bots, best first. They index both axes of the others."""
    above: list[list[float | None]]
    """The share of their matches in which the row's bot finished above the column's; `None` without any."""
    matches: list[list[int]]


def compute_crosstable(results: Results, standings: Standings, *, unranked: bool = False) -> Crosstable:
    """The higher score finishes above, and a tie counts half. One that forfeited is below any that didn't.

    With `unranked` it has every bot that has played, such as a gauntlet's baselines.
    """
    shape = (len(results.names),) * 2
    above, met = np.zeros(shape), np.zeros(shape, dtype=int)
    finish = results.scores - results.forfeited * (1 << 32)
    for one, other in permutations(range(3), 2):
        pairs = results.bots[:, one], results.bots[:, other]
        np.add.at(above, pairs, (np.sign(finish[:, :, one] - finish[:, :, other]) + 1).sum(axis=1) / 2)
        np.add.at(met, pairs, len(SEATINGS))

    bots = [row.bot for row in standings.rows if row.rank is not None or (unranked and row.matches)]
    order = np.array([results.names.index(bot) for bot in bots], dtype=int)
    counts, matches = above[order][:, order].tolist(), met[order][:, order].tolist()
    shares = [
        [count / total if total else None for count, total in zip(*row, strict=True)]
        for row in zip(counts, matches, strict=True)
    ]
    return Crosstable(bots, shares, matches)
