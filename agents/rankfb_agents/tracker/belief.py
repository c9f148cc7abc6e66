"""What rankings say about utilities that may be moving, in log-weights."""

import math
from typing import NamedTuple

import numpy as np

from rankfb_agents.tracker.evidence import Evidence
from rankfb_agents.tracker.kalman import Filter
from rankfb_envs.compiled import Floats, State, inline, kernel
from rankfb_envs.model.arithmetic import leader

# A speed is the share of a utility that a round renews. The filters have a ladder of six speeds.
# Then comes one whose utilities have come to rest, and last one whose utilities have never moved.
N_FILTERS, _RUNGS = 8, 6
_FASTEST, _SLOWEST = 0.02, 0.03  # the second is over the rounds so far
_VISIBLE = 30.0  # the most renewals, over the rounds so far, that an average can show
_TOO_FAST = (0.03, 0.003)  # with averages, the first speeds move the average itself
MOST_OVERRATED = 4.0
BATCH = 8  # the rankings in a batch, among few actions
_REPORTED_SPREAD = 0.5  # the prior of the estimates that users see, whatever suits the play
_MOVING_AT_FIRST = 0.02  # the prior chance of any speed but the last


class Drift(NamedTuple):
    """The prior over motion. A hazard is the changes of speed expected while rounds grow e-fold."""

    spread: float  # the standard deviation of the utilities
    first: float  # the hazard of the first change
    later: float
    wary: float = 0.0  # the hazard of more later ones, at full `Belief.wariness`
    slow: float = 1.0  # after a change, each rung is so many times as likely as the one above it
    luck: float = 1.0  # the variance of one round's utility, over that of the utilities


