"""REX3 (Gajane, Urvoy and Clérot, 2015)."""

import math

import numpy as np

from rankfb_agents.dueling.base import DuelingAgent
from rankfb_agents.exponential_weights import exponential_weights
from rankfb_envs.checks import InputError, flag, positive
from rankfb_envs.compiled import Floats, inline, kernel
from rankfb_envs.setting import Setting


class Rex3(DuelingAgent):
    """Exponential weights on relative gains, for adversarial duels.

    Both arms are drawn from p = (1 - gamma) softmax(w) + gamma / K. The winner's w rises, and the
    loser's falls, by gamma / (2 K p). Expected regret is at most K ln K / gamma + gamma tau, where
    tau = e Gmax - (4 - e) Gmin comes from the best and worst arms' total gains on [0, 1].

    Args:
        setting: What the learner may know.
        seed: The seed of its draws.
        gamma: The share of exploration, up to 1/2. The default is the best for tau = e T / 2.
        anytime: Tune gamma to the round, not to the horizon.
    """

    gamma: float
    anytime: bool
    losses: Floats  # -w
    chances: Floats

    def __init__(
        self,
        setting: Setting,
        seed: int | None = None,
        *,
        gamma: float | None = None,
        anytime: bool = False,
    ) -> None:
        super().__init__("rex3", setting, seed)
        self.anytime = flag("anytime", anytime)
        if self.anytime and gamma is not None:
            raise InputError("anytime sets gamma in each round: give one of them")
        self.losses, self.chances = np.zeros(setting.n_actions), np.zeros(setting.n_actions)
        tuned = self._tuned_gamma(setting.horizon)
        self.gamma = tuned if gamma is None else positive("gamma", gamma, 0.5)

    @kernel
    def pick(self) -> None:
        if self.anytime:
            self.gamma = self._tuned_gamma(self.t)
        exponential_weights(self.losses, 1.0, self.gamma, self.chances)
        self.draw_pair(self.chances)

    @kernel
    def update(self, sign: int) -> None:
        if self.first != self.second:
            step = self.gamma * sign / (2 * len(self.losses))
            self.losses[self.first] -= step / self.first_chance
            self.losses[self.second] += step / self.second_chance

    @inline
    def _tuned_gamma(self, rounds: int) -> float:
        arms = len(self.losses)
        return min(0.5, math.sqrt(arms * math.log(arms) / (math.e * rounds / 2)))
