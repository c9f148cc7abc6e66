"""The agent."""

from typing import Self

import numpy as np

from rankfb_agents.base import SealedAgent
from rankfb_agents.requirements import require_feedback
from rankfb_agents.tracker import files, saving
from rankfb_agents.tracker.alone import Greedy, Thompson
from rankfb_agents.tracker.averages import Averages
from rankfb_agents.tracker.bank import Bank
from rankfb_agents.tracker.evidence import LONGEST_BATCH, Evidence
from rankfb_agents.tracker.policy import Policy
from rankfb_agents.tracker.rivals import AmongRivals
from rankfb_envs.compiled import Ints, kernel
from rankfb_envs.feedback.rankings import Rankings
from rankfb_envs.model.move import Move
from rankfb_envs.readers.files import FilePath
from rankfb_envs.setting import Setting

_UPSET = 1.5  # the winner's score that ends a batch early: about two unexpected wins
_SPREAD = 0.5  # the prior standard deviation of a utility
_COLDEST, _HOTTEST = 0.25, 4.0  # a stated temperature sets the prior only within this range
_LEAST_UNIT, _MOST_UNIT = 0.1, 1e6  # and the scale of the estimates only within this one


class Tracker(SealedAgent):
    """Tracks the utilities behind the rankings, learns how fast they move, and plays the best.

    It has no options, and does not use the horizon. `observe` needs no `act` before it. Rankings
    count in batches, of one at first and of up to eight later, so `estimate`, `uncertainty` and
    `strategy` can be up to seven rankings behind.

    Args:
        setting: What the learner may know. Any of the four kinds of ranking feedback will do.
        seed: The seed of its proposals.
    """

    t: int
    pending: int  # rankings since the last update
    exact_averages: bool  # whether averages are ranked so sharply that an upset is news at once
    evidence: Evidence
    averages: Averages
    bank: Bank
    policy: Policy
    proposal: Ints  # the last one, if rankings do not show it
    awaiting: bool  # whether the last action is still to be ranked

    def __init__(self, setting: Setting, seed: int | None = None) -> None:
        super().__init__(setting, seed)
        require_feedback("tracker", setting, Rankings)
        n_actions = setting.n_actions
        temperature = min(max(setting.tau, _COLDEST), _HOTTEST)
        tilt = max(1 - setting.tau / _COLDEST, 0.0)  # noise seen at tau = 0 is not Plackett-Luce
        self.evidence = Evidence(
            n_actions, setting.observation_length, tilt, not setting.ranks_everything
        )
        alone = Thompson if setting.bandit else Greedy
        self.policy = (alone if setting.n_players == 1 else AmongRivals)(setting, temperature)
        prior = (_SPREAD / temperature) ** 2
        self.bank = Bank(n_actions, prior, setting.averaged, self.policy.alertness)
        self.exact_averages = self.bank.average and tilt > 0
        self.proposal = np.zeros(setting.k if setting.rank_all else 0, np.int64)
        self.averages = Averages(n_actions, prior / 2)
        self._unit = min(max(setting.tau, _LEAST_UNIT), _MOST_UNIT)
        self._digests: files.Digests = {}

    @property
    def estimate(self) -> np.ndarray:
        """Each action's utility now, less the mean over actions, which no ranking reveals."""
        return self._unit * self.bank.mixture.centred(self.bank.prior)[0]

    @property
    def uncertainty(self) -> np.ndarray:
        """The standard deviation of each `estimate`."""
        return self._unit * np.sqrt(self.bank.mixture.centred(self.bank.prior)[1])

    @property
    def strategy(self) -> np.ndarray:
        """Each action's share of play: the strategy, or the expected share of a proposal."""
        return self.policy.shares.copy()

    def save(self, path: FilePath) -> None:
        """Write everything to a `.json` file. A failure leaves any earlier file as it was.

        Raises `InputError` if the file has changed since this agent loaded or saved it.
        """
        with self.thread_guard:
            saving.save(self, path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """The agent that `save` wrote, which continues exactly as the original would."""
        return saving.load(cls, path)

    @kernel
    def choose(self, move: Move) -> None:
        """Play the shares, or propose one id from each of K equal slices of them."""
        shares, k = self.policy.shares, len(move.ids)
        for action in range(len(move.weights)):
            move.weights[action] = shares[action]
        action, passed = 0, shares[0]
        for slot in range(k):
            target = (slot + self.rng.uniform()) / k
            while passed < target and action < len(shares) - 1:
                action += 1
                passed += shares[action]
            move.ids[slot] = action
        for slot in range(len(self.proposal)):
            self.proposal[slot] = move.ids[slot]
        self.awaiting = True

    @kernel
    def learn(self, observation: Ints) -> None:
        self.t += 1
        self.pending += 1
        self.evidence.observe(observation)
        if self.bank.average:
            for action in self.proposal if self.awaiting and len(self.proposal) else observation:
                self.averages.recent[action] += 1.0
        if not self.awaiting:  # another copy of this agent may have acted: skip what it drew
            for _ in range(len(self._move.ids)):
                self.rng.uniform()
        self.awaiting = False
        upset = self.exact_averages and self.evidence.slope[observation[0]] > _UPSET
        if upset or self.pending >= min(1 + self.t // 16, LONGEST_BATCH):
            self._update()

    @kernel
    def _update(self) -> None:
        if self.bank.average:
            self.averages.close(self.pending)
        self.evidence.close()
        self.policy.alertness.judge_play(self.policy.shares, self.bank.mixture, self.evidence)
        self.bank.update(self.evidence, self.averages, self.pending, self.t)
        self.policy.revise(self.bank, self.evidence, self.pending, self.t)
        self.evidence.open(self.bank.mixture.r)
        self.pending = 0
