"""A single learner against a schedule."""

import math

from rankfb_envs.checks import InputError
from rankfb_envs.compiled import State, inline, kernel, loop
from rankfb_envs.model.learner import Learner
from rankfb_envs.model.process import Process
from rankfb_envs.model.seat import Seat
from rankfb_envs.model.stream import Purpose, Stream


class Episode(State):
    """A seat and the process that sets its utilities."""

    seat: Seat
    process: Process
    pinned: bool  # whether every episode replays the instance that `origin` draws
    origin: Stream
    begun: bool  # whether the process stands at the round that is to be played
    changed: bool  # whether that round has new utilities

    def __init__(self, seat: Seat, process: Process, instance_seed: int | None) -> None:
        given, wanted = len(process.utility), seat.move.n_actions
        if given != wanted:
            raise InputError(f"the schedule's process has {given} actions, not {wanted}")
        self.seat, self.process, self.origin = seat, process, Stream()
        self.pinned = instance_seed is not None
        if self.pinned:
            self.origin.seed(instance_seed, Purpose.INSTANCE)

    def seed(self, seed: int | None) -> None:
        self.process.rng.seed(seed, Purpose.INSTANCE)
        self.seat.noise.seed(seed, Purpose.NOISE)

    @kernel
    def restart(self) -> None:
        if self.pinned:
            self.process.rng.copy_from(self.origin)
        self.seat.restart()
        self.process.restart(self.seat.ledger)
        self.begun = self.changed = True

    @inline
    def begin(self) -> None:
        """Fix the next round's utilities, from earlier rounds alone, unless that is done."""
        if not self.begun:
            self.begun, self.changed = True, self.process.advance(self.seat.ledger)

    @inline
    def step(self) -> float:
        """Play the seat's move and return the reward. An illegal move changes nothing: NaN."""
        seat = self.seat
        if not seat.move.is_legal():
            return math.nan
        self.begin()
        if self.changed:
            self.process.measure(seat.ledger)
        self.begun = False
        seat.commit()
        seat.settle(self.process.utility)
        return seat.reward()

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
