"""No-regret learners for numeric utilities: the paper's Alg."""

import numpy as np

from rankfb_agents.exponential_weights import softmax
from rankfb_agents.paper.simplex import Projector
from rankfb_envs.compiled import Floats, State, inline, kernel, virtual
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.move import normalise


class Oracle(State):
    """Holds a `strategy`, uniform at first, that `update` improves."""

    eta: float
    strategy: Floats
    still: bool  # true only if the last update left `strategy` as it was
    total: Floats
    projector: Projector

    def __init__(self, n_actions: int, eta: float) -> None:
        self.eta, self.projector = eta, Projector(n_actions)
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
        projector, strategy, eta = self.projector, self.strategy, self.eta
        point = projector.point
        for action in range(len(utility)):
            point[action] = strategy[action] + eta * utility[action]
        self.still = projector.project_on_support(self.strategy)
        if not self.still:
            projector.project(self.strategy)
        self.still &= projector.size == 1


class Ftrl(StableOracle):
    """Follow the regularised leader with the Euclidean norm: Proj(eta * the summed utilities)."""

    @kernel
    def respond(self, average: Floats, rounds: int) -> None:
        projector = self.projector
        self._aim(average, rounds, projector.support[0])
        self.still = projector.project_on_support(self.strategy)
        if not self.still:
            self._aim(average, rounds, leader(average))
            projector.project(self.strategy)
        self.still &= projector.size == 1

    @inline
    def _aim(self, average: Floats, rounds: int, origin: int) -> None:
        """Measuring from an action in the support keeps precision."""
        point, rate, shift = self.projector.point, self.eta * rounds, average[origin]
        for action in range(len(average)):
            point[action] = rate * (average[action] - shift)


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
