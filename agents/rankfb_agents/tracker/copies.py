"""Whether the copies of an action in a ranking were judged apart."""

import numpy as np

from rankfb_envs.compiled import Floats, Ints, State, kernel

PARTING, MOST_TOGETHER = 3.0, 8.0


class Copies(State):
    """The model ranks copies apart, but a person keeps them together, and so does tau = 0.

    Read apart, copies that are kept together would entrench the leader. So they count as one while
    `together`, a bounded score, is not negative. A copy that follows another adds the model's
    chance that it would not. A parting takes away much more, yet a stray one is outvoted.
    """

    together: float
    merged: Ints  # scratch: a ranking with one id for each run of copies
    left: Floats  # scratch, by action: all zero between calls

    def __init__(self, n_actions: int, length: int) -> None:
        self.merged, self.left = np.zeros(length, np.int64), np.zeros(n_actions)

    @kernel
    def judge(self, ranking: Ints, weights: Floats) -> None:
        """Score each choice that is made while the action before it has a copy left."""
        together, left, below = self.together, self.left, 0.0
        for place in range(len(ranking) - 1, 0, -1):
            action, former = ranking[place], ranking[place - 1]
            below += weights[action]
            left[action] += 1.0
            if action == former:
                together += max(1.0 - left[action] * weights[action] / below, 0.0)
            elif left[former] > 0.0:
                together -= PARTING
        for place in range(1, len(ranking)):
            left[ranking[place]] = 0.0
        self.together = min(max(together, -MOST_TOGETHER), MOST_TOGETHER)

    @kernel
    def merge(self, ranking: Ints) -> int:
        """Write one id for each run of copies to `merged`, and return their number."""
        runs = 0
        for place in range(len(ranking)):
            if place == 0 or ranking[place] != ranking[place - 1]:
                self.merged[runs] = ranking[place]
                runs += 1
        return runs
