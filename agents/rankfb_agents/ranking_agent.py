"""What the paper's agent and the baselines share: reading a ranking, and playing a distribution."""

import numpy as np

from rankfb_agents.base import SealedAgent
from rankfb_agents.requirements import require_feedback
from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Floats, Ints, inline, kernel
from rankfb_envs.compiled.simd import padded
from rankfb_envs.feedback.rankings import Rankings
from rankfb_envs.model.move import Move
from rankfb_envs.setting import Setting


class RankingAgent(SealedAgent):
    """An observation is `length` ids, best first, and with `top` or `ties` their places too."""

    n_actions: int
    length: int
    top: int  # the place of the unordered rest; without one, a place that no id has
    cumulative: Floats
    positions: Floats
    pending: int  # the calls of `choose` since the last ranking

    def __init__(self, name: str, setting: Setting, seed: int | None) -> None:
        super().__init__(setting, seed)
        require_feedback(name, setting, Rankings)
        self.n_actions = setting.n_actions
        self.length = setting.ranking_length
        self.top = min(setting.top or self.length, self.length)
        self.cumulative = padded(setting.n_actions, np.inf)
        self.positions = np.arange(self.length, dtype=float)

    @inline
    def is_blank(self, observation: Ints) -> bool:
        """Whether no ranking has come yet, as in the first rounds under delay."""
        return observation[0] == self.n_actions

    @inline
    def take_turn(self) -> None:
        """With contexts, refuse a ranking unless exactly one action says which it answers."""
        pending, self.pending = self.pending, 0
        if len(self._move.context) and pending != 1:
            raise InputError(
                "this ranking's context is unknown, so it is not learned: with contexts, call "
                "act() and observe() in turn, and set delay for rankings that come late"
            )

    @inline
    def outcome(self, observation: Ints, earlier: int, later: int) -> float:
        """1 if the id at `earlier` beat that at `later`, 1/2 if they tied, and -1 if untold."""
        places = observation[self.length :]
        if len(places) == 0 or places[earlier] < places[later]:
            return 1.0
        return 0.5 if places[earlier] < self.top else -1.0

    @kernel
    def locate(self, observation: Ints) -> None:
        """Set `positions`, from 0. Ids that share a place get the mean of theirs."""
        places, start = observation[self.length :], 0
        for end in range(1, len(places) + 1):
            if end == len(places) or places[end] != places[start]:
                self.positions[start:end] = (start + end - 1) / 2
                start = end

    @inline
    def offer(self, shares: Floats, gamma: float, move: Move) -> None:
        """Play `shares`, or propose independent draws from them, a share `gamma` uniformly."""
        weights, cumulative = move.weights, self.cumulative
        for action in range(len(weights)):
            weights[action] = shares[action]
        if len(weights):
            return
        keep, explore, total = 1.0 - gamma, gamma / len(shares), 0.0
        for action in range(len(shares)):
            total += keep * shares[action] + explore
            cumulative[action] = total
        self.rng.fill_picks(cumulative, len(shares), move.ids)
