"""Schedules made of a user's data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, names_of, real
from rankfb_envs.model.ledger import Units
from rankfb_envs.model.process import Process
from rankfb_envs.model.rows import Cycle, Lottery
from rankfb_envs.readers import real_array
from rankfb_envs.schedules.base import Schedule


class _Recorded(Schedule):
    def __init__(
        self, values: Any, names: Sequence[str] | None, low: float | None, high: float | None
    ) -> None:
        table = real_array("schedule", values)
        if table.ndim not in (1, 2) or table.size == 0:
            raise InputError(
                f"a schedule's array must have shape (actions,) or (rounds, actions), "
                f"not {table.shape}"
            )
        self.low = table.min() if low is None else real("low", low, high=table.min())
        high = table.max() if high is None else real("high", high, low=table.max())
        self.units = Units.spanning(self.low, high)
        self.table = self.units.move_inward(np.atleast_2d(table))
        self.n_actions = self.table.shape[1]
        self.names = None if names is None else names_of(names, self.n_actions)


class Replay(_Recorded):
    """A table with a row of utilities for each round, or one row for every round.

    The table's length is the default horizon. A longer horizon starts it again from the top.
    `low` and `high` state the utilities' range, which is otherwise the table's.
    """

    def __init__(
        self,
        values: Any,
        names: Sequence[str] | None = None,
        low: float | None = None,
        high: float | None = None,
    ) -> None:
        super().__init__(values, names, low, high)
        self.horizon = len(self.table) if len(self.table) > 1 else None

    def process(self, n_actions: int, horizon: int) -> Process:
        return Cycle(self.table)


class Voters(_Recorded):
    """A table with a row of utilities for each kind of voter. Each round draws one voter.

    `counts` gives the voters, or any positive weight, of each row. By default rows weigh the same.
    """

    def __init__(self, values: Any, counts: Any = None, names: Sequence[str] | None = None) -> None:
        super().__init__(values, names, None, None)
        weights = np.ones(len(self.table)) if counts is None else real_array("counts", counts)
        if weights.shape != (len(self.table),) or np.any(weights <= 0):
            raise InputError(f"counts must be {len(self.table)} positive numbers, one for each row")
        self.cumulative = np.cumsum(weights / weights.max())

    def process(self, n_actions: int, horizon: int) -> Process:
        return Lottery(self.table, self.cumulative)
