"""Drawing a Plackett-Luce ranking."""

import numpy as np

from rankfb_envs.compiled import Floats, Ints, State, inline
from rankfb_envs.compiled.simd import LANES, count_above, padded
from rankfb_envs.feedback.sorting import Sorter
from rankfb_envs.model.stream import Stream

_FEW = 5  # keys that are quicker to compare one by one than all at once
_BATCH = 16  # short rankings whose noise is drawn at a time


class Ranker(State):
    """Draws rankings of `length` items by eq. (PL): sort r + tau * (Gumbel noise), largest first.

    Equal keys are ordered by their noise alone. So tau = 0 sorts exactly and breaks ties
    uniformly, and a tau too small or too large for floating point biases nothing.
    """

    tau: float
    noise: Stream
    gumbels: Floats
    used: int
    keys: Floats
    sorter: Sorter

    def __init__(self, length: int, tau: float, noise: Stream) -> None:
        self.tau, self.noise = min(tau, 1e300), noise  # so that no key overflows
        self.gumbels = np.zeros(length * (_BATCH if length <= LANES else 1))
        self.used = len(self.gumbels)
        self.keys = padded(length, -np.inf)
        self.sorter = Sorter(length)

    @inline
    def rank(self, scores: Floats, items: Ints, ranking: Ints) -> None:
        """Overwrite `ranking` with `items`, ranked by their `scores`; each repeat ranks apart."""
        length = len(items)
        if self.used == len(self.gumbels):
            self.noise.fill_gumbel(self.gumbels)
            self.used = 0
        gumbels = self.gumbels[self.used : self.used + length]
        self.used += length
        keys, tau = self.keys, self.tau
        for i in range(length):
            keys[i] = scores[items[i]] + tau * gumbels[i]
        if length > LANES or not _count_into_place(keys, items, ranking):
            self.sorter.sort(keys, gumbels)
            for place in range(length):
                ranking[place] = items[self.sorter.order[place]]


@inline
def _count_into_place(keys: Floats, items: Ints, ranking: Ints) -> bool:
    """Place each item after those with larger keys, with no branch. False if keys are tied."""
    length, places = len(items), 0
    for i in range(length):
        place = 0
        if length > _FEW:
            place = count_above(keys, keys[i])
        else:
            for j in range(_FEW):
                place += keys[j] > keys[i]
        ranking[place] = items[i]
        places += place
    return 2 * places == length * (length - 1)
