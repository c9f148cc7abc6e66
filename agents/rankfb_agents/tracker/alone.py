"""Play against utilities that no other learner moves."""

import math

import numpy as np

from rankfb_agents.exponential_weights import softmax
from rankfb_agents.tracker.belief import Belief, Hazards
from rankfb_agents.tracker.policy import Policy
from rankfb_envs.compiled import Floats, kernel
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.move import normalise
from rankfb_envs.setting import Setting

MOST_CUSUM = 8.0


class Greedy(Policy):
    """With full information there is nothing to explore, so play what is best now.

    Near ties share the play, as in Hedge. Averages show a fall late, so there it spreads its play
    more widely while the utilities move against it.
    """

    spread: float  # the gap in utility that counts as a near tie at full wariness

    def __init__(self, setting: Setting, temperature: float) -> None:
        super().__init__(setting, temperature, Hazards(0.005, 0.5, 30.0))
        self.spread = 0.08 if setting.averaged else 0.0

    @kernel
    def revise(self, belief: Belief, rounds: int) -> None:
        near = 0.05 / belief.t ** (2 / 3) + self.spread * belief.wariness()
        softmax(belief.mixture.u, self.temperature / near, self.shares)


class Exploring(Policy):
    """Under bandit feedback, propose an action while finding that it is the best would pay.

    An action that is z deviations behind the leader gets exp(-1.2 z - 0.85 z^2) of the leader's
    share, which is Thompson sampling sharpened. That is raised for an action that has been tried
    in few of the rounds, since there is then long to gain from a correction, and a trial is cheap.

    A trickle of play watches for change, mostly through the runners-up, which cost least. An action
    that does better than predicted is tried again at once: that takes no more trials than waiting.
    """

    k: int
    watch: float  # an action's least share, times sqrt(t), at a gap in utility of 0.75
    cusum: Floats  # Page's statistic for "this action has caught up"

    def __init__(self, setting: Setting, temperature: float) -> None:
        first = 0.001 if setting.averaged else 0.008  # averages are slow to disprove an alarm
        super().__init__(setting, temperature, Hazards(first, 0.5, 10.0))
        self.k, self.watch = setting.k, 0.17 / (setting.n_actions * setting.k)
        self.cusum = np.zeros(setting.n_actions)

    @kernel
    def revise(self, belief: Belief, rounds: int) -> None:
        means, evidence = belief.mixture.u, belief.evidence
        top = means[leader(means)]
        for action in range(len(means)):
            if belief.precision[action] > 0.0:  # add the log-likelihood ratio for closing the gap
                gap = min(top - means[action], 2.0)
                bend = (math.exp(gap) - 1.0 - gap) * evidence.curvature[action]
                total = self.cusum[action] + gap * evidence.slope[action] - bend
                self.cusum[action] = min(max(total, 0.0), MOST_CUSUM)
        self.allot(belief, means, belief.mixture.uu)

    @kernel
    def allot(self, belief: Belief, means: Floats, variances: Floats) -> None:
        """Set `shares` for these utilities. One whose mean is minus infinity gets none."""
        best, t = leader(means), belief.t + 1.0
        outlook = 0.03 * self.k / (1.0 / t + 15.0 * belief.speed())  # for which a finding holds
        sharpness = 1.0 + 0.4 * belief.moving()
        trickle = self.watch / math.sqrt(t) * (1.0 + 4.0 * belief.moved() ** 2)
        for action in range(len(means)):
            gap, variance = means[best] - means[action], variances[best] + variances[action]
            z = sharpness * gap / math.sqrt(variance)
            share = 0.0
            if z < 6.0:
                log_share = 0.27 * math.log(1.0 + outlook * variance) - z * (1.2 + 0.85 * z)
                share = math.exp(min(log_share, 0.0))
            if gap < math.inf:
                alarm = math.exp(3.0 * self.cusum[action]) if self.cusum[action] else 1.0
                share += min(trickle * alarm / (0.25 + min(self.temperature * gap, 2.0)) ** 2, 0.1)
            self.shares[action] = share
        self.shares[best] = 1.0
        normalise(self.shares, self.shares)
