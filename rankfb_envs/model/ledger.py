"""The hidden account of one learner's gains and regret."""

from typing import NamedTuple

import numpy as np

from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Floats, Ints, State, inline, kernel
from rankfb_envs.limits import MAX_UTILITY
from rankfb_envs.model.arithmetic import accumulate, leader, unsigned
from rankfb_envs.model.move import Move, normalise


class Units(NamedTuple):
    """The user's utility is `offset + scale * u`, for the u in [-1, 1] that kernels see."""

    offset: float = 0.0
    scale: float = 1.0

    @classmethod
    def spanning(cls, low: float, high: float) -> "Units":
        """No change for values within [-1, 1]; otherwise the map of [low, high] onto it."""
        if low >= -1 and high <= 1:
            return cls()
        if max(-low, high) > MAX_UTILITY:
            raise InputError(
                f"utilities must be within {MAX_UTILITY:g} of 0, not {max(-low, high):g}"
            )
        return cls(float(low / 2 + high / 2), float(high / 2 - low / 2) or 1.0)

    def move_inward(self, values: np.ndarray) -> np.ndarray:
        """Overwrite the user's values with the kernels', and return them."""
        if self != Units():
            values -= self.offset
            values /= self.scale
            np.clip(values, -1.0, 1.0, out=values)
        return values


class Ledger(State):
    """Sums over the rounds so far. `regret` and `in_units` speak the user's units."""

    t: int  # rounds played
    offset: float
    scale: float
    played: Floats  # the last round's distribution over actions
    support: Ints  # its first `n_support` entries are the actions that have a share in it
    n_support: int
    plays: Floats  # the sum of those distributions
    gain: float  # the last round's
    totals: Floats  # each action's utility, each round's best, and the learner's gain
    errors: Floats
    unchanged: bool  # set before `record`, if the round's utilities are those of the last
    held: Floats  # the utilities, and their best, of the `n_held` rounds that `totals` lacks
    n_held: int

    def __init__(self, move: Move, units: Units) -> None:
        n_actions = move.n_actions
        self.support = np.zeros(len(move.values), np.int64)
        self.offset, self.scale = units
        self.played, self.plays = np.zeros(n_actions), np.zeros(n_actions)
        self.totals, self.errors = np.zeros(n_actions + 2), np.zeros(n_actions + 2)
        self.held = np.zeros(n_actions + 1)

    @kernel
    def clear(self) -> None:
        self.t, self.gain, self.n_held = 0, 0.0, 0
        for action in range(len(self.played)):
            self.played[action] = self.plays[action] = 0.0
        for index in range(len(self.totals)):
            self.totals[index] = self.errors[index] = 0.0

    @inline
    def open(self, move: Move) -> None:
        """Set `played` to the distribution that a legal move plays."""
        played, support, count = self.played, self.support, 0
        if len(move.ids):
            share = 1.0 / len(move.ids)
            for entry in range(len(support)):
                played[unsigned(support[entry])] = 0.0
            for slot in range(len(move.ids)):
                action = support[unsigned(count)] = unsigned(move.ids[slot])
                count += played[action] == 0.0
                played[action] += share
        else:
            normalise(move.weights, played)
            for action in range(len(played)):
                support[unsigned(count)] = action
                count += played[action] > 0.0
        self.n_support = count

    @inline
    def record(self, utility: Floats, move: Move) -> None:
        """Enter a round in which the learner met `utility` with the `move` that was opened."""
        gain, share = 0.0, 1.0 / max(len(move.ids), 1)
        for slot in range(len(move.ids)):
            action = unsigned(move.ids[slot])
            gain += share * utility[action]
            self.plays[action] += share
        for action in range(len(move.weights)):
            gain += self.played[action] * utility[action]
            self.plays[action] += self.played[action]
        if not self.unchanged:
            if self.n_held:
                self._release()
            best = utility[0]
            for action in range(len(utility)):
                accumulate(self.totals, self.errors, action, utility[action])
            for action in range(1, len(utility)):
                best = max(best, utility[action])
            accumulate(self.totals, self.errors, len(utility), best)
        else:
            if not self.n_held:
                self._hold(utility)
            self.n_held += 1
        accumulate(self.totals, self.errors, len(utility) + 1, gain)
        self.gain = gain
        self.t += 1

    @kernel
    def _hold(self, utility: Floats) -> None:
        """Start to count rounds in place of summing them, so that each costs only its proposal."""
        for action in range(len(utility)):
            self.held[action] = utility[action]
        self.held[len(utility)] = utility[leader(utility)]

    @kernel
    def _release(self) -> None:
        for index in range(len(self.held)):
            accumulate(self.totals, self.errors, index, self.n_held * self.held[index])
        self.n_held = 0

    @inline
    def total(self, action: int) -> float:
        """An action's utility, summed over the rounds so far."""
        return self.totals[action] + self.n_held * self.held[action]

    @kernel
    def regret(self) -> float:
        """Eq. (2.1) or (3.1): the best fixed action's total less the learner's. It is signed."""
        best = self.total(0)
        for action in range(1, len(self.played)):
            best = max(best, self.total(action))
        return self.scale * (best - self.totals[-1])

    def dynamic_regret(self) -> float:
        """The sum of each round's best utility, less the learner's total."""
        best = self.totals.item(-2) + self.n_held * self.held.item(-1)
        return self.scale * (best - self.totals.item(-1))

    def in_units(self, utility: np.ndarray) -> np.ndarray:
        """A new array of utilities in the user's units."""
        return self.offset + self.scale * utility
