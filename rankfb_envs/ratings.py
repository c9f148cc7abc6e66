"""Bradley-Terry ratings: a beats b with chance sigmoid(r_a - r_b), and a tie is half a win."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankfb_envs import limits
from rankfb_envs.checks import whole
from rankfb_envs.readers import Votes

_PRIOR_PRECISION = 0.01  # a standard deviation of 10, which keeps an unbeaten name's rating finite
_NORMAL_QUANTILE = 1.959964


@dataclass(frozen=True, eq=False)
class Crosstable:
    """`wins[a, b]` counts a's wins over b, and the symmetric `ties[a, b]` their ties."""

    names: tuple[str, ...]
    wins: np.ndarray
    ties: np.ndarray

    @classmethod
    def of(cls, votes: Votes) -> "Crosstable":
        """Count the votes, leaving out those between a name and itself."""
        size = whole("the number of names", len(votes.names), 2, limits.MAX_RATED_NAMES)
        cells = ((2 * votes.score).astype(int) * size + votes.first) * size + votes.second
        lost, tied, won = np.bincount(cells, minlength=3 * size**2).reshape(3, size, size)
        others = ~np.eye(size, dtype=bool)
        return cls(votes.names, (won + lost.T) * others, (tied + tied.T) * others)

    @property
    def meetings(self) -> np.ndarray:
        return self.wins + self.wins.T + self.ties

    def strangers(self) -> tuple[str, str] | None:
        """Two names that no chain of votes links, if there are any."""
        met, reached, frontier = self.meetings > 0, np.zeros(len(self.names), bool), np.array([0])
        while len(frontier):
            reached[frontier] = True
            frontier = np.flatnonzero(met[frontier].any(axis=0) & ~reached)
        return None if reached.all() else (self.names[0], self.names[reached.argmin()])


class Rating(NamedTuple):
    """A name's rating in log-odds, with its 95% interval, and its record."""

    name: str
    rating: float
    low: float
    high: float
    wins: int
    ties: int
    losses: int


def rate(table: Crosstable) -> list[Rating]:
    """The standings, best first. Ratings have mean 0, and intervals treat votes as independent.

    The covariance is the inverse curvature at the fit. A score's variance is p (1 - p) less a
    quarter of the chance of a tie, so the curvature is scaled by the share that ties leave.
    """
    ratings = fit(table)
    chances = win_chances(ratings)
    spread = table.meetings * chances * chances.T
    share = max(1 - table.ties.sum() / 4 / (spread.sum() + 2), 0.1)
    variances = np.linalg.inv(_curvature(spread / share)).diagonal()
    variances = variances - 1 / (_PRIOR_PRECISION * len(ratings))  # the mean is fixed at 0
    margins = _NORMAL_QUANTILE * np.sqrt(variances)
    figures = ratings, ratings - margins, ratings + margins
    record = table.wins.sum(axis=1), table.ties.sum(axis=1), table.wins.sum(axis=0)
    rows = zip(table.names, *(part.tolist() for part in (*figures, *record)), strict=True)
    return sorted(map(Rating._make, rows), key=lambda row: (-round(row.rating, 9), row.name))


def fit(table: Crosstable) -> np.ndarray:
    """The likeliest ratings under a wide normal prior, by Newton's method.

    A step that moves no lead by more than 1 always lowers the loss. A longer one is checked.
    """
    points, meetings = table.wins + table.ties / 2, table.meetings

    def loss(ratings: np.ndarray) -> float:
        winners, losers = np.nonzero(points)
        surprises = np.logaddexp(0, ratings[losers] - ratings[winners])
        return points[winners, losers] @ surprises + _PRIOR_PRECISION * (ratings @ ratings) / 2

    ratings = np.log((points.sum(axis=1) + 1) / (points.sum(axis=0) + 1))
    for _ in range(100):
        chances = win_chances(ratings)
        slope = (points - meetings * chances).sum(axis=1) - _PRIOR_PRECISION * ratings
        step = np.linalg.solve(_curvature(meetings * chances * chances.T), slope)
        while np.ptp(step) > 1 and loss(ratings + step) > loss(ratings):
            step /= 2
        ratings += step
        if abs(step).max() < 1e-5:  # the error left is about its square
            break
    return ratings - ratings.mean()


def win_chances(ratings: np.ndarray) -> np.ndarray:
    """P(row beats column)."""
    return (1 + np.tanh(np.subtract.outer(ratings, ratings) / 2)) / 2


def _curvature(weights: np.ndarray) -> np.ndarray:
    return np.diag(weights.sum(axis=1) + _PRIOR_PRECISION) - weights
