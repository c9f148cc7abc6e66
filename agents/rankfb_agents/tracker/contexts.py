"""How the utilities depend on a context."""

import math

import numpy as np

from rankfb_agents.tracker.evidence import LEAST_LOG_WEIGHT, Evidence
from rankfb_agents.tracker.exploring import UNAVAILABLE_OFFSET
from rankfb_envs.compiled import Floats, FloatTable, Ints, State, inline, kernel


class Regression(State):
    """For each action, a Gaussian over the weights of the features and, last, of a constant.

    A utility is this linear part plus the belief's, which is left with the drift. How much the
    features matter is learned, since their weights may dwarf the constant's or be nearly nothing.
    """

    first_guess: float
    prior: float  # the variance of a feature's weight before any ranking
    weights: FloatTable  # by action and feature
    covariances: FloatTable  # by action, and pair of features
    means: Floats  # scratch, by action: the utilities in a ranking's context
    slopes: Floats  # scratch, by action: the evidence before a ranking
    curvatures: Floats
    gains: Floats  # scratch, by feature

    def __init__(self, n_actions: int, n_features: int, prior: float) -> None:
        """With no features it holds nothing."""
        n_actions, size = n_actions * bool(n_features), n_features + 1
        self.first_guess = self.prior = prior
        self.weights, self.gains = np.zeros((n_actions, size)), np.zeros(size)
        self.covariances = np.tile(prior * np.eye(size).ravel(), (n_actions, 1))
        self.means, self.slopes, self.curvatures = (np.zeros(n_actions) for _ in range(3))

    def at(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of each action's linear part."""
        return self.weights @ features, self.covariances @ np.outer(features, features).ravel()

    def refit_prior(self) -> None:
        """Exchange the features' prior for the one under which the rankings are likeliest."""
        size = len(self.gains)
        features = np.diag(np.arange(size) < size - 1)
        precisions = np.linalg.inv(self.covariances.reshape(-1, size, size))
        pulls = precisions @ self.weights[:, :, None]

        def with_prior(prior: float) -> np.ndarray:
            return precisions + (1 / prior - 1 / self.prior) * features

        def log_evidence(prior: float) -> float:
            signs, volumes = np.linalg.slogdet(changed := with_prior(prior))
            if np.any(signs <= 0):
                return -math.inf
            volume = volumes.sum() + len(volumes) * (size - 1) * math.log(prior)
            distance = math.log(prior / self.first_guess) / 2  # a log-normal prior on the spread
            return (np.sum(pulls * np.linalg.solve(changed, pulls)) - volume - distance**2) / 2

        nearby = (self.prior * factor for factor in (1, 0.25, 0.5, 2, 4))
        prior = max((p for p in nearby if 1e-4 < p / self.first_guess < 1e3), key=log_evidence)
        covariances = np.linalg.inv(with_prior(prior))
        self.weights[:] = (covariances @ pulls)[:, :, 0]
        self.covariances[:] = (covariances + covariances.mT).reshape(len(pulls), -1) / 2
        self.prior = prior

    @kernel
    def predict(self, features: Floats, available: Ints, means: Floats, variances: Floats) -> None:
        """Overwrite `means` and `variances` with those of each action's linear part."""
        for action in range(len(means)):
            means[action], variances[action] = UNAVAILABLE_OFFSET, 0.0
            if available[action]:
                means[action] = self._mean(action, features)
                variances[action] = self._variance(action, features)

    @kernel
    def prepare(self, evidence: Evidence, features: Floats, ids: Ints) -> None:
        """Give `evidence` the weights that the ranked `ids` had in their context."""
        best = -math.inf
        for action in ids:
            self.means[action] = evidence.point[action] + self._mean(action, features)
            best = max(best, self.means[action])
        for action in ids:
            evidence.weights[action] = math.exp(max(self.means[action] - best, LEAST_LOG_WEIGHT))
            self.slopes[action] = evidence.slope[action]
            self.curvatures[action] = evidence.curvature[action]

    @kernel
    def correct(self, evidence: Evidence, features: Floats, ids: Ints) -> None:
        """Take a Newton step for each action on what `evidence` has gained since `prepare`."""
        for position, action in enumerate(ids):
            if evidence.repeats[position] == 0.0:
                slope = evidence.slope[action] - self.slopes[action]
                curvature = evidence.curvature[action] - self.curvatures[action]
                self._step(action, features, slope, max(curvature, 0.0))

    @inline
    def _mean(self, action: int, features: Floats) -> float:
        total = 0.0
        for i in range(len(features)):
            total += self.weights[action, i] * features[i]
        return total

    @inline
    def _variance(self, action: int, features: Floats) -> float:
        """Also sets `gains`, the covariance of each weight with the utility."""
        gains, size, total = self.gains, len(features), 0.0
        gains[:] = 0.0
        for i in range(size):
            if features[i]:
                feature, row = features[i], self.covariances[action][i * size :]
                for j in range(size):
                    gains[j] += feature * row[j]
        for i in range(size):
            total += gains[i] * features[i]
        return max(total, 0.0)

    @inline
    def _step(self, action: int, features: Floats, slope: float, curvature: float) -> None:
        gains, size = self.gains, len(features)
        shrink = 1.0 / (1.0 + curvature * self._variance(action, features))
        for i in range(size):
            self.weights[action, i] += shrink * slope * gains[i]
            for j in range(size):
                self.covariances[action, i * size + j] -= shrink * curvature * (gains[i] * gains[j])
