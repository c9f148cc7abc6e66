"""Play alone, when an action must be proposed to be learned about."""

import math

import numpy as np

from rankfb_agents.tracker.belief import BATCH, Belief, Drift
from rankfb_agents.tracker.policy import Policy
from rankfb_envs.compiled import Floats, inline, kernel
from rankfb_envs.model.arithmetic import leader, log
from rankfb_envs.model.move import normalise
from rankfb_envs.setting import Setting

MOST_CUSUM = 8.0
UNAVAILABLE_OFFSET = -1e30  # finite, so that two such actions tie
_LEADERS_DOUBT = 0.7  # all challengers share the leader's variance, so each counts only this part
_URGENCY = 0.18  # a change can also be found later, so looking now gains only this part
_RENEWALS = 3.0  # a finding holds until drift has renewed the utility so many times
_LONG_AVERAGE = 2.0  # a change in a mean of n terms needs this times sqrt(n * trials) more trials
_LEAST_GAP = 1e-3
_SOFTNESS = 3.6  # the log(1 + (worth / cost)^2) at which a challenger gets its whole place
_CAUTION = 0.6  # what is added to that when the trials still unheard would settle the matter
_TRICKLE, _MOST_TRICKLE = 0.08, 0.3  # in slots: for all, times sqrt(t), and for one in an alarm
_MOST_PLACES = 6  # a longer proposal gives a challenger several slots as its place


