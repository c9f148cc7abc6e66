"""The baseline that never learns."""

from rankfb_agents.base import SealedAgent
from rankfb_envs.compiled import kernel
from rankfb_envs.model.move import Move
from rankfb_envs.setting import Setting


class Uniform(SealedAgent):
    """Plays the uniform strategy, or proposes ids uniformly at random."""

    def __init__(self, setting: Setting, seed: int | None = None) -> None:
        super().__init__(setting, seed)

    @kernel
    def choose(self, move: Move) -> None:
        move.weights[:] = 1.0 / move.n_actions
        for slot in range(len(move.ids)):
            move.ids[slot] = self.rng.below(move.n_actions)
