"""Ratings that do not depend on the order in which rankings came."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from rankfb_agents.recommender.ratings import PRIOR, SHARPEST, Ratings, pair_weight


class PairCounts:
    """The summed weight of each (better item, worse item, whether they tied)."""

    def __init__(self) -> None:
        self.pairs: dict[tuple[int, ...], float] = defaultdict(float)
        self.pending = 0  # rankings since the last `fit`

    def add(self, ids: list[int], places: Sequence[int]) -> None:
        """Count a ranking, whose ids beyond its `places` are the unordered rest."""
        weight, told = pair_weight(len(places), len(ids)), len(places)
        for i, place in enumerate(places):
            for j in range(i + 1, len(ids)):
                self.pairs[ids[i], ids[j], j < told and places[j] == place] += weight
        self.pending += 1

    def fit(self, ratings: Ratings) -> None:
        """Set `ratings` to the mode of the posterior, with the variances of its curvature."""
        self.pending = 0
        if not self.pairs:
            return
        better, worse, tied = np.array(list(self.pairs)).T
        weights, wins = np.array(list(self.pairs.values())), 1 - tied / 2
        size = len(ratings.counts)

        def by_item(values: np.ndarray, sign: int) -> np.ndarray:
            return np.bincount(better, values, size) + sign * np.bincount(worse, values, size)

        unit = (1 / PRIOR + by_item(weights, 1) / 4) ** -0.5  # so that all are about equally stiff

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            means = unit * point
            gaps = means[better] - means[worse]
            value = weights @ (np.logaddexp(0, gaps) - wins * gaps) + means @ means / (2 * PRIOR)
            slope = by_item(weights * (special.expit(gaps) - wins), -1) + means / PRIOR
            return value, unit * slope

        start, exactly = ratings.means[:, 0] / unit, {"ftol": 0, "gtol": 1e-6}
        means = (
            unit * optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=exactly).x
        )
        gaps = means[better] - means[worse]
        curvatures = by_item(weights * special.expit(gaps) * special.expit(-gaps), 1)
        ratings.means[:, 0], ratings.variances[:, 0] = means, 1 / (1 / PRIOR + curvatures)
        # Ties shrink every gap by about the share of pairs that are decisive.
        ratings.sharpness[0] = min(1 + weights @ tied / max(weights @ (1 - tied), 1), SHARPEST)
