"""One Kalman filter over the utilities, in log-weights."""

import numpy as np

from rankfb_agents.tracker.evidence import Evidence
from rankfb_envs.compiled import Floats, State, kernel

_TINY = 1e-30


class Filter(State):
    """For each action, a Gaussian over its utility u and the value r by which it is ranked."""

    u: Floats
    r: Floats
    uu: Floats  # the covariances
    ur: Floats
    rr: Floats

    def __init__(self, n_actions: int, variance: float, averaged: bool) -> None:
        """u has this `variance`. r is u itself, or an average that is still 0."""
        self.u, self.r = np.zeros(n_actions), np.zeros(n_actions)
        self.uu = np.full(n_actions, variance)
        self.ur, self.rr = (np.full(n_actions, 0.0 if averaged else variance) for _ in range(2))

    @kernel
    def blend(self, other: "Filter", share: float) -> None:
        """Take the moments of the mixture that is `other` with probability `share`."""
        rest = 1.0 - share
        for a in range(len(self.u)):
            du, dr = other.u[a] - self.u[a], other.r[a] - self.r[a]
            self.u[a] += share * du
            self.r[a] += share * dr
            self.uu[a] = rest * self.uu[a] + share * (other.uu[a] + rest * du * du)
            self.ur[a] = rest * self.ur[a] + share * (other.ur[a] + rest * du * dr)
            self.rr[a] = rest * self.rr[a] + share * (other.rr[a] + rest * dr * dr)

    @kernel
    def drift_directly(self, keep: float, fresh: float, steps: Floats, jitter: Floats) -> None:
        """Let r itself keep the share `keep` and gain the variance `fresh`, and let u be r.

        An action whose step is 0 was not proposed, and its average stands still.
        """
        for a in range(len(steps)):
            if steps[a] > 0.0:
                self.u[a] = self.r[a] = keep * self.r[a]
                variance = keep * keep * self.rr[a] + fresh + jitter[a]
                self.uu[a] = self.ur[a] = self.rr[a] = variance

    @kernel
    def drift(self, keep: float, fresh: float, steps: Floats, jitter: Floats) -> None:
        """Let u drift so, then move r its step of the way to u, with noise of variance `jitter`."""
        for a in range(len(steps)):
            u, uu, ur = keep * self.u[a], keep * keep * self.uu[a] + fresh, keep * self.ur[a]
            new, old = steps[a], 1.0 - steps[a]
            self.u[a], self.r[a] = u, old * self.r[a] + new * u
            self.uu[a], self.ur[a] = uu, old * ur + new * uu
            self.rr[a] = old * old * self.rr[a] + 2.0 * old * new * ur + new * new * uu + jitter[a]

    @kernel
    def fit(self, evidence: Evidence, precision: Floats) -> float:
        """The batch's log-likelihood at the predicted r, less that at the evidence's point."""
        rise = first = second = 0.0
        total = _TINY
        for a in range(len(self.r)):
            gap = self.r[a] - evidence.point[a]
            rise += evidence.slope[a] * gap
            total += precision[a]
            first += precision[a] * gap
            second += precision[a] * gap * gap
        return rise - 0.5 * (second - first * first / total)

    @kernel
    def correct(self, evidence: Evidence, precision: Floats) -> None:
        """Kalman's update on the measurements of r, with their offset integrated out.

        Taking the offset as known would count a challenger's duels with the leader twice.
        """
        slope, point = evidence.slope, evidence.point
        pull, stiffness = 0.0, 1e-12
        for a in range(len(slope)):
            shrink = 1.0 / (1.0 + precision[a] * self.rr[a])
            pull += shrink * (slope[a] - precision[a] * (self.r[a] - point[a]))
            stiffness += shrink * precision[a]
        offset, offset_variance = pull / stiffness, 1.0 / stiffness
        for a in range(len(slope)):
            ur, rr = self.ur[a], self.rr[a]
            shrink = 1.0 / (1.0 + precision[a] * rr)
            surprise = shrink * (slope[a] - precision[a] * (self.r[a] + offset - point[a]))
            gain = shrink * precision[a] * (1.0 - shrink * precision[a] * offset_variance)
            self.u[a] += ur * surprise
            self.r[a] += rr * surprise
            self.uu[a] = max(self.uu[a] - ur * ur * gain, _TINY)
            self.ur[a], self.rr[a] = ur * (1.0 - rr * gain), rr * (1.0 - rr * gain)
