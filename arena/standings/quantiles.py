"""How many standard errors an interval reaches. SciPy is imported late, so that a league starts at once."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

ERROR_RATE = 0.05
_PRIOR_GROUPS = 3
"""The precision of the mixture. It makes `at_any_time` tightest near 30 groups."""


def student_t(freedom: ArrayLike, error_rate: ArrayLike = ERROR_RATE) -> NDArray[np.float64]:
    """Two-sided, for one look. It is infinite without a degree of freedom."""
    from scipy.special import stdtrit

    degrees = np.asarray(freedom, float)
    return np.where(degrees >= 1, -stdtrit(np.maximum(degrees, 1), np.asarray(error_rate, float) / 2), np.inf)


def at_any_time(freedom: ArrayLike) -> NDArray[np.float64]:
    """The error rate to allow each look, so that all looks together keep to `ERROR_RATE`.

    It is the normal tail beyond Robbins's mixture boundary.
    """
    from scipy.special import ndtr

    weight = 1 + (np.maximum(np.asarray(freedom, float), 1) + 1) / _PRIOR_GROUPS
    rates: NDArray[np.float64] = 2 * ndtr(-np.sqrt(weight / (weight - 1) * np.log(weight / ERROR_RATE**2)))
    return rates
