"""The cell decomposition of a game's losses (Definitions 1 and 2)."""

import functools
from collections.abc import Sequence

import numpy as np

from rankfb_envs.partial_monitoring.game import Game
from rankfb_envs.partial_monitoring.programs import screen, widest

Pair = tuple[int, int]

_ROUNDING = 8 * np.finfo(float).eps
_FIRST_ROWS = 6
_TOLERANCES = 1e-9, 1e-6  # the least, and the most that rounding in the losses can raise it to


class Cells:
    """Which actions are optimal under which laws.

    Only differences of loss rows are used, each scaled to a largest entry of 1. So neither the
    units nor one very costly action changes an answer.
    """

    def __init__(self, game: Game) -> None:
        self.game, self.loss = game, -game.gain
        self._witnesses: dict[tuple[int, ...], np.ndarray] = {}  # a law inside each cell or border

    @functools.cached_property
    def _precision(self) -> np.ndarray:
        """For each two actions, the rounding in their losses, over their difference."""
        sizes = abs(self.loss).max(axis=1)
        gaps = np.array([abs(self.loss - row).max(axis=1) for row in self.loss])
        rounding = _ROUNDING * np.maximum.outer(sizes, sizes)
        return np.divide(rounding, gaps, out=np.ones_like(gaps), where=gaps > rounding)

    @functools.cached_property
    def originals(self) -> tuple[int, ...]:
        """For each action, the first with the same losses: itself, unless it is a duplicate."""
        firsts: list[int] = []
        for action, twin in enumerate(np.argmax(self._precision == 1, axis=1).tolist()):
            firsts.append(action if twin == action else firsts[twin])
        return tuple(firsts)

    @functools.cached_property
    def tolerance(self) -> float:
        """Anything nearer than this to a tie is one."""
        return float(np.clip(self._precision[self._precision < 1].max(initial=0), *_TOLERANCES))

    def excess(self, action: int, others: Sequence[int] | None = None) -> np.ndarray:
        """The rows l_b - l_action, scaled, for each b of `others` that is not a duplicate."""
        same = np.equal(self.originals, self.originals[action])
        chosen = np.arange(len(same)) if others is None else np.array(others, int)
        return _scaled(self.loss[chosen[~same[chosen]]] - self.loss[action])

    def cell(self, action: int | str) -> np.ndarray:
        """The matrix R for which the action's cell is the laws q with R q >= 0."""
        return self.excess(self.game.index(action))

    @functools.cached_property
    def kinds(self) -> tuple[str, ...]:
        """Each action is "strong" (its cell has volume), "degenerate" or "dominated" (empty)."""
        kinds = {}
        for action in set(self.originals):
            rows = self.excess(action)
            slacks = rows.min(axis=0, initial=1.0)  # under each single outcome, which is a law too
            slack, law = slacks.max(), 1.0 * (np.arange(len(slacks)) == slacks.argmax())
            if slack <= self.tolerance:
                slack, law = widest(rows)
            self._witnesses[action,] = law
            weak = "degenerate" if slack >= -self.tolerance else "dominated"
            kinds[action] = "strong" if slack > self.tolerance else weak
        return tuple(kinds[action] for action in self.originals)

    @functools.cached_property
    def strong(self) -> tuple[int, ...]:
        """The strongly Pareto-optimal actions, without duplicates."""
        return tuple(a for a in sorted(set(self.originals)) if self.kinds[a] == "strong")

    @functools.cached_property
    def neighbours(self) -> tuple[Pair, ...]:
        """The pairs i < j of `strong` actions whose cells share a facet."""
        pairs = []
        for place, i in enumerate(self.strong[:-1]):
            rows, inner = self.excess(i, self.strong), self._witnesses[i,]
            beyond = screen(rows, np.arange(place, len(rows)), self.tolerance)
            for row, j in enumerate(self.strong[place + 1 :], place):
                if (outer := beyond.get(row, self._witnesses[j,])) is None:
                    continue
                before, after = rows[row] @ inner, rows[row] @ outer  # guess where they tie
                self._witnesses[i, j] = inner + (outer - inner) * before / (before - after)
                if self._has_law((i, j), np.delete(rows, row, axis=0), rows[[row]]):
                    pairs.append((i, j))
        return tuple(pairs)

    def segment(self, i: int, j: int) -> dict[int, float]:
        """Each action whose losses are a l_i + (1 - a) l_j for an a in [0, 1], with that a."""
        span = self.loss[i] - self.loss[j]
        longest = np.argmax(abs(span))
        offsets = (self.loss - self.loss[j]) / abs(span[longest])
        shares = np.clip(offsets[:, longest] * np.sign(span[longest]), 0, 1)
        errors = abs(offsets - np.outer(shares, offsets[i])).max(axis=1)
        return {int(k): float(shares[k]) for k in np.flatnonzero(errors <= self.tolerance)}

    def neighbourhood(self, first: int | str, second: int | str) -> tuple[int, ...]:
        """The actions whose cells contain C_i ∩ C_j. If that is empty, all do."""
        i, j = self.game.index(first), self.game.index(second)
        if (min(i, j), max(i, j)) in self.neighbours:
            return tuple(self.segment(i, j))
        both = np.vstack([self.excess(i), self.excess(j)])
        return tuple(
            k
            for k in range(self.game.n_actions)
            if self.originals[k] in (self.originals[i], self.originals[j])
            or widest(self.excess(i, [k]), weak=both)[0] <= self.tolerance
        )

    def share_a_point(self, actions: Sequence[int]) -> bool:
        """Whether one law makes all these actions optimal."""
        rows = np.vstack([self.excess(actions[0]), -self.excess(actions[0], actions)])
        return widest(rows)[0] >= -self.tolerance

    def survivors(self, verdicts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the actions in `strong`, and the `neighbours`, that may still be optimal.

        Each row (a, b) of `verdicts` says that a loses strictly less than b.
        """
        known = _scaled(self.loss[verdicts[:, 1]] - self.loss[verdicts[:, 0]])
        alive = {a: a not in verdicts[:, 1] and self._meets((a,), known) for a in self.strong}
        borders = [alive[i] and alive[j] and self._meets((i, j), known) for i, j in self.neighbours]
        return np.array(list(alive.values())), np.array(borders, bool)

    def _meets(self, face: tuple[int, ...], strict: np.ndarray) -> bool:
        """Whether a law inside one cell, or the border of two, makes each `strict` row positive."""
        rivals = [action for action in self.strong if action not in face]
        rows = np.vstack([self.excess(face[0], rivals), strict])
        return self._has_law(face, rows, self.excess(face[0], face[1:]))

    def _has_law(self, face: tuple[int, ...], rows: np.ndarray, level: np.ndarray) -> bool:
        """Whether a law makes `rows` positive and `level` 0. If so it is the face's new witness.

        A few rows often rule it out, so a first program takes those that the old one does worst on.
        """
        slacks = rows @ self._witnesses[face]
        if np.all(slacks > self.tolerance):
            return True
        worst = rows[np.argsort(slacks)[:_FIRST_ROWS]]
        if len(rows) > 4 * _FIRST_ROWS and widest(worst, level=level)[0] <= self.tolerance:
            return False
        slack, law = widest(rows, level=level)
        if slack > self.tolerance:
            self._witnesses[face] = law
        return slack > self.tolerance


def _scaled(rows: np.ndarray) -> np.ndarray:
    return rows / abs(rows).max(axis=1, keepdims=True)
