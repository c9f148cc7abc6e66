"""Eq. (I.1): average utilities from estimates of the empirical means."""

import numpy as np

from rankfb_envs.compiled import Floats, Ints, State, inline
from rankfb_envs.model.arithmetic import unsigned


class Blocks(State):
    """The mean, over finished blocks of `size` rounds, of each action's utility within a block.

    Eq. (I.1) is 0/0 for a block in which an action was never proposed. That block is left out of
    the action's mean, which is 0 until the action has a block.
    """

    size: int
    left: int  # rounds left in this block
    average: Floats
    counts: Floats  # n(a)
    earlier_counts: Floats  # n(a), and n(a) times the estimate, at the last block's end
    earlier_mass: Floats
    n_blocks: Floats

    def __init__(self, n_actions: int, size: int) -> None:
        self.size = self.left = size
        self.average, self.counts, self.earlier_counts, self.earlier_mass, self.n_blocks = (
            np.zeros(n_actions) for _ in range(5)
        )

    @inline
    def add(self, proposal: Ints) -> bool:
        """Count a round's proposal, and return whether it ends a block."""
        counts = self.counts
        for slot in range(len(proposal)):
            counts[unsigned(proposal[slot])] += 1
        self.left -= 1
        return self.left == 0

    @inline
    def close(self, empirical: Floats) -> None:
        """End a block, given Algorithm 1's estimate at its end."""
        self.left = self.size
        for action in range(len(empirical)):
            mass = empirical[action] * self.counts[action]
            proposed = self.counts[action] - self.earlier_counts[action]
            if proposed:
                within = (mass - self.earlier_mass[action]) / proposed
                self.n_blocks[action] += 1.0
                self.average[action] += (within - self.average[action]) / self.n_blocks[action]
            self.earlier_mass[action], self.earlier_counts[action] = mass, self.counts[action]
