"""Double Thompson Sampling (Wu and Liu, 2016)."""

import math

import numpy as np

from rankfb_agents.dueling.base import DuelingAgent, require_few_arms
from rankfb_agents.dueling.beta import Beliefs, BetaSampler
from rankfb_agents.dueling.tally import Tally, random_leader
from rankfb_agents.dueling.tournament import Tournament
from rankfb_envs.compiled import Floats, inline, kernel
from rankfb_envs.setting import Setting


class DoubleThompson(DuelingAgent):
    """Picks both arms by sampling each theta_ab from Beta(w_ab + 1, w_ba + 1): stochastic duels.

    Of the arms with most U_ab > 1/2, the first has most theta_ab > 1/2. The second has the largest
    fresh theta_ba, of the arms that are not known to beat the first, with theta_aa = 1/2.

    Args:
        setting: What the learner may know.
        seed: The seed of its draws.
        alpha: The width of the bounds. The guarantee needs more than 1/2.
    """

    tally: Tally
    beta: BetaSampler
    beliefs: Beliefs
    tournament: Tournament
    scores: Floats

    def __init__(self, setting: Setting, seed: int | None = None, *, alpha: float = 0.51) -> None:
        super().__init__("dts", setting, seed)
        require_few_arms("dts", setting)
        self.tally, self.beta = Tally(setting.n_actions, alpha), BetaSampler(self.rng)
        self.beliefs = Beliefs(setting.n_actions)
        self.tournament, self.scores = Tournament(setting.n_actions), np.zeros(setting.n_actions)

    @kernel
    def pick(self) -> None:
        log_t = math.log(self.t)
        first = self.first = self._champion(log_t)
        for arm in range(len(self.scores)):
            uncertain = arm != first and self.tally.deficits[first, arm] <= log_t
            self.scores[arm] = self._theta(arm, first) if uncertain else 0.0
        self.scores[first] = 0.5
        self.second = random_leader(self.rng, self.scores)

    @kernel
    def update(self, sign: int) -> None:
        if self.first != self.second:
            self.beliefs.add(self.first, self.second, sign, self.tally.wins)
            self.tally.add(self.first, self.second, sign)
            a, b = max(self.first, self.second), min(self.first, self.second)
            self.tournament.note(a, b, self.beliefs.chances, self.tally.deficits)

    @inline
    def _champion(self, log_t: float) -> int:
        """Only the side of 1/2 on which each theta falls matters here, so only that is drawn."""
        scores, fewest, kept = self.scores, math.inf, 0
        self.tournament.count_defeats(log_t, scores)
        for defeats in scores:
            fewest = min(fewest, defeats)
        for arm in range(len(scores)):
            kept += scores[arm] == fewest
            scores[arm] = 0.0 if scores[arm] == fewest else -math.inf
        if kept > 1:
            self.tournament.draw(self.rng, scores)
        return random_leader(self.rng, scores)

    @inline
    def _theta(self, a: int, b: int) -> float:
        return self.beta.draw(self.tally.wins[a, b] + 1.0, self.tally.wins[b, a] + 1.0)