class Belief(State):
    """An interacting-multiple-model filter: one Kalman filter for each speed of drift.

    Each is weighted by how well it predicts. The speed may change at any time, so each keeps being
    restarted, in part, from the `mixture` of all. The steady one is never restarted, so a false
    alarm dies out.

    It needs no agent: give rankings to `evidence.observe`, and call `update` after each batch.
    """

    t: int  # rounds before the open batch
    variance: float  # of the utilities, to which drift returns
    luck: float  # the variance of one round's utility
    reported_variance: float  # the prior of `centred`
    prior: float  # the variance with which the filters start
    averaged: bool
    first_hazard: float
    later_hazard: float
    wary_hazard: float
    overrated: float  # the log-odds that what is played is overrated
    speeds: Floats
    chances: Floats  # of each speed now
    arrivals: Floats  # of each speed but the steady one, after a change
    fits: Floats
    filters: tuple[Filter, ...]
    mixture: Filter
    evidence: Evidence
    precision: Floats  # of each measurement in the last batch
    counts: Floats  # with averages: each action's terms before the open batch, and in it
    recent: Floats
    steps: Floats  # the share of its average that the last batch gave; without averages, 1
    jitter: Floats  # the variance that the last batch's own luck added to it

    def __init__(
        self,
        evidence: Evidence,
        prior: float,
        drift: Drift,
        temperature: float = 1.0,
        averaged: bool = False,
    ) -> None:
        n_actions, self.variance = len(evidence.point), (drift.spread / temperature) ** 2
        self.evidence, self.prior, self.averaged = evidence, prior, averaged
        self.first_hazard, self.later_hazard, self.wary_hazard = drift[1:4]
        self.reported_variance = (_REPORTED_SPREAD / temperature) ** 2
        self.arrivals, self.luck = _over_speeds(drift.slow), drift.luck * self.variance
        self.speeds, self.fits = np.zeros(N_FILTERS), np.zeros(N_FILTERS)
        self.chances = np.append(_MOVING_AT_FIRST * _over_speeds(3.0), 1.0 - _MOVING_AT_FIRST)
        self.filters = tuple(Filter(n_actions, prior, averaged) for _ in range(N_FILTERS))
        self.mixture = Filter(n_actions, prior, averaged)
        self.counts, self.recent = (np.zeros(n_actions * averaged) for _ in range(2))
        self.precision, self.jitter = np.zeros(n_actions), np.zeros(n_actions)
        self.steps = np.ones(n_actions)
        self.set_speeds()

    def centred(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of each utility less the mean over actions, open batch and all.

        A narrow `prior` is exchanged for `reported_variance`. Rankings leave the common level
        unknown. It shifts each mean only as far as that mean rests on rankings and not on the
        prior, so it is solved for before it is taken away.
        """
        n_actions, precision = len(self.steps), np.zeros_like(self.steps)
        now = Filter(n_actions, 0.0, False)
        now.blend(self.mixture, 1.0)
        self.evidence.measure(precision)
        now.correct(self.evidence, precision)
        excess = self.chances[-1] * max(1 / self.prior - 1 / self.reported_variance, 0)
        widening = 1 / (1 - excess * np.minimum(now.uu, self.prior))
        means, variances = widening * now.u, widening * now.uu
        learned = np.maximum(1 - variances / self.reported_variance, 0.01)
        own = variances * (1 - 2 / n_actions) + variances.sum() / n_actions**2
        level = (learned - learned.mean()) ** 2 * self.reported_variance / learned.sum()
        return means - learned * means.sum() / learned.sum(), own + level

    @inline
    def moved(self) -> float:
        """The chance that the utilities have ever moved."""
        return 1.0 - self.chances[len(self.chances) - 1]

    @inline
    def wariness(self) -> float:
        """From 0 to 1: how clearly the utilities move against play, and not just by themselves."""
        return self.moved() ** 2 / (1.0 + math.exp(-self.overrated))

    @kernel
    def update(self, rounds: int) -> None:
        """Take in the open batch, which spans `rounds` rounds. `evidence.open` starts the next."""
        self.t += rounds
        self.set_speeds()
        self._count_terms(rounds)
        self._allow_change_of_speed(rounds / (self.t + 100))
        self.evidence.measure(self.precision)
        for index in range(len(self.filters)):
            one, keep = self.filters[index], 1.0 / (1.0 + self.speeds[index] * rounds)
            fresh = (1.0 - keep * keep) * self.variance
            if index < len(_TOO_FAST) or not self.averaged:
                one.drift_directly(keep, fresh, self.steps, self.jitter)
            else:
                one.drift(keep, fresh, self.steps, self.jitter)
            self.fits[index] = one.fit(self.evidence, self.precision)
            one.correct(self.evidence, self.precision)
        self._reweigh()

    @kernel
    def set_speeds(self) -> None:
        """The ladder's rungs are in equal ratios, and it reaches lower as the rounds grow."""
        speed, first, age = _FASTEST, 0, self.t + 100.0
        if self.averaged:
            self.speeds[0], self.speeds[1] = _TOO_FAST
            speed, first = min(speed, _VISIBLE / age), len(_TOO_FAST)
        ratio = (_SLOWEST / age / speed) ** (1.0 / (_RUNGS - 1 - first))
        for index in range(first, _RUNGS):
            self.speeds[index] = speed
            speed *= ratio

    @kernel
    def judge_play(self, shares: Floats) -> None:
        """Add the open batch's evidence for values lower by 0.7 deviations times their `shares`."""
        odds, evidence = self.overrated, self.evidence
        for action in range(len(shares)):
            drop = 0.7 * math.sqrt(self.mixture.rr[action]) * shares[action]
            odds -= drop * (evidence.slope[action] + 0.5 * drop * evidence.curvature[action])
        self.overrated = min(max(odds, -MOST_OVERRATED), MOST_OVERRATED)

    @kernel
    def _count_terms(self, rounds: int) -> None:
        """Copies in one round share its luck, so they do not average it out."""
        for action in range(len(self.counts)):
            recent = self.recent[action]
            self.counts[action] += recent
            step = self.steps[action] = recent / max(self.counts[action], 1.0)
            luck = self.luck / max(min(recent, rounds), 1.0)
            self.jitter[action], self.recent[action] = step * step * luck, 0.0

    @kernel
    def _allow_change_of_speed(self, growth: float) -> None:
        """One step of the Markov chain over speeds, while the rounds grow by the share `growth`."""
        steady, chances = len(self.filters) - 1, self.chances
        first = _chance(self.first_hazard * growth)
        later = _chance((self.later_hazard + self.wary_hazard * self.wariness()) * growth)
        changing = first * chances[steady] + later * (1.0 - chances[steady])
        chances[steady] *= 1.0 - first
        for index in range(steady):
            arriving = changing * self.arrivals[index]
            chances[index] = (1.0 - later) * chances[index] + arriving
            self.filters[index].blend(self.mixture, arriving / chances[index])

    @kernel
    def _reweigh(self) -> None:
        """Bayes' rule over the speeds, and their new mixture."""
        best, total = self.fits[leader(self.fits)], 0.0
        for index in range(len(self.filters)):
            self.chances[index] *= math.exp(max(self.fits[index] - best, -100.0))
            total += self.chances[index]
            self.mixture.blend(self.filters[index], self.chances[index] / total)
        for index in range(len(self.filters)):
            self.chances[index] = max(self.chances[index] / total, 1e-100)


@inline
def _chance(changes: float) -> float:
    """The chance of a change, when so many are expected."""
    return changes / (1.0 + changes)


def _over_speeds(slow: float) -> np.ndarray:
    """Chances that grow by the factor `slow` down the ladder. Rest has that of the top rung."""
    odds = np.append(slow ** np.arange(_RUNGS), 1.0)
    return odds / odds.sum()
