"""The rows of a vote log, from CSV, JSON or a data frame."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, brief
from rankfb_envs.readers.delimited import split_rows
from rankfb_envs.readers.files import line_blocks, open_text, opening, text_blocks
from rankfb_envs.readers.verdicts import find_layout

VOTE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json")

_HEADER_LINES = 20
_BLOCK_ROWS, _BLOCK_CHARACTERS = 500, 20_000  # a block's cells fit in the processor's cache


@dataclass
class Log:
    """The wanted `columns` of a log. Read either its `rows` or its `blocks`."""

    columns: list[str]
    rows: Iterator[tuple[Any, ...]]
    place: Callable[[], str]  # of the last row that was taken
    quick_blocks: Iterable[list[list[str]]] = ()  # as many as need no parser; `rows` has the rest

    def blocks(self) -> Iterator[Sequence[Sequence[Any]]]:
        """Yield many rows at a time, as a sequence for each column."""
        yield from self.quick_blocks
        while rows := list(islice(self.rows, _BLOCK_ROWS)):
            yield list(zip(*rows, strict=True))


@contextmanager
def open_log(path: Any, columns: Sequence[str] | None, encoding: str | None) -> Iterator[Log]:
    """The rows of a file or a data frame. An error raised inside gains its name."""
    with opening(path, VOTE_SUFFIXES) as source:
        if not isinstance(source, Path):
            yield _open_frame(source, columns)
            return
        with open_text(source, encoding) as text:
            if "json" in source.suffix.lower() and text.read(100).lstrip().startswith("["):
                text.seek(0)
                yield _open_records(_Counted(_parse(text.read()), "vote"), iter, columns)
                return
            text.seek(0)
            if "json" in source.suffix.lower():
                lines = chain.from_iterable(line_blocks(text))
                yield _open_records(_Counted(lines, "line"), _parse_lines, columns)
            else:
                yield _open_csv(text_blocks(text, _BLOCK_CHARACTERS), columns)


def _open_frame(frame: Any, columns: Sequence[str] | None) -> Log:
    names = list(frame.columns)
    chosen = [names[place] for place in _places(names, columns)]
    cells = (np.asarray(frame[name], object).tolist() for name in chosen)
    rows = _Counted(zip(*cells, strict=True), "vote")
    return Log(list(map(str, chosen)), iter(rows), rows.place)


def _open_csv(chunks: Iterator[str], columns: Sequence[str] | None) -> Log:
    head = io.StringIO(next(chunks, ""))
    number, separator, header = _find_header(head, columns)
    places, chunks = _places(header, columns), chain([head.read()], chunks)
    irregular: list[str] = []

    def split_plainly() -> Iterator[list[list[str]]]:
        """Without quotes, and with every row as wide as the header, a split does csv's work."""
        stride = len(header) + 1
        for chunk in chunks:
            marked = chunk.replace("\n", f"{separator}\n{separator}")  # a line's end is a cell
            cells, count = marked.split(separator), (len(marked) - len(chunk)) // 2
            ends = cells[stride - 1 :: stride].count("\n")
            even = ends == count and cells[count * stride :] == [""]
            if '"' in chunk or not even or not all(cells[places[0] : -1 : stride]):
                irregular.append(chunk)
                return
            yield [cells[place:-1:stride] for place in places]

    lines = chain.from_iterable(map(io.StringIO, chain(irregular, chunks)))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows = map(itemgetter(*places), filter(any, reader))
    names = [header[place] for place in places]
    return Log(names, rows, lambda: f"line {number + reader.line_num}", split_plainly())


def _find_header(lines: Iterator[str], columns: Sequence[str] | None) -> tuple[int, str, list[str]]:
    """The first line that some separator splits into the wanted columns, if there is one."""
    for number, line in enumerate(islice(lines, _HEADER_LINES), 1):
        for separator in filter(line.__contains__, ",\t;|"):
            for _, header in split_rows([line[:10_000]], separator, number):
                if find_layout(header, columns):
                    return number, separator, header
    return 0, ",", []


def _open_records(
    items: "_Counted", parse: Callable[[Any], Iterator[Any]], columns: Sequence[str] | None
) -> Log:
    records = parse(items)
    try:
        first: Any = next(records, None)
    except InputError as error:
        raise InputError(f"{items.place()}: {error}") from None
    keys = list(first) if isinstance(first, dict) else []
    chosen = [keys[place] for place in _places(keys, columns)]
    return Log(chosen, map(itemgetter(*chosen), chain([first], records)), items.place)


class _Counted:
    """Items that know how many of them were taken."""

    def __init__(self, items: Iterable[Any], unit: str) -> None:
        self.items, self.unit, self.count = items, unit, 0

    def __iter__(self) -> Iterator[Any]:
        for item in self.items:
            self.count += 1
            yield item

    def place(self) -> str:
        return f"{self.unit} {self.count}"


def _parse_lines(lines: Iterable[str]) -> Iterator[Any]:
    return map(_parse, filter(str.strip, lines))


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON ({getattr(error, 'msg', 'too large')})") from None


def _places(header: Sequence[Any], columns: Sequence[str] | None) -> list[int]:
    if places := find_layout(header, columns):
        return places
    if columns is not None:
        raise InputError(f"has no header with all of the columns {brief(columns)}")
    raise InputError(
        "has no header with model_a, model_b and winner, or left, right and winner: "
        "name its own with columns=[first, second, verdict], or with --column for each"
    )
