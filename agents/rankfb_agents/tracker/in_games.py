"""Play in a game, where the utilities move in answer to it."""

import math
from typing import NamedTuple

import numpy as np

from rankfb_agents.exponential_weights import softmax
from rankfb_agents.tracker.belief import Belief, Drift
from rankfb_agents.tracker.policy import Policy
from rankfb_envs.compiled import Floats, inline, kernel
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.move import normalise
from rankfb_envs.setting import Setting


class _Law(NamedTuple):
    """The optimism and the learning rate, each as (c, p) in c * t^p, and the belief's prior."""

    optimism: tuple[float, float]
    rate: tuple[float, float]
    drift: Drift


# By (averaged, bandit), for ten actions. A change that shows late needs more optimism.
_LAWS = {
    (False, False): _Law((0.12, -1 / 3), (10.0, 1 / 3), Drift(1.4, 2.0, 3.5, slow=2.5)),
    (False, True): _Law((5.0, -1 / 3), (0.6, 1 / 2), Drift(0.5, 1.0, 2.0)),
    (True, False): _Law((2.0, -1 / 3), (3.2, 1 / 3), Drift(1.4, 4.0, 8.0)),
    (True, True): _Law((2.0, -1 / 6), (5.0, 1 / 10), Drift(1.4, 2.0, 1.0, slow=4.0)),
}
_DAMPING = 4.0  # how far turnover lowers the rate
_ANCHOR = 0.6  # the power of an action's proposals in its share
_WATCH = 1.7  # an action's least proposals while the rounds grow e-fold, over that power
_MOST_OPTIMISM = 0.625  # for an action that fills every proposal
_RAREST = 0.001  # no action counts as rarer than this


class AmongRivals(Policy):
    """Optimistic follow-the-regularised-leader, since chasing what is best now makes games cycle.

    An action's value is its average utility so far, moved a shrinking share towards its utility
    now. Shares fall with the gap in value: exponentially as in Hedge or, under bandit feedback, as
    an inverse power as in Tsallis-INF, so that no action's average goes stale.

    With instantaneous feedback a bad past is partly forgiven, as in Fixed Share, and a bandit
    favours late rounds. An action can then return soon after a rival's change.

    In a crowd each switch sets off others, so the average is longer there, and a fading bonus holds
    a player to its `habit`.
    """

    bandit: bool
    k: int
    optimism: float
    optimism_power: float
    rate: float  # for each unit of log-weight
    rate_power: float
    recency: float  # round t counts in proportion to t^(this - 1)
    depth: float  # an action's past trails the leader's by at most this times log(t) / rate
    inertia: float  # the bonus at first, in log-weight
    turnover: float  # by empirical means: the mean L1 distance of the shares from the frequencies
    past: Floats  # the average utilities so far, with what was forgiven
    habit: Floats  # the recent shares
    values: Floats

    def __init__(self, setting: Setting) -> None:
        law = _LAWS[setting.averaged, setting.bandit]
        super().__init__(setting, law.drift)
        self.bandit, self.k = setting.bandit, setting.k
        (optimism, self.optimism_power), (rate, self.rate_power) = law.optimism, law.rate
        tails = setting.n_actions / 10 if self.bandit else 1.0  # they add up over actions
        self.optimism = optimism * tails ** (1 / 2)
        self.rate = rate * max(tails, 1.0) ** (1 / 3) * self.temperature
        self.recency = 1 + 1.5 * self.bandit / (1 + (setting.n_players / 40) ** 2)
        self.depth = 2.0 if self.bandit else 4.0
        self.inertia = 0.024 * math.sqrt(min(setting.n_players - 2, 100)) / self.temperature
        self.past, self.habit, self.values = (np.zeros(setting.n_actions) for _ in range(3))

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
            self._forgive(self.depth * math.log(t + 1.0) / rate)
        for action in range(len(past)):
            values[action] = past[action] + optimism * (now.u[action] - past[action])
        self.favour_habit(t, rounds)
        if self.bandit:
            self.set_nearness(rate)
            for action in range(len(values)):
                self.shares[action] = values[action] * values[action]
            normalise(self.shares, self.shares)
        else:
            softmax(values, rate, self.shares)

    @inline
    def favour_habit(self, t: int, rounds: int) -> None:
        bonus, step = self.inertia / (1.0 + t / 1e4) ** 0.6, min(0.2 * rounds / math.sqrt(t), 1.0)
        for action in range(len(self.habit)):
            self.habit[action] += step * (self.shares[action] - self.habit[action])
            self.values[action] += bonus * self.habit[action]

    @inline
    def set_nearness(self, rate: float) -> None:
        """Replace each of the `values` with 1 / (1 + `rate` * its gap to the largest)."""
        top = self.values[leader(self.values)]
        for action in range(len(self.values)):
            self.values[action] = 1.0 / (1.0 + rate * (top - self.values[action]))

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


class ByEmpiricalMeans(AmongRivals):
    """The same when each action is ranked by its mean over its own proposals, as in `AvgBandit`.

    Such means are comparable only while the shares hold steady. So a share is proportional to n^0.6
    as well as to the cube of its nearness, for the action's n proposals so far, and the rate falls
    with the `turnover`.

    The longer a mean, the more terms it takes to show a change. So each action gets about n^0.6
    more while the rounds grow e-fold, or a former favourite could recover unseen. A short mean
    shows the present better, so the optimism is divided by the fourth root of the action's
    frequency. It may then look beyond the present utility.
    """

    @kernel
    def revise(self, belief: Belief, rounds: int) -> None:
        shares, past, values, t = self.shares, self.past, self.values, belief.t
        optimism = min(self.optimism * t**self.optimism_power, _MOST_OPTIMISM)
        terms, distance = self.k * t, 0.0
        for action in range(len(shares)):
            frequency = belief.counts[action] / terms
            distance += abs(shares[action] - frequency)
            hope = optimism / math.sqrt(math.sqrt(frequency + _RAREST))
            past[action] = belief.mixture.r[action]
            values[action] = past[action] + hope * (belief.mixture.u[action] - past[action])
        self.turnover += (min(distance, 2.0) - self.turnover) * rounds / t
        self.favour_habit(t, rounds)
        damping = 1.0 + _DAMPING * math.sqrt(self.turnover)
        self.set_nearness(self.rate * t**self.rate_power / damping)
        total = 0.0
        for action in range(len(shares)):
            shares[action] = (belief.counts[action] + 1.0) ** _ANCHOR
            total += shares[action] * values[action] ** 3
        for action in range(len(shares)):
            shares[action] *= values[action] ** 3 / total + _WATCH / terms
        normalise(shares, shares)