class Exploring(Policy):
    """Fill the proposal with the leader, but give a place to each challenger worth a trial.

    One slot against copies of the leader yields most of what a ranking can say about the two, at
    the least cost, which is the challenger's gap over K. Each filter values a trial at

        E[max(u_challenger - u_leader, 0)] * (rounds for which a finding holds) / (trials needed),

    and its worth is the mean of these by the filters' chances. A challenger's share grows as
    log(1 + (worth / cost)^2), and falls with the trials whose rankings are still to come. With
    steady utilities this resembles the finite-horizon Gittins index: it explores early, and then
    stops. The filters that allow for change keep it looking.

    No filter lets one action change alone, so all share a trickle of trials. One that does better
    than predicted is tried again at once, which takes no more trials than waiting.
    """

    k: int
    place: float  # the slots that a challenger may have
    contextual: bool  # if so, the agent calls `allot` in each round
    horizon: float
    lag: float  # the rounds before a trial's result is acted on
    information: float  # Fisher's, of one trial, about the difference between two equal actions
    reach: float  # K, times the part of a finding's gain that no other challenger would bring
    offsets: Floats  # what this round's context adds to each utility, and to its variance
    doubts: Floats
    alarm: float  # the weight of `cusum`; 0 if all are ranked, as it would then never rest
    cusum: Floats  # Page's statistic for "this action has caught up"
    means: Floats  # scratch: the utilities in that context
    worths: Floats  # scratch

    def __init__(self, setting: Setting) -> None:
        first = 0.004 if setting.averaged else 0.02  # averages are slow to disprove an alarm
        drift = Drift(0.4, first, later=0.2, wary=7.0, slow=1.25, luck=2.0)
        super().__init__(setting, drift, coldest=0.36)
        self.k, self.place = setting.k, max(setting.k / _MOST_PLACES, 1.0)
        self.alarm = 0.0 if setting.ranks_everything else 3.0
        self.horizon, self.contextual = setting.horizon, setting.n_features > 0
        self.lag = setting.delay + BATCH if setting.ranking_length > 1 else 0.0
        n = max(setting.ranking_length, 2)
        noise = n**2 / (n - 1) if setting.top == 1 else (n + 1) / (n - 1) / 0.75
        luck = drift.luck * (drift.spread / self.temperature) ** 2 if setting.averaged else 0.0
        self.information = 1 / (noise + luck)
        unrivalled, like_contexts = 10 / (setting.n_actions + 20), 1 / (1 + setting.n_features / 2)
        self.reach = setting.k * unrivalled * like_contexts
        self.offsets, self.doubts, self.cusum, self.means, self.worths = (
            np.zeros(setting.n_actions) for _ in range(5)
        )

    @kernel
    def revise(self, belief: Belief, rounds: int) -> None:
        if self.alarm:
            self._add_to_cusums(belief)
        if not self.contextual:
            self.allot(belief)

    @kernel
    def allot(self, belief: Belief) -> None:
        """Set `shares`, planned for the horizon or for twice the rounds so far, if more."""
        means, variances = self.means, belief.mixture.uu
        for action in range(len(means)):
            means[action] = belief.mixture.u[action] + self.offsets[action]
        best, left = leader(means), max(self.horizon - belief.t, belief.t)
        self.worths[:] = 0.0
        for index in range(len(belief.filters)):
            self._add_worth(belief, index, best, left)
        top, doubt = means[best], variances[best]
        trickle = _TRICKLE / (len(means) * math.sqrt(belief.t + 1.0))
        for action in range(len(means)):
            ratio = self.reach * self.worths[action] / (top - means[action] + _LEAST_GAP)
            unheard = self.lag * self.place * self.information * (variances[action] + doubt)
            slots = self.place * log(1.0 + ratio * ratio) / (_SOFTNESS + _CAUTION * unheard)
            if self.offsets[action] > UNAVAILABLE_OFFSET:
                urge = math.exp(self.alarm * self.cusum[action]) if self.cusum[action] else 1.0
                slots += min(trickle * urge, _MOST_TRICKLE)
            self.shares[action] = slots
        self._share_out(best)

    @inline
    def _add_to_cusums(self, belief: Belief) -> None:
        """Add the batch's log-likelihood ratio for each action's having closed its gap."""
        means, evidence = belief.mixture.u, belief.evidence
        top = means[leader(means)]
        for action in range(len(means)):
            if belief.precision[action] > 0.0:
                gap = min(top - means[action], 2.0)
                bend = (math.exp(gap) - 1.0 - gap) * evidence.curvature[action]
                total = self.cusum[action] + gap * evidence.slope[action] - bend
                self.cusum[action] = min(max(total, 0.0), MOST_CUSUM)

    @inline
    def _add_worth(self, belief: Belief, index: int, best: int, left: float) -> None:
        """Add what a trial is worth if one filter is right, times its chance."""
        one, steady = belief.filters[index], index == len(belief.filters) - 1
        rounds = (1.0 if steady else _URGENCY) / (1.0 / left + belief.speeds[index] / _RENEWALS)
        stake, shows_late = belief.chances[index] * rounds, belief.averaged and not steady
        top = one.u[best] + self.offsets[best]
        shared = _LEADERS_DOUBT * (one.uu[best] + self.doubts[best])
        for action in range(len(self.worths)):
            variance = shared + one.uu[action] + self.doubts[action]
            progress = self.information * variance  # 1 / (trials needed)
            if shows_late:
                progress /= 1.0 + _LONG_AVERAGE * math.sqrt(belief.counts[action] * progress)
            lead = one.u[action] + self.offsets[action] - top
            self.worths[action] += stake * progress * expected_gain(lead, math.sqrt(variance))

    @inline
    def _share_out(self, best: int) -> None:
        """`shares` holds the slots that challengers want. The leader keeps a place, if K allows."""
        slots, wanted, taken = self.shares, 1e-30, 0.0
        slots[best] = 0.0
        for action in range(len(slots)):
            wanted += slots[action]
        scale = min((self.k - self.place) / wanted, 1.0) if self.k > 1 else 1.0
        for action in range(len(slots)):
            slots[action] = min(scale * slots[action], self.place)
            taken += slots[action]
        slots[best] = max(self.k - taken, 1.0)
        normalise(slots, self.shares)


@inline
def expected_gain(mean: float, deviation: float) -> float:
    """E[max(x, 0)] for a normal x, by a polynomial with a thinner tail, 0 past 5 deviations."""
    tail = max(1.0 - abs(mean) / (5.0 * deviation), 0.0)
    return max(mean, 0.0) + deviation / math.sqrt(2.0 * math.pi) * ((tail * tail) ** 2) ** 2
