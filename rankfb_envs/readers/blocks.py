"""Reading a table's rows in blocks: with NumPy where it can, and cell by cell where it cannot."""

import math
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rankfb_envs.checks import InputError, brief, whole
from rankfb_envs.limits import MAX_ACTIONS
from rankfb_envs.readers.arrays import check_size
from rankfb_envs.readers.cells import is_date, is_number, is_word, shows_decimal_comma, to_number
from rankfb_envs.readers.columns import SETTLE, describe, find_actions, find_named, is_summary
from rankfb_envs.readers.delimited import Row, split_rows

Columns = Sequence[str | int] | None


class Wanted(NamedTuple):
    """What to take from a table."""

    columns: Columns = None  # of numbers; by default, all that do not label the rows
    context: Columns = None  # further columns, kept as text
    gaps: bool = False  # whether a missing number is NaN, and no error
    indexed: bool = False  # whether the first column names the rows, whatever it holds


class Collector:
    """Collects `values` from the columns at `places`, and `texts` from labels and contexts."""

    def __init__(self, header: list[str] | None, sample: list[Row], wanted: Wanted) -> None:
        if not sample:
            raise InputError("has no rows of numbers")
        self.header, self.wanted, self.first_line = header, wanted, sample[0].line
        self.width = len(header) if header else max(len(row.cells) for row in sample[:2])
        whole("the number of columns", self.width, 1, 2 * MAX_ACTIONS)
        cells = [list(column) for column in zip(*map(self._padded, sample), strict=True)]
        names = header or list(map(str, range(self.width)))
        self.context = (
            []
            if wanted.context is None or wanted.context == []
            else find_named(wanted.context, names)
        )
        if wanted.columns is not None:
            self.places = find_named(wanted.columns, names)
        elif wanted.indexed:
            self.places = list(range(1, self.width))
        else:
            self.places = find_actions(header, cells, self.context)
        self.otherwise = "" if wanted.indexed else f", or {SETTLE}"
        if not self.places:
            hint = "the first column names the rows" if wanted.indexed else SETTLE
            raise InputError(f"has no column of utilities: {hint}")
        for place in set(self.places) & set(self.context):
            raise InputError(f"{describe(header, place)} cannot be both an action and a context")
        self.labelled = 0 not in self.places + self.context
        self.named_rows = wanted.indexed or not any(is_date(x) or is_number(x) for x in cells[0])
        with_commas = (x for place in self.places for x in cells[place] if "," in x)
        self.comma = any(map(shows_decimal_comma, with_commas))
        self.values = array("d")  # grows in place, where joining blocks would double the memory
        self.texts: dict[int, list[str]] = {p: [] for p in [0] * self.labelled + self.context}

    def add_lines(self, lines: list[str], separator: str, first_line: int) -> None:
        plain, cells = lines, None
        if self.comma:  # swapping the marks would change names, so those go cell by cell
            has_names = self.context or (self.labelled and self.named_rows)
            plain = [] if has_names else [x.replace(".", "_").replace(",", ".") for x in lines]
        if not self.wanted.gaps and lines and lines[0].rstrip("\n").endswith(separator):
            plain = [line.rstrip(separator + "\n") for line in plain]  # empty columns at the end
        texts: dict[int, list[str]] = {place: [] for place in self.texts}
        readers: dict[Any, Any] = dict.fromkeys(set(range(self.width)) - set(self.places), len)
        readers |= {place: partial(_keep, kept) for place, kept in texts.items()}
        if self.wanted.gaps and not self.comma:
            readers |= dict.fromkeys(self.places, lambda cell: float(cell or "nan"))
        if any(map(str.strip, plain)):
            with suppress(ValueError):
                delimiter = None if separator == " " else separator
                cells = np.loadtxt(plain, float, None, delimiter, readers, ndmin=2, quotechar='"')
        self.add(cells, texts, split_rows(lines, separator, first_line))

    def add(
        self, cells: np.ndarray | None, texts: dict[int, list[str]], rows: Iterable[Row]
    ) -> None:
        """Take a block's `cells` and `texts` if they are regular, or else parse its `rows`."""
        if cells is not None and self._is_regular(cells, texts[0] if self.labelled else []):
            is_all = self.places == list(range(self.width))
            self.values.frombytes((cells if is_all else cells.take(self.places, axis=1)).tobytes())
            for place, kept in texts.items():
                self.texts[place] += kept
        else:
            for row in rows:
                self._add_row(row)
        check_size("the table", (len(self.values),))

    def _is_regular(self, cells: np.ndarray, labels: list[str]) -> bool:
        if cells.shape[1] != self.width or any(is_summary(x) or x[:2] == "# " for x in labels):
            return False
        if not self.wanted.gaps:
            return bool(np.isfinite(cells).all())
        return not (np.isinf(cells).any() or np.isnan(cells[:, self.places]).all(axis=1).any())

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
                hint = "if it is a name, pass header=True" if on_top else f"mend it{self.otherwise}"
                where = f"line {row.line}, {describe(self.header, place)}"
                raise InputError(f"{where}: {error}; {hint}") from None
        missing = [place for place, x in zip(self.places, numbers, strict=True) if math.isnan(x)]
        if len(missing) == len(numbers):
            return
        if missing and not self.wanted.gaps:
            raise InputError(
                f"line {row.line}, {describe(self.header, missing[0])}: the cell is missing; "
                f"fill it in{self.otherwise}"
            )
        self.values.extend(numbers)
        for place, kept in self.texts.items():
            kept.append(cells[place])

    def _padded(self, row: Row) -> list[str]:
        if len(row.cells) > self.width:
            raise InputError(
                f"line {row.line} has {len(row.cells)} cells, but the table has {self.width} "
                "columns: name every column, and quote any decimal commas"
            )
        return row.cells + [""] * (self.width - len(row.cells))


def _keep(kept: list[str], cell: str) -> int:
    kept.append(cell.strip())
    return 0
