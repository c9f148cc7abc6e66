"""A bank of filters, one for each speed of drift, weighted by how well each predicts."""

import math

import numpy as np

from rankfb_agents.tracker.alertness import Alertness
from rankfb_agents.tracker.averages import Averages
from rankfb_agents.tracker.evidence import Evidence
from rankfb_agents.tracker.kalman import Belief
from rankfb_envs.compiled import Floats, State, inline, kernel
from rankfb_envs.model.arithmetic import leader

# The share of a utility that a round renews. The direct filters ignore averaging: they take over
# where averages are ranked so sharply that their order flips at a stroke.
_DIRECT_RATES = (0.1, 0.003)
_RATES = (*(0.02 / 20**slower for slower in range(8)), 0.0)


class Bank(State):
    """An interacting-multiple-model filter.

    The speed of drift may change at any time, so each filter keeps being restarted, in part, from
    the `mixture` of all. The last one assumes that nothing ever moves, and is never restarted.
    """

    prior: float  # the variance of a utility
    average: bool
    alertness: Alertness
    n_direct: int
    rates: Floats
    arrivals: Floats  # the chance of each speed after a change
    chances: Floats  # the chance of each speed now
    fits: Floats
    filters: tuple[Belief, ...]
    mixture: Belief

    def __init__(self, n_actions: int, prior: float, average: bool, alertness: Alertness) -> None:
        self.prior, self.average, self.alertness = prior, average, alertness
        self.rates = np.array(_DIRECT_RATES + _RATES)
        self.n_direct = len(_DIRECT_RATES) if average else len(self.rates)
        slowness = np.append(np.zeros(len(_DIRECT_RATES)), np.arange(len(_RATES)))
        self.chances, self.arrivals = (odds / odds.sum() for odds in (3.3**slowness, 0.7**slowness))
        self.fits = np.zeros(len(self.rates))
        self.filters = tuple(Belief(n_actions, prior, average) for _ in self.rates)
        self.mixture = Belief(n_actions, prior, average)

    @kernel
    def update(self, evidence: Evidence, averages: Averages, rounds: int, t: int) -> None:
        """Take in a batch of `rounds` rounds that ends at round `t`."""
        self._allow_change_of_speed(rounds / (t + 100))
        for index in range(len(self.filters)):
            belief = self.filters[index]
            keep = 1.0 / (1.0 + self.rates[index] * rounds)
            if index < self.n_direct:
                belief.drift_directly(keep, self.prior, averages.steps, averages.jitter)
            else:
                belief.drift_through_average(keep, self.prior, averages.steps, averages.jitter)
            self.fits[index] = belief.fit(evidence)
            belief.correct(evidence)
        self._reweigh()
        moved = 1.0 - self.chances[len(self.filters) - 1]
        self.alertness.judge_motion(self._chance_of_moving(t), moved, rounds / t)

    @kernel
    def _allow_change_of_speed(self, growth: float) -> None:
        """One step of the Markov chain over speeds, while the rounds grow by the share `growth`.

        Stillness is left and entered only at the calm rate. So a false alarm dies out: the still
        filter then predicts best, and wariness cannot take its chance away.
        """
        still, alertness = len(self.filters) - 1, self.alertness
        calm = _hazard(alertness.calm * growth)
        alert = _hazard((alertness.calm + alertness.wary * alertness.wariness()) * growth)
        settling = calm * (self.arrivals[still] - self.chances[still])
        changing = alert * (1.0 - self.chances[still]) - settling
        self.chances[still] += settling
        for index in range(still):
            arriving = changing * self.arrivals[index] / (1.0 - self.arrivals[still])
            self.chances[index] = (1.0 - alert) * self.chances[index] + arriving
            self.filters[index].blend(self.mixture, arriving / self.chances[index])

    @kernel
    def _reweigh(self) -> None:
        """Bayes' rule over the speeds, and their new mixture."""
        best, total = self.fits[leader(self.fits)], 0.0
        for index in range(len(self.filters)):
            self.chances[index] *= math.exp(self.fits[index] - best)
            total += self.chances[index]
            if self.chances[index] > 0.0:
                self.mixture.blend(self.filters[index], self.chances[index] / total)
        for index in range(len(self.filters)):
            self.chances[index] /= total

    @kernel
    def _chance_of_moving(self, t: int) -> float:
        """The chance of a speed that would renew a tenth of each utility in `t` rounds."""
        chance = 0.0
        for index in range(len(self.rates)):
            chance += self.chances[index] if self.rates[index] * t > 0.1 else 0.0
        return chance


@inline
def _hazard(changes: float) -> float:
    """The chance of a change, when so many are expected."""
    return changes / (1.0 + changes)
