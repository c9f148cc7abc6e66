"""Tables of numbers: utilities with a row for each round, matrices and lists."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, brief, flag
from rankfb_envs.readers.arrays import check_size, read_npy
from rankfb_envs.readers.blocks import Collector, Columns, Wanted
from rankfb_envs.readers.cells import as_text, is_date, is_number, is_word
from rankfb_envs.readers.columns import SETTLE, describe, find_named, refuse_doubtful, summarises
from rankfb_envs.readers.contexts import features
from rankfb_envs.readers.delimited import Row, find_separator, split_header
from rankfb_envs.readers.files import FilePath, blaming, line_blocks, open_text, opening

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".npy")
AS_PREFERENCES = "give it to RankFB-Dueling-v0 as preferences="

_SAMPLE_LINES, _SAMPLE_CELLS = 200, 50_000


@dataclass(frozen=True, eq=False)
class Table:
    """Float64 `values` of shape (rows, columns), with the header's `names` and the rows' labels.

    `contexts`, if asked for, have a row for each row and a column for each of `feature_names`.
    """

    values: np.ndarray
    names: tuple[str, ...] | None
    row_names: tuple[str, ...] | None = None
    contexts: np.ndarray | None = None
    feature_names: tuple[str, ...] | None = None
    corner: str = ""  # the header's cell above the rows' labels


def read_table(
    path: Any,
    columns: Columns = None,
    *,
    header: bool | None = None,
    encoding: str | None = None,
    context: Columns = None,
) -> Table:
    """Read utilities from a .csv, .tsv, .txt or .npy file, or from a data frame.

    Args:
        path: The file or the frame.
        columns: The actions, by name. Without a header the names are 0, 1, 2, ... The default is
            every column but dates and an index.
        header: Whether the first row names the columns.
        encoding: The text's encoding, if it is not UTF-8.
        context: The columns that describe each round. With them, a missing utility is NaN.
    """
    with opening(path, TABLE_SUFFIXES) as source:
        wanted = Wanted(columns, context, gaps=context is not None)
        return _read(source, wanted, header, encoding, rounds=True)


def read_matrix(
    path: Any,
    *,
    header: bool | None = None,
    encoding: str | None = None,
    indexed: bool = False,
    gaps: bool = False,
) -> Table:
    """Read a table whose rows are not rounds, so that no number is taken for an id or a total.

    With `indexed`, the first column names the rows even if it holds numbers. With `gaps`, a
    missing cell is NaN. Names may not repeat.
    """
    with opening(path, TABLE_SUFFIXES) as source:
        table = _read(source, Wanted(gaps=gaps, indexed=indexed), header, encoding, rounds=False)
        for kind, names in [("column", table.names), ("row", table.row_names)]:
            for name, count in Counter(names).most_common(1):
                if count > 1:
                    raise InputError(f"has more than one {kind} named {brief(name)}")
        return table


def read_list(path: FilePath) -> np.ndarray:
    """Read a table that has one row or one column, as a flat array."""
    with opening(path, TABLE_SUFFIXES) as source:
        values = _read(source, Wanted(), None, None, rounds=False).values
        if 1 not in values.shape:
            raise InputError(f"must hold one row or one column, not shape {values.shape}")
        return values.ravel()


def _read(
    source: Any, wanted: Wanted, header: bool | None, encoding: str | None, rounds: bool
) -> Table:
    if not isinstance(source, Path):
        found = _collect_frame(source, wanted)
    elif source.suffix.lower() != ".npy":
        header = None if header is None else flag("header", header)
        found = _collect_text(source, wanted, header, encoding)
    else:
        return _read_array(source, wanted)
    if not found.values:
        raise InputError("has no rows of numbers")
    values = np.frombuffer(found.values).reshape(-1, len(found.places))
    labels = tuple(found.texts[0]) if found.labelled else None
    names = tuple(found.header[place] for place in found.places) if found.header else None
    if rounds:
        if labels and wanted.columns is None:
            _refuse_rows_of_actions(labels, names, values)
        with np.errstate(all="ignore"):
            _refuse_totals_and_ids(values, found, labels[-1] if labels else "0")
    if wanted.context is None:
        corner = found.header[0] if found.header and labels else ""
        return Table(values, names, labels, corner=corner)
    return Table(values, names, labels, *_contexts(found))


def _read_array(file: Path, wanted: Wanted) -> Table:
    if wanted.context is not None:
        raise InputError("a .npy file has no context: use schedules.Replay(values, contexts=...)")
    values = read_npy(file)
    if wanted.columns is not None:
        values = values.take(find_named(wanted.columns, [*map(str, range(len(values.T)))]), axis=1)
    return Table(values, None)


def _collect_text(
    file: Path, wanted: Wanted, header: bool | None, encoding: str | None
) -> Collector:
    with open_text(file, encoding) as text:
        blocks = line_blocks(text)
        head = next(blocks, [])
        while len(head) < 3 and (more := next(blocks, None)):  # very wide rows
            head += more
        separator = find_separator(head[:_SAMPLE_LINES])
        found = Collector(*split_header(head[:_SAMPLE_LINES], separator, header), wanted)
        line = found.first_line
        for block in chain([head[line - 1 :]], blocks):
            found.add_lines(block, separator, line)
            line += len(block)
    return found


def _collect_frame(frame: Any, wanted: Wanted) -> Collector:
    """Lines are counted as in the frame's file, where the header is line 1."""
    cells, header = np.asarray(frame), [str(name).strip() for name in frame.columns]
    if cells.dtype.kind == "c":
        raise InputError("must hold real numbers, not complex numbers")
    index = getattr(frame, "index", None)
    if index is not None and (index.name or index.dtype.kind == "O"):
        cells, header = np.column_stack([np.asarray(index, object), cells]), ["", *header]
    rows = (Row(line, list(map(as_text, row))) for line, row in enumerate(cells, 2))
    sample = list(islice(rows, min(_SAMPLE_LINES, 3 + _SAMPLE_CELLS // (len(header) + 1))))
    found = Collector(header, sample, wanted)
    texts = {place: list(map(as_text, cells[:, place])) for place in found.texts}
    numbers = None  # unless the chosen cells convert, each is read as text
    with suppress(TypeError, ValueError, OverflowError):
        chosen = np.isin(range(found.width), found.places)
        numbers = np.asarray(cells if chosen.all() else np.where(chosen, cells, 0), float)
    found.add(numbers, texts, chain(sample, rows))
    return found


def _refuse_rows_of_actions(
    labels: tuple[str, ...], names: tuple[str, ...] | None, values: np.ndarray
) -> None:
    width = values.shape[1]
    if len(labels) > 1 and is_word(labels[0]):
        if width == 1:
            raise InputError("has a row for each name, and one action: give each name a column")
        if names and len(labels) == width and set(labels) == set(names):
            raise InputError(f"its rows and columns have the same names: {AS_PREFERENCES}")
    if width == 2 and _are_crossed(labels[:1000], values[:1000, 0].tolist()):
        raise InputError(
            "may be a long table, with a row for each label and id: give each id its own column, "
            f"or {SETTLE}"
        )


def _are_crossed(labels: tuple[str, ...], ids: list[float]) -> bool:
    """Whether labels repeat, and ids do, but no pair of them does."""
    pairs = set(zip(labels, ids, strict=True))
    return len(pairs) == len(ids) >= 2 * max(len(set(labels)), len(set(ids)))


def _refuse_totals_and_ids(values: np.ndarray, found: Collector, last_label: str) -> None:
    """Named columns settle every doubt, but for a last row whose label shows it to be no round."""
    settled, may_settle = found.wanted.columns is not None, is_number(last_label)
    if not settled and len(found.places) > 1:
        refuse_doubtful(values, found.header, found.places)
    is_round = is_date(last_label) or (settled and may_settle)
    if not is_round and summarises(values[-1], values[:-1]):
        raise InputError(
            f"the last row (round {len(values)}) is a summary, the sum or mean of the others: "
            f"delete it or, if it is a round, {SETTLE if may_settle else 'move it up'}"
        )


def _contexts(found: Collector) -> tuple[np.ndarray, tuple[str, ...]]:
    names: list[str] = []
    parts = [np.zeros((len(found.values) // len(found.places), 0))]
    for place in found.context:
        with blaming(describe(found.header, place)):
            part, kinds = features(found.texts[place])
        name = found.header[place] if found.header else str(place)
        names += [f"{name}: {kind}" for kind in kinds] or [name]
        parts.append(part)
        check_size("the context", (sum(part.size for part in parts),))
    return np.hstack(parts), tuple(names)
