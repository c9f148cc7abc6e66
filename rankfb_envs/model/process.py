"""The source of one learner's utilities."""

import math
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Floats, Ints, State, inline, virtual
from rankfb_envs.model.ledger import Ledger
from rankfb_envs.model.stream import Stream

UNAVAILABLE = -1.0
"""The utility of an action that is not available."""


class Process(State):
    """Yields u_1, u_2, ... in `utility`, and measures their variation P by eq. (4.1).

    With `n_features`, it also writes each round's `context`, on [-1, 1]. With `varies_actions`,
    it writes a 1 or a 0 for each action to `available`.
    """

    utility: Floats
    context: Floats
    available: Ints
    previous: Floats
    variation: float
    rng: Stream  # the instance's stream
    advances_first: bool

    def __init__(self, n_actions: int, n_features: int = 0, varies_actions: bool = False) -> None:
        self.utility, self.previous = np.zeros(n_actions), np.zeros(n_actions)
        self.context = np.zeros(n_features)
        self.available = np.ones(n_actions if varies_actions else 0, np.int64)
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

    def __init__(self, n_actions: int, n_features: int = 0, varies_actions: bool = False) -> None:
        super().__init__(n_actions, n_features, varies_actions)
        self.advances_first = True
