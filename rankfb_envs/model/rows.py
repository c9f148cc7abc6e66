"""Processes that take each round's utilities from a row of a table."""

import numpy as np

from rankfb_envs.compiled import Floats, FloatTable, Ints, inline, kernel
from rankfb_envs.model.ledger import Ledger
from rankfb_envs.model.process import UNAVAILABLE, Draws


class Rows(Draws):
    """Plays one `row` of `table` in each round, with that row of `contexts`. A subclass says which.

    NaN in the table marks an action that is unavailable.
    """

    table: FloatTable  # on [-1, 1], as `contexts` is
    contexts: FloatTable
    row: int
    constant_fields = ("table", "contexts", "order")

    def __init__(self, table: np.ndarray, contexts: np.ndarray | None = None) -> None:
        contexts = np.zeros((len(table), 0)) if contexts is None else contexts
        super().__init__(table.shape[1], contexts.shape[1], bool(np.isnan(table.sum())))
        self.table = np.require(table, requirements=["C", "W"])
        self.contexts = np.require(contexts, requirements=["C", "W"])

    @inline
    def load(self, row: int) -> None:
        self.row = row
        for action in range(len(self.utility)):
            self.utility[action] = self.table[row, action]
        for feature in range(len(self.context)):
            self.context[feature] = self.contexts[row, feature]
        for action in range(len(self.available)):
            self.available[action] = not np.isnan(self.utility[action])
            if not self.available[action]:
                self.utility[action] = UNAVAILABLE


class Cycle(Rows):
    """The rows that `order` lists, or all from the top. It starts again when it runs out."""

    order: Ints

    def __init__(
        self, table: np.ndarray, order: np.ndarray | None = None, contexts: np.ndarray | None = None
    ) -> None:
        super().__init__(table, contexts)
        self.order = np.arange(len(table)) if order is None else order

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        if ledger.t and len(self.order) == 1:
            return False
        self.load(self.order[ledger.t % len(self.order)])
        return True


class Lottery(Rows):
    """Independent rows, drawn in proportion to weights whose running sums are `cumulative`."""

    cumulative: Floats

    def __init__(
        self, table: np.ndarray, cumulative: np.ndarray, contexts: np.ndarray | None = None
    ) -> None:
        super().__init__(table, contexts)
        self.cumulative = np.require(cumulative, requirements="W")

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        self.load(self.rng.pick(self.cumulative))
        return True
