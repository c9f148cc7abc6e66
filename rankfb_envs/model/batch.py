"""Many copies of an episode, stepped by one call."""

from collections.abc import Sequence

import numpy as np

from rankfb_envs.compiled import Floats, FloatTable, Ints, IntTable, State, inline, kernel, loop
from rankfb_envs.model.episode import Episode
from rankfb_envs.model.move import Move
from rankfb_envs.model.seeding import seed_words
from rankfb_envs.model.stream import Purpose


class Moves(Move):
    """A move like `like` for each copy, end to end. `values` shows them in `shape`."""

    def __init__(self, like: Move, shape: tuple[int, ...]) -> None:
        super().__init__(like.n_actions, 1)
        self.shape = shape
        self.weights, self.ids = np.tile(like.weights, shape[0]), np.tile(like.ids, shape[0])

    @property
    def values(self) -> np.ndarray:
        return super().values.reshape(self.shape)

    @inline
    def hand(self, copy: int, move: Move) -> None:
        """Overwrite `move` with that of one copy."""
        for i in range(len(move.weights)):
            move.weights[i] = self.weights[copy * len(move.weights) + i]
        for i in range(len(move.ids)):
            move.ids[i] = self.ids[copy * len(move.ids) + i]


class Batch(State):
    """Episodes of one setting, with their moves and outcomes in a row for each."""

    episodes: tuple[Episode, ...]
    moves: Moves
    observations: IntTable
    contexts: FloatTable
    available: IntTable
    rewards: Floats
    ended: Ints  # 1 for an episode that has played its last round

    def __init__(self, episodes: Sequence[Episode], action_shape: tuple[int, ...]) -> None:
        copies, seat = len(episodes), episodes[0].seat
        self.episodes = tuple(episodes)
        self.moves = Moves(seat.move, (copies, *action_shape))
        self.observations = np.zeros((copies, len(seat.observation)), np.int64)
        self.contexts = np.zeros((copies, len(seat.move.context)))
        self.available = np.zeros((copies, len(seat.move.available)), np.int64)
        self.rewards, self.ended = np.zeros(copies), np.zeros(copies, np.int64)

    def seed(self, seeds: dict[int, int]) -> None:
        """Do what `Episode.seed` does, for each copy that has a seed."""
        copies, numbers = np.array(list(seeds), np.int64), np.array(list(seeds.values()), np.int64)
        self._seed(
            copies, seed_words(numbers, Purpose.INSTANCE), seed_words(numbers, Purpose.NOISE)
        )

    @kernel
    def _seed(self, copies: Ints, instances: IntTable, noises: IntTable) -> None:
        for row in range(len(copies)):
            episode = self.episodes[copies[row]]
            episode.process.rng.start_from(instances[row])
            episode.seat.noise.start_from(noises[row])

    @kernel
    def first_illegal(self) -> int:
        """The first running copy whose move is illegal, or -1 if there is none."""
        if not self.moves.is_legal():
            for copy in range(len(self.episodes)):
                move = self.episodes[copy].seat.move
                self.moves.hand(copy, move)
                if not (self.ended[copy] or move.is_legal()):
                    return copy
        return -1

    @loop
    def step(self, start: int, stop: int) -> int:
        """Step a stretch of copies, but restart any that had ended. Return how many end now."""
        endings = 0
        for copy in range(start, stop):
            episode = self.episodes[copy]
            if self.ended[copy]:
                episode.restart()
                self.rewards[copy] = 0.0
            else:
                self.moves.hand(copy, episode.seat.move)
                self.rewards[copy] = episode.step()
            self._read(copy)
            endings += self.ended[copy]
        return endings

    @kernel
    def restart_ended(self) -> None:
        for copy in range(len(self.episodes)):
            if self.ended[copy]:
                self.episodes[copy].restart()
                self._read(copy)

    @kernel
    def read_all(self) -> None:
        """Catch up with episodes that were restarted from outside."""
        for copy in range(len(self.episodes)):
            self._read(copy)

    @kernel
    def audit(self, regrets: Floats, utilities: FloatTable) -> None:
        """Overwrite each copy's regret, and as many of its last utilities as there are columns."""
        for copy in range(len(self.episodes)):
            episode = self.episodes[copy]
            regrets[copy] = episode.seat.ledger.regret()
            utility = episode.paid if len(episode.paid) else episode.process.utility
            for action in range(utilities.shape[1]):
                utilities[copy, action] = utility[action]

    @inline
    def _read(self, copy: int) -> None:
        seat = self.episodes[copy].seat
        for place in range(len(seat.observation)):
            self.observations[copy, place] = seat.observation[place]
        for feature in range(self.contexts.shape[1]):
            self.contexts[copy, feature] = seat.move.context[feature]
        for action in range(self.available.shape[1]):
            self.available[copy, action] = seat.move.available[action]
        self.ended[copy] = seat.ledger.t >= seat.horizon
