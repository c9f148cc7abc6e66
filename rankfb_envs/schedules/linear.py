"""Utilities that are linear in a context."""

import math
from dataclasses import dataclass

import numpy as np

from rankfb_envs import limits
from rankfb_envs.checks import positive, whole
from rankfb_envs.compiled import Floats, FloatTable, kernel
from rankfb_envs.model.ledger import Ledger
from rankfb_envs.model.process import UNAVAILABLE, Draws, Process
from rankfb_envs.schedules.base import Schedule


@dataclass(frozen=True)
class Linear(Schedule):
    """An action's utility is its hidden weights times the round's context.

    Both are uniform on the unit sphere: the weights once an instance, and the context once a round.
    Each action is available with chance `availability`, and one drawn at random always is.
    """

    n_features: int = 5
    availability: float = 1.0

    def __post_init__(self) -> None:
        vars(self).update(n_features=whole("n_features", self.n_features, 1, limits.MAX_FEATURES))
        positive("availability", self.availability, 1)

    def process(self, n_actions: int, horizon: int) -> Process:
        whole("n_actions times n_features", n_actions * self.n_features, 1, limits.MAX_CELLS)
        return _Linear(n_actions, self.n_features, float(self.availability))


class _Linear(Draws):
    weights: FloatTable
    availability: float

    def __init__(self, n_actions: int, n_features: int, availability: float) -> None:
        super().__init__(n_actions, n_features, availability < 1)
        self.weights, self.availability = np.zeros((n_actions, n_features)), availability

    @kernel
    def start(self) -> None:
        for action in range(len(self.weights)):
            self._draw_direction(self.weights[action])

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        self._draw_direction(self.context)
        for action in range(len(self.utility)):
            total = 0.0
            for feature in range(len(self.context)):
                total += self.weights[action, feature] * self.context[feature]
            self.utility[action] = min(max(total, -1.0), 1.0)
        certain = self.rng.below(len(self.available)) if len(self.available) else 0
        for action in range(len(self.available)):
            self.available[action] = self.rng.uniform() < self.availability or action == certain
            if not self.available[action]:
                self.utility[action] = UNAVAILABLE
        return True

    @kernel
    def _draw_direction(self, direction: Floats) -> None:
        self.rng.fill_normal(direction)
        squares = 0.0
        for value in direction:
            squares += value * value
        for feature in range(len(direction)):
            direction[feature] = min(max(direction[feature] / math.sqrt(squares), -1.0), 1.0)
