"""The paper's four kinds of ranking feedback."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from rankfb_envs.compiled import Floats, Ints, kernel
from rankfb_envs.feedback.base import Feedback
from rankfb_envs.feedback.plackett_luce import Ranker
from rankfb_envs.model.arithmetic import accumulate
from rankfb_envs.model.ledger import Units
from rankfb_envs.model.seat import Seat
from rankfb_envs.setting import Setting


class RankingSeat(Seat):
    """Ranks by r_t: u_t, its running mean, or the empirical mean of eq. (3.2)."""

    average: bool
    ranker: Ranker
    everything: Ints  # every action if all are ranked; empty if the proposal is
    means: Floats
    counts: Floats  # under bandit feedback: each action's proposals, and their summed utility
    sums: Floats
    errors: Floats

    def __init__(self, setting: Setting, units: Units, reveal: bool) -> None:
        super().__init__(setting, units, reveal)
        self.average = setting.averaged
        self.ranker = Ranker(setting.observation_length, setting.tau, self.noise)
        self.everything = np.arange(setting.n_actions if setting.ranks_everything else 0)
        remembered = setting.n_actions if self.average else 0
        self.means, self.counts, self.sums, self.errors = (np.zeros(remembered) for _ in range(4))

    @kernel
    def forget(self) -> None:
        self.ranker.used = len(self.ranker.gumbels)
        for action in range(len(self.means)):
            self.means[action] = self.counts[action] = self.sums[action] = self.errors[action] = 0.0

    @kernel
    def respond(self, utility: Floats) -> None:
        proposal = self.move.ids
        if self.average and len(proposal):
            for action in self.ledger.support[: self.ledger.n_support]:
                copies = np.rint(self.ledger.played[action] * len(proposal))
                accumulate(self.sums, self.errors, action, copies * utility[action])
                self.counts[action] += copies
                self.means[action] = self.sums[action] / self.counts[action]
        elif self.average:
            inverse = 1.0 / self.ledger.t
            for action in range(len(utility)):
                self.means[action] = self.ledger.totals[action] * inverse
        items = self.everything if len(self.everything) else proposal
        self.ranker.rank(self.means if self.average else utility, items, self.observation)


class Rankings(Feedback):
    """The proposal, or every action, ranked by this round's utilities."""

    plural, sampler, ranked = "rankings", RankingSeat, True

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.n_symbols = setting.n_actions
        self.observation_length = setting.n_actions if setting.ranks_everything else setting.k

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.MultiDiscrete(np.full(self.observation_length, self.n_symbols + 1))

    def explain(self) -> str:
        setting, basis = self.setting, "this round's utility"
        if self.averaged:
            basis = "average utility " + ("when played" if setting.bandit else "so far")
        ranked = "all the actions" if setting.ranks_everything else "those actions"
        noise = "with noise" if setting.tau else "without noise"
        return f"{self.earning}, and see {ranked} ranked by {basis}, {noise}."

    def describe(self, observation: np.ndarray, labels: Sequence[str], most: int | None) -> str:
        shown = [labels[action] for action in observation[:most]]
        return "ranking: " + " > ".join(shown + ["..."] * (len(shown) < len(observation)))


class AverageRankings(Rankings):
    """The same, ranked by average utilities."""

    averaged = True
