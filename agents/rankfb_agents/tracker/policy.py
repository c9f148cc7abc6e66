"""From a belief to each action's share of play."""

import numpy as np

from rankfb_agents.tracker.alertness import Alertness
from rankfb_agents.tracker.bank import Bank
from rankfb_agents.tracker.evidence import Evidence
from rankfb_envs.compiled import Floats, State, virtual
from rankfb_envs.setting import Setting


class Policy(State):
    """Holds the `shares`, uniform at first, that are played until the next batch ends.

    It shares its `alertness` with the bank, since the cost of a false alarm depends on the play.
    """

    shares: Floats
    alertness: Alertness
    temperature: float  # tau, held within the range in which it scales the prior and the play

    def __init__(self, setting: Setting, temperature: float, alertness: Alertness) -> None:
        self.shares = np.full(setting.n_actions, 1 / setting.n_actions)
        self.temperature, self.alertness = temperature, alertness

    @virtual
    def revise(self, bank: Bank, evidence: Evidence, rounds: int, t: int) -> None:
        """Set `shares`, after `bank` has taken in `evidence` from `rounds` rounds up to `t`."""
