"""A running estimate of the utilities, from rankings alone."""

import math

import numpy as np

from rankfb_envs.compiled import Floats, FloatTable, Ints, State, inline, kernel
from rankfb_envs.feedback.likelihood import Likelihood
from rankfb_envs.setting import Setting

PRIOR_VARIANCE = 1 / 3  # that of a uniform draw from [-1, 1]
LEAST_TAU = 0.3  # colder rankings are read as if this warm, so that none counts as certain
_CONSTANT_SHARE = 0.25  # of the prior's variance, for the part of a utility that no context moves
_LARGEST_EXPONENT = 100.0


class Estimates(State):
    """Each action's utility is linear in some inputs x, with an independent Gaussian for a weight.

    The inputs are a constant and the context. With no context the one weight is the utility.

    Each round, every variance v first moves 1/T of the way back to the prior's, since utilities may
    drift. Then, with g and -h the first and second derivatives of the ranking's Plackett-Luce
    log-likelihood in an action's utility, and s = sum v x^2 that utility's variance, each weight
    takes a Newton step (a Laplace approximation that drops the covariances):

        mean <- mean + v x g / (1 + s h),    v <- v - (v x)^2 h / (1 + s h).
    """

    tau: float
    drift: float
    top: int
    inputs: Floats
    weights: FloatTable  # the means, by input and action
    weight_variances: FloatTable
    means: Floats  # of each action's utility, at the last context
    variances: Floats
    likelihood: Likelihood

    def __init__(self, setting: Setting) -> None:
        self.tau, self.drift = max(setting.tau, LEAST_TAU), 1 / setting.horizon
        self.top = setting.top or setting.ranking_length
        self.inputs = np.ones(1 + setting.n_features)
        self.weights = np.zeros((len(self.inputs), setting.n_actions))
        self.weight_variances = np.zeros_like(self.weights)
        self.means, self.variances = np.zeros(setting.n_actions), np.zeros(setting.n_actions)
        self.likelihood = Likelihood(setting.n_actions, setting.ranking_length)
        self.likelihood.tie_odds = math.exp(min(setting.ties / self.tau, _LARGEST_EXPONENT / 4))
        self.clear()

    @kernel
    def clear(self) -> None:
        for row in range(len(self.inputs)):
            for action in range(len(self.means)):
                self.weights[row, action] = 0.0
                self.weight_variances[row, action] = PRIOR_VARIANCE

    @inline
    def predict(self, context: Floats) -> None:
        """Set `means` and `variances` for a context. One longer than 1 is scaled down to that."""
        if len(context):
            self._predict_in(context)
            return
        for action in range(len(self.means)):
            self.means[action] = self.weights[0, action]
            self.variances[action] = self.weight_variances[0, action]

    @kernel
    def _predict_in(self, context: Floats) -> None:
        inputs, squares = self.inputs, 0.0
        for value in context:
            squares += value * value
        inputs[0] = math.sqrt(_CONSTANT_SHARE)
        scale = math.sqrt((1.0 - _CONSTANT_SHARE) / max(squares, 1.0))
        for feature in range(len(context)):
            inputs[1 + feature] = scale * context[feature]
        for action in range(len(self.means)):
            self.means[action] = self.variances[action] = 0.0
        for row in range(len(inputs)):
            value = inputs[row]
            for action in range(len(self.means)):
                self.means[action] += value * self.weights[row, action]
                self.variances[action] += value * value * self.weight_variances[row, action]

    @kernel
    def update(self, ids: Ints, places: Ints, context: Floats) -> None:
        """Take in one round. `ids` may repeat or be few, and strict ones need no `places`."""
        for row in range(len(self.inputs)):
            variances = self.weight_variances[row]
            for action in range(len(variances)):
                variances[action] += self.drift * (PRIOR_VARIANCE - variances[action])
        self.predict(context)
        coldness = 1.0 / self.tau
        for action in ids:
            exponent = self.means[action] * coldness
            bounded = min(max(exponent, -_LARGEST_EXPONENT), _LARGEST_EXPONENT)
            self.likelihood.weights[action] = math.exp(bounded)
        if len(places):
            self.likelihood.add_places(ids, places, self.top)
        else:
            self.likelihood.add(ids)
        for action in ids:
            self._step(action, coldness)

    @inline
    def _step(self, action: int, coldness: float) -> None:
        """Use up an action's slope and curvature, so that a repeat of it finds none."""
        slope, curvature = self.likelihood.slope, self.likelihood.curvature
        g, h = slope[action] * coldness, curvature[action] * coldness * coldness
        slope[action] = curvature[action] = 0.0
        damping = 1.0 / (1.0 + self.variances[action] * h)
        for row in range(len(self.inputs)):
            covariance = self.weight_variances[row, action] * self.inputs[row]
            self.weights[row, action] += covariance * g * damping
            self.weight_variances[row, action] -= covariance * covariance * h * damping
