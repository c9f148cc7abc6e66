"""Play in a game, where the utilities move in answer to it."""

import math
from typing import NamedTuple

import numpy as np

from rankfb_agents.exponential_weights import softmax
from rankfb_agents.tracker.belief import Belief, Hazards
from rankfb_agents.tracker.policy import Policy
from rankfb_envs.compiled import Floats, kernel
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.move import normalise
from rankfb_envs.setting import Setting


class _Law(NamedTuple):
    """The optimism and the learning rate, each as (c, p) in c * t^p, and the belief's hazards."""

    optimism: tuple[float, float]
    rate: tuple[float, float]
    hazards: Hazards


# By (averaged, bandit), for ten actions. A change that shows late needs more optimism. Empirical
# means are comparable only while the shares hold steady, so there both move slowly.
_LAWS = {
    (False, False): _Law((0.1, -1 / 3), (18.0, 1 / 3), Hazards(1.0, 8.0)),
    (False, True): _Law((5.0, -1 / 3), (0.7, 1 / 2), Hazards(1.0, 8.0)),
    (True, False): _Law((6.0, -1 / 3), (4.6, 1 / 3), Hazards(1.0, 4.0)),
    (True, True): _Law((1.4, -1 / 6), (3.5, 1 / 6), Hazards(1.0, 8.0)),
}
_DEPTH = 1.5  # an action's past trails the leader's by at most this times log(t) / rate


class AmongRivals(Policy):
    """Optimistic follow-the-regularised-leader, since chasing what is best now makes games cycle.

    An action's value is its average utility so far, moved a shrinking share towards its utility
    now. Shares fall with the gap in value: exponentially as in Hedge or, under bandit feedback, as
    an inverse square as in Tsallis-INF, so that no action's average goes stale.

    With instantaneous feedback a bad past is partly forgiven, as in Fixed Share. An action can then
    return soon after a rival's change, and play can beat every fixed action.
    """

    bandit: bool
    k: int
    optimism: float
    optimism_power: float
    rate: float  # for each unit of log-weight
    rate_power: float
    past: Floats  # the average utilities so far, with what was forgiven
    values: Floats

    def __init__(self, setting: Setting, temperature: float) -> None:
        law = _LAWS[setting.averaged, setting.bandit]
        super().__init__(setting, temperature, law.hazards)
        self.bandit, self.k = setting.bandit, setting.k
        (optimism, self.optimism_power), (rate, self.rate_power) = law.optimism, law.rate
        crowd = setting.n_actions / 10 if self.bandit else 1.0  # heavy tails add up over actions
        self.optimism = optimism * crowd ** (1 / 2)
        self.rate = rate * max(crowd, 1.0) ** (1 / 3) * temperature
        self.past, self.values = np.zeros(setting.n_actions), np.zeros(setting.n_actions)

    @kernel
    def revise(self, belief: Belief, rounds: int) -> None:
        past, values, now, t = self.past, self.values, belief.mixture, belief.t
        optimism = min(self.optimism * t**self.optimism_power, 1.0)
        rate = self.rate * t**self.rate_power
        if belief.averaged:
            for action in range(len(past)):
                past[action] = now.r[action]
        else:
            self._average_in(belief, rounds)
            self._forgive(_DEPTH * math.log(t + 1.0) / rate)
        for action in range(len(past)):
            values[action] = past[action] + optimism * (now.u[action] - past[action])
        if not self.bandit:
            softmax(values, rate, self.shares)
            return
        top = values[leader(values)]
        for action in range(len(values)):
            self.shares[action] = 1.0 / (1.0 + rate * (top - values[action])) ** 2
        normalise(self.shares, self.shares)

    @kernel
    def _average_in(self, belief: Belief, rounds: int) -> None:
        """Add the batch's utilities: the prediction, plus the slope over the curvature expected.

        Unlike the filters' estimates, these do not lag, and rare play does not bias them.
        """
        evidence = belief.evidence
        for action in range(len(self.past)):
            share = self.shares[action]
            contested = self.k * share * (1.0 - share) + 1e-4 if self.bandit else 1.0
            surprise = evidence.slope[action] / (2 / 3 * contested * rounds)
            measured = evidence.point[action] + surprise
            self.past[action] += (measured - self.past[action]) * rounds / belief.t

    @kernel
    def _forgive(self, depth: float) -> None:
        """Raise every action's past to within `depth` of the leader's."""
        least = self.past[leader(self.past)] - depth
        for action in range(len(self.past)):
            self.past[action] = max(self.past[action], least)
