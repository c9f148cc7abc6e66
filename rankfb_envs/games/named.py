"""The games that have names."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from rankfb_envs import limits
from rankfb_envs.checks import InputError, whole
from rankfb_envs.games.base import BaseGame, check_cells
from rankfb_envs.games.congestion import Congestion, RandomCongestion
from rankfb_envs.games.matching import Matching, RandomMatching
from rankfb_envs.games.normal_form import Game
from rankfb_envs.games.polymatrix import Polymatrix, RandomPolymatrix


class GeneralSum(BaseGame):
    """Independent payoffs, uniform on [-1, 1]: the paper's experiment."""

    def __init__(self, shape: Sequence[int]) -> None:
        super().__init__(shape)
        whole("the players of a game with a tensor", len(shape), 1, limits.MAX_TENSOR_PLAYERS)
        check_cells(len(shape) * math.prod(self.shape))

    def draw(self, rng: np.random.Generator) -> Game:
        return Game(rng.uniform(-1, 1, (len(self.shape), *self.shape)))


class ZeroSum(GeneralSum):
    """Uniform payoffs that sum to 0: each player gets half its own draw less half the next's.

    With two players, one uniform matrix is paid to the first and taken from the second.
    """

    def draw(self, rng: np.random.Generator) -> Game:
        if len(self.shape) < 2:
            raise InputError("a zero-sum game needs at least 2 players")
        draws = super().draw(rng).payoffs
        if len(draws) == 2:
            return Game([draws[0], -draws[0]])
        return Game((draws - np.roll(draws, -1, axis=0)) / 2)


class IdenticalInterest(GeneralSum):
    """One uniform payoff that every player receives."""

    def draw(self, rng: np.random.Generator) -> Game:
        return Game([rng.uniform(-1, 1, self.shape)] * len(self.shape))


def _symmetric(rows: list[list[float]], *names: str) -> Game:
    return Game([rows, np.transpose(rows)], [names, names])


def rock_paper_scissors() -> Game:
    """Win 1, lose 1 or draw. The only equilibrium is uniform."""
    return _symmetric([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], "rock", "paper", "scissors")


def matching_pennies() -> Game:
    """Player 0 wins 1 from player 1 if the coins match, and loses 1 if not."""
    rows = 2 * np.eye(2) - 1
    return Game([rows, -rows], [("heads", "tails")] * 2)


def prisoners_dilemma() -> Game:
    """Temptation 5, reward 3, punishment 1 and 0 for the betrayed. Defection dominates."""
    return _symmetric([[3, 0], [5, 1]], "cooperate", "defect")


def chicken() -> Game:
    """Swerving pays 6 against a swerve and 2 against a dare; daring pays 7 and 0."""
    return _symmetric([[6, 2], [7, 0]], "swerve", "dare")


def shapley() -> Game:
    """Rock-paper-scissors in which a win pays 1 and all else 0. Fictitious play cycles in it."""
    return _symmetric([[0, 0, 1], [1, 0, 0], [0, 1, 0]], "rock", "paper", "scissors")


def matching_market() -> Game:
    """Two riders (players 0 and 1) and two drivers (2 and 3) each ask for one of the other side.

    A pair is matched if each asks for the other. A first choice pays 1, a second 0.5 and no
    match 0. Rider i prefers driver i, who prefers the other rider, so both matchings are stable.
    """
    payoffs = np.zeros((4, 2, 2, 2, 2))
    for asks in itertools.product(range(2), repeat=4):
        for rider, driver in enumerate(asks[:2]):
            if asks[2 + driver] == rider:
                payoffs[rider][asks] = 1.0 if driver == rider else 0.5
                payoffs[2 + driver][asks] = 0.5 if driver == rider else 1.0
    return Game(payoffs, [("driver 0", "driver 1")] * 2 + [("rider 0", "rider 1")] * 2)


RANDOM: dict[str, type[BaseGame]] = {
    "random": GeneralSum,
    "zero-sum": ZeroSum,
    "identical-interest": IdenticalInterest,
    "stable-matching": RandomMatching,
    "ride-sharing": RandomCongestion,
    "polymatrix": RandomPolymatrix,
}
FROM_DATA = {"stable-matching": Matching, "ride-sharing": Congestion, "polymatrix": Polymatrix}
FIXED = {
    "rock-paper-scissors": rock_paper_scissors,
    "matching-pennies": matching_pennies,
    "prisoners-dilemma": prisoners_dilemma,
    "chicken": chicken,
    "shapley": shapley,
    "matching-market": matching_market,
}
NAMED = RANDOM | FIXED
