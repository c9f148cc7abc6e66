"""Random streams that kernels draw from."""

import enum
import math

import numpy as np

from rankfb_envs.checks import whole
from rankfb_envs.compiled import Floats, Ints, State, inline, kernel
from rankfb_envs.compiled.simd import LANES, count_above
from rankfb_envs.model.arithmetic import log

_FEW = 32


class Purpose(enum.IntEnum):
    """What a stream is for. One seed gives each purpose an independent stream."""

    INSTANCE = 1
    NOISE = 2
    AGENT = 3


def bit_generator(seed: int | None, purpose: Purpose, member: int = 0) -> np.random.SFC64:
    """NumPy's generator for one purpose, and one `member` such as a player, of a seed."""
    entropy = None if seed is None else whole("seed", seed, 0)
    return np.random.SFC64(np.random.SeedSequence(entropy, spawn_key=(purpose, member)))


class Stream(State):
    """NumPy's SFC64 stream, bit for bit, stepped inside kernels."""

    a: np.int64
    b: np.int64
    c: np.int64
    counter: int

    def seed(self, seed: int | None, purpose: Purpose, member: int = 0) -> "Stream":
        """Start again from `seed`, or from fresh entropy if it is None."""
        words = bit_generator(seed, purpose, member).state["state"]["state"]
        self.a, self.b, self.c, self.counter = words.view(np.int64).tolist()
        return self

    @kernel
    def start_from(self, words: Ints) -> None:
        """Start as SFC64 does from three words of a seed sequence."""
        self.a, self.b, self.c, self.counter = words[0], words[1], words[2], 1
        for _ in range(12):
            self.bits()

    @inline
    def bits(self) -> np.uint64:
        a, b, c = np.int64(self.a), np.int64(self.b), np.int64(self.c)
        result = a + b + self.counter
        self.counter += 1
        self.a = b ^ np.int64(np.uint64(b) >> np.uint64(11))
        self.b = c + (c << 3)
        self.c = ((c << 24) | np.int64(np.uint64(c) >> np.uint64(40))) + result
        return np.uint64(result)

    @inline
    def uniform(self) -> float:
        """A draw from the open interval (0, 1)."""
        return (np.int64(self.bits() >> np.uint64(12)) + 0.5) * 2.0**-52

    @inline
    def signed(self) -> float:
        """A draw from the open interval (-1, 1)."""
        return 2.0 * self.uniform() - 1.0

    @inline
    def fill_uniform(self, draws: Floats) -> None:
        """Overwrite `draws` with draws from (0, 1): four at a time, to stay in registers."""
        most = len(draws) - len(draws) % 4
        for i in range(0, most, 4):
            four = self.uniform(), self.uniform(), self.uniform(), self.uniform()
            draws[i], draws[i + 1], draws[i + 2], draws[i + 3] = four
        for i in range(most, len(draws)):
            draws[i] = self.uniform()

    @kernel
    def fill_signed(self, draws: Floats) -> None:
        """Overwrite `draws` with draws from (-1, 1)."""
        for i in range(len(draws)):
            draws[i] = self.signed()

    @inline
    def below(self, count: int) -> int:
        """A draw from 0, ..., count - 1."""
        return int(self.uniform() * count)

    @kernel
    def fill_gumbel(self, draws: Floats) -> None:
        """Overwrite `draws` with standard Gumbel draws."""
        self.fill_uniform(draws)
        for i in range(len(draws)):
            draws[i] = -log(draws[i])
        for i in range(len(draws)):
            draws[i] = -log(draws[i])

    @kernel
    def fill_normal(self, draws: Floats) -> None:
        """Overwrite `draws` with standard normal draws, by Marsaglia's polar method."""
        for i in range(0, len(draws), 2):
            x, y, radius = 0.0, 0.0, 1.0
            while radius >= 1.0:
                x, y = self.signed(), self.signed()
                radius = x * x + y * y
            stretch = math.sqrt(-2.0 * log(radius) / radius)
            draws[i] = x * stretch
            draws[min(i + 1, len(draws) - 1)] = y * stretch

    @inline
    def pick(self, cumulative: Floats) -> int:
        """An index drawn in proportion to weights, given their running sums."""
        target = self.uniform() * cumulative[-1]
        low, high = 0, len(cumulative) - 1
        while high - low > _FEW:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if cumulative[middle] < target else (low, middle)
        passed = 0
        for value in cumulative[low:high]:
            passed += value < target
        return low + passed

    @inline
    def fill_picks(self, cumulative: Floats, count: int, ids: Ints) -> None:
        """`pick` each of `ids` from the first `count` running sums, `padded` with infinity."""
        for slot in range(len(ids)):
            if count > LANES:
                ids[slot] = self.pick(cumulative)
            else:
                target = self.uniform() * cumulative[count - 1]
                ids[slot] = min(LANES - count_above(cumulative, target), count - 1)

    @inline
    def copy_from(self, other: "Stream") -> None:
        self.a, self.b, self.c, self.counter = other.a, other.b, other.c, other.counter
