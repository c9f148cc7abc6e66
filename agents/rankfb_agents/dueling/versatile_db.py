"""Versatile-DB (Saha and Gaillard, 2022)."""

import math

import numpy as np

from rankfb_agents.dueling.base import DuelingAgent
from rankfb_envs.compiled import Floats, kernel
from rankfb_envs.setting import Setting


class VersatileDb(DuelingAgent):
    """Tsallis-INF on both sides of a duel, with shared weights: for stochastic or adversarial arms.

    Both arms are drawn from p = 4 / (eta (Z - x))^2, where eta = 2 / sqrt(t) and x < min Z makes p
    sum to 1. Each arm's Z then rises by its loss in the duel (0, 1/2 or 1) over 2 p.
    """

    losses: Floats
    chances: Floats

    def __init__(self, setting: Setting, seed: int | None = None) -> None:
        super().__init__("versatile-db", setting, seed)
        self.losses, self.chances = np.zeros(setting.n_actions), np.zeros(setting.n_actions)

    @kernel
    def pick(self) -> None:
        _tsallis_weights(self.losses, self.t, self.chances)
        self.draw_pair(self.chances)

    @kernel
    def update(self, sign: int) -> None:
        self.losses[self.first] += (1 - sign) / (4 * self.first_chance)
        self.losses[self.second] += (1 + sign) / (4 * self.second_chance)


@kernel
def _tsallis_weights(losses: Floats, t: int, chances: Floats) -> None:
    """Overwrite `chances` with t / (Z - x)^2.

    Their sum to the power -1/2 is concave in min Z - x, so Newton's method never overshoots.
    """
    least, gap, total = math.inf, math.sqrt(t), math.inf
    for loss in losses:
        least = min(least, loss)
    while total > 1.0 + 1e-10:
        total = slope = 0.0
        for arm in range(len(losses)):
            inverse = 1.0 / (losses[arm] - least + gap)
            chances[arm] = t * inverse * inverse
            total += chances[arm]
            slope += chances[arm] * inverse
        gap += (math.sqrt(total) - 1.0) * total / slope
