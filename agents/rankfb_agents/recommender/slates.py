"""Thompson sampling of k distinct items: draw every rating, and take the best k."""

import math

import numpy as np

from rankfb_agents.recommender.ratings import Ratings
from rankfb_envs.compiled import Floats, Ints, State, inline, kernel

_FURTHEST = 25.0  # deviations from the bar, beyond which odds would overflow
_STALENESS = 4  # a tree is rebuilt once one item in so many has been ranked


def draw_ratings(ratings: Ratings, items: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    means, deviations = ratings.summary(items, curious=True)
    return means + deviations * rng.standard_normal(len(items))


class OddsTree(State):
    """Approximates that in time k log n, for a large catalogue.

    One draw of every rating sets the bar that k items pass. Items are then drawn without
    replacement, in proportion to their odds of passing it, from a tree of sums.
    """

    ratings: Ratings
    bar: float
    expiry: int  # the `ratings.t` at which the bar, and the odds of unranked items, are too old
    capacity: int
    sums: Floats  # node i sums nodes 2i and 2i + 1; item i is node `capacity` + i

    def __init__(
        self, ratings: Ratings, items: np.ndarray, k: int, rng: np.random.Generator
    ) -> None:
        self.ratings, self.capacity = ratings, len(ratings.counts)
        self.bar = np.partition(draw_ratings(ratings, items, rng), -k)[-k]
        self.expiry = ratings.t + len(items) // _STALENESS
        self.sums = np.zeros(2 * self.capacity)
        self._fill(items)

    @kernel
    def set_active(self, item: int, active: bool) -> None:
        self._set(item, self._odds(item) if active else 0.0)

    @kernel
    def follow(self) -> None:
        """Bring the items of the ranking that `ratings` has just learned up to date."""
        for item in self.ratings.ranking[3 : 3 + self.ratings.ranking[1]]:
            self.set_active(item, self.sums[self.capacity + item] > 0.0)

    @kernel
    def draw(self, uniforms: Floats, slate: Ints) -> None:
        """Overwrite `slate` with distinct items. At least so many must be active."""
        sums = self.sums
        for slot in range(len(slate)):
            node, target = 1, uniforms[slot] * sums[1]
            while node < self.capacity:
                node *= 2
                if target >= sums[node] and sums[node + 1] > 0.0:
                    node, target = node + 1, target - sums[node]
            slate[slot] = node - self.capacity
            self._set(slate[slot], 0.0)
        for item in slate:
            self.set_active(item, True)

    @kernel
    def _fill(self, items: Ints) -> None:
        for item in items:
            self.sums[self.capacity + item] = self._odds(item)
        for node in range(self.capacity - 1, 0, -1):
            self.sums[node] = self.sums[2 * node] + self.sums[2 * node + 1]

    @kernel
    def _odds(self, item: int) -> float:
        z = (self.ratings.mean(item) - self.bar) / self.ratings.deviation(item, True)
        tail = 0.5 * math.erfc(min(abs(z), _FURTHEST) / math.sqrt(2.0))
        return (1.0 - tail) / tail if z > 0.0 else tail / (1.0 - tail)

    @inline
    def _set(self, item: int, odds: float) -> None:
        node = self.capacity + item
        self.sums[node] = odds
        while node > 1:
            node //= 2
            self.sums[node] = self.sums[2 * node] + self.sums[2 * node + 1]
