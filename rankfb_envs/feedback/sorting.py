"""Sorting a ranking's keys, in about linear time."""

import numpy as np

from rankfb_envs.compiled import Floats, Ints, IntTable, State, inline, kernel, virtual

_CROWD = 12  # a bucket with more than this is dealt into buckets again


class Sorter(State):
    """An insertion sort, for a few keys."""

    order: Ints

    def __init__(self, length: int) -> None:
        self.order = np.zeros(length, np.int64)

    @virtual
    def sort(self, keys: Floats, ties: Floats) -> None:
        """Overwrite `order` with the indices by descending key, then by descending `ties`."""
        for place in range(len(self.order)):
            self.order[place] = place
        self._insert(keys, ties)

    @inline
    def _insert(self, keys: Floats, ties: Floats) -> None:
        order = self.order
        for unsorted in range(1, len(order)):
            index, place = order[unsorted], unsorted
            rank = keys[index], ties[index]
            while place and rank > (keys[order[place - 1]], ties[order[place - 1]]):
                order[place] = order[place - 1]
                place -= 1
            order[place] = index


class BucketSorter(Sorter):
    """Noisy keys spread evenly, so dealing them into buckets leaves little for the insertion."""

    spare: Ints
    buckets: Ints  # of the index at each place
    ends: Ints  # of each bucket
    crowded: IntTable  # a stack of (start, end) stretches still to deal
    n_crowded: int

    def __init__(self, length: int) -> None:
        super().__init__(length)
        self.spare, self.buckets = np.zeros(length, np.int64), np.zeros(length, np.int64)
        self.ends = np.zeros(length + 1, np.int64)
        self.crowded = np.zeros((length // _CROWD + 1, 2), np.int64)

    @kernel
    def sort(self, keys: Floats, ties: Floats) -> None:
        order = self.order
        for place in range(len(order)):
            order[place] = place
        self._push_if_crowded(0, len(order))
        while self.n_crowded:
            self.n_crowded -= 1
            start, end = self.crowded[self.n_crowded, 0], self.crowded[self.n_crowded, 1]
            if not self._deal(keys, start, end):
                self._deal(ties, start, end)
        self._insert(keys, ties)

    @kernel
    def _deal(self, values: Floats, start: int, end: int) -> bool:
        """Deal a stretch of `order` into a bucket for each item. False if all are equal."""
        order, ends, size = self.order[start:end], self.ends, end - start
        top = bottom = values[order[0]]
        for index in order:
            top, bottom = max(top, values[index]), min(bottom, values[index])
        if not 0.0 < top - bottom < np.inf:
            return False
        ends[: size + 1] = 0
        for place in range(size):
            depth = (top - values[order[place]]) / (top - bottom) * size
            bucket = int(depth) if depth < size else size - 1
            self.buckets[place], self.spare[place] = bucket, order[place]
            ends[bucket + 1] += 1
        for bucket in range(size):
            ends[bucket + 1] += ends[bucket]
            self._push_if_crowded(start + ends[bucket], start + ends[bucket + 1])
        for place in range(size):
            order[ends[self.buckets[place]]] = self.spare[place]
            ends[self.buckets[place]] += 1
        return True

    @inline
    def _push_if_crowded(self, start: int, end: int) -> None:
        if end - start > _CROWD:
            self.crowded[self.n_crowded, 0], self.crowded[self.n_crowded, 1] = start, end
            self.n_crowded += 1
