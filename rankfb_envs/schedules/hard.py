"""The two-action instances behind the paper's lower bounds (Appendix D)."""

import math
from typing import Any

import numpy as np

from rankfb_envs.compiled import Floats, FloatTable, kernel
from rankfb_envs.model.ledger import Ledger
from rankfb_envs.model.process import Draws, Process


def _sig(x: float) -> float:
    return 1 / (1 + math.exp(-x))


FIRST_PLACE_CHANCE = (4 * _sig(-5) + 9 * _sig(1.5)) / 13
"""The probability, in both instances of Theorem 4.1, that action 0 ranks first."""

SECOND_MIXING = (FIRST_PLACE_CHANCE - _sig(1)) / (_sig(-0.2) - _sig(1))
"""The probability of the lower utility in the second instance, which makes that so."""


class _OneOfTwo(Process):
    wanted: int  # 1 or 2, or 0 to draw one
    instance: int

    def __init__(self, wanted: int) -> None:
        super().__init__(2)
        self.wanted = wanted

    @kernel
    def choose_instance(self) -> None:
        drawn = 1 + self.rng.below(2)
        self.instance = self.wanted or drawn

    def summary(self, ledger: Ledger) -> dict[str, Any]:
        return super().summary(ledger) | {"instance": self.instance}


class Mixtures(_OneOfTwo, Draws):
    """Theorem 4.1: two mixtures whose rankings have one law, and whose best actions differ."""

    mixtures: FloatTable  # for each instance: the chance of the low value, low, high

    def __init__(self, wanted: int, tau: float) -> None:
        super().__init__(wanted)
        scale = tau / 0.1
        self.mixtures = np.array(
            [[4 / 13, -0.5 * scale, 0.15 * scale], [SECOND_MIXING, -0.02 * scale, 0.1 * scale]]
        )

    @kernel
    def start(self) -> None:
        self.choose_instance()

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        mixture = self.mixtures[self.instance - 1]
        self.utility[0] = mixture[1] if self.rng.uniform() < mixture[0] else mixture[2]
        return True


class Doubling(Process):
    """Theorem 4.3, made oblivious, so that given the rankings each payment is a fair coin.

    After (0.5, 0), repeat: draw k with probability 2^-(k+1); pay the leader for 2^k - 1 rounds,
    the other action for 2^k rounds, and neither for one round.
    """

    leading: int
    half: int  # 2^k
    left: int  # rounds left in the sequence

    def __init__(self) -> None:
        super().__init__(2)

    @kernel
    def start(self) -> None:
        self.leading, self.left = 0, 0
        self.utility[0], self.utility[1] = 0.5, 0.0

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        if self.left == 0:
            self.half = 1
            while self.half < 1 << 60 and self.rng.uniform() < 0.5:
                self.half *= 2
            self.left = 2 * self.half
        self.left -= 1
        self.utility[self.leading] = self.left > self.half
        self.utility[1 - self.leading] = 0 < self.left <= self.half
        if self.left == 0:
            self.leading = 1 - self.leading
        return True


class Phases(_OneOfTwo):
    """Theorem 4.4: phases of T/4, T/4 and T/2 rounds. The instances differ only in the third."""

    horizon: int
    regrets: Floats  # at the ends of the first two phases

    def __init__(self, wanted: int, horizon: int) -> None:
        super().__init__(wanted)
        self.horizon, self.regrets = horizon, np.zeros(2)

    @kernel
    def start(self) -> None:
        self.choose_instance()
        self.utility[0], self.utility[1] = 0.1, 0.0

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        if ledger.t == self.horizon // 4:
            self.regrets[0] = ledger.regret()
            self.utility[0], self.utility[1] = 0.0, 0.2
        elif ledger.t == self.horizon // 2:
            self.regrets[1] = ledger.regret()
            self.utility[0], self.utility[1] = (0.0, 1.0) if self.instance == 1 else (0.4, 0.2)
        return True

    def summary(self, ledger: Ledger) -> dict[str, Any]:
        worst = max(*self.regrets.tolist(), ledger.regret())
        return super().summary(ledger) | {"phase_regret": worst}
