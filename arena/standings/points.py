"""The points that a bot is judged by: its score, less what forfeits cost and what the cards gave."""

import numpy as np
from numpy.typing import NDArray

from arena.store.results import Results


def penalties(results: Results) -> NDArray[np.float64]:
    """By group and place. A forfeited match counts as if the bot took no trick in any of its rounds.

    No play can do worse, so a forfeit never pays. The other seats keep their scores.
    """
    least = results.rules.points(0) * results.rounds[:, :, np.newaxis]
    lost: NDArray[np.float64] = ((results.scores - least) * results.forfeited).sum(axis=1, dtype=float)
    return lost


def points_without_luck(results: Results) -> NDArray[np.float64]:
    """By group and place, before penalties."""
    worth = 1.0 if results.rules.negative_scores else 0.5  # where only tricks above par score, half do
    points: NDArray[np.float64] = results.scores.sum(axis=1) - worth * np.nan_to_num(results.luck)
    return points
