"""Dueling feedback."""

from collections.abc import Sequence

import numpy as np

from rankfb_envs.compiled import Floats, FloatTable, inline, kernel
from rankfb_envs.feedback.base import Feedback
from rankfb_envs.model.ledger import Units
from rankfb_envs.model.seat import Seat
from rankfb_envs.setting import Setting

LOSS, TIE, WIN = range(3)
"""The first arm's result."""


class DuelSeat(Seat):
    """Rounds the two arms' gains at random to the ends of [`floor`, 1], and compares them.

    Gains that are already at the ends give the paper's H = sign(m_i - m_j). For any others the
    sign's mean is proportional to the difference in gain, which is all that REX3's bound uses.
    """

    floor: float

    def __init__(self, setting: Setting, units: Units, reveal: bool, floor: float) -> None:
        super().__init__(setting, units, reveal)
        self.floor = floor

    @kernel
    def respond(self, utility: Floats) -> None:
        first, second = self.move.ids[0], self.move.ids[1]
        lead = self._scores(utility[first]) - self._scores(utility[second])
        self.observation[0] = TIE if first == second else TIE + lead

    @inline
    def _scores(self, gain: float) -> int:
        return int(self.noise.uniform() * (1.0 - self.floor) < gain - self.floor)


class MatrixSeat(Seat):
    """a beats b with chance `beats[a, b]`. What the two arms' chances leave of 1 is a tie."""

    beats: FloatTable
    constant_fields = ("beats",)

    def __init__(self, setting: Setting, units: Units, reveal: bool, beats: np.ndarray) -> None:
        super().__init__(setting, units, reveal)
        self.beats = beats

    @kernel
    def respond(self, utility: Floats) -> None:
        first, second, draw = self.move.ids[0], self.move.ids[1], self.noise.uniform()
        won, lost = draw < self.beats[first, second], 1.0 - draw < self.beats[second, first]
        self.observation[0] = WIN if won else LOSS if lost else TIE


class Duels(Feedback):
    """Whether the first of two arms lost, tied or won."""

    plural, sampler, proposals, n_symbols = "duels", DuelSeat, 2, 3

    def explain(self) -> str:
        return f"{self.earning}, and see only whether the first arm lost, tied or won."

    def describe(self, observation: np.ndarray, labels: Sequence[str], most: int | None) -> str:
        return f"duel: the first arm {('lost', 'tied', 'won')[observation[0]]}"
