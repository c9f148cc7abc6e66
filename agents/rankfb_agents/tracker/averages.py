"""How a batch of rounds moves the averages that are ranked."""

import numpy as np

from rankfb_envs.compiled import Floats, State, kernel


class Averages(State):
    """Counts the terms in each action's average. Without averaging, every step is 1."""

    variance: float  # of one round's utility about its mean
    counts: Floats  # the terms before this batch, and in it
    recent: Floats
    steps: Floats  # the share of the average that the last batch gave
    jitter: Floats  # the variance that the last batch's own luck added to it

    def __init__(self, n_actions: int, variance: float) -> None:
        self.variance = variance
        self.counts, self.recent, self.jitter = (np.zeros(n_actions) for _ in range(3))
        self.steps = np.ones(n_actions)

    @kernel
    def close(self, rounds: int) -> None:
        """End a batch. Copies in one round share its luck, so they do not average it out."""
        for action in range(len(self.steps)):
            recent = self.recent[action]
            self.counts[action] += recent
            step = self.steps[action] = recent / max(self.counts[action], 1.0)
            self.jitter[action] = step * step * self.variance / max(min(recent, rounds), 1.0)
            self.recent[action] = 0.0
