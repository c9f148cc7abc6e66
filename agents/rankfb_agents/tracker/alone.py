"""Play against utilities that no other learner moves."""

import math

import numpy as np

from rankfb_agents.exponential_weights import softmax
from rankfb_agents.tracker.alertness import Alertness
from rankfb_agents.tracker.bank import Bank
from rankfb_agents.tracker.evidence import Evidence
from rankfb_agents.tracker.policy import Policy
from rankfb_envs.compiled import Floats, kernel
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.move import normalise
from rankfb_envs.setting import Setting

MOST_SUSPICION = 8.0


class Greedy(Policy):
    """With full information there is nothing to explore, so play what is best now.

    Near ties share the play, as in Hedge. Averages show a fall late, so there it spreads its play
    more widely while the utilities move against it.
    """

    spread: float  # the gap in utility that counts as a near tie at full wariness

    def __init__(self, setting: Setting, temperature: float) -> None:
        super().__init__(setting, temperature, Alertness(calm=0.01, wary=30.0))
        self.spread = 0.09 if setting.averaged else 0.0

    @kernel
    def revise(self, bank: Bank, evidence: Evidence, rounds: int, t: int) -> None:
        rate = self.temperature / (0.3 / t ** (2 / 3) + self.spread * self.alertness.wariness())
        softmax(bank.mixture.u, rate, self.shares)


class Thompson(Policy):
    """Under bandit feedback, propose each action about as often as it may be the best.

    A share is near the normal tail beyond 1.6 times the gap, which is Thompson sampling sharpened.
    A trickle of play watches for change, mostly through the runners-up, which cost least. An action
    that does better than predicted is tried again at once: that takes no more trials than waiting.

    Watching costs more with many actions, and is needed more with averages, which show change late.
    """

    trickle: float  # an action's least share, times sqrt(t), at a gap in utility of 0.8
    suspicion: Floats  # Page's CUSUM statistic for "this action has caught up"

    def __init__(self, setting: Setting, temperature: float) -> None:
        vigilance = (2.0 if setting.averaged else 1.0) / setting.n_actions
        super().__init__(setting, temperature, Alertness(calm=0.02 * vigilance, wary=10.0))
        self.trickle = 0.1 * vigilance / setting.k
        self.suspicion = np.zeros(setting.n_actions)

    @kernel
    def revise(self, bank: Bank, evidence: Evidence, rounds: int, t: int) -> None:
        belief, suspicion = bank.mixture, self.suspicion
        best = leader(belief.u)
        trickle = self.trickle / math.sqrt(t) * (1.0 + 4.0 * self.alertness.restlessness)
        for action in range(len(suspicion)):
            gap = belief.u[best] - belief.u[action]
            if evidence.precision[action] > 0.0:
                support = evidence.support_for_rise(action, min(gap, 2.0))
                suspicion[action] = min(max(suspicion[action] + support, 0.0), MOST_SUSPICION)
            cost = 0.2 + min(self.temperature * gap, 2.0)
            watching = trickle / (cost * cost) * math.exp(5.0 * suspicion[action])
            z = gap / math.sqrt(belief.uu[best] + belief.uu[action])
            self.shares[action] = math.exp(-z * (1.4 + 0.9 * z)) + min(watching, 0.1)
        normalise(self.shares, self.shares)
