"""Play alone, when every action's utility is ranked whatever is played."""

import math

from rankfb_agents.exponential_weights import softmax
from rankfb_agents.tracker.belief import Belief, Drift
from rankfb_agents.tracker.policy import Policy
from rankfb_envs.compiled import kernel
from rankfb_envs.setting import Setting


class Greedy(Policy):
    """With full information there is nothing to explore, so play what is best now.

    Near ties share the play, as in Hedge. Averages show a fall late, so there it spreads its play
    more widely while the utilities move against it.
    """

    spread: float  # the gap in utility that counts as a near tie at full wariness

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting, Drift(0.45, first=0.005, later=0.5, wary=30.0))
        self.spread = 0.08 if setting.averaged else 0.0

    @kernel
    def revise(self, belief: Belief, rounds: int) -> None:
        near = 0.12 / math.sqrt(belief.t) + self.spread * belief.wariness()
        softmax(belief.mixture.u, self.temperature / near, self.shares)
