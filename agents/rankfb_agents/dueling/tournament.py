"""Double Thompson Sampling's view of all the pairs, at a cost that favours pairs yet to meet."""

import numpy as np

from rankfb_envs.compiled import Floats, FloatTable, Int32Table, IntTable, State, inline, kernel
from rankfb_envs.model.stream import Stream

_COINS = 56  # in a word: 7 bytes, so that no sum reaches the sign
_LOW_BITS = 0x01010101010101
_BYTE = 255


class Tournament(State):
    """A list of the pairs a > b that have met, and a bit for each pair that has not.

    A pair that has not met is a fair coin, so one random word settles 56 of them.
    """

    n_met: int
    slots: Int32Table  # each pair's place in the list, counted from 1
    pairs: Int32Table
    records: FloatTable  # a's chance to be ahead of b, a's deficit, b's deficit
    unmet: IntTable  # [a, word]
    counters: IntTable  # [word, bit]: each byte counts one arm's wins

    def __init__(self, arms: int) -> None:
        words, pairs = -(-arms // _COINS), arms * (arms - 1) // 2
        self.slots, self.pairs = np.zeros((arms, arms), np.int32), np.zeros((pairs, 2), np.int32)
        self.records, self.counters = np.zeros((pairs, 3)), np.zeros((words, 8), np.int64)
        below = np.subtract.outer(np.arange(arms), _COINS * np.arange(words))
        self.unmet = (np.int64(1) << below.clip(0, _COINS)) - 1

    @inline
    def note(self, a: int, b: int, chances: FloatTable, deficits: FloatTable) -> None:
        """Copy the figures of the pair a > b, which has just met."""
        if self.slots[a, b] == 0:
            self.pairs[self.n_met, 0], self.pairs[self.n_met, 1] = a, b
            self.n_met += 1
            self.slots[a, b] = self.n_met
            self.unmet[a, b // _COINS] -= 1 << (b % _COINS)
        record = self.records[self.slots[a, b] - 1]
        record[0], record[1], record[2] = chances[a, b], deficits[a, b], deficits[b, a]

    @inline
    def count_defeats(self, log_t: float, defeats: Floats) -> None:
        """Overwrite `defeats` with each arm's count of U_ab <= 1/2."""
        defeats[:] = 0.0
        for slot in range(self.n_met):
            if self.records[slot, 1] >= log_t:
                defeats[self.pairs[slot, 0]] += 1.0
            elif self.records[slot, 2] >= log_t:
                defeats[self.pairs[slot, 1]] += 1.0

    @kernel
    def draw(self, rng: Stream, wins: Floats) -> None:
        """Draw the winner of every pair, and add to `wins`. An arm at minus infinity is out."""
        for slot in range(self.n_met):
            a, b = self.pairs[slot, 0], self.pairs[slot, 1]
            if max(wins[a], wins[b]) >= 0.0:
                won = rng.uniform() < self.records[slot, 0]
                wins[a] += won
                wins[b] += 1 - won
        if self.n_met < len(self.pairs):
            for start in range(0, len(wins), _BYTE):
                self._toss(rng, wins, start, min(start + _BYTE, len(wins)))

    @inline
    def _toss(self, rng: Stream, wins: Floats, start: int, end: int) -> None:
        """Settle the unmet pairs of at most 255 arms, so that no counter's byte overflows."""
        for a in range(start, end):
            for word in range((a + _COINS - 1) // _COINS):
                unmet = self.unmet[a, word]
                won = np.int64(rng.bits() >> np.uint64(8)) & unmet
                lost, by_byte = unmet ^ won, np.int64(0)
                for bit in range(8):
                    by_byte += (won >> bit) & _LOW_BITS
                    self.counters[word, bit] += (lost >> bit) & _LOW_BITS
                wins[a] += by_byte % _BYTE  # the sum of its bytes
        for b in range(end):
            word, place = divmod(b, _COINS)
            wins[b] += (self.counters[word, place % 8] >> (place - place % 8)) & _BYTE
        self.counters[:] = 0
