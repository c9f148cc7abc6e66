"""Reading a table's rows in blocks: with NumPy where it can, and cell by cell where it cannot."""

import math
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, brief, whole
from rankfb_envs.limits import MAX_ACTIONS
from rankfb_envs.readers.arrays import check_size
from rankfb_envs.readers.cells import is_date, is_number, is_word, shows_decimal_comma, to_number
from rankfb_envs.readers.columns import SETTLE, describe, find_actions, find_named, is_summary
from rankfb_envs.readers.delimited import Row, split_rows


class Collector:
    """Collects the chosen columns' `values` and the rows' `labels`. `sample` is the first rows."""

    def __init__(
        self,
        header: list[str] | None,
        sample: list[Row],
        columns: Sequence[str | int] | None,
        gaps: bool,
    ) -> None:
        if not sample:
            raise InputError("has no rows of numbers")
        self.header, self.gaps = header, gaps
        self.width = len(header) if header else max(len(row.cells) for row in sample[:2])
        whole("the number of columns", self.width, 1, 2 * MAX_ACTIONS)
        cells = [list(column) for column in zip(*map(self._padded, sample), strict=True)]
        names = header or list(map(str, range(self.width)))
        self.places = find_actions(header, cells) if columns is None else find_named(columns, names)
        if not self.places:
            raise InputError(f"has no column of utilities: {SETTLE}")
        self.labelled = 0 not in self.places
        self.named_rows = not any(is_date(cell) or is_number(cell) for cell in cells[0])
        self.comma = any(any(map(shows_decimal_comma, cells[place])) for place in self.places)
        self.first_line = sample[0].line
        self.values = array("d")  # grows in place, where joining blocks would double the memory
        self.labels: list[str] = []

    def add_lines(self, lines: list[str], separator: str, first_line: int) -> None:
        plain = lines
        if self.comma:
            plain = [line.replace(".", "_").replace(",", ".") for line in lines]
        if lines and lines[0].rstrip("\n").endswith(separator):  # empty columns at the end
            plain = [line.rstrip(separator + "\n") for line in plain]
        labels: list[str] = []

        def keep(label: str) -> int:
            labels.append(label.strip())
            return 0

        skipped: dict[Any, Any] = dict.fromkeys(set(range(self.width)) - set(self.places), len)
        skipped |= {0: keep} if self.labelled else {}
        cells = None
        if any(map(str.strip, plain)):
            with suppress(ValueError):
                delimiter = None if separator == " " else separator
                cells = np.loadtxt(plain, float, None, delimiter, skipped, ndmin=2, quotechar='"')
        self.add(cells, labels, split_rows(lines, separator, first_line))

    def add(self, cells: np.ndarray | None, labels: list[str], rows: Iterable[Row]) -> None:
        """Take a block's `cells` and `labels` if they are regular, or else parse its `rows`."""
        regular = cells is not None and cells.shape[1] == self.width and np.isfinite(cells).all()
        if cells is None or not regular or any(is_summary(x) or x[:2] == "# " for x in labels):
            for row in rows:
                self._add_row(row)
        else:
            self.values.frombytes(cells.take(self.places, axis=1).tobytes())
            self.labels += labels
        check_size("the table", (len(self.values),))

    def _add_row(self, row: Row) -> None:
        cells, numbers = self._padded(row), []
        if self.labelled and (is_summary(cells[0]) or (is_word(cells[0]) and not self.named_rows)):
            raise InputError(
                f"line {row.line} is a summary or a note, {brief(cells[0])}: delete it"
            )
        for place in self.places:
            try:
                numbers.append(to_number(cells[place], self.comma))
            except InputError as error:
                on_top = row.line == self.first_line and not self.header
                hint = "if it is a name, pass header=True" if on_top else f"mend it, or {SETTLE}"
                where = f"line {row.line}, {describe(self.header, place)}"
                raise InputError(f"{where}: {error}; {hint}") from None
        missing = [place for place, x in zip(self.places, numbers, strict=True) if math.isnan(x)]
        if len(missing) == len(numbers):
            return
        if missing and not self.gaps:
            raise InputError(
                f"line {row.line}, {describe(self.header, missing[0])}: the cell is missing; "
                f"fill it in, or {SETTLE}"
            )
        self.values.extend(numbers)
        self.labels += cells[: self.labelled]

    def _padded(self, row: Row) -> list[str]:
        if len(row.cells) > self.width:
            raise InputError(
                f"line {row.line} has {len(row.cells)} cells, but the table has {self.width} "
                "columns: name every column, and quote any decimal commas"
            )
        return row.cells + [""] * (self.width - len(row.cells))
