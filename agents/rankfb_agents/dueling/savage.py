"""SAVAGE (Urvoy, Clérot, Féraud and Naamane, 2013)."""

import math

import numpy as np

from rankfb_agents.dueling.base import DuelingAgent, require_few_arms
from rankfb_envs.checks import flag, positive
from rankfb_envs.compiled import Ints, IntTable, inline, kernel
from rankfb_envs.setting import Setting

_FIRST, _SECOND, _LEAD = range(3)  # a pair's arms, and the first's wins less its losses


class Savage(DuelingAgent):
    """Duels the pairs in turn until none can change the winner, then plays it: stochastic duels.

    A pair is decided once its mean score, with 1/2 for a tie, is further from 1/2 than
    sqrt(ln(2 P T / delta) / 2n), for P pairs and n duels. One defeat rules an arm out.

    Args:
        setting: What the learner may know.
        seed: Unused: the agent draws nothing.
        copeland: Seek the arm that beats most others, for preferences in which none beats all. A
            pair is then dropped when some arm's certain wins exceed both members' possible wins.
        delta: The chance of settling on a wrong arm. The default is 1 / T.
    """

    copeland: bool
    confidence: float
    queue: IntTable  # this sweep reads rows from `cursor` to `end`, and keeps those before `kept`
    cursor: int
    end: int
    kept: int
    sweep: int
    possible: Ints  # each arm's possible and certain wins
    certain: Ints
    most_certain: int
    winner: int

    def __init__(
        self,
        setting: Setting,
        seed: int | None = None,
        *,
        copeland: bool = False,
        delta: float | None = None,
    ) -> None:
        super().__init__("savage", setting, seed)
        require_few_arms("savage", setting)
        arms, horizon = setting.n_actions, setting.horizon
        self.copeland = flag("copeland", copeland)
        delta = 1 / horizon if delta is None else positive("delta", delta, 1.0)
        self.end, self.sweep = math.comb(arms, 2), 1
        self.confidence = math.log(2 * self.end * horizon) - math.log(delta)
        self.queue = np.column_stack([*np.triu_indices(arms, 1), np.zeros(self.end, np.int64)])
        self.possible, self.certain = np.full(arms, arms - 1), np.zeros(arms, np.int64)

    @kernel
    def pick(self) -> None:
        while self.end:
            if self.cursor == self.end:
                self.cursor, self.end, self.kept, self.sweep = 0, self.kept, 0, self.sweep + 1
                self.winner = self._likeliest() if self.end == 0 else 0
                continue
            pair = self.queue[self.cursor]
            self.first, self.second = pair[_FIRST], pair[_SECOND]
            if self._matters(self.possible[self.first], self.possible[self.second]):
                return
            self.cursor += 1
        self.first = self.second = self.winner

    @kernel
    def update(self, sign: int) -> None:
        due = self.queue[min(self.cursor, len(self.queue) - 1)]
        if self.cursor == self.end or due[_FIRST] != self.first or due[_SECOND] != self.second:
            return  # a sweep has room for one result of each pair, so a late repeat is dropped
        lead = due[_LEAD] + sign
        self.cursor += 1
        if float(lead) ** 2 > 2.0 * self.sweep * self.confidence:
            winner, loser = (self.first, self.second) if lead > 0 else (self.second, self.first)
            self.certain[winner] += 1
            self.possible[loser] -= 1
            self.most_certain = max(self.most_certain, self.certain[winner])
        else:
            pair = self.queue[self.kept]
            pair[_FIRST], pair[_SECOND], pair[_LEAD] = self.first, self.second, lead
            self.kept += 1

    @inline
    def _matters(self, first_possible: int, second_possible: int) -> bool:
        if self.copeland:
            return max(first_possible, second_possible) >= self.most_certain
        return min(first_possible, second_possible) == len(self.possible) - 1

    @inline
    def _likeliest(self) -> int:
        winner = 0
        for arm in range(len(self.possible)):
            if self.possible[arm] > self.possible[winner]:
                winner = arm
        return winner
