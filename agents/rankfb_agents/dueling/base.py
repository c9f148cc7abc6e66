"""What every dueling agent shares."""

from typing import Any

import numpy as np

from rankfb_agents.base import SealedAgent
from rankfb_agents.exponential_weights import draw
from rankfb_agents.requirements import require, require_feedback
from rankfb_envs import limits
from rankfb_envs.checks import InputError, brief
from rankfb_envs.compiled import Floats, Ints, inline, kernel, virtual
from rankfb_envs.feedback.duels import TIE, Duels
from rankfb_envs.model.move import Move
from rankfb_envs.readers import real_array
from rankfb_envs.setting import Setting


class DuelingAgent(SealedAgent):
    """An agent that picks two arms, and then learns the sign of their duel, perhaps late."""

    bypassable = True  # `play` may bypass `act` and `observe`, as its results are never late
    t: int  # this round, counted from 1
    first: int
    second: int
    first_chance: float  # of drawing each, for an agent that weighs results by it
    second_chance: float
    pending: bool  # whether that duel awaits its result

    def __init__(self, name: str, setting: Setting, seed: int | None) -> None:
        super().__init__(setting, seed)
        require_feedback(name, setting, Duels)
        require(name, setting.n_actions > 1, "two arms or more", "uniform")
        self.t = 1
        self._earlier: dict[tuple[int, int], list[tuple[float, float]]] = {}  # open duels' chances

    def act(self, context: Any = None, available: Any = None) -> Any:
        """The two arms of a duel. Earlier duels may still await their results."""
        with self.thread_guard:
            if self.pending:
                self._set_aside()
            return super().act(context, available)

    def observe(self, observation: Any, pair: Any = None) -> None:
        """Learn a duel's result. With several open, `pair` says which, as `act` returned it."""
        with self.thread_guard:
            if pair is None and not self._earlier:
                super().observe(observation)
            else:
                self._observe_late(observation, pair)

    def _observe_late(self, observation: Any, pair: Any) -> None:
        if self.pending:
            self._set_aside()
        duel = self._open_duel(pair)
        self.first, self.second = duel
        self.first_chance, self.second_chance = self._earlier[duel][0]
        self.pending = True
        try:
            super().observe(observation)
        finally:
            self.pending = False
        del self._earlier[duel][0]
        if not self._earlier[duel]:
            del self._earlier[duel]

    def _set_aside(self) -> None:
        chances = self.first_chance, self.second_chance
        self._earlier.setdefault((self.first, self.second), []).append(chances)
        self.pending = False

    def _open_duel(self, pair: Any) -> tuple[int, int]:
        if pair is None and len(self._earlier) > 1:
            raise InputError("several duels await a result: name one, with observe(result, pair)")
        named = next(iter(self._earlier)) if pair is None else real_array("pair", pair).tolist()
        if np.shape(named) != (2,) or tuple(named) not in self._earlier:
            raise InputError(f"no duel {brief(pair)} awaits a result: give a pair as act() gave it")
        return int(named[0]), int(named[1])

    @inline
    def draw_pair(self, chances: Floats) -> None:
        """Draw both arms, independently."""
        self.first, self.second = draw(self.rng, chances), draw(self.rng, chances)
        self.first_chance, self.second_chance = chances[self.first], chances[self.second]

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
