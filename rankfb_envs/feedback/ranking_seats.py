"""Sampling rankings: as the paper has them, and as people give them."""

from typing import ClassVar

import numpy as np

from rankfb_envs import limits
from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Floats, Ints, IntTable, inline, kernel
from rankfb_envs.feedback.plackett_luce import Ranker
from rankfb_envs.model.arithmetic import accumulate, unsigned
from rankfb_envs.model.ledger import Units
from rankfb_envs.model.seat import Seat
from rankfb_envs.setting import Setting

_LAST = -1e305  # below every noisy score


class RankingSeat(Seat):
    """Ranks by r_t: u_t, its running mean, or the empirical mean of eq. (3.2)."""

    average: bool
    ranker: Ranker
    everything: Ints  # every action if all are ranked; empty if the proposal is
    means: Floats
    counts: Floats  # under bandit feedback: each action's proposals, and their summed utility
    sums: Floats
    errors: Floats
    constant_fields: ClassVar[tuple[str, ...]] = ("everything",)

    def __init__(self, setting: Setting, units: Units, reveal: bool, ranker: type[Ranker]) -> None:
        super().__init__(setting, units, reveal)
        self.average = setting.averaged
        self.ranker = ranker(setting.ranking_length, setting.tau, self.noise)
        self.everything = np.arange(setting.n_actions if setting.ranks_everything else 0)
        remembered = setting.n_actions if self.average else 0
        self.means, self.counts, self.sums, self.errors = (np.zeros(remembered) for _ in range(4))

    @kernel
    def forget(self) -> None:
        self.ranker.used = len(self.ranker.draws)
        for action in range(len(self.means)):
            self.means[action] = self.counts[action] = self.sums[action] = self.errors[action] = 0.0

    @kernel
    def respond(self, utility: Floats) -> None:
        self.update_means(utility)
        items = self.everything if len(self.everything) else self.move.ids
        self.ranker.rank(self.means if self.average else utility, items, self.observation)

    @inline
    def update_means(self, utility: Floats) -> None:
        proposal = self.move.ids
        if self.average and len(proposal):
            for entry in range(self.ledger.n_support):
                action = unsigned(self.ledger.support[entry])
                copies = np.rint(self.ledger.played[action] * len(proposal))
                accumulate(self.sums, self.errors, action, copies * utility[action])
                self.counts[action] += copies
                self.means[action] = self.sums[action] / self.counts[action]
        elif self.average:
            inverse = 1.0 / self.ledger.t
            for action in range(len(utility)):
                self.means[action] = self.ledger.total(action) * inverse


class PeopleSeat(RankingSeat):
    """The same noisy scores, with a bias for position, shared places, a delay and availability."""

    top: int  # the place that the rest share
    ties: float
    biases: Floats  # added to each slot's score; empty if there is no bias
    slots: Ints  # 0, 1, ..., n - 1
    order: Ints
    waiting: IntTable  # a ring of the observations that are not yet delivered
    constant_fields, scratch_fields = ("everything", "biases", "slots"), ("order",)

    def __init__(
        self, setting: Setting, units: Units, reveal: bool, ranker: type[Ranker], bias: float
    ) -> None:
        super().__init__(setting, units, reveal, ranker)
        length, most = setting.ranking_length, limits.MAX_DELAYED_IDS // setting.observation_length
        if setting.delay * setting.n_players > most:
            most //= setting.n_players
            raise InputError(f"delay must be at most {most:,} for rankings of {length:,}")
        self.top, self.ties = setting.top or length, setting.ties
        self.biases = np.linspace(bias, 0.0, length if bias else 0)
        self.slots, self.order = np.arange(length), np.arange(length)
        self.waiting = np.zeros((setting.delay, setting.observation_length), np.int64)

    @kernel
    def respond(self, utility: Floats) -> None:
        items = self.everything if len(self.everything) else self.move.ids
        ranker, available = self.ranker, self.move.available
        self.update_means(utility)
        ranker.draw_keys(self.means if self.average else utility, items)
        for slot in range(len(self.biases)):
            ranker.keys[slot] += self.biases[slot]
        for slot in range(len(items) if len(available) else 0):
            if not available[items[slot]]:
                ranker.keys[slot] = _LAST
        if len(self.observation) > len(items):
            self._share_places(items)
        ranker.arrange(items, self.observation)
        if len(self.waiting):
            self._delay()

    @inline
    def _share_places(self, items: Ints) -> None:
        """Write the places, and replace the keys with ones that sort by place and then by id."""
        keys, order, length = self.ranker.keys, self.order, len(items)
        self.ranker.arrange(self.slots, order)
        place, above = 0, keys[order[0]]
        for position in range(length):
            slot = order[position]
            place += (position > 0) & (above - keys[slot] >= self.ties) & (place < self.top)
            above, self.observation[length + position] = keys[slot], place
            keys[slot] = -((place * self.blank + items[slot]) * length + slot)  # whole, so exact

    @inline
    def _delay(self) -> None:
        """Swap this round's observation for the one that is due."""
        t, delay = self.ledger.t, len(self.waiting)
        due = self.waiting[t % delay]
        for i in range(len(due)):
            self.observation[i], due[i] = due[i] if t > delay else self.blank, self.observation[i]
