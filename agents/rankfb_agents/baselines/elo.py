"""Elo ratings, played by softmax."""

import numpy as np

from rankfb_agents.exponential_weights import sigmoid, softmax
from rankfb_agents.ranking_agent import RankingAgent
from rankfb_agents.requirements import require
from rankfb_envs import limits
from rankfb_envs.checks import positive
from rankfb_envs.compiled import Floats, Ints, kernel
from rankfb_envs.model.move import Move
from rankfb_envs.setting import Setting


class Elo(RankingAgent):
    """Treats a ranking of n ids as a round robin, and plays softmax(ratings / `temperature`).

    Each pair that the ranking tells moves both ratings by `step` / (n - 1) times the result (1,
    1/2 or 0) less the expected one, sigmoid(the gap in ratings).

    Args:
        setting: What the learner may know.
        seed: The seed of its proposals.
        step: The K-factor, in log-weights. One log-weight is 174 points on the scale of chess.
        temperature: The gap in rating at which one action is played e times as often as another.
    """

    step: float
    temperature: float
    ratings: Floats
    shares: Floats
    surprises: Floats  # scratch, by position

    def __init__(
        self,
        setting: Setting,
        seed: int | None = None,
        *,
        step: float = 0.03,
        temperature: float = 0.1,
    ) -> None:
        super().__init__("elo", setting, seed)
        needs = f"rankings of at most {limits.MAX_RANKED:,} ids, since it compares every pair"
        require("elo", self.length <= limits.MAX_RANKED, needs, "thompson")
        self.step = positive("step", step, 1e6)
        self.temperature = max(positive("temperature", temperature), 1e-100)
        self.ratings, self.shares = np.zeros(self.n_actions), np.zeros(self.n_actions)
        self.surprises = np.zeros(self.length)

    @kernel
    def choose(self, move: Move) -> None:
        softmax(self.ratings, 1.0 / self.temperature, self.shares)
        self.offer(self.shares, 0.0, move)

    @kernel
    def learn(self, observation: Ints) -> None:
        if self.is_blank(observation):
            return
        ids, ratings, surprises = observation[: self.length], self.ratings, self.surprises
        for i in range(len(ids)):
            for j in range(i + 1, len(ids)):
                result = self.outcome(observation, i, j)
                if result >= 0.0 and ids[i] != ids[j]:
                    surprise = result - sigmoid(ratings[ids[i]] - ratings[ids[j]])
                    surprises[i] += surprise
                    surprises[j] -= surprise
        for i in range(len(ids)):
            ratings[ids[i]] += self.step / max(len(ids) - 1, 1) * surprises[i]
            surprises[i] = 0.0
