"""From a belief to each action's share of play."""

import numpy as np

from rankfb_agents.tracker.belief import Belief, Drift
from rankfb_envs.compiled import Floats, State, virtual
from rankfb_envs.setting import Setting

_HOTTEST = 4.0


class Policy(State):
    """Holds the `shares`, uniform at first, that are played until the next batch ends.

    It sets the belief's `drift`, since the cost of a false alarm depends on the play.
    """

    shares: Floats
    temperature: float  # tau, held within the range in which it scales the prior and the play

    def __init__(self, setting: Setting, drift: Drift, coldest: float = 0.25) -> None:
        self.shares = np.full(setting.n_actions, 1 / setting.n_actions)
        self.temperature, self.drift = min(max(setting.tau, coldest), _HOTTEST), drift

    @virtual
    def revise(self, belief: Belief, rounds: int) -> None:
        """Set `shares`, after `belief` has taken in a batch of `rounds` rounds."""
