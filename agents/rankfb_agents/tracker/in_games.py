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


# By (averaged, bandit), for ten actions. A change that shows late needs more optimism.
_LAWS = {
    (False, False): _Law((0.1, -1 / 3), (18.0, 1 / 3), Hazards(1.0, 8.0)),
    (False, True): _Law((5.0, -1 / 3), (0.6, 1 / 2), Hazards(1.0, 2.0)),
    (True, False): _Law((6.0, -1 / 3), (4.6, 1 / 3), Hazards(1.0, 4.0)),
    (True, True): _Law((1.4, -1 / 6), (9.0, 1 / 10), Hazards(0.3, 1.0)),
}
_DEPTH = 2.0  # an action's past trails the leader's by at most this times log(t) / rate
_DAMPING = 3.0  # how far turnover lowers the rate


class AmongRivals(Policy):
    """Optimistic follow-the-regularised-leader, since chasing what is best now makes games cycle.

    An action's value is its average utility so far, moved a shrinking share towards its utility
    now. Shares fall with the gap in value: exponentially as in Hedge or, under bandit feedback, as
    an inverse power as in Tsallis-INF, so that no action's average goes stale.

    With instantaneous feedback a bad past is partly forgiven, as in Fixed Share, and a bandit
    favours late rounds. An action can then return soon after a rival's change.

    Empirical means are comparable only while the shares hold steady, so there the rate falls with
    the `turnover`. In a crowd each switch sets off others, so the average is longer there, and a
    fading bonus holds a player to its `habit`.
    """

    bandit: bool
    k: int
    optimism: float
    optimism_power: float
    rate: float  # for each unit of log-weight
    rate_power: float
    recency: float  # round t counts in proportion to t^(this - 1)
    inertia: float  # the bonus at first, in log-weight
    turnover: float  # the mean distance of the shares from each action's share of all proposals
    past: Floats  # the average utilities so far, with what was forgiven
    habit: Floats  # the recent shares
    values: Floats

    def __init__(self, setting: Setting, temperature: float) -> None:
        law = _LAWS[setting.averaged, setting.bandit]
        super().__init__(setting, temperature, law.hazards)
        self.bandit, self.k = setting.bandit, setting.k
        (optimism, self.optimism_power), (rate, self.rate_power) = law.optimism, law.rate
        tails = setting.n_actions / 10 if self.bandit else 1.0  # they add up over actions
        self.optimism = optimism * tails ** (1 / 2)
        self.rate = rate * max(tails, 1.0) ** (1 / 3) * temperature
        self.recency = 1 + 1.5 * self.bandit / (1 + (setting.n_players / 40) ** 2)
        self.inertia = 0.024 * math.sqrt(min(setting.n_players - 2, 100)) / temperature
        self.past, self.habit, self.values = (np.zeros(setting.n_actions) for _ in range(3))

    @kernel
    def revise(self, belief: Belief, rounds: int) -> None:
        past, values, now, t = self.past, self.values, belief.mixture, belief.t
        optimism = min(self.optimism * t**self.optimism_power, 1.0)
        rate = self.rate * t**self.rate_power
        if belief.averaged:
            for action in range(len(past)):
                past[action] = now.r[action]
            if self.bandit:
                self._measure_turnover(belief, rounds)
                rate /= 1.0 + _DAMPING * self.turnover
        else:
            self._average_in(belief, rounds)
            self._forgive(_DEPTH * math.log(t + 1.0) / rate)
        bonus, step = self.inertia / (1.0 + t / 1e4) ** 0.6, min(0.2 * rounds / math.sqrt(t), 1.0)
        for action in range(len(past)):
            self.habit[action] += step * (self.shares[action] - self.habit[action])
            hope = optimism * (now.u[action] - past[action])
            values[action] = past[action] + hope + bonus * self.habit[action]
        if not self.bandit:
            softmax(values, rate, self.shares)
            return
        top = values[leader(values)]
        for action in range(len(values)):
            nearness = 1.0 / (1.0 + rate * (top - values[action]))
            self.shares[action] = nearness * nearness * (nearness if belief.averaged else 1.0)
        normalise(self.shares, self.shares)

    @kernel
    def _measure_turnover(self, belief: Belief, rounds: int) -> None:
        distance = 0.0
        for action in range(len(self.shares)):
            distance += abs(self.shares[action] - belief.counts[action] / (self.k * belief.t))
        self.turnover += (min(distance, 2.0) - self.turnover) * rounds / belief.t

    @kernel
    def _average_in(self, belief: Belief, rounds: int) -> None:
        """Add the batch's utilities: the prediction, plus the slope over the curvature expected.

        Unlike the filters' estimates, these do not lag, and rare play does not bias them.
        """
        evidence, step = belief.evidence, min(self.recency * rounds / belief.t, 1.0)
        for action in range(len(self.past)):
            share = self.shares[action]
            contested = self.k * share * (1.0 - share) + 1e-4 if self.bandit else 1.0
            surprise = evidence.slope[action] / (2 / 3 * contested * rounds)
            self.past[action] += step * (evidence.point[action] + surprise - self.past[action])

    @kernel
    def _forgive(self, depth: float) -> None:
        """Raise every action's past to within `depth` of the leader's."""
        least = self.past[leader(self.past)] - depth
        for action in range(len(self.past)):
            self.past[action] = max(self.past[action], least)
