"""Exponential weights on Borda scores."""

import math

import numpy as np

from rankfb_agents.exponential_weights import exponential_weights
from rankfb_agents.ranking_agent import RankingAgent
from rankfb_envs.checks import positive
from rankfb_envs.compiled import Floats, Ints, kernel
from rankfb_envs.model.move import Move
from rankfb_envs.setting import Setting


class BordaExp3(RankingAgent):
    """Exp3, where an id's loss is the share of the other ids that are ranked above it, less 1/2.

    Ids that share a place count half. When only the proposal is ranked, a loss is divided by the
    copies of its action that a proposal is now expected to hold. Otherwise this is Hedge.

    Args:
        setting: What the learner may know.
        seed: The seed of its proposals.
        eta: The learning rate. The default is sqrt(8 n ln A / (A T)), for rankings of n <= A ids.
        gamma: The share of uniform exploration, under bandit feedback. The default is
            sqrt(A ln A / (K T)), at most 1/2.
    """

    eta: float
    gamma: float
    sampled: bool  # whether only the proposal is ranked
    losses: Floats
    chances: Floats

    def __init__(
        self,
        setting: Setting,
        seed: int | None = None,
        *,
        eta: float | None = None,
        gamma: float | None = None,
    ) -> None:
        super().__init__("borda-exp3", setting, seed)
        size = self.n_actions
        rate = math.sqrt(math.log(max(size, 2)) / setting.horizon)
        if eta is None:
            eta = rate * math.sqrt(8 * min(self.length / size, 1))
        if gamma is None:
            gamma = min(rate * math.sqrt(size / setting.k), 0.5)
        self.eta = positive("eta", eta, 1e6)
        self.gamma = max(positive("gamma", gamma, 1), 1e-100) * setting.bandit
        self.sampled = not setting.ranks_everything
        self.losses, self.chances = np.zeros(size), np.full(size, 1 / size)

    @kernel
    def choose(self, move: Move) -> None:
        self.offer(self.chances, 0.0, move)

    @kernel
    def learn(self, observation: Ints) -> None:
        if self.is_blank(observation) or self.length == 1:
            return
        self.locate(observation)
        for i in range(self.length):
            action, loss = observation[i], self.positions[i] / (self.length - 1) - 0.5
            copies = self.length * self.chances[action] if self.sampled else 1.0
            self.losses[action] += loss / copies
        exponential_weights(self.losses, self.eta, self.gamma, self.chances)
