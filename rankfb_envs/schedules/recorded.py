"""Schedules made of a user's data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, names_of, real, whole
from rankfb_envs.limits import MAX_FEATURES
from rankfb_envs.model.ledger import Units
from rankfb_envs.model.process import Process
from rankfb_envs.model.rows import Cycle, Lottery
from rankfb_envs.readers import real_array
from rankfb_envs.schedules.base import Schedule


class _Recorded(Schedule):
    def __init__(
        self,
        values: Any,
        names: Sequence[str] | None,
        contexts: Any,
        low: float | None = None,
        high: float | None = None,
    ) -> None:
        table = real_array("schedule", values, gaps=contexts is not None)
        if table.ndim not in (1, 2) or table.size == 0:
            raise InputError(
                f"a schedule's array must have shape (actions,) or (rounds, actions), "
                f"not {table.shape}"
            )
        table = np.atleast_2d(table)
        self.contexts = None if contexts is None else _checked_contexts(contexts, table)
        self.n_features = 0 if self.contexts is None else self.contexts.shape[1]
        known = table if contexts is None else table[~np.isnan(table)]
        least, most = known.min(), known.max()
        self.low = least if low is None else real("low", low, high=least)
        self.units = Units.spanning(self.low, most if high is None else real("high", high, most))
        self.table = self.units.move_inward(table)
        self.n_actions = self.table.shape[1]
        self.names = None if names is None else names_of(names, self.n_actions)


def _checked_contexts(given: Any, table: np.ndarray) -> np.ndarray:
    """The contexts, with each feature that leaves [-1, 1] mapped onto it."""
    contexts = real_array("contexts", given)
    if contexts.ndim != 2 or len(contexts) != len(table):
        raise InputError(f"contexts must have shape ({len(table)}, features), not {contexts.shape}")
    whole("the number of features", contexts.shape[1], 0, MAX_FEATURES)
    for row in np.flatnonzero(np.isnan(table).all(axis=1))[:1]:
        raise InputError(f"no action is available in row {row}")
    for feature in contexts.T:
        Units.spanning(feature.min(), feature.max()).move_inward(feature)
    return contexts


class Replay(_Recorded):
    """A table with a row of utilities for each round, or one row for every round.

    The table's length is the default horizon. A longer horizon starts it again from the top.
    `low` and `high` state the utilities' range, which is otherwise the table's. `contexts` has a
    row of features for each round; with it, NaN in `values` marks an action that is unavailable.
    """

    def __init__(
        self,
        values: Any,
        names: Sequence[str] | None = None,
        low: float | None = None,
        high: float | None = None,
        contexts: Any = None,
    ) -> None:
        super().__init__(values, names, contexts, low, high)
        self.horizon = len(self.table) if len(self.table) > 1 else None

    def process(self, n_actions: int, horizon: int) -> Process:
        return Cycle(self.table, contexts=self.contexts)


class Voters(_Recorded):
    """A table with a row of utilities for each kind of voter. Each round draws one voter.

    `counts` gives the voters, or any positive weight, of each row. By default rows weigh the same.
    `contexts` is as in `Replay`.
    """

    def __init__(
        self,
        values: Any,
        counts: Any = None,
        names: Sequence[str] | None = None,
        contexts: Any = None,
    ) -> None:
        super().__init__(values, names, contexts)
        weights = np.ones(len(self.table)) if counts is None else real_array("counts", counts)
        if weights.shape != (len(self.table),) or np.any(weights <= 0):
            raise InputError(f"counts must be {len(self.table)} positive numbers, one for each row")
        self.cumulative = np.cumsum(weights / weights.max())

    def process(self, n_actions: int, horizon: int) -> Process:
        return Lottery(self.table, self.cumulative, self.contexts)
