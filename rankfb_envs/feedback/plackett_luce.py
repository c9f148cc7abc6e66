"""Drawing a ranking: sorting scores after adding noise."""

import math

import numpy as np

from rankfb_envs.compiled import Floats, Ints, State, inline, kernel, virtual
from rankfb_envs.compiled.simd import LANES, count_above, padded
from rankfb_envs.feedback.sorting import BucketSorter, Sorter
from rankfb_envs.model.arithmetic import unsigned
from rankfb_envs.model.stream import Stream

_FEW = 5  # keys that are quicker to compare one by one than all at once
_BATCH = 16  # short rankings whose noise is drawn at a time
_GUMBEL_DEVIATION = math.pi / math.sqrt(6)


class Ranker(State):
    """Draws rankings of `length` items by eq. (PL): sort r + tau * (Gumbel noise), largest first.

    Equal keys are ordered by their noise alone. So tau = 0 sorts exactly and breaks ties
    uniformly, and a tau too small or too large for floating point biases nothing.
    """

    tau: float
    noise: Stream
    draws: Floats
    used: int
    keys: Floats
    sorter: Sorter
    scratch_fields = ("keys", "sorter")

    def __init__(self, length: int, tau: float, noise: Stream) -> None:
        self.tau, self.noise = min(tau, 1e300), noise  # so that no key overflows
        self.draws = np.zeros(length * (_BATCH if length <= LANES else 1))
        self.used = len(self.draws)
        self.keys = padded(length, -np.inf)
        self.sorter = BucketSorter(length) if length > LANES else Sorter(length)

    @virtual
    def refill(self) -> None:
        self.noise.fill_gumbel(self.draws)

    @inline
    def rank(self, scores: Floats, items: Ints, ranking: Ints) -> None:
        """Overwrite `ranking` with `items`, ranked by their `scores`; each repeat ranks apart."""
        self.draw_keys(scores, items)
        self.arrange(items, ranking)

    @inline
    def draw_keys(self, scores: Floats, items: Ints) -> None:
        """Set `keys` to the items' noisy scores."""
        if self.used == len(self.draws):
            self.refill()
            self.used = 0
        draws, keys, tau = self.draws[self.used :], self.keys, self.tau
        self.used += len(items)
        for i in range(len(items)):
            keys[i] = scores[unsigned(items[i])] + tau * draws[i]

    @inline
    def arrange(self, items: Ints, ranking: Ints) -> None:
        """Overwrite the start of `ranking` with `items`, by descending key."""
        length = len(items)
        if length > LANES or not _count_into_place(self.keys, items, ranking):
            self.sorter.sort(self.keys, self.draws[self.used - length : self.used])
            for place in range(length):
                ranking[place] = items[self.sorter.order[place]]


class ThurstoneRanker(Ranker):
    """The same with normal noise, of the Gumbel's variance."""

    @kernel
    def refill(self) -> None:
        self.noise.fill_normal(self.draws)
        for i in range(len(self.draws)):
            self.draws[i] *= _GUMBEL_DEVIATION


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
        ranking[unsigned(place)] = items[i]
        places += place
    return 2 * places == length * (length - 1)
