"""Partial monitoring: a hidden outcome sets every action's gain and symbol."""

from collections.abc import Sequence

import numpy as np

from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Floats, IntTable, kernel
from rankfb_envs.feedback.base import Feedback
from rankfb_envs.model.ledger import Units
from rankfb_envs.model.rows import Rows
from rankfb_envs.model.seat import Seat
from rankfb_envs.setting import Setting
from rankfb_envs.text import printable


class SignalSeat(Seat):
    """Shows H[action, outcome], as its index in the game's alphabet."""

    codes: IntTable
    source: Rows  # of gains, one for each outcome
    constant_fields = ("codes",)

    def __init__(self, setting: Setting, units: Units, reveal: bool, source: Rows) -> None:
        super().__init__(setting, units, reveal)
        self.codes, self.source = setting.game.codes.copy(), source

    @kernel
    def respond(self, utility: Floats) -> None:
        self.observation[0] = self.codes[self.move.ids[0], self.source.row]


class Signals(Feedback):
    """The symbol that a known game gives one action under the hidden outcome."""

    plural, sampler, proposals = "partial monitoring signals", SignalSeat, 1

    def check_game(self) -> None:
        if not hasattr(self.setting.game, "n_symbols"):
            raise InputError('"signal" feedback needs a partial_monitoring.Game as its game')
        self.n_symbols = self.setting.game.n_symbols

    def explain(self) -> str:
        return "A hidden outcome then sets your gain, and you see only a signal."

    def describe(self, observation: np.ndarray, labels: Sequence[str], most: int | None) -> str:
        return f"signal: {printable(str(self.setting.game.symbols[observation[0]]))}"
