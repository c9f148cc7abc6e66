"""The rows of a vote log, from CSV, JSON or a data frame."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from rankfb_envs.checks import InputError, brief
from rankfb_envs.readers.delimited import split_rows
from rankfb_envs.readers.files import MAX_LINE_LENGTH, line_blocks, open_text, opening
from rankfb_envs.readers.verdicts import find_layout

VOTE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json")

_HEADER_LINES = 20


@dataclass
class Log:
    """`rows` of `width` cells, which have the wanted `columns` at `places`."""

    columns: list[str]
    places: Sequence[int]
    width: int
    rows: Iterator[Sequence[Any]]
    place: Callable[[], str]  # of the last row that was taken


@contextmanager
def open_log(path: Any, columns: Sequence[str] | None, encoding: str | None) -> Iterator[Log]:
    """The rows of a file or a data frame. An error raised inside gains its name."""
    with opening(path, VOTE_SUFFIXES) as source:
        if not isinstance(source, Path):
            yield _open_frame(source, columns)
            return
        with open_text(source, encoding) as text:
            if "json" in source.suffix.lower():
                yield _open_json(text, columns)
                return
            usual = csv.field_size_limit(MAX_LINE_LENGTH)  # a log may hold whole conversations
            try:
                yield _open_csv(text, columns)
            finally:
                csv.field_size_limit(usual)


def _open_frame(frame: Any, columns: Sequence[str] | None) -> Log:
    names = list(frame.columns)
    chosen = [names[place] for place in _places(names, columns)]
    cells = (np.asarray(frame[name], object).tolist() for name in chosen)
    rows = _Counted(zip(*cells, strict=True), "vote")
    return Log(list(map(str, chosen)), range(len(chosen)), len(chosen), iter(rows), rows.place)


def _open_csv(text: TextIO, columns: Sequence[str] | None) -> Log:
    number, separator, header = _find_header(text, columns)
    places = _places(header, columns)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    names, rows = [header[place] for place in places], filter(any, reader)
    return Log(names, places, len(header), rows, lambda: f"line {number + reader.line_num}")


def _find_header(lines: Iterator[str], columns: Sequence[str] | None) -> tuple[int, str, list[str]]:
    """The first line that some separator splits into the wanted columns, if there is one."""
    for number, line in enumerate(islice(lines, _HEADER_LINES), 1):
        for separator in filter(line.__contains__, ",\t;|"):
            for _, header in split_rows([line[:10_000]], separator, number):
                if find_layout(header, columns):
                    return number, separator, header
    return 0, ",", []


def _open_json(text: TextIO, columns: Sequence[str] | None) -> Log:
    """A list of records, or a record on each line."""
    is_list = text.read(100).lstrip().startswith("[")
    text.seek(0)
    if is_list:
        items = _Counted(_parse(text.read()), "vote")
        records = iter(items)
    else:
        items = _Counted(chain.from_iterable(line_blocks(text)), "line")
        records = map(_parse, filter(str.strip, items))
    try:
        first: Any = next(records, None)
    except InputError as error:
        raise InputError(f"{items.place()}: {error}") from None
    keys = list(first) if isinstance(first, dict) else []
    chosen = [keys[place] for place in _places(keys, columns)]
    rows = map(itemgetter(*chosen), chain([first], records))
    return Log(chosen, range(len(chosen)), len(chosen), rows, items.place)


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
