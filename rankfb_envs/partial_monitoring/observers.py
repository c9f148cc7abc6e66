"""What a game's signals reveal about its losses (Definitions 3 and 4)."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from rankfb_envs import limits
from rankfb_envs.checks import InputError
from rankfb_envs.partial_monitoring.cells import Cells, Pair
from rankfb_envs.partial_monitoring.game import Game
from rankfb_envs.partial_monitoring.reader import resolve

_RANK_CUT = 1e-11  # singular values below this share of the largest are rounding


class Geometry(Cells):
    """A game's cells, and its signal matrices stacked.

    Attributes:
        signals: A row for each symbol of each action, marking the outcomes that show it.
        owners: Each row's action.
        shown: Each row's symbol.
    """

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.owners, self.shown = _signal_rows(game)
        self.signals = (game.codes[self.owners] == self.shown[:, None]).astype(float)

    def observer(
        self, first: int | str, second: int | str, *, local: bool = False
    ) -> np.ndarray | None:
        """The least-norm v[action, symbol] for which v[k, H[k, m]] sums over k to l_i - l_j at m.

        It uses only the pair's neighbourhood if it can. The result is None if the pair is not
        globally observable or, with `local`, not locally observable.
        """
        i, j = self.game.index(first), self.game.index(second)
        weights = self.weights(i, j, self.neighbourhood(i, j))
        if weights is None and not local:
            weights = self.weights(i, j)
        if weights is None:
            return None
        vectors = np.zeros((self.game.n_actions, self.game.n_symbols))
        vectors[self.owners, self.shown] = weights
        return vectors

    def weights(self, i: int, j: int, actions: Sequence[int] | None = None) -> np.ndarray | None:
        """The least-norm weights on `signals` that give l_i - l_j, from `actions` or from all."""
        if self.originals[i] == self.originals[j]:
            return np.zeros(len(self.signals))
        return self._weights([(i, j)], actions)[0]

    def _weights(self, pairs: Sequence[Pair], actions: Sequence[int] | None) -> list[Any]:
        differences = np.array([self.loss[i] - self.loss[j] for i, j in pairs])
        sizes = abs(differences).max(axis=1, keepdims=True)
        targets, weights = differences / sizes, np.zeros((len(pairs), len(self.signals)))
        rows = slice(None) if actions is None else np.isin(self.owners, actions)
        signals = self.signals[rows]
        if actions is None:
            weights = targets @ self._inverse
        else:
            weights[:, rows] = np.linalg.lstsq(signals.T, targets.T, _RANK_CUT)[0].T
        weights[abs(weights) < 1e-12] = 0.0
        exact = abs(weights[:, rows] @ signals - targets).max(axis=1) <= 10 * self.tolerance
        return [own if fits else None for own, fits in zip(sizes * weights, exact, strict=True)]

    @functools.cached_property
    def observability(self) -> tuple[tuple[str, np.ndarray | None], ...]:
        """For each pair of `neighbours`: "local", "global" or "none", and its `weights`."""
        found = {p: ("local", self.weights(*p, list(self.segment(*p)))) for p in self.neighbours}
        if distant := [pair for pair, (_, weights) in found.items() if weights is None]:
            for pair, weights in zip(distant, self._weights(distant, None), strict=True):
                found[pair] = "none" if weights is None else "global", weights
        return tuple(found.values())

    @functools.cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.pinv(self.signals, _RANK_CUT)


def geometry(game: Any) -> Geometry:
    """The `Geometry` of anything that `game=` accepts. Recent games keep their solved programs."""
    return _checked_geometry(resolve(game))


@functools.lru_cache(maxsize=8)
def _checked_geometry(game: Game) -> Geometry:
    sizes = game.n_actions, game.n_outcomes, len(_signal_rows(game)[0])
    for (name, limit), size in zip(limits.MAX_ANALYSED.items(), sizes, strict=True):
        if size > limit:
            raise InputError(
                f"the game is too large to analyse: it has {size:,} {name}; the limit is {limit:,}"
            )
    return Geometry(game)


def _signal_rows(game: Game) -> tuple[np.ndarray, np.ndarray]:
    keys = np.arange(game.n_actions)[:, None] * game.n_symbols + game.codes
    return np.divmod(np.unique(keys), game.n_symbols)
