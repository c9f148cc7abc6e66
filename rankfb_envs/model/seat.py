"""One learner's side of a round, whatever its feedback and wherever its utilities come from."""

from typing import Any

import numpy as np

from rankfb_envs.checks import flag
from rankfb_envs.compiled import Floats, Ints, State, inline, kernel, virtual
from rankfb_envs.model.ledger import Ledger, Units
from rankfb_envs.model.move import Move
from rankfb_envs.model.stream import Stream
from rankfb_envs.setting import Setting


class Seat(State):
    """A learner's move, its ledger and its observation. A subclass gives the feedback rule."""

    horizon: int
    reveal: bool
    move: Move
    ledger: Ledger
    noise: Stream
    observation: Ints
    blank: int  # what fills the observation before the first round

    def __init__(self, setting: Setting, units: Units, reveal: bool) -> None:
        self.horizon, self.reveal, self.blank = (
            setting.horizon,
            flag("reveal", reveal),
            setting.n_symbols,
        )
        self.move = Move.blank(setting)
        self.ledger = Ledger(self.move, units)
        self.noise = Stream()
        self.observation = np.full(setting.observation_length, self.blank)

    @virtual
    def forget(self) -> None:
        """Drop whatever the feedback rule remembers of an episode."""

    @virtual
    def respond(self, utility: Floats) -> None:
        """Overwrite `observation` with the feedback on `move`. The ledger has the round already."""

    @kernel
    def restart(self) -> None:
        self.ledger.clear()
        self.observation[:] = self.blank
        self.forget()

    @inline
    def commit(self) -> None:
        """Put a legal move into play."""
        self.ledger.open(self.move)

    @inline
    def settle(self, utility: Floats) -> None:
        """Pay the committed move, and give feedback."""
        self.ledger.record(utility, self.move)
        self.respond(utility)

    @inline
    def reward(self) -> float:
        """The last round's gain if revealed. Otherwise 0 until the end, which pays the total."""
        ledger = self.ledger
        if self.reveal:
            return ledger.offset + ledger.scale * ledger.gain
        if ledger.t == self.horizon:
            return ledger.offset * ledger.t + ledger.scale * ledger.totals[-1]
        return 0.0

    def info(self, utility: np.ndarray) -> dict[str, Any]:
        """What the learner is told of the last round: nothing, until the end or a reveal."""
        ledger = self.ledger
        info: dict[str, Any] = {}
        if self.reveal:
            info = {"utility": ledger.in_units(utility), "regret": ledger.regret()}
        if ledger.t == self.horizon:
            info |= {"regret": ledger.regret(), "dynamic_regret": ledger.dynamic_regret()}
        return info
