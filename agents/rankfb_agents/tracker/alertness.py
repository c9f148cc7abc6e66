"""How much change to expect."""

import math

from rankfb_agents.tracker.evidence import Evidence
from rankfb_agents.tracker.kalman import Belief
from rankfb_envs.compiled import Floats, State, inline, kernel

MOST_DISAPPOINTMENT = 4.0


class Alertness(State):
    """Sets the changes of speed that are expected while the number of rounds grows e-fold.

    They are `calm` in number, and `wary` more once the utilities have moved and whatever is played
    keeps doing worse than predicted. Drift that ignores the learner disappoints only by chance.
    """

    calm: float
    wary: float
    restlessness: float  # 0 until the utilities have clearly moved, then 1, fading as 1 / sqrt(t)
    disappointment: float  # the log-odds that the played actions are overrated

    def __init__(self, calm: float, wary: float) -> None:
        self.calm, self.wary = calm, wary

    @inline
    def wariness(self) -> float:
        """From 0 to 1: how clearly the utilities move against play."""
        return self.restlessness / (1.0 + math.exp(-self.disappointment))

    @kernel
    def judge_play(self, shares: Floats, belief: Belief, evidence: Evidence) -> None:
        """Add the log-likelihood ratio for values lower by 0.7 deviations times their shares."""
        odds = self.disappointment
        for action in range(len(shares)):
            drop = 0.7 * math.sqrt(belief.rr[action]) * shares[action]
            odds -= drop * (evidence.slope[action] + 0.5 * drop * evidence.curvature[action])
        self.disappointment = min(max(odds, -MOST_DISAPPOINTMENT), MOST_DISAPPOINTMENT)

    @inline
    def judge_motion(self, moving: float, moved: float, growth: float) -> None:
        """Take in the chances that the utilities are moving now, and that they ever have."""
        faded = self.restlessness * (1.0 - 0.5 * growth)
        self.restlessness = min(max(faded, moving * moving), moved)
