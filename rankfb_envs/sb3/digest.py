"""The features and dense reward that a learner can compute from its own actions and rankings."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from rankfb_envs.checks import InputError, brief, whole
from rankfb_envs.compiled import Floats, FloatTable, Ints, State, kernel
from rankfb_envs.envs.buffer import InputBuffer
from rankfb_envs.limits import MAX_COPIES
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.batch import Moves
from rankfb_envs.model.ledger import Ledger, Units
from rankfb_envs.model.move import Move
from rankfb_envs.sb3.estimates import PRIOR_VARIANCE, Estimates
from rankfb_envs.setting import Setting

_GROUPS = 4


def feature_space(setting: Setting) -> spaces.Box:
    """The space of a `Digest`'s features."""
    if not setting.ranked:
        raise InputError(f"features need rankings, but this setting gives {setting.kind.plural}")
    return spaces.Box(-1.0, 1.0, (_GROUPS * setting.n_actions + 1,), np.float32)


class Digest(State):
    """One learner's history, as 4 A + 1 features in [-1, 1] and a reward for each round.

    The features are four groups with an entry for each action, and then t / T:

    - estimate: the mean in `Estimates`, with all scaled down together if any leaves [-1, 1];
    - doubt: its standard deviation, as a share of the prior's;
    - lead: 1 for the first action of highest estimate, once the estimates differ;
    - place: in the last ranking, from 1 (first) to -1 (last); its best if repeated, 0 if absent.

    The reward is the round's gain with the new estimates in place of the utilities.

    Under `rank_all`, actions not yet proposed are struck from the ranking. The environment ranks
    them at exactly 0, so their places tell the level of the others' utilities, not their own.
    """

    horizon: int
    estimates: Estimates
    counted: Ints  # 1 for each action whose place in a ranking counts
    rank_all: bool
    ledger: Ledger  # of the estimates
    kept: Ints
    features: Floats

    def __init__(self, setting: Setting) -> None:
        self.features = np.zeros(feature_space(setting).shape)
        self.horizon, self.rank_all = setting.horizon, setting.rank_all
        self.estimates = Estimates(setting)
        self.counted = np.zeros(setting.n_actions, np.int64)
        self.ledger = Ledger(Move.blank(setting), Units())
        self.kept = np.zeros(setting.observation_length, np.int64)
        self.clear()

    @kernel
    def clear(self) -> None:
        self.ledger.clear()
        self.counted[:] = not self.rank_all
        self.estimates.clear()
        self._describe(self.kept[:0])
        self.features[-1] = 0.0

    @kernel
    def take(self, move: Move, ranking: Ints) -> float:
        """Take in a round's legal move and ranking, and return its reward."""
        for action in move.ids:
            self.counted[action] = 1
        length = 0
        for action in ranking:
            self.kept[length] = action
            length += self.counted[action]
        self.estimates.update(self.kept[:length])
        self._describe(self.kept[:length])
        self.ledger.open(move)
        self.ledger.record(self.features[: move.n_actions], move)
        self.features[-1] = min(self.ledger.t / self.horizon, 1.0)
        return self.ledger.gain

    @kernel
    def _describe(self, ranking: Ints) -> None:
        means, features, count = self.estimates.means, self.features, len(self.counted)
        doubts, leads, places = features[count:], features[2 * count :], features[3 * count :]
        best, lowest = leader(means), means[0]
        for mean in means:
            lowest = min(lowest, mean)
        scale = max(1.0, means[best], -lowest)
        for action in range(count):
            features[action] = means[action] / scale
            doubts[action] = min(math.sqrt(self.estimates.variances[action] / PRIOR_VARIANCE), 1.0)
            leads[action] = places[action] = 0.0
        leads[best] = means[best] - lowest > 1e-9
        last = len(ranking) - 1
        for place in range(last, -1, -1):
            places[ranking[place]] = (last - 2 * place) / max(last, 1)


class Digests(State):
    """A `Digest` for each of several copies, taking and giving arrays with a row for each.

    Attributes:
        space: The space of one copy's features.
    """

    digests: tuple[Digest, ...]
    moves: Moves
    rankings: Moves  # a ranking is checked as a proposal is
    move: Move  # one copy's
    ranking: Move
    table: FloatTable
    rewards: Floats
    restarting: Ints  # 1 for each copy that starts an episode instead of taking in a round

    def __init__(self, setting: Setting, copies: int = 1) -> None:
        if not isinstance(setting, Setting):
            raise InputError(f"Digests needs a Setting, not {brief(setting)}")
        self.space, copies = feature_space(setting), whole("copies", copies, 1, MAX_COPIES)
        self.digests = tuple(Digest(setting) for _ in range(copies))
        self.move = Move.blank(setting)
        self.ranking = Move(setting.n_actions, setting.observation_length)
        self.moves = Moves(self.move, (copies, len(self.move.values)))
        self.rankings = Moves(self.ranking, (copies, len(self.ranking.values)))
        self.table, self.rewards = np.zeros((copies, *self.space.shape)), np.zeros(copies)
        self.restarting = np.zeros(copies, np.int64)
        self._actions = InputBuffer("the actions", self.moves, self.moves.shape)
        self._rankings = InputBuffer("the rankings", self.rankings, self.rankings.shape)
        self.clear()

    def features(self) -> np.ndarray:
        """A new array of each copy's features."""
        return self.table.astype(np.float32)

    def observe(self, actions: Any, rankings: Any, restarting: Any = False) -> np.ndarray:
        """Take in one round of each copy, and return a new array of their rewards.

        The copies in the mask `restarting` start a new episode instead, with a reward of 0.
        """
        self._actions.put(actions)
        self._rankings.put(rankings)
        self.restarting[:] = restarting
        if not self._take_if_legal():
            if self.move.is_legal():
                raise self._rankings.refusal(
                    self.ranking.values, "list every action once" * self.ranking.is_legal()
                )
            raise self._actions.refusal(self.move.values)
        return self.rewards.copy()

    def clear(self, copies: Any = True) -> None:
        """Start a new episode in every copy, or in those of a mask."""
        self.restarting[:] = copies
        self._restart()

    @kernel
    def _restart(self) -> None:
        for copy in range(len(self.digests)):
            if self.restarting[copy]:
                self.digests[copy].clear()
                self.rewards[copy] = 0.0
                self._read(copy)

    @kernel
    def _take_if_legal(self) -> bool:
        for copy in range(len(self.digests)):
            if not (self.restarting[copy] or self._load(copy)):
                return False
        for copy in range(len(self.digests)):
            if not self.restarting[copy] and self._load(copy):
                self.rewards[copy] = self.digests[copy].take(self.move, self.ranking.ids)
                self._read(copy)
        self._restart()
        return True

    @kernel
    def _load(self, copy: int) -> bool:
        """Fill `move` and `ranking` with those of one copy, and return whether they are legal."""
        self.moves.hand(copy, self.move)
        self.rankings.hand(copy, self.ranking)
        return self.move.is_legal() and self.ranking.is_legal()

    @kernel
    def _read(self, copy: int) -> None:
        features = self.digests[copy].features
        for index in range(len(features)):
            self.table[copy, index] = features[index]
