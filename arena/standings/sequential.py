"""Which of two bots is stronger, judged anew after every group.

An ordinary interval that is looked at again and again excludes the truth sooner or later. This is a
confidence sequence: all of its intervals hold together, 95% of the time. It inverts Lai's mixture
martingale for Student's t statistic, which needs no variance to be known beforehand.
"""

from dataclasses import dataclass
from math import sqrt
from typing import Literal, TypeAlias

from arena.manni.chance import SEATINGS
from arena.manni.rules import HAND_SIZE
from arena.standings.intervals import ROUND_VARIANCE, Interval

Verdict: TypeAlias = Literal["better", "worse", "equal", "undecided"]

ANYTHING: Interval = (-float(HAND_SIZE), float(HAND_SIZE))
"""Every lead that the rules allow."""

_ERROR_RATE = 0.05
_PRIOR_GROUPS = 10
"""The mixture's precision. It makes the sequence tightest near 100 groups, and gives an interval from 10."""
_LEAD_VARIANCE = 3 * ROUND_VARIANCE
"""That of one seat's points less another's, when the three sum to zero."""


@dataclass
class Lead:
    """The first bot's points a round less the second's, over the groups so far."""

    groups: int = 0
    points: int = 0
    rounds: int = 0
    _points_squared: int = 0
    _rounds_squared: int = 0
    _products: int = 0

    def add(self, points: int, rounds: int) -> None:
        """One more group: the first bot's points less the second's, and the rounds of its six matches."""
        self.groups += 1
        self.points += points
        self.rounds += rounds
        self._points_squared += points**2
        self._rounds_squared += rounds**2
        self._products += points * rounds

    @property
    def matches(self) -> int:
        return self.groups * len(SEATINGS)

    @property
    def difference(self) -> float:
        return self.points / max(self.rounds, 1)

    @property
    def interval(self) -> Interval:
        """`ANYTHING` while the groups are too few to rule anything out."""
        count, mean = self.groups, self.difference
        weight = count + _PRIOR_GROUPS
        # The martingale passes 1 / _ERROR_RATE when the squared sum is `bound` times the sum of squares.
        bound = weight * (1 - (_ERROR_RATE**2 * _PRIOR_GROUPS / weight) ** (1 / max(count, 1)))
        if bound >= count:
            return ANYTHING
        squares = self._points_squared - 2 * mean * self._products + mean**2 * self._rounds_squared
        # As in the standings, one more match's noise keeps agreement so far from passing for certainty.
        squares += _LEAD_VARIANCE * self.rounds / self.matches
        reach = sqrt(squares * bound / (1 - bound / count)) / self.rounds
        return max(mean - reach, ANYTHING[0]), min(mean + reach, ANYTHING[1])

    def verdict(self, margin: float) -> Verdict:
        low, high = self.interval
        if low > 0:
            return "better"
        if high < 0:
            return "worse"
        return "equal" if -margin <= low and high <= margin else "undecided"
