"""What one cell of a table holds: a number, a date, a word or nothing."""

import math
import re
from collections.abc import Iterable
from unicodedata import normalize

from rankfb_envs.checks import InputError, brief

is_number = re.compile(
    r"[-+\u2212]?(\d++[.,]?\d*+|[.,]\d++)(e[-+\u2212]?\d++)?(\s?%)?|true|false", re.I
).fullmatch
is_integer = re.compile(r"[-+]?\d{1,300}").fullmatch
is_missing = re.compile(r"|nan|nat|<?na>?|#?n/a|null|none", re.I).fullmatch
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
is_date = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?(?!\d)|\d\d?([-/.])\d\d?\2\d\d(\d\d)?(?!\d)|\d\d?:\d\d(?![.,]\d)"
    r"|(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?$"
    rf"|\d{{4}}(-\d\d$|/\d\d$|[- ]?[qwm]\d|\u5e74)|\d\d?/\d{{4}}$|\d++ days"
    rf"|\d++(st|nd|rd|th|\.)?[- /]?{_MONTH}|{_MONTH}[a-z]*+\.?[- /]\d",
    re.I,
).match
_failed_number = re.compile(r"\W*+\d|[A-Z]{3}\W++\d|[A-Z]{1,2}\W++\d++[.,]\d|#|-?[iI]nf$").match
_may_have_thousands = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}(\s?%)?").fullmatch


def is_word(cell: str) -> bool:
    """Whether the cell is text, and not a failed number such as NaN, #DIV/0! or 5 kg."""
    other = is_number(cell) or is_missing(cell) or is_date(cell) or _failed_number(cell)
    return not other and any(map(str.isalpha, cell))


def shows_decimal_comma(cell: str) -> bool:
    return bool("," in cell and is_number(cell) and not _may_have_thousands(cell))


def to_number(cell: str, decimal_comma: bool) -> float:
    """The cell's value, which is NaN if it is missing."""
    if not is_number(cell):
        if is_missing(cell):
            return math.nan
        raise InputError(f"{brief(cell)} is not a plain number, free of units and separators")
    if ("." if decimal_comma else ",") in cell and _may_have_thousands(cell):
        raise InputError(f"{brief(cell)} may have a thousands separator: save plain decimals")
    if cell.isalpha():
        return float(cell.lower() == "true")
    value = float(cell.replace(",", ".").replace("\u2212", "-").rstrip("%"))
    if math.isinf(value):
        raise InputError(f"{brief(cell)} is too large for float64")
    return value / 100 if cell.endswith("%") else value


def refuse_twins(names: Iterable[str]) -> None:
    """Refuse two names that differ only in letter case or Unicode form."""
    spellings: dict[str, str] = {}
    for name in names:
        if (twin := spellings.setdefault(normalize("NFKC", name).casefold(), name)) != name:
            raise InputError(f"{brief(twin)} and {brief(name)} may be one name: mend or rename one")


def as_text(cell: object) -> str:
    """A frame's or JSON's value, as a CSV file would have it."""
    text = str(cell).strip()
    return "" if not isinstance(cell, str) and is_missing(text) else text
