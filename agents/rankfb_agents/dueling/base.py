"""What every dueling agent shares."""

from rankfb_agents.base import SealedAgent
from rankfb_agents.requirements import require, require_feedback
from rankfb_envs import limits
from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Ints, kernel, virtual
from rankfb_envs.feedback.duels import TIE, Duels
from rankfb_envs.model.move import Move
from rankfb_envs.setting import Setting


class DuelingAgent(SealedAgent):
    """An agent that picks two arms, and then learns the sign of their duel."""

    t: int  # this round, counted from 1
    first: int
    second: int
    pending: bool  # whether a duel awaits its result

    def __init__(self, name: str, setting: Setting, seed: int | None) -> None:
        super().__init__(setting, seed)
        require_feedback(name, setting, Duels)
        require(name, setting.n_actions > 1, "two arms or more", "uniform")
        self.t = 1

    @virtual
    def pick(self) -> None:
        """Set `first` and `second`."""

    @virtual
    def update(self, sign: int) -> None:
        """Take in their duel: 1 if the first won, 0 for a tie and -1 if it lost."""

    @kernel
    def choose(self, move: Move) -> None:
        self.pick()
        move.ids[0], move.ids[1], self.pending = self.first, self.second, True

    @kernel
    def learn(self, observation: Ints) -> None:
        if not self.pending:
            raise InputError("there is no duel to observe: call act() first")
        self.update(observation[0] - TIE)
        self.t, self.pending = self.t + 1, False


def require_few_arms(name: str, setting: Setting) -> None:
    """Refuse to keep a record for every pair of too many arms."""
    most = limits.MAX_PAIRWISE_ARMS
    needs = f"at most {most:,} arms, since it keeps a record for every pair"
    require(name, setting.n_actions <= most, needs, "versatile-db")
