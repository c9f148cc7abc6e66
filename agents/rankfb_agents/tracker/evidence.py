"""What a batch of rankings says about the ranked values, in units of the temperature."""

import math

import numpy as np

from rankfb_agents.tracker.copies import Copies
from rankfb_envs.compiled import Floats, Ints, inline, kernel
from rankfb_envs.feedback.likelihood import Likelihood
from rankfb_envs.model.arithmetic import leader

LONGEST_BATCH = 8
_LEAST_LOG_WEIGHT = -300.0  # so that the square of a weight is still a normal number
_TRUST = 4.0  # the furthest from `point` that one batch may place a value


class Evidence(Likelihood):
    """The slope and curvature, at `point`, of a batch's Plackett-Luce log-likelihood."""

    point: Floats
    precision: Floats  # of each value, as `close` reads the batch
    repeatable: bool  # whether a ranking may hold copies
    copies: Copies

    def __init__(self, n_actions: int, length: int, tilt: float, repeatable: bool) -> None:
        super().__init__(n_actions, length, borda=tilt > 0.5)
        self.point, self.precision = np.zeros(n_actions), np.zeros(n_actions)
        self.repeatable, self.copies = repeatable, Copies(n_actions, length)

    @kernel
    def open(self, point: Floats) -> None:
        """Start an empty batch at `point`."""
        top = point[leader(point)]
        for action in range(len(point)):
            self.point[action] = point[action]
            self.weights[action] = math.exp(max(point[action] - top, _LEAST_LOG_WEIGHT))
            self.slope[action] = self.curvature[action] = 0.0

    @kernel
    def observe(self, ranking: Ints) -> None:
        """Add a ranking to the batch."""
        if self.repeatable:
            self.copies.judge(ranking, self.weights)
            if self.copies.together >= 0.0:
                ranking = self.copies.merged[: self.copies.merge(ranking)]
        self.add(ranking)

    @kernel
    def close(self) -> None:
        """Read the batch as measurements, point + score / precision, with one unknown offset.

        The offset absorbs an action's share of the total curvature, which is given back here.
        """
        precision, total = self.precision, 1e-9
        for action in range(len(precision)):
            precision[action] = max(self.curvature[action], abs(self.slope[action]) / _TRUST)
            total += precision[action]
        for action in range(len(precision)):
            precision[action] /= max(1.0 - precision[action] / total, 0.5)

    @inline
    def support_for_rise(self, action: int, rise: float) -> float:
        """The log-likelihood ratio for a value higher by `rise`, if the action is seldom chosen."""
        return rise * self.slope[action] - (math.exp(rise) - 1.0 - rise) * self.curvature[action]
