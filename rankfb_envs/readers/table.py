"""Tables of utilities: one row a round, one column an action."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, flag
from rankfb_envs.readers.arrays import read_npy
from rankfb_envs.readers.blocks import Collector
from rankfb_envs.readers.cells import is_date, is_number
from rankfb_envs.readers.columns import SETTLE, find_named, refuse_doubtful, summarises
from rankfb_envs.readers.delimited import Row, find_separator, split_header
from rankfb_envs.readers.files import FilePath, blaming, line_blocks, open_text, reading

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".npy")

_SAMPLE_LINES = 200
Columns = Sequence[str | int] | None


@dataclass(frozen=True, eq=False)
class Table:
    """Float64 `values` of shape (rows, columns), with the header's `names` and the rows' labels."""

    values: np.ndarray
    names: tuple[str, ...] | None
    row_names: tuple[str, ...] | None = None


def read_table(
    path: Any,
    columns: Columns = None,
    *,
    header: bool | None = None,
    encoding: str | None = None,
    gaps: bool = False,
    rounds: bool = True,
) -> Table:
    """Read a .csv, .tsv, .txt or .npy file, or a data frame. Dates and an index are left out.

    Args:
        path: The file or the frame.
        columns: The columns to read, by name. Without a header their names are 0, 1, 2, ...
        header: Whether the first row names the columns.
        encoding: The text's encoding, if it is not UTF-8.
        gaps: Read a missing cell as NaN.
        rounds: False for a matrix or a list, in which no numbers are taken for ids or totals.
    """
    header = None if header is None else flag("header", header)
    if hasattr(path, "columns"):
        with blaming("the data frame"):
            return _finish(_collect_frame(path, columns, gaps), rounds, columns is not None)
    with reading(path, TABLE_SUFFIXES) as file:
        if file.suffix.lower() != ".npy":
            found = _collect_text(file, columns, header, encoding, gaps)
            return _finish(found, rounds, columns is not None)
        values = read_npy(file)
        if columns is not None:
            values = values.take(find_named(columns, [*map(str, range(len(values.T)))]), axis=1)
        return Table(values, None)


def read_list(path: FilePath) -> np.ndarray:
    """Read a table that has one row or one column, as a flat array."""
    values = read_table(path, rounds=False).values
    if 1 not in values.shape:
        raise InputError(f"{Path(path).name}: must hold one row or one column, not {values.shape}")
    return values.ravel()


def _collect_text(
    file: Path, columns: Columns, header: bool | None, encoding: str | None, gaps: bool
) -> Collector:
    with open_text(file, encoding) as text:
        blocks = line_blocks(text)
        head = next(blocks, [])
        while len(head) < 3 and (more := next(blocks, None)):  # very wide rows
            head += more
        separator = find_separator(head[:_SAMPLE_LINES])
        found = Collector(*split_header(head[:_SAMPLE_LINES], separator, header), columns, gaps)
        line = found.first_line
        for block in chain([head[line - 1 :]], blocks):
            found.add_lines(block, separator, line)
            line += len(block)
    return found


def _collect_frame(frame: Any, columns: Columns, gaps: bool) -> Collector:
    """Lines are counted as in the frame's file, where the header is line 1."""
    cells, header = np.asarray(frame), [str(name).strip() for name in frame.columns]
    if hasattr(frame, "index") and (frame.index.dtype.kind == "O" or frame.index.name):
        cells, header = np.column_stack([np.asarray(frame.index, object), cells]), ["", *header]
    rows = (Row(line, [str(cell).strip() for cell in row]) for line, row in enumerate(cells, 2))
    sample = list(islice(rows, _SAMPLE_LINES))
    found = Collector(header, sample, columns, gaps)
    numbers = np.full(cells.shape, 0.0)
    try:
        numbers[:, found.places] = cells[:, found.places]
    except (TypeError, ValueError):
        numbers[:] = np.nan
    found.add(numbers, [*map(str, cells[:, 0])] if found.labelled else [], chain(sample, rows))
    return found


def _finish(found: Collector, rounds: bool, settled: bool) -> Table:
    """Refuse ids and totals. Named columns settle all but a last row that is labelled no round."""
    if not found.values:
        raise InputError("has no rows of numbers")
    values = np.frombuffer(found.values).reshape(-1, len(found.places))
    label = found.labels[-1] if found.labels else "0"
    may_settle = is_number(label)
    with np.errstate(all="ignore"):
        if rounds and not settled and len(found.places) > 1:
            refuse_doubtful(values, found.header, found.places)
        is_round = not rounds or is_date(label) or (settled and may_settle)
        if not is_round and summarises(values[-1], values[:-1]):
            raise InputError(
                f"the last row (round {len(values)}) is a summary, the sum or mean of the others: "
                f"delete it or, if it is a round, {SETTLE if may_settle else 'move it up'}"
            )
    names = tuple(found.header[place] for place in found.places) if found.header else None
    return Table(values, names, tuple(found.labels) or None)
