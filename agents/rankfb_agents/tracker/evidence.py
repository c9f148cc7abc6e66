"""What a batch of rankings says about the ranked values, in units of the temperature."""

import math

import numpy as np

from rankfb_agents.tracker.copies import Copies
from rankfb_envs.compiled import Floats, Ints, State, inline, kernel
from rankfb_envs.model.arithmetic import leader

LONGEST_BATCH = 8
_LEAST_LOG_WEIGHT = -300.0  # so that the square of a weight is still a normal number
_TRUST = 4.0  # the furthest from `point` that one batch may place a value


class Evidence(State):
    """The slope and curvature, at `point`, of a batch's Plackett-Luce log-likelihood.

    A ranking is a series of choices, each of the best among what is left. The choice at a place
    counts (the share of the ranking that is left)^`tilt`. A tilt of 0 gives the likelihood itself.
    A tilt of 1 gives Gehan's weights, with which equal actions are scored by their Borda counts.
    Any tilt is unbiased for Plackett-Luce rankings.
    """

    point: Floats
    weights: Floats  # exp(point), up to a factor
    score: Floats
    curvature: Floats
    precision: Floats  # of each value, as `close` reads the batch
    repeatable: bool  # whether a ranking may hold copies
    copies: Copies
    emphasis: Floats  # by place
    inverses: Floats  # scratch, by place: 1 / (the weight of this place and all below it)
    repeats: Floats  # scratch, by place: the later copies of this place's action
    later: Floats  # scratch, by action: all zero between calls

    def __init__(self, n_actions: int, length: int, tilt: float, repeatable: bool) -> None:
        self.point, self.score, self.curvature, self.precision, self.later = (
            np.zeros(n_actions) for _ in range(5)
        )
        self.weights = np.ones(n_actions)
        self.emphasis = (np.arange(length, 0, -1) / length) ** tilt
        self.repeatable, self.copies = repeatable, Copies(n_actions, length)
        self.inverses, self.repeats = np.zeros(length), np.zeros(length)

    @kernel
    def open(self, point: Floats) -> None:
        """Start an empty batch at `point`."""
        top = point[leader(point)]
        for action in range(len(point)):
            self.point[action] = point[action]
            self.weights[action] = math.exp(max(point[action] - top, _LEAST_LOG_WEIGHT))
            self.score[action] = self.curvature[action] = 0.0

    @kernel
    def add(self, ranking: Ints) -> None:
        """Add a ranking to the batch."""
        if self.repeatable:
            self.copies.judge(ranking, self.weights)
            if self.copies.together >= 0.0:
                ranking = self.copies.merged[: self.copies.merge(ranking)]
        self._add_choices(ranking)

    @kernel
    def _add_choices(self, ranking: Ints) -> None:
        """Add a ranking's choices in two passes.

        An action with the share p of a choice adds (1 if chosen) - p to its score, and p(1 - p) to
        its curvature. Its copies pool their shares, so repeats alone add nothing.
        """
        below = 0.0
        for place in range(len(ranking) - 1, -1, -1):
            action = ranking[place]
            below += self.weights[action]
            self.inverses[place] = 1.0 / below
            self.repeats[place] = self.later[action]
            self.later[action] += 1.0
        shares = squares = 0.0  # summed over the choices so far, for a weight of 1
        for place in range(len(ranking)):
            action, inverse = ranking[place], self.inverses[place]
            weight, emphasis = self.weights[action], self.emphasis[place]
            shares += emphasis * inverse
            squares += emphasis * inverse * inverse
            pairs = 2.0 * self.repeats[place] + 1.0  # over m copies, these sum to m^2
            self.score[action] += emphasis - weight * shares
            self.curvature[action] += weight * (shares - pairs * weight * squares)
            self.later[action] = 0.0

    @kernel
    def close(self) -> None:
        """Read the batch as measurements, point + score / precision, with one unknown offset.

        The offset absorbs an action's share of the total curvature, which is given back here.
        """
        precision, total = self.precision, 1e-9
        for action in range(len(precision)):
            precision[action] = max(self.curvature[action], abs(self.score[action]) / _TRUST)
            total += precision[action]
        for action in range(len(precision)):
            precision[action] /= max(1.0 - precision[action] / total, 0.5)

    @inline
    def support_for_rise(self, action: int, rise: float) -> float:
        """The log-likelihood ratio for a value higher by `rise`, if the action is seldom chosen."""
        return rise * self.score[action] - (math.exp(rise) - 1.0 - rise) * self.curvature[action]
