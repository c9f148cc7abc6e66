"""Figures with 95% intervals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    """A figure with its 95% interval. One seed gives no interval."""

    value: float
    low: float | None = None
    high: float | None = None


def mean_and_margin(samples: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The mean over the first axis, and the half-width of its Student interval: 0 for one row."""
    from scipy.special import stdtrit

    rows = np.asarray(samples, float)
    mean, count = rows.mean(axis=0), len(rows)
    if count == 1:
        return mean, np.zeros_like(mean)
    return mean, stdtrit(count - 1, 0.975) * rows.std(axis=0, ddof=1) / np.sqrt(count)


def mean_estimate(samples: ArrayLike) -> Estimate:
    """The mean of one number for each seed, with Student's interval."""
    mean, margin = map(float, mean_and_margin(samples))
    return Estimate(mean, mean - margin, mean + margin) if np.size(samples) > 1 else Estimate(mean)
