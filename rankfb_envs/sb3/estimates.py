"""A running estimate of the utilities, from rankings alone."""

import math

import numpy as np

from rankfb_envs.compiled import Floats, Ints, State, kernel
from rankfb_envs.feedback.likelihood import Likelihood
from rankfb_envs.setting import Setting

PRIOR_VARIANCE = 1 / 3  # that of a uniform draw from [-1, 1]
LEAST_TAU = 0.3  # colder rankings are read as if this warm, so that none counts as certain
_LARGEST_EXPONENT = 100.0


class Estimates(State):
    """An independent Gaussian for each action's utility, given the rankings so far.

    Each round, every variance first moves 1/T of the way back to the prior's, since utilities may
    drift. Then, with g and -h the first and second derivatives of the ranking's Plackett-Luce
    log-likelihood in one action's mean, that action takes a Newton step (a Laplace approximation):

        variance <- 1 / (1 / variance + h),    mean <- mean + variance * g.
    """

    tau: float
    drift: float
    means: Floats
    variances: Floats
    likelihood: Likelihood

    def __init__(self, setting: Setting) -> None:
        self.tau, self.drift = max(setting.tau, LEAST_TAU), 1 / setting.horizon
        self.means, self.variances = np.zeros(setting.n_actions), np.zeros(setting.n_actions)
        self.likelihood = Likelihood(setting.n_actions, setting.observation_length)
        self.clear()

    @kernel
    def clear(self) -> None:
        self.means[:] = 0.0
        self.variances[:] = PRIOR_VARIANCE

    @kernel
    def update(self, ranking: Ints) -> None:
        """Take in one round's ranking, which may repeat ids or be shorter than usual."""
        weights, slope = self.likelihood.weights, self.likelihood.slope
        curvature = self.likelihood.curvature
        for action in ranking:
            exponent = self.means[action] / self.tau
            weights[action] = math.exp(min(max(exponent, -_LARGEST_EXPONENT), _LARGEST_EXPONENT))
        self.likelihood.add(ranking)
        for action in range(len(self.means)):
            variance = self.variances[action]
            variance += self.drift * (PRIOR_VARIANCE - variance)
            variance /= 1.0 + variance * curvature[action] / self.tau**2
            self.variances[action] = variance
            self.means[action] += variance * slope[action] / self.tau
            slope[action] = curvature[action] = 0.0
