"""A single learner against a schedule."""

import math

import numpy as np

from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Floats, State, inline, kernel, loop
from rankfb_envs.model.learner import Learner
from rankfb_envs.model.process import UNAVAILABLE, Process
from rankfb_envs.model.seat import Seat
from rankfb_envs.model.stream import Purpose, Stream


class Episode(State):
    """A seat and the process that sets its utilities."""

    seat: Seat
    process: Process
    pinned: bool  # whether every episode replays the instance that `origin` draws
    origin: Stream
    begun: bool  # whether the process stands at the round that is to be played
    paid: Floats  # if contextual, the last round's utilities: the process is a round ahead

    def __init__(self, seat: Seat, process: Process, instance_seed: int | None) -> None:
        given, wanted = len(process.utility), seat.move.n_actions
        if given != wanted:
            raise InputError(f"the schedule's process has {given} actions, not {wanted}")
        if len(process.available) and not len(seat.move.available):
            raise InputError("this schedule has unavailable actions: use RankFB-Contextual-v0")
        if len(seat.move.context) and len(process.context) not in (0, len(seat.move.context)):
            raise InputError(
                f"the schedule's process has {len(process.context)} features, "
                f"but its n_features is {len(seat.move.context)}"
            )
        self.paid = np.zeros(len(seat.move.available))
        self.seat, self.process, self.origin = seat, process, Stream()
        self.pinned = instance_seed is not None
        if self.pinned:
            self.origin.seed(instance_seed, Purpose.INSTANCE)

    @property
    def utility(self) -> np.ndarray:
        """The last round's utilities."""
        return self.paid if len(self.paid) else self.process.utility

    def seed(self, seed: int | None) -> None:
        self.process.rng.seed(seed, Purpose.INSTANCE)
        self.seat.noise.seed(seed, Purpose.NOISE)

    @kernel
    def restart(self) -> None:
        if self.pinned:
            self.process.rng.copy_from(self.origin)
        self.seat.restart()
        self.process.restart(self.seat.ledger)
        self.begun, self.seat.ledger.unchanged = True, False
        if len(self.paid):
            self._show()

    @inline
    def begin(self) -> None:
        """Fix the next round's utilities, from earlier rounds alone, unless that is done."""
        if not self.begun:
            ledger = self.seat.ledger
            self.begun, ledger.unchanged = True, not self.process.advance(ledger)

    @inline
    def step(self) -> float:
        """Play the seat's move and return the reward. An illegal move changes nothing: NaN."""
        seat, contextual = self.seat, len(self.paid) > 0
        if not seat.move.is_legal():
            return math.nan
        self.begin()
        if not seat.ledger.unchanged:
            self.process.measure(seat.ledger)
        self.begun = False
        seat.commit()
        self._mask()
        seat.settle(self.paid if contextual else self.process.utility)
        if contextual and seat.ledger.t < seat.horizon:
            self.begin()
            self._show()
        return seat.reward()

    @kernel
    def _show(self) -> None:
        """Give the learner the round's context, which is 1 if the process has none."""
        move, process = self.seat.move, self.process
        for feature in range(len(move.context)):
            move.context[feature] = process.context[feature] if len(process.context) else 1.0
            if not abs(move.context[feature]) <= 1.0:
                raise InputError("the schedule's process gave a context outside [-1, 1]")
        for action in range(len(process.available)):
            move.available[action] = process.available[action] != 0

    @inline
    def _mask(self) -> None:
        for action in range(len(self.paid)):
            offered = self.seat.move.available[action]
            self.paid[action] = self.process.utility[action] if offered else UNAVAILABLE

    @loop
    def play(self, learner: Learner, rounds: int) -> bool:
        """Play `rounds` rounds, or until the learner is waiting. False on an illegal move."""
        for _ in range(rounds):
            self.begin()
            learner.choose(self.seat.move)
            if math.isnan(self.step()):
                return False
            learner.learn(self.seat.observation)
            if learner.waiting:
                break
        return True
