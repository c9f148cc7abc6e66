"""Splitting text into cells, and finding the separator and the header in the first lines."""

import csv
from collections.abc import Iterable, Iterator
from statistics import mode
from typing import NamedTuple

from rankfb_envs.checks import InputError
from rankfb_envs.readers.cells import is_date, is_integer, is_number, is_word

SEPARATORS = "\t;|, "  # in order of preference: commas and spaces also occur inside cells


class Row(NamedTuple):
    """A row's line number and its stripped cells, without the empty ones at its end."""

    line: int
    cells: list[str]


def split_rows(lines: Iterable[str], separator: str, first_line: int = 1) -> Iterator[Row]:
    """Yield the rows that are not empty or comments. A separator " " is any run of blanks."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    lines = ("\n" if line.startswith("# ") else line for line in lines)
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), first_line
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells)
            line = first_line + reader.line_num
    except csv.Error:
        raise InputError(f"line {line} has an unclosed quote or an overlong cell") from None


def find_separator(head: list[str]) -> str:
    """The first separator that splits most rows, or else the last, into cells with a number."""
    lines = [line for line in head if any(map(str.isalnum, line)) and not line.startswith("# ")]
    for sample in (lines[-20:], lines[-1:]):
        for separator in filter("".join(sample).__contains__, SEPARATORS):
            rows = [row.cells for row in split_rows(sample, separator)]
            if 2 * sum(len(row) > 1 and any(map(is_number, row)) for row in rows) > len(sample):
                return separator
    return next(filter("".join(lines[-1:]).__contains__, "\t;"), ",")


def split_header(
    head: list[str], separator: str, header: bool | None
) -> tuple[list[str] | None, list[Row]]:
    """The header, if there is one, and the rows below it. Narrower rows above are titles."""
    rows = list(split_rows(head, separator))
    if not rows:
        raise InputError("has no rows of numbers")
    numeric = [row for row in reversed(rows) if any(map(is_number, row.cells))]
    width = mode(len(row.cells) for row in numeric or rows[-1:])
    start = next(i for i, (_, row) in enumerate(rows) if len(row) >= width or is_number(row[0]))
    body, above = rows[start:], rows[start - 1].cells if start else []
    first, index = body[0].cells, [row.cells[0] for row in body]
    if not any(map(is_number, first)) and any([*map(is_word, first), *map(is_date, first[1:])]):
        return (None, body) if header is False else (first, body[1:])
    if header is not False and sum(map(bool, above)) > (not all(map(is_integer, first))):
        # R writes no name above its row names.
        named = head[body[0].line - 1][0] == '"' or is_word(first[0]) or _counts(index, 1)
        return ([""] * (named and len(above) + 1 == width) + above), body
    if header is None and body[0].line > 1 and head[body[0].line - 2].startswith("# "):
        for _, names in split_rows([head[body[0].line - 2][2:]], separator):  # numpy.savetxt's
            if len(names) == width and all(map(is_word, names)):
                return names, body
    if header is None:
        header = len(body) > 1 and _numbers_are_names(body[0], [row.cells for row in body[1:]])
    return (first, body[1:]) if header else (None, body)


def _counts(cells: list[str], start: int) -> bool:
    return cells == [str(start + place) for place in range(len(cells))]


def _numbers_are_names(first: Row, below: list[list[str]]) -> bool:
    """Whether a first row with numbers is a header. One that could be either is refused."""
    corner = first.cells[0]
    skip = not is_number(corner)
    names, index = first.cells[skip:], [row[0] for row in below]
    if is_word(corner) and all(map(is_date, index)):
        return True
    if not names or not all(map(is_integer, names)) or is_date(corner):
        return False
    columns = list(zip(*(row[skip:] for row in below), strict=False))
    fractional = [not any(map(is_integer, column)) for column in columns]
    if (not corner and all(index)) or (_counts(names, 0) and any(fractional)):  # pandas' own
        return True
    ids = [int(name) for name in names]
    sizes = [abs(int(cell)) for column in columns for cell in column if is_integer(cell)]
    pivoted = any(fractional) or (skip and len(ids) > 2 and ids[-1] > max(sizes, default=0))
    apart = min(ids) > 2 * max(sizes, default=1) or (pivoted and ids == sorted(set(ids)))
    if len(ids) > 1 and (apart or _counts(names, 0) or ids[:3] == [1, 2, 3]):
        raise InputError(
            f"line {first.line} ({', '.join(names[:3])}...) may be a header or a round: "
            "say which with header=True or header=False"
        )
    return False
