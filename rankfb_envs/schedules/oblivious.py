"""Generated schedules that ignore the learner. Each reset draws a new instance."""

import math
from dataclasses import dataclass

import numpy as np

from rankfb_envs.checks import flag, real, whole
from rankfb_envs.compiled import Floats, kernel
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.ledger import Ledger
from rankfb_envs.model.process import Draws, Process
from rankfb_envs.schedules.base import Schedule, step_length


@dataclass(frozen=True)
class Stationary(Schedule):
    """One uniform draw from [-1, 1] for each action, kept for the whole episode."""

    def process(self, n_actions: int, horizon: int) -> Process:
        return _Stationary(n_actions)


class _Stationary(Process):
    @kernel
    def start(self) -> None:
        self.draw_uniform()


@dataclass(frozen=True)
class Noisy(Schedule):
    """Fixed means plus independent noise, uniform within `noise` of the mean.

    The means are uniform within 1 - `noise` of 0, so nothing is clipped.
    """

    noise: float = 0.5

    def __post_init__(self) -> None:
        real("noise", self.noise, 0, 1)

    def process(self, n_actions: int, horizon: int) -> Process:
        return _Noisy(n_actions, float(self.noise))


class _Noisy(Draws):
    noise: float
    means: Floats

    def __init__(self, n_actions: int, noise: float) -> None:
        super().__init__(n_actions)
        self.noise, self.means = noise, np.zeros(n_actions)

    @kernel
    def start(self) -> None:
        for action in range(len(self.means)):
            self.means[action] = (1.0 - self.noise) * self.rng.signed()

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        self.draw_uniform()
        for action in range(len(self.means)):
            self.utility[action] = self.means[action] + self.noise * self.utility[action]
        return True


@dataclass(frozen=True)
class Walk(Schedule):
    """Equal steps in random directions from a uniform start, of total length T^`q`.

    A step that would leave [-1, 1] turns back in that coordinate. With `anchored`, the last
    action's utility stays at 0, as the paper assumes.
    """

    q: float = 0.3
    anchored: bool = False

    def __post_init__(self) -> None:
        real("q", self.q, 0, 1)
        flag("anchored", self.anchored)

    def process(self, n_actions: int, horizon: int) -> Process:
        return _Walk(n_actions, step_length(self.q, horizon), n_actions - bool(self.anchored))


class _Walk(Process):
    length: float
    direction: Floats  # one entry for each action that moves
    scratch_fields = ("direction",)

    def __init__(self, n_actions: int, length: float, moving: int) -> None:
        super().__init__(n_actions)
        self.length, self.direction = length, np.zeros(moving)

    @kernel
    def start(self) -> None:
        self.draw_uniform()
        self.utility[len(self.direction) :] = 0.0

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        direction, squares = self.direction, 0.0
        self.rng.fill_signed(direction)
        for action in range(len(direction)):
            squares += direction[action] ** 2
        stretch = self.length / math.sqrt(squares)
        for action in range(len(direction)):
            before, step = self.utility[action], stretch * direction[action]
            self.utility[action] = before + step if abs(before + step) <= 1.0 else before - step
        return True


@dataclass(frozen=True)
class Switch(Schedule):
    """`switches` + 1 equal pieces, each a new uniform draw with a new best action."""

    switches: int = 3

    def __post_init__(self) -> None:
        whole("switches", self.switches, 0)

    def process(self, n_actions: int, horizon: int) -> Process:
        return _Switch(n_actions, horizon, min(int(self.switches) + 1, horizon))


class _Switch(Process):
    piece_length: float
    piece: int

    def __init__(self, n_actions: int, horizon: int, pieces: int) -> None:
        super().__init__(n_actions)
        self.piece_length = horizon / pieces

    @kernel
    def start(self) -> None:
        self.piece = 1
        self.draw_uniform()

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        if ledger.t + 0.5 < self.piece * self.piece_length:
            return False
        self.piece += 1
        former = leader(self.utility)
        self.draw_uniform()
        while len(self.utility) > 1 and leader(self.utility) == former:
            self.draw_uniform()
        return True


@dataclass(frozen=True)
class Alternate(Schedule):
    """Two random actions get (0.5, 0), then (0, 1), (1, 0), (0, 1), ...; the rest get -1.

    The leader so far always gets 0, so following it loses half a point a round.
    """

    def process(self, n_actions: int, horizon: int) -> Process:
        return _Alternate(whole("n_actions for alternate", n_actions, 2))


class _Alternate(Process):
    first: int
    second: int

    @kernel
    def start(self) -> None:
        n_actions = len(self.utility)
        self.first = self.rng.below(n_actions)
        self.second = (self.first + 1 + self.rng.below(n_actions - 1)) % n_actions
        self.utility[:] = -1.0
        self.utility[self.first], self.utility[self.second] = 0.5, 0.0

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        self.utility[self.second] = ledger.t % 2
        self.utility[self.first] = 1 - ledger.t % 2
        return True
