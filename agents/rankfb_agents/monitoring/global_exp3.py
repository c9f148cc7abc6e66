"""Global-Exp3 (Bartók, 2013)."""

import math
from collections.abc import Sequence

import numpy as np

from rankfb_agents.exponential_weights import draw, exponential_weights
from rankfb_agents.monitoring.base import MonitoringAgent
from rankfb_agents.monitoring.point_local import Atlas
from rankfb_agents.requirements import require
from rankfb_envs.compiled import Floats, FloatTable, IntTable, kernel
from rankfb_envs.feedback.duels import Duels
from rankfb_envs.setting import Setting

_NONE = -1
_GROWTH = 1.1  # of t, between two checks of the point-local game


class GlobalExp3(MonitoringAgent):
    """Exponential weights inside one point-local game at a time: adversarial, easy games.

    It needs no degenerate or duplicate action, and each two touching cells observable from their
    own two actions: l_i - l_j = S_i' u_ij - S_j' u_ji. Duels meet neither need.

    A local step draws I and I' from the weights and plays I. It takes u_Ii from each loss i, and
    adds u_II' / p_I to the loss of I. If the cells do not all share a point, some rounds estimate
    a basis of the loss differences instead, and those say which point-local game to play.
    """

    eta: float
    gamma: float
    beta: float  # the chance of exploring with each member of each basis pair
    halves: FloatTable  # u_ij, [signal row of i, j]
    losses: Floats  # infinite outside the point-local game
    chances: Floats
    rival: int  # I'
    basis: IntTable
    explored: int  # this round's basis pair
    totals: Floats  # the estimated sum of each basis difference
    next_check: float

    def __init__(self, setting: Setting, seed: int | None = None) -> None:
        super().__init__("global-exp3", setting, seed)
        if self.settled:
            return
        self.require_easy("feedexp3")
        flaw = self.flaw("degenerate")
        instead = "rex3" if isinstance(setting.kind, Duels) else "neighborhood-watch"
        require(self.name, not flaw, f"no degenerate or duplicate action, but {flaw}", instead)
        self.atlas = Atlas(self.geometry, self.rescaled(self.geometry.loss))
        self.halves = self._pairwise_observers()
        self.losses, self.chances = np.zeros(len(self.moves)), np.zeros(len(self.moves))
        self.basis, self.totals = self.atlas.basis.copy(), np.zeros(len(self.atlas.basis))
        self.local_game: Sequence[int] = ()
        if self.atlas.epsilon == 0:
            self.next_check = math.inf
            self._enter(self.geometry.strong)
            return
        size, horizon = len(self.basis), setting.horizon
        noise = math.sqrt(math.log(2 * size * horizon**2) / (size * horizon))
        self.beta = min(1 / (4 * size), abs(self.halves).max() * noise / self.atlas.epsilon)
        self._enter(self.atlas.nearest_game(self.atlas.distances(self.atlas.differences.mean(1))))

    def _pairwise_observers(self) -> np.ndarray:
        owners, names = self.geometry.owners, self.geometry.game.actions
        halves = np.zeros((len(owners), len(self.moves)))
        for i, j in self.atlas.touching:
            weights = self.geometry.weights(i, j, [i, j])
            needs = f"{names[i]!r} and {names[j]!r}, whose cells touch, to be observable alone"
            require(self.name, weights is not None, needs, "neighborhood-watch")
            halves[owners == i, j] = np.compress(owners == i, np.asarray(weights))
            halves[owners == j, i] = -np.compress(owners == j, np.asarray(weights))
        return self.rescaled(halves)

    @kernel
    def pick(self) -> int:
        members = 2 * len(self.basis)
        if self.rng.uniform() < members * self.beta:
            self.explored, side = divmod(self.rng.below(members), 2)
            return self.basis[self.explored, side]
        exponential_weights(self.losses, self.eta, self.gamma, self.chances)
        self.explored, self.rival = _NONE, draw(self.rng, self.chances)
        return draw(self.rng, self.chances)

    @kernel
    def update(self, row: int) -> None:
        halves = self.halves[row]
        if self.explored == _NONE:
            for action in range(len(self.losses)):
                self.losses[action] -= halves[action]
            self.losses[self.action] += halves[self.rival] / self.chances[self.action]
        else:
            i, j = self.basis[self.explored, 0], self.basis[self.explored, 1]
            self.totals[self.explored] += (halves[j] - halves[i]) / self.beta  # u_ii is 0
        self.waiting = self.t >= self.next_check

    def resume(self) -> None:
        """Change game if the estimate is within epsilon / 6 of a cell outside this one."""
        rounds = self.t - 1
        self.next_check = _GROWTH * rounds
        centre = self.totals / rounds
        outside = (action for action in self.geometry.strong if action not in self.local_game)
        if any(self.atlas.radius([a], centre) <= self.atlas.epsilon / 6 for a in outside):
            self._enter(self.atlas.nearest_game(self.atlas.distances(centre)))

    def _enter(self, game: Sequence[int]) -> None:
        if game == self.local_game:
            return
        self.local_game, size, horizon = game, len(game), self.setting.horizon
        self.losses[:] = np.inf
        self.losses[list(game)] = 0.0
        self.eta = math.sqrt(math.log(size) / (size * horizon)) / (2 * abs(self.halves).max())
        self.gamma = min(0.5, math.sqrt(size * math.log(size) / horizon))
