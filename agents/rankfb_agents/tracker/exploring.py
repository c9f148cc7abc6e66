"""Play alone, when an action must be proposed to be learned about."""

import math

import numpy as np

from rankfb_agents.tracker.belief import Belief, Drift
from rankfb_agents.tracker.kalman import Filter
from rankfb_agents.tracker.policy import Policy
from rankfb_envs.compiled import Floats, inline, kernel
from rankfb_envs.model.arithmetic import leader, log
from rankfb_envs.model.move import normalise
from rankfb_envs.setting import Setting

_LEADERS_DOUBT = 0.7  # all challengers share the leader's variance, so each counts only this part
_URGENCY = 0.18  # a change can also be found later, so looking now gains only this part
_RENEWALS = 3.0  # a finding holds until drift has renewed the utility so many times
_LONG_AVERAGE = 2.0  # a change in a mean of n terms needs this times sqrt(n * trials) more trials


class Exploring(Policy):
    """Fill the proposal with the leader, but give one slot to each challenger worth a trial.

    One slot against copies of the leader yields most of what a ranking can say about the two, at
    the least cost, which is the challenger's gap over K. Each filter values a trial at

        E[max(u_challenger - u_leader, 0)] * (rounds for which a finding holds) / (trials needed),

    and its worth is the mean of these by the filters' chances. A challenger's share grows as
    log(1 + (worth / cost)^2). With steady utilities this resembles the finite-horizon Gittins
    index: it explores early, and then stops. The filters that allow for change keep it looking.
    """

    k: int
    contextual: bool  # if so, the agent calls `allot` in each round
    horizon: float
    lag: float  # the rounds before a trial's result is acted on
    information: float  # Fisher's, of one trial, about the difference between two equal actions
    reach: float  # K, times the part of a finding's gain that no other challenger would bring
    offsets: Floats  # what this round's context adds to each utility, and to its variance
    doubts: Floats
    means: Floats  # scratch: the utilities in that context

    def __init__(self, setting: Setting) -> None:
        first = 0.004 if setting.averaged else 0.02  # averages are slow to disprove an alarm
        super().__init__(setting, Drift(0.4, first, later=0.2, wary=7.0, slow=1.25), coldest=0.36)
        self.k, self.contextual = setting.k, setting.n_features > 0
        self.horizon, self.lag = setting.horizon, setting.delay + 8
        n = max(setting.ranking_length, 2)
        self.information = (n - 1) / n**2 if setting.top == 1 else 0.75 * (n - 1) / (n + 1)
        like_contexts = 1 / (1 + setting.n_features / 2)
        self.reach = setting.k * 6 / (setting.n_actions + 10) * like_contexts
        self.offsets, self.doubts, self.means = (np.zeros(setting.n_actions) for _ in range(3))

    @kernel
    def revise(self, belief: Belief, rounds: int) -> None:
        if not self.contextual:
            self.allot(belief)

    @kernel
    def allot(self, belief: Belief) -> None:
        """Set `shares`. It plans for the rest of the horizon, or as long again as it has played."""
        means, variances, slots = self.means, belief.mixture.uu, self.shares
        for action in range(len(means)):
            means[action] = belief.mixture.u[action] + self.offsets[action]
        best, left = leader(means), max(self.horizon - belief.t, belief.t)
        slots[:] = 0.0
        for index in range(len(belief.filters)):
            steady = index == len(belief.filters) - 1
            rounds = (1.0 if steady else _URGENCY) / (1.0 / left + belief.speeds[index] / _RENEWALS)
            counts = belief.counts[:0] if steady else belief.counts
            self._add_worth(belief.filters[index], best, belief.chances[index] * rounds, counts)
        top, doubt = means[best], variances[best]
        for action in range(len(means)):
            ratio = self.reach * slots[action] / (top - means[action] + 1e-3)
            unheard = self.lag * self.information * (variances[action] + doubt)
            slots[action] = log(1.0 + ratio * ratio) / (3.6 + 0.6 * unheard)
        self._fill_slots(best)

    @inline
    def _add_worth(self, one: Filter, best: int, rounds: float, counts: Floats) -> None:
        """Add to `shares` what a trial is worth if `one` is right, and a finding lasts `rounds`."""
        top = one.u[best] + self.offsets[best]
        shared = _LEADERS_DOUBT * (one.uu[best] + self.doubts[best])
        for action in range(len(self.shares)):
            variance = shared + one.uu[action] + self.doubts[action]
            progress = self.information * variance  # 1 / (trials needed)
            if len(counts):
                progress /= 1.0 + _LONG_AVERAGE * math.sqrt(counts[action] * progress)
            lead = one.u[action] + self.offsets[action] - top
            self.shares[action] += rounds * progress * expected_gain(lead, math.sqrt(variance))

    @inline
    def _fill_slots(self, best: int) -> None:
        """Turn the slots that challengers want into shares. The leader keeps one, if K allows."""
        slots, wanted, taken = self.shares, 1e-30, 0.0
        slots[best] = 0.0
        for action in range(len(slots)):
            wanted += slots[action]
        scale = min((self.k - 1) / wanted, 1.0) if self.k > 1 else 1.0
        for action in range(len(slots)):
            slots[action] = min(scale * slots[action], 1.0)
            taken += slots[action]
        slots[best] = max(self.k - taken, 1.0)
        normalise(slots, slots)


@inline
def expected_gain(mean: float, deviation: float) -> float:
    """E[max(x, 0)] for a normal x, by a polynomial that is 0 beyond five deviations."""
    tail = max(1.0 - abs(mean) / (5.0 * deviation), 0.0)
    return max(mean, 0.0) + deviation / math.sqrt(2.0 * math.pi) * ((tail * tail) ** 2) ** 2
