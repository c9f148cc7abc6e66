"""Processes that take each round's utilities from a row of a table."""

import numpy as np

from rankfb_envs.compiled import Floats, FloatTable, Ints, inline, kernel
from rankfb_envs.model.ledger import Ledger
from rankfb_envs.model.process import Draws


class Rows(Draws):
    """Plays one `row` of `table` in each round. A subclass says which."""

    table: FloatTable  # on [-1, 1]
    row: int
    constants = ("table", "order")

    def __init__(self, table: np.ndarray) -> None:
        super().__init__(table.shape[1])
        self.table = np.require(table, requirements="W")

    @inline
    def load(self, row: int) -> None:
        self.row = row
        for action in range(len(self.utility)):
            self.utility[action] = self.table[row, action]


class Cycle(Rows):
    """The rows that `order` lists, or all from the top. It starts again when it runs out."""

    order: Ints

    def __init__(self, table: np.ndarray, order: np.ndarray | None = None) -> None:
        super().__init__(table)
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

    def __init__(self, table: np.ndarray, cumulative: np.ndarray) -> None:
        super().__init__(table)
        self.cumulative = np.require(cumulative, requirements="W")

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        self.load(self.rng.pick(self.cumulative))
        return True
