"""The streams of many seeds at once: what `stream.bit_generator` gives, with no call for each."""

from collections.abc import Callable

import numpy as np

from rankfb_envs.model.stream import Purpose

LARGEST_SEED = 2**63 - 1
_POOL = 4


def seed_words(seeds: np.ndarray, purpose: Purpose) -> np.ndarray:
    """Three words for `Stream.start_from` from each seed, by NumPy's `SeedSequence` hash."""
    zeros = np.zeros(len(seeds), np.uint32)
    entropy = [seeds.astype(np.uint32), (seeds >> 32).astype(np.uint32), zeros, zeros]
    absorb, squeeze = _hasher(0x43B0D7E5, 0x931E8875), _hasher(0x8B51F9DD, 0x58F38DED)
    pool = [absorb(word) for word in entropy]
    key = [zeros + int(purpose), zeros]
    for source in range(_POOL + len(key)):
        for target in range(_POOL):
            if source != target:
                word = pool[source] if source < _POOL else key[source - _POOL]
                pool[target] = _fold(0xCA01F9DD * pool[target] - 0x4973F715 * absorb(word))
    halves = np.array([squeeze(pool[index % _POOL]) for index in range(6)], np.int64)
    return np.ascontiguousarray((halves[::2] | halves[1::2] << 32).T)


def _hasher(constant: int, multiplier: int) -> Callable[[np.ndarray], np.ndarray]:
    def next_hash(word: np.ndarray) -> np.ndarray:
        nonlocal constant
        before, constant = constant, constant * multiplier % 2**32
        return _fold((word ^ before) * constant)

    return next_hash


def _fold(word: np.ndarray) -> np.ndarray:
    return word ^ word >> 16
