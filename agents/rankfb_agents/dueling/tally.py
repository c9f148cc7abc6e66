"""The pairwise wins and confidence bounds behind RUCB and Double Thompson Sampling."""

import math

import numpy as np

from rankfb_envs.checks import positive
from rankfb_envs.compiled import Floats, FloatTable, State, inline, kernel
from rankfb_envs.model.stream import Stream


class Tally(State):
    """w_ab, with half a win each for a tie, and U_ab = w_ab / n + sqrt(alpha ln t / n).

    U_ab reaches 1/2 when ln t reaches `deficits[a, b]`, which changes only when a duels b. So no
    round needs every bound.
    """

    alpha: float
    wins: FloatTable
    deficits: FloatTable  # -1 unless a trails b

    def __init__(self, arms: int, alpha: float) -> None:
        self.alpha = positive("alpha", alpha, 1e6)
        self.wins, self.deficits = np.zeros((arms, arms)), np.full((arms, arms), -1.0)

    @kernel
    def add(self, a: int, b: int, sign: int) -> None:
        if a == b:
            return
        self.wins[a, b] += (1 + sign) / 2
        self.wins[b, a] += (1 - sign) / 2
        lead = self.wins[a, b] - self.wins[b, a]
        deficit = lead * lead / (4 * self.alpha * (self.wins[a, b] + self.wins[b, a]))
        self.deficits[a, b] = deficit if lead < 0 else -1.0
        self.deficits[b, a] = deficit if lead > 0 else -1.0

    @inline
    def upper(self, a: int, b: int, log_t: float) -> float:
        """U_ab for two different arms: 2 before their first duel, as the paper sets x/0 = 1."""
        duels = self.wins[a, b] + self.wins[b, a]
        return self.wins[a, b] / duels + math.sqrt(self.alpha * log_t / duels) if duels else 2.0


@kernel
def random_leader(rng: Stream, scores: Floats) -> int:
    """The index of the largest score; a uniform draw, among equals."""
    best, ties = -math.inf, 0
    for score in scores:
        if score > best:
            best, ties = score, 0
        ties += score == best
    skipped = rng.below(ties) if ties > 1 else 0
    for index in range(len(scores)):
        skipped -= scores[index] == best
        if skipped < 0:
            return index
    return 0
