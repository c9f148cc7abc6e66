"""Thompson sampling on Gaussian ratings."""

import math

import numpy as np

from rankfb_agents.ranking_agent import RankingAgent
from rankfb_envs.checks import real
from rankfb_envs.compiled import Floats, Ints, inline, kernel
from rankfb_envs.feedback.likelihood import Likelihood
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.move import Move
from rankfb_envs.setting import Setting

_PRIOR = 0.4  # the variance of a log-weight
_LEAST_LOG_WEIGHT = -250.0
_WIDEST_TIE = 5.0  # in log-weight


class Thompson(RankingAgent):
    """Keeps a Gaussian over each action's log-weight, and plays the best of a draw from them.

    Each ranking gives one Newton step on its Plackett-Luce likelihood: 1 / variance gains the
    curvature, and then the mean gains the variance times the slope. Each slot has its own draw.

    Args:
        setting: What the learner may know.
        seed: The seed of its draws.
        drift: The standard deviation of a log-weight's step in each round. No variance grows past
            the prior's.
        width: The factor on the standard deviation of a draw. At 0 it plays the best mean.
    """

    drift: float
    width: float
    means: Floats
    variances: Floats
    spreads: Floats
    draws: Floats
    likelihood: Likelihood

    def __init__(
        self, setting: Setting, seed: int | None = None, *, drift: float = 0.0, width: float = 1.0
    ) -> None:
        super().__init__("thompson", setting, seed)
        self.drift, self.width = real("drift", drift, 0, 1e6), real("width", width, 0, 1e6)
        self.means, self.spreads, self.draws = (np.zeros(self.n_actions) for _ in range(3))
        self.variances = np.full(self.n_actions, _PRIOR)
        self.likelihood = Likelihood(self.n_actions, self.length)
        self.likelihood.tie_odds = math.exp(min(setting.ties / (setting.tau or 1), _WIDEST_TIE))

    @kernel
    def choose(self, move: Move) -> None:
        for action in range(self.n_actions):
            self.spreads[action] = self.width * math.sqrt(self.variances[action])
        for slot in range(len(move.ids)):
            move.ids[slot] = self._best_draw()
        if len(move.weights):
            move.weights[:] = 0.0
            move.weights[self._best_draw()] = 1.0

    @kernel
    def learn(self, observation: Ints) -> None:
        means, variances, likelihood = self.means, self.variances, self.likelihood
        for action in range(self.n_actions if self.drift else 0):
            variances[action] = min(variances[action] + self.drift**2, _PRIOR)
        if self.is_blank(observation):
            return
        ids, best = observation[: self.length], -math.inf
        for action in ids:
            best = max(best, means[action])
        for action in ids:
            likelihood.weights[action] = math.exp(max(means[action] - best, _LEAST_LOG_WEIGHT))
        likelihood.add_places(ids, observation[self.length :], self.top)
        for action in ids:
            variances[action] /= 1.0 + variances[action] * max(likelihood.curvature[action], 0.0)
            means[action] += variances[action] * likelihood.slope[action]
            likelihood.slope[action] = likelihood.curvature[action] = 0.0

    @inline
    def _best_draw(self) -> int:
        draws = self.draws
        self.rng.fill_normal(draws)
        for action in range(len(draws)):
            draws[action] = self.means[action] + self.spreads[action] * draws[action]
        return leader(draws)
