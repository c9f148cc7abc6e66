"""Algorithm 1 over the last m rankings, at O(A + K) a round."""

import numpy as np

from rankfb_agents.paper.estimator import Estimator, PlacesEstimator
from rankfb_envs import limits
from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Floats, Int32Table, Ints, State, inline, kernel
from rankfb_envs.model.arithmetic import unsigned
from rankfb_envs.setting import Setting

_NOTHING = -1  # marks the slot of a ranking that Algorithm 1 has no use for


class Window(State):
    """Keeps `estimator.utility` at Algorithm 1's estimate from the last `size` rankings.

    Eq. (I.1) needs the estimate only as a block ends, so there it waits for `catch_up`.
    A window that spans the horizon never drops a ranking, so it stores none.
    """

    estimator: Estimator
    permutations: bool
    endless: bool
    has_places: bool
    ring: Int32Table  # each ranking; for a permutation, whether each action beat the last
    leaving: Ints
    position: int
    held: int
    filled: bool
    by_wins: Floats  # for a filled window of permutations: the estimate for each number of wins

    def __init__(self, setting: Setting, size: int, clip: float, top: int) -> None:
        self.endless, self.has_places = size >= setting.horizon, setting.has_places
        self.permutations = setting.ranks_everything and not setting.has_places
        stored, length = 1 if self.endless else size, setting.observation_length
        if stored * length > limits.MAX_WINDOW_IDS:
            raise InputError(
                f"a window of {size:,} rankings of {length:,} holds {size * length:,} ids; "
                f"the limit is {limits.MAX_WINDOW_IDS:,}"
            )
        sizes = setting.n_actions, setting.tau, clip, min(size, setting.horizon)
        self.estimator = PlacesEstimator(*sizes, top) if self.has_places else Estimator(*sizes)
        self.estimator.eager = not (setting.averaged and setting.bandit)
        self.ring = np.zeros((stored, length), np.int32)
        self.leaving = np.zeros(length, np.int64)
        self.by_wins = np.zeros(stored + 1 if self.permutations else 0)

    @inline
    def slide(self, ranking: Ints) -> None:
        self.held += not self.filled
        if self.permutations:
            self._swap_permutation(ranking)
        else:
            self._swap(ranking)
        if self.endless:
            return
        self.position += 1
        if self.position == len(self.ring):
            self.position = 0
            if not self.filled:
                self._tabulate()
                self.filled = True

    @inline
    def catch_up(self) -> None:
        if not self.permutations:
            self.estimator.refresh()

    @inline
    def _swap(self, ranking: Ints) -> None:
        slot = self.ring[self.position]
        if self.filled and slot[0] != _NOTHING:
            for place in range(len(slot)):
                self.leaving[place] = slot[place]
            self.estimator.count(self.leaving, -1)
        slot[0] = _NOTHING
        if self.estimator.is_informative(ranking[: len(ranking) >> self.has_places]):
            self.estimator.count(ranking, 1)
            for place in range(len(slot)):
                slot[place] = ranking[place]

    @inline
    def _swap_permutation(self, ranking: Ints) -> None:
        """In a permutation every action meets the last once, so whole wins are all that count."""
        estimator, held, by_wins = self.estimator, self.held, self.by_wins
        wins, utility, slot = estimator.wins, estimator.utility, self.ring[self.position]
        last, ahead, filled = len(ranking) - 1, 1, self.filled
        for place in range(len(ranking)):
            ahead &= ranking[place] != last
            action = unsigned(ranking[place])
            wins[action] += ahead - slot[action] * filled
            slot[action] = ahead
        if filled:
            for other in range(last):
                utility[other] = by_wins[unsigned(wins[other])]
        else:
            for other in range(last):
                utility[other] = estimator.utility_of(wins[other], held - wins[other])

    @kernel
    def _tabulate(self) -> None:
        for wins in range(len(self.by_wins)):
            self.by_wins[wins] = self.estimator.utility_of(wins, self.held - wins)
