"""One Kalman filter over the utilities, in units of the temperature."""

import numpy as np

from rankfb_agents.tracker.evidence import Evidence
from rankfb_envs.compiled import Floats, State, kernel

_TINY = 1e-30


class Belief(State):
    """For each action, a Gaussian over its utility u and the value r by which it is ranked."""

    u: Floats
    r: Floats
    uu: Floats  # the covariances
    ur: Floats
    rr: Floats

    def __init__(self, n_actions: int, prior: float, average: bool) -> None:
        """u has variance `prior`. r is u itself, or an average that is still 0."""
        self.u, self.r, self.uu = (
            np.zeros(n_actions),
            np.zeros(n_actions),
            np.full(n_actions, prior),
        )
        self.ur, self.rr = (np.full(n_actions, 0.0 if average else prior) for _ in range(2))

    def centred(self, prior: float) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of each utility less the mean over actions.

        Rankings leave the common level unknown. It shifts each mean only as far as that mean rests
        on rankings and not on the prior, so it is solved for before it is taken away.
        """
        n_actions, learned = len(self.u), np.maximum(1 - self.uu / prior, 0.01)
        mean = self.u - learned * self.u.sum() / learned.sum()
        own = self.uu * (1 - 2 / n_actions) + self.uu.sum() / n_actions**2
        return mean, own + (learned - learned.mean()) ** 2 * prior / learned.sum()

    @kernel
    def blend(self, other: "Belief", share: float) -> None:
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
    def drift_directly(self, keep: float, prior: float, steps: Floats, jitter: Floats) -> None:
        """Let r itself keep the share `keep` and draw the rest afresh, and let u be r.

        An action whose step is 0 was not proposed, and its average stands still.
        """
        fresh = (1.0 - keep * keep) * prior
        for a in range(len(steps)):
            if steps[a] > 0.0:
                self.u[a] = self.r[a] = keep * self.r[a]
                variance = keep * keep * self.rr[a] + fresh + jitter[a]
                self.uu[a] = self.ur[a] = self.rr[a] = variance

    @kernel
    def drift_through_average(
        self, keep: float, prior: float, steps: Floats, jitter: Floats
    ) -> None:
        """Let u drift, then move r its step of the way to u, with noise of variance `jitter`."""
        fresh = (1.0 - keep * keep) * prior
        for a in range(len(steps)):
            u, uu, ur = keep * self.u[a], keep * keep * self.uu[a] + fresh, keep * self.ur[a]
            new, old = steps[a], 1.0 - steps[a]
            self.u[a], self.r[a] = u, old * self.r[a] + new * u
            self.uu[a], self.ur[a] = uu, old * ur + new * uu
            self.rr[a] = old * old * self.rr[a] + 2.0 * old * new * ur + new * new * uu + jitter[a]

    @kernel
    def fit(self, evidence: Evidence) -> float:
        """The batch's log-likelihood at the predicted r, less that at the evidence's point."""
        slope = first = second = 0.0
        total = _TINY
        for a in range(len(self.r)):
            gap, precision = self.r[a] - evidence.point[a], evidence.precision[a]
            slope += evidence.slope[a] * gap
            total += precision
            first += precision * gap
            second += precision * gap * gap
        return slope - 0.5 * (second - first * first / total)

    @kernel
    def correct(self, evidence: Evidence) -> None:
        """Kalman's update on the measurements of r, at the likeliest value of their offset."""
        score, precision, point = evidence.slope, evidence.precision, evidence.point
        pull, stiffness = 0.0, 1e-12
        for a in range(len(score)):
            shrink = 1.0 / (1.0 + precision[a] * self.rr[a])
            pull += shrink * (score[a] - precision[a] * (self.r[a] - point[a]))
            stiffness += shrink * precision[a]
        offset = pull / stiffness
        for a in range(len(score)):
            ur, rr = self.ur[a], self.rr[a]
            shrink = 1.0 / (1.0 + precision[a] * rr)
            surprise = shrink * (score[a] - precision[a] * (self.r[a] + offset - point[a]))
            self.u[a] += ur * surprise
            self.r[a] += rr * surprise
            self.uu[a] = max(self.uu[a] - ur * ur * precision[a] * shrink, _TINY)
            self.ur[a], self.rr[a] = ur * shrink, rr * shrink
