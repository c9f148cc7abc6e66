"""Fictitious play from rankings (Remark K.3)."""

from rankfb_agents.base import SealedAgent
from rankfb_agents.requirements import require
from rankfb_envs.compiled import Ints, kernel
from rankfb_envs.model.move import Move
from rankfb_envs.setting import Setting


class FictitiousPlay(SealedAgent):
    """Plays the top of the last ranking of average utilities (Remark K.3).

    In a game at tau = 0 that is a best response to the others' past play. At tau > 0 it is the
    logit response. The first action is uniformly random.
    """

    top: int

    def __init__(self, setting: Setting, seed: int | None = None) -> None:
        super().__init__(setting, seed)
        applies = setting.averaged and not setting.bandit
        needs = "every action ranked by its average utility, as in AvgFull and GameAvgFull"
        require("fictitious-play", applies, needs, "tracker" if setting.ranked else "uniform")
        self.top = self.rng.below(setting.n_actions)

    @kernel
    def choose(self, move: Move) -> None:
        move.weights[:] = 0.0
        move.weights[self.top] = 1.0

    @kernel
    def learn(self, observation: Ints) -> None:
        self.top = observation[0]
