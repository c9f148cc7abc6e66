"""No-regret learners for numeric utilities: the paper's Alg."""

import math

import numpy as np

from rankfb_agents.exponential_weights import softmax
from rankfb_envs.compiled import Floats, State, inline, kernel, virtual
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.move import normalise


class Oracle(State):
    """Holds a `strategy`, uniform at first, that `update` improves."""

    eta: float
    strategy: Floats
    total: Floats

    def __init__(self, n_actions: int, eta: float) -> None:
        self.eta = eta
        self.strategy, self.total = np.full(n_actions, 1 / n_actions), np.zeros(n_actions)

    @virtual
    def update(self, utility: Floats) -> None:
        """Take in one more utility vector."""


class StableOracle(Oracle):
    """An oracle that meets Assumption 6.1: a Lipschitz function of the summed utilities."""

    @virtual
    def respond(self, average: Floats, rounds: int) -> None:
        """Set `strategy` as if `average` had been the utility vector in each of `rounds` rounds."""

    @kernel
    def update(self, utility: Floats) -> None:
        for action in range(len(utility)):
            self.total[action] += utility[action]
        self.respond(self.total, 1)


class Pgd(Oracle):
    """Projected gradient ascent: Proj(pi + eta u)."""

    @kernel
    def update(self, utility: Floats) -> None:
        point = self.total
        for action in range(len(utility)):
            point[action] = self.strategy[action] + self.eta * utility[action]
        project(point, self.strategy)


class Ftrl(StableOracle):
    """Follow the regularised leader with the Euclidean norm: Proj(eta * the summed utilities)."""

    point: Floats

    def __init__(self, n_actions: int, eta: float) -> None:
        super().__init__(n_actions, eta)
        self.point = np.zeros(n_actions)

    @kernel
    def respond(self, average: Floats, rounds: int) -> None:
        rate, top = self.eta * rounds, average[leader(average)]
        for action in range(len(average)):
            self.point[action] = rate * (average[action] - top)  # the shift keeps precision
        project(self.point, self.strategy)


class Mwu(StableOracle):
    """Multiplicative weights: softmax(eta * the summed utilities)."""

    @kernel
    def respond(self, average: Floats, rounds: int) -> None:
        softmax(average, self.eta * rounds, self.strategy)


class RegretMatching(Oracle):
    """Plays in proportion to the positive regrets so far. It has no use for eta."""

    @kernel
    def update(self, utility: Floats) -> None:
        gain = 0.0
        for action in range(len(utility)):
            gain += self.strategy[action] * utility[action]
        for action in range(len(utility)):
            self.total[action] += utility[action] - gain
        normalise(self.total, self.strategy)


ORACLES: dict[str, type[Oracle]] = {
    "pgd": Pgd,
    "ftrl": Ftrl,
    "mwu": Mwu,
    "regret-matching": RegretMatching,
}


@kernel
def project(point: Floats, strategy: Floats) -> None:
    """Overwrite `strategy` with the Euclidean projection of `point` onto the simplex.

    The projection is max(point - theta, 0), where theta is the largest (sum - 1) / size of any set
    of entries. Michelot's iteration climbs to it with no sort, from the old strategy's support.
    """
    theta, better = -math.inf, _threshold(point, strategy, 0.0)
    while better > theta:
        theta = better
        better = _threshold(point, point, theta)
    for action in range(len(point)):
        strategy[action] = max(point[action] - theta, 0.0)


@inline
def _threshold(point: Floats, levels: Floats, floor: float) -> float:
    """(sum - 1) / size, over the entries of `point` whose level is above `floor`."""
    total, size = -1.0, 0
    for action in range(len(point)):
        inside = levels[action] > floor
        total += point[action] if inside else 0.0
        size += inside
    return total / size
