"""What a learner does in one round."""

import math

import numpy as np

from rankfb_envs.compiled import Floats, Ints, State, inline, kernel
from rankfb_envs.setting import Setting


class Move(State):
    """A strategy (`weights`) or a proposal (`ids`). The one that is not in use is empty.

    In a contextual setting it also holds what the learner is shown before it chooses.
    """

    n_actions: int
    weights: Floats
    ids: Ints
    context: Floats
    available: Ints  # 1 or 0 for each action; empty, as `context` is, unless contextual

    def __init__(self, n_actions: int, proposals: int, n_features: int = 0) -> None:
        """`proposals` is the number of ids, or 0 for a strategy."""
        self.n_actions = n_actions
        self.weights = np.zeros(0 if proposals else n_actions)
        self.ids = np.zeros(proposals, np.int64)
        self.context = np.zeros(n_features)
        self.available = np.ones(n_actions if n_features else 0, np.int64)

    @staticmethod
    def blank(setting: Setting) -> "Move":
        """A move of the kind that a learner makes in `setting`."""
        return Move(setting.n_actions, setting.k if setting.bandit else 0, setting.n_features)

    @property
    def values(self) -> np.ndarray:
        """The array that is in use."""
        return self.ids if len(self.ids) else self.weights

    @inline
    def is_legal(self) -> bool:
        """Whether every weight is finite and every id names an action."""
        faults = 0
        for i in range(len(self.weights)):
            faults += not abs(self.weights[i]) < math.inf
        for i in range(len(self.ids)):
            faults += not 0 <= self.ids[i] < self.n_actions
        return faults == 0


@kernel
def normalise(weights: Floats, shares: Floats) -> None:
    """Overwrite `shares`: negative weights count as zero, and all zeros mean uniform."""
    total, unit = 0.0, 1.0
    for action in range(len(weights)):
        total += max(weights[action], 0.0)
    if total == 0.0:
        shares[:] = 1.0 / len(shares)
        return
    if not 1e-300 < total < 1e300:  # rescale exactly, before the sum or its inverse overflows
        total, unit = 0.0, 2.0**-500 if total > 1.0 else 2.0**500
        for action in range(len(weights)):
            total += max(weights[action], 0.0) * unit
    inverse = 1.0 / total
    for action in range(len(weights)):
        shares[action] = max(weights[action], 0.0) * unit * inverse
