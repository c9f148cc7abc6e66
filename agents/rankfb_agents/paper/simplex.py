"""Euclidean projection onto the simplex, for a point that moves a little at a time."""

import math

import numpy as np

from rankfb_envs.compiled import Floats, Ints, State, inline, kernel
from rankfb_envs.model.arithmetic import unsigned


class Projector(State):
    """Projects `point` to max(point - theta, 0), where theta makes the entries sum to 1.

    theta is the largest (sum - 1) / size of any set of entries, and that set is the support.
    """

    point: Floats
    support: Ints  # its first `size` entries are those of the last projection
    size: int
    inverse: float  # of `size`

    def __init__(self, n_actions: int) -> None:
        self.point, self.support = np.zeros(n_actions), np.arange(n_actions)
        self.size, self.inverse = n_actions, 1 / n_actions

    @inline
    def project_on_support(self, strategy: Floats) -> bool:
        """Update the last projection, `strategy`, unless its support must change: then False."""
        point, total, least = self.point, -1.0, math.inf
        for entry in range(self.size):
            action = unsigned(self.support[entry])
            total, least = total + point[action], min(least, point[action])
        theta, above = total * self.inverse, 0
        for action in range(len(point)):
            above += point[action] > theta
        if above != self.size or least <= theta:
            return False
        for entry in range(self.size if self.size > 1 else 0):
            action = unsigned(self.support[entry])
            strategy[action] = point[action] - theta
        return True

    @kernel
    def project(self, strategy: Floats) -> None:
        """Overwrite `strategy`. Michelot's iteration climbs to theta from the last support."""
        point, theta = self.point, -math.inf
        while True:
            total = -1.0
            for action in self.support[: self.size]:
                total += point[action]
            if not total / self.size > theta:
                break
            theta, size = total / self.size, 0
            for action in range(len(point)):
                self.support[size] = action
                size += point[action] > theta
            self.size = max(size, 1)
        self.inverse = 1.0 / self.size
        for action in range(len(point)):
            strategy[action] = max(point[action] - theta, 0.0)
