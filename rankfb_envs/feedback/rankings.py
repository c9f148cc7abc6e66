"""Rankings as a kind of feedback."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from rankfb_envs import limits
from rankfb_envs.checks import InputError, choice, real
from rankfb_envs.compiled import Ints, inline, kernel
from rankfb_envs.feedback.base import Checker, Feedback
from rankfb_envs.feedback.plackett_luce import Ranker, ThurstoneRanker
from rankfb_envs.feedback.ranking_seats import PeopleSeat, RankingSeat
from rankfb_envs.model.ledger import Units
from rankfb_envs.model.seat import Seat
from rankfb_envs.setting import Setting

NOISES = {"gumbel": Ranker, "normal": ThurstoneRanker}


class RankingChecker(Checker):
    """A ranking is n ids, and then perhaps their n places."""

    length: int
    top: int
    has_ties: bool
    may_be_blank: bool
    marks: Ints  # scratch for checking a permutation; empty if repeats are legal

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.length, self.top = setting.ranking_length, setting.top or setting.ranking_length
        self.has_ties, self.may_be_blank = setting.ties > 0, setting.delay > 0
        self.marks = np.zeros(setting.n_actions if setting.ranks_everything else 0, np.int64)

    @kernel
    def is_well_formed(self) -> bool:
        blanks = strays = 0
        for i in range(len(self.seen.ids)):
            blanks += self.seen.ids[i] == self.seen.n_actions
            strays += i < self.length and not 0 <= self.seen.ids[i] < self.seen.n_actions
        if strays:
            return self.may_be_blank and blanks == len(self.seen.ids)
        return self._has_no_repeat() and self._has_places_in_order()

    @inline
    def _has_no_repeat(self) -> bool:
        self.marks[:] = 0
        for position in range(len(self.marks)):
            if self.marks[self.seen.ids[position]]:
                return False
            self.marks[self.seen.ids[position]] = 1
        return True

    @inline
    def _has_places_in_order(self) -> bool:
        last = -1
        for place in self.seen.ids[self.length :]:
            shares = place == last >= 0 and (self.has_ties or place == self.top)
            if not (shares or place == last + 1 <= self.top):
                return False
            last = place
        return True

    def fault(self) -> str | None:
        ids = self.seen.ids[: self.length]
        if ids.min() < 0 or ids.max() >= self.seen.n_actions:
            return None
        if not self._has_no_repeat():
            return "list every action once"
        rest = f"up to {self.top}, which the rest share"
        shared = "" if self.has_ties else ", and with no other ties"
        return f"follow its ids with places that count 0, 1, 2, ... without gaps, {rest}{shared}"


class Rankings(Feedback):
    """The proposal, or every action, ranked by this round's utilities."""

    plural, sampler, checker, ranked = "rankings", RankingSeat, RankingChecker, True

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.n_symbols = setting.n_actions
        self.observation_length = setting.ranking_length * (1 + setting.has_places)

    def seat(self, units: Units, reveal: bool, **hidden: Any) -> Seat:
        """A new seat. `hidden` may hold `noise` and `position_bias`."""
        setting, most = self.setting, limits.MAX_UTILITY
        ranker = NOISES[choice("noise", hidden.get("noise", "gumbel"), NOISES)]
        bias = real("position_bias", hidden.get("position_bias", 0.0), -most, most)
        if bias and setting.ranks_everything:
            raise InputError("position_bias needs a ranked proposal: a bandit id, without rank_all")
        if bias or setting.has_places or setting.delay or setting.n_features:
            return PeopleSeat(setting, units, reveal, ranker, bias)
        return RankingSeat(setting, units, reveal, ranker)

    def observation_space(self) -> spaces.Space[Any]:
        length = self.setting.ranking_length
        sizes = np.full(self.observation_length, self.n_symbols + 1)
        sizes[length:] = max(length, self.n_symbols + 1)
        return spaces.MultiDiscrete(sizes)

    def explain(self) -> str:
        setting, basis = self.setting, "this round's utility"
        if self.averaged:
            basis = "average utility " + ("when played" if setting.bandit else "so far")
        ranked = "all the actions" if setting.ranks_everything else "those actions"
        noise = "with noise" if setting.tau else "without noise"
        rules = [f"{self.earning}, and see {ranked} ranked by {basis}, {noise}."]
        if setting.top:
            told = "place is" if setting.top == 1 else f"{setting.top} places are"
            rules.append(f"Only the best {told} told; the rest follow in brackets.")
        if setting.ties:
            rules.append("Close scores tie, which = shows.")
        if setting.delay:
            rules.append(f"Each ranking comes {self._delay} late.")
        if setting.n_features:
            rules.append("The utilities depend on a context, which you see first.")
        return " ".join(rules)

    def describe(self, observation: np.ndarray, labels: Sequence[str], most: int | None) -> str:
        setting, length = self.setting, self.setting.ranking_length
        ids = observation[:length][:most]
        places = observation[length:] if setting.has_places else range(length)
        groups = []
        for place, pairs in itertools.groupby(zip(places, ids, strict=False), lambda pair: pair[0]):
            names = [labels[action] for _, action in pairs]
            groups.append(f"({', '.join(names)})" if place == setting.top else " = ".join(names))
        title = f"ranking of {self._delay} ago: " if setting.delay else "ranking: "
        cut = "" if len(ids) == length else " ..." if setting.has_places else " > ..."
        return title + " > ".join(groups) + cut

    @property
    def _delay(self) -> str:
        return f"{self.setting.delay:,} round{'s' * (self.setting.delay > 1)}"


class AverageRankings(Rankings):
    """The same, ranked by average utilities."""

    averaged = True
