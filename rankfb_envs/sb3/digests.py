"""The features and dense rewards of several copies at once."""

from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, brief, whole
from rankfb_envs.compiled import Floats, FloatTable, Ints, IntTable, State, inline, kernel
from rankfb_envs.envs.buffer import InputBuffer, put_context
from rankfb_envs.feedback.base import Checker
from rankfb_envs.limits import MAX_COPIES
from rankfb_envs.model.batch import Moves
from rankfb_envs.model.move import Move
from rankfb_envs.sb3.digest import Digest, check_memory, feature_space
from rankfb_envs.setting import Setting


class Digests(State):
    """A `Digest` for each of several copies, taking and giving arrays with a row for each.

    Attributes:
        space: The space of one copy's features.
    """

    digests: tuple[Digest, ...]
    moves: Moves
    rankings: Moves
    context: FloatTable
    available: IntTable
    move: Move  # one copy's
    checker: Checker  # of one copy's ranking
    table: FloatTable
    rewards: Floats
    restarting: Ints  # 1 for a copy that starts an episode instead; all 0 between calls

    def __init__(self, setting: Setting, copies: int = 1) -> None:
        if not isinstance(setting, Setting):
            raise InputError(f"Digests needs a Setting, not {brief(setting)}")
        self.space, copies = feature_space(setting), whole("copies", copies, 1, MAX_COPIES)
        check_memory(setting, copies)
        self.digests = tuple(Digest(setting) for _ in range(copies))
        self.move, self.checker = Move.blank(setting), setting.kind.checker(setting)
        self.moves = Moves(self.move, (copies, len(self.move.values)))
        self.rankings = Moves(self.checker.seen, (copies, setting.observation_length))
        self.context = np.zeros((copies, setting.n_features))
        self.available = np.ones((copies, len(self.move.available)), np.int64)
        self.table, self.rewards = np.zeros((copies, *self.space.shape)), np.zeros(copies)
        self.restarting = np.zeros(copies, np.int64)
        self._actions = InputBuffer("the actions", self.moves, self.moves.shape)
        self._rankings = InputBuffer("the rankings", self.rankings, self.rankings.shape, InputError)
        self._contextual, self._shown = setting.n_features > 0, False
        self.clear()

    def features(self) -> np.ndarray:
        """A new array of each copy's features."""
        return self.table.astype(np.float32)

    def show(self, contexts: Any, available: Any = None) -> None:
        """In a contextual setting, take in each copy's context before it acts."""
        if not self._contextual:
            raise InputError("this setting has no context to show")
        put_context(self, contexts, available)  # type: ignore[arg-type]
        self._show()
        self._shown = True

    def observe(self, actions: Any, rankings: Any, restarting: Any = None) -> np.ndarray:
        """Take in one round of each copy, and return a new array of their rewards.

        The copies in the mask `restarting` start a new episode instead, with a reward of 0.
        """
        if self._contextual and not self._shown:
            raise InputError("this setting has contexts: call show(contexts, available) each round")
        self._actions.put(actions)
        self._rankings.put(rankings)
        if restarting is not None:
            self.restarting[:] = restarting
        if not self._take_if_legal():
            self.restarting[:] = 0
            if self.move.is_legal():
                raise self._rankings.refusal(self.checker.seen.values, self.checker.fault())
            raise self._actions.refusal(self.move.values)
        if self._contextual:
            self._shown = False
        return self.rewards.copy()

    def clear(self, copies: Any = True) -> None:
        """Start a new episode in every copy, or in those of a mask."""
        self.restarting[:] = copies
        self._restart()
        self._shown = False

    @kernel
    def _show(self) -> None:
        for copy in range(len(self.digests)):
            self.digests[copy].show(self.context[copy], self.available[copy])
            self._read(copy)

    @kernel
    def _restart(self) -> None:
        for copy in range(len(self.digests)):
            if self.restarting[copy]:
                self.digests[copy].clear()
                self.rewards[copy], self.restarting[copy] = 0.0, 0
                self._read(copy)

    @kernel
    def _take_if_legal(self) -> bool:
        for copy in range(len(self.digests)):
            self._load(copy)
            if not (self.restarting[copy] or self._is_legal()):
                return False
        for copy in range(len(self.digests)):
            if not self.restarting[copy]:
                self._load(copy)
                self.rewards[copy] = self.digests[copy].take(self.move, self.checker.seen.ids)
                self._read(copy)
        self._restart()
        return True

    @inline
    def _load(self, copy: int) -> None:
        self.moves.hand(copy, self.move)
        self.rankings.hand(copy, self.checker.seen)

    @inline
    def _is_legal(self) -> bool:
        return self.move.is_legal() and self.checker.is_well_formed()

    @inline
    def _read(self, copy: int) -> None:
        features = self.digests[copy].features
        for index in range(len(features)):
            self.table[copy, index] = features[index]
