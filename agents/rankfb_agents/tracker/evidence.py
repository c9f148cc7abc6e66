"""What a batch of rankings says about the ranked values, in log-weights."""

import math

import numpy as np

from rankfb_envs.compiled import Floats, Ints, kernel
from rankfb_envs.feedback.likelihood import Likelihood
from rankfb_envs.model.arithmetic import leader

NARROWEST_TIE, WIDEST_TIE = 1e-6, 5.0
LEAST_LOG_WEIGHT = -200.0  # so that the square of a weight is still a normal number
_TRUST = 4.0  # the furthest from `point` that one batch may place a value


class Evidence(Likelihood):
    """The slope and curvature, at `point`, of a batch's log-likelihood.

    It has Borda weights unless `borda` is unset.
    """

    point: Floats
    tie_gap: float  # the estimate of log(`tie_odds`), or 0 if rankings have no ties
    tie_precision: float

    def __init__(self, n_actions: int, length: int, tie_gap: float) -> None:
        """`tie_gap` is a first guess."""
        super().__init__(n_actions, length, borda=True)
        self.point = np.zeros(n_actions)
        self.tie_gap = min(max(tie_gap, NARROWEST_TIE), WIDEST_TIE) if tie_gap else 0.0
        self.tie_odds, self.tie_precision = math.exp(self.tie_gap), 2.0

    @kernel
    def open(self, point: Floats) -> None:
        """Start an empty batch at `point`."""
        top = point[leader(point)]
        for action in range(len(point)):
            self.point[action] = point[action]
            self.weights[action] = math.exp(max(point[action] - top, LEAST_LOG_WEIGHT))
            self.slope[action] = self.curvature[action] = 0.0

    @kernel
    def observe(self, ids: Ints, places: Ints, top: int) -> None:
        """Add a ranking, whose `places` are empty if it is complete and strict."""
        if len(places) == 0:
            self.add(ids)
            return
        if self.tie_gap:
            self.tie_odds = math.exp(self.tie_gap)
        self.add_places(ids, places, top)
        if self.tie_gap and len(places) > 1:
            self._estimate_ties(ids, places[0] != places[1])

    @kernel
    def _estimate_ties(self, ids: Ints, outright: bool) -> None:
        """One Newton step that matches the chance of an outright winner to how often there is one.

        That chance is exact for a ranking of any length. Copies may tie for other reasons, so a
        ranking that holds any is left out.
        """
        total = chance = information = 0.0
        for position in range(len(ids)):
            if self.repeats[position]:
                return
            total += self.weights[ids[position]]
        for action in ids:
            weight = self.weights[action]
            wins = weight / (weight + self.tie_odds * (total - weight))
            chance += wins
            information += wins * (1.0 - wins)
        self.tie_precision += information
        gap = self.tie_gap + (chance - outright) / self.tie_precision
        self.tie_gap = min(max(gap, NARROWEST_TIE), WIDEST_TIE)

    @kernel
    def measure(self, precision: Floats) -> None:
        """Read the batch as measurements, point + slope / `precision`, with one unknown offset.

        The offset absorbs an action's share of the total curvature, which is given back here.
        """
        total = 1e-9
        for action in range(len(precision)):
            precision[action] = max(self.curvature[action], abs(self.slope[action]) / _TRUST)
            total += precision[action]
        for action in range(len(precision)):
            precision[action] /= max(1.0 - precision[action] / total, 0.5)
