"""The tables that define a game, lined up by the names of their rows and columns."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rankfb_envs import readers
from rankfb_envs.checks import InputError, brief
from rankfb_envs.readers.cells import is_number

Names = tuple[str, ...] | None


class Grid(NamedTuple):
    """A table called `label` in messages. An array's `rows` and `columns` have no names."""

    label: str
    values: np.ndarray
    rows: Names = None
    columns: Names = None

    def transposed(self) -> "Grid":
        return Grid(self.label, self.values.T, self.columns, self.rows)


def is_named(source: Any) -> bool:
    """Whether `source` is a path, or a data frame that does not just number both its axes."""
    if hasattr(source, "columns"):
        return not (_is_numbered(source.columns) and _is_numbered(getattr(source, "index", ())))
    return isinstance(source, str | os.PathLike)


def _is_numbered(labels: Any) -> bool:
    return not getattr(labels, "name", None) and list(labels) == list(range(len(labels)))


def read_grid(label: str, source: Any, confirmed: bool = False) -> Grid:
    """A file whose first column names the rows, a data frame, or an array with two axes.

    It is `confirmed` if another table must have its rows' names, but as columns.
    """
    if is_named(source):
        if hasattr(source, "rename_axis"):
            source = _indexed(label, source)
        table: Any = readers.read_matrix(source, header=True, indexed=True)
        if isinstance(source, str | os.PathLike):
            _refuse_payoffs_as_names(source, table, confirmed)
        return Grid(label, table.values, tuple(table.row_names), tuple(table.names))
    values = readers.real_array(label, source)
    if values.ndim != 2 or not values.size:
        raise InputError(f"{label} must be a table with rows and columns, not shape {values.shape}")
    return Grid(label, values)


def _refuse_payoffs_as_names(path: Any, table: Any, confirmed: bool) -> None:
    """A file that has no names would lose a row and a column, and still be a game."""
    if not table.corner or (confirmed and not is_number(table.corner)):
        return
    for line, names in [("row", table.names), ("column", table.row_names)]:
        if all(map(is_number, names)):
            raise InputError(
                f"{path}: the first {line} may hold payoffs or names: add a {line} of names or, "
                "if it is one, leave the table's first cell empty"
            )


def _indexed(label: str, frame: Any) -> Any:
    """A pandas frame in which the index, or else a first column of text, names the rows."""
    if not _is_numbered(frame.index):
        return frame.rename_axis(index=[name or "name" for name in frame.index.names])
    if frame.dtypes.iloc[0].kind in "biuf":
        raise InputError(
            f"in {label}, column {brief(frame.columns[0])} may hold payoffs or the rows' names: "
            f"call set_index(column) to name the rows, or to_numpy() to do without names"
        )
    return frame


def line_up(first: Grid, second: Grid, layout: str) -> tuple[Grid, np.ndarray]:
    """`first`, with the names of either, and `second`'s values in the same order.

    `layout` says how `second` should be laid out, for the message if it is not.
    """
    values = second.values
    if first.rows and first.columns and second.rows and second.columns:
        if set(first.rows) == set(second.columns) != set(second.rows) == set(first.columns):
            raise InputError(f"{second.label} has its rows and columns swapped: it needs {layout}")
        rows = positions(first.rows, second.rows, first.label, second.label)
        columns = positions(first.columns, second.columns, first.label, second.label)
        values = values[np.ix_(rows, columns)]
    elif values.shape != first.values.shape:
        raise InputError(f"{second.label} does not fit {first.label}: it needs {layout}")
    named = first._replace(rows=first.rows or second.rows, columns=first.columns or second.columns)
    return named, np.ascontiguousarray(values)


def positions(wanted: Sequence[str], given: Sequence[str], first: str, second: str) -> list[int]:
    """Where each name of the table `first` stands in `second`, which must have the same names.

    Letter case counts only where two names in one table differ by nothing else.
    """
    distinct = all(len(set(map(str.casefold, own))) == len(own) for own in (wanted, given))
    key = str.casefold if distinct else str
    places, known = {key(name): place for place, name in enumerate(given)}, set(map(key, wanted))
    only = {
        first: [name for name in wanted if key(name) not in places],
        second: [name for name in given if key(name) not in known],
    }
    if any(only.values()):
        sides = [f"only {label} has {brief(names)}" for label, names in only.items() if names]
        raise InputError(
            f"{first} and {second} must have the same names, but {' and '.join(sides)}"
        )
    return [places[key(name)] for name in wanted]
