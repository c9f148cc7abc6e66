"""Fictitious play from rankings (Remark K.3)."""

import numpy as np

from rankfb_agents.ranking_agent import RankingAgent
from rankfb_agents.requirements import require
from rankfb_envs.compiled import Floats, Ints, kernel
from rankfb_envs.model.move import Move
from rankfb_envs.setting import Setting


class FictitiousPlay(RankingAgent):
    """Plays the top of the last ranking of average utilities (Remark K.3).

    In a game at tau = 0 that is a best response to the others' past play. At tau > 0 it is the
    logit response. Actions tied at the top share the play. The first action is uniformly random.
    """

    shares: Floats

    def __init__(self, setting: Setting, seed: int | None = None) -> None:
        super().__init__("fictitious-play", setting, seed)
        needs = "every action ranked by its average utility, as in AvgFull and GameAvgFull"
        require("fictitious-play", setting.averaged and not setting.bandit, needs, "tracker")
        self.shares = np.zeros(setting.n_actions)
        self.shares[self.rng.below(setting.n_actions)] = 1.0

    @kernel
    def choose(self, move: Move) -> None:
        self.offer(self.shares, 0.0, move)

    @kernel
    def learn(self, observation: Ints) -> None:
        if self.is_blank(observation):
            return
        self.locate(observation)
        firsts = round(2 * self.positions[0]) + 1
        self.shares[:] = 0.0
        for action in observation[:firsts]:
            self.shares[action] = 1.0 / firsts
