"""The source of one learner's utilities."""

import math
from typing import Any, ClassVar

import numpy as np

from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Floats, State, inline, virtual
from rankfb_envs.model.ledger import Ledger
from rankfb_envs.model.stream import Stream


class Process(State):
    """Yields u_1, u_2, ... in `utility`, and measures their variation P by eq. (4.1)."""

    utility: Floats
    previous: Floats
    variation: float
    rng: Stream  # the instance's stream
    advances_first: bool
    constants: ClassVar[tuple[str, ...]] = ()  # fields that no kernel writes, which copies share

    def __init__(self, n_actions: int) -> None:
        self.utility, self.previous = np.zeros(n_actions), np.zeros(n_actions)
        self.rng = Stream()

    @virtual
    def start(self) -> None:
        """Draw an instance, and set `utility` to u_1."""

    @virtual
    def advance(self, ledger: Ledger) -> bool:
        """Set `utility` for the round after the ledger's last. Return False if it is unchanged."""
        return False

    def prepare(self, ledger: Ledger) -> None:
        """Do in Python what the next round needs. A process that overrides this is stepped."""

    def summary(self, ledger: Ledger) -> dict[str, Any]:
        """What the last `info` says of the instance."""
        return {"variation": ledger.scale * self.variation}

    @inline
    def restart(self, ledger: Ledger) -> None:
        self.variation = 0.0
        self.start()
        if self.advances_first:
            self.advance(ledger)

    @inline
    def measure(self, ledger: Ledger) -> None:
        """Add the step from the last utilities to these, which must be finite."""
        squares = 0.0
        for action in range(len(self.utility)):
            squares += (self.utility[action] - self.previous[action]) ** 2
            self.previous[action] = self.utility[action]
        if not squares < math.inf:
            raise InputError("the schedule's process gave a utility that is not finite")
        self.variation += math.sqrt(squares) if ledger.t else 0.0

    @inline
    def draw_uniform(self) -> None:
        """Draw each utility uniformly from [-1, 1]."""
        self.rng.fill_signed(self.utility)


class Draws(Process):
    """A process whose `start` draws the instance alone. `advance` gives u_1 as it does the rest."""

    def __init__(self, n_actions: int) -> None:
        super().__init__(n_actions)
        self.advances_first = True
