"""Many copies of a state, laid out so that a loop over the copies reads memory in order.

The copies of each record, and of each array, are the rows of one table.
"""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from rankfb_envs.compiled.state import State


def own_parts(state: State, shared: dict[int, Any], one_thread: bool) -> dict[int, Any]:
    """By id, `state` and the states and arrays under it that each copy needs for itself.

    A state comes after its fields. `shared` gains their constants and, for `one_thread`, scratch.
    """
    parts: dict[int, Any] = {}
    shareable = state.constant_fields + state.scratch_fields * one_thread
    for name, value in vars(state).items():
        if name in shareable or (isinstance(value, np.ndarray) and not value.size):
            shared[id(value)] = value
        elif name in state._fields and id(value) not in shared:
            if isinstance(value, State):
                parts |= own_parts(value, shared, one_thread)
            elif isinstance(value, np.ndarray):
                parts[id(value)] = value
    return parts | {id(state): state}


def replicate(
    parts: dict[int, Any], count: int, shared: dict[int, Any]
) -> Iterator[dict[int, Any]]:
    """For each of `count` copies, a memo for `copy.deepcopy` that holds its copy of `parts`."""
    tables: dict[int, np.ndarray] = {}
    columns: dict[int, list[Any]] = {}
    for key, part in parts.items():
        if isinstance(part, State):
            tables[key], columns[key] = _replicate_state(part, count, tables, columns)
        else:
            tables[key] = np.repeat(part[None], count, axis=0)
            columns[key] = list(tables[key])
    others = [
        (key, name, value)
        for key, part in parts.items()
        for name, value in (vars(part).items() if isinstance(part, State) else ())
        if name != "_address" and id(value) not in parts and id(value) not in shared
    ]
    for replicas in zip(*columns.values(), strict=True):
        memo = shared | dict(zip(columns, replicas, strict=True))
        for key, name, value in others:
            setattr(memo[key], name, copy.deepcopy(value, memo))
        yield memo


def _replicate_state(
    state: State, count: int, tables: dict[int, np.ndarray], columns: dict[int, list[Any]]
) -> tuple[np.ndarray, list[State]]:
    """The copies' records, which point to their own rows of `tables`, and the copies."""
    state._address  # noqa: B018 (it links the virtual methods)
    records = np.repeat(np.asarray(state._ints)[None], count, axis=0)
    own = {name: columns[id(value)] for name, value in vars(state).items() if id(value) in columns}
    for name in own.keys() & state._fields.keys():
        records[:, state._fields[name].offset] = _row_addresses(tables[id(getattr(state, name))])
    own["_address"] = _row_addresses(records).tolist()
    replicas, floats = [], records.view(np.float64)
    for row, values in enumerate(zip(*own.values(), strict=True)):
        replica = object.__new__(type(state))
        object.__setattr__(replica, "_ints", records[row].data)
        object.__setattr__(replica, "_floats", floats[row].data)
        vars(replica).update(vars(state))
        vars(replica).update(zip(own, values, strict=True))
        replicas.append(replica)
    return records, replicas


def _row_addresses(table: np.ndarray) -> np.ndarray:
    return table.ctypes.data + table[0].nbytes * np.arange(len(table))
