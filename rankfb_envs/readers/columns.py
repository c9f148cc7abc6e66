"""Which columns are actions. What could be an action or something else is refused."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import filterfalse, pairwise

import numpy as np

from rankfb_envs.checks import InputError, brief
from rankfb_envs.readers.cells import is_date, is_missing, is_number, is_word

_SUMMARIES = "(grand |sub)?totals?:?|sum|mean|median|average|avg|all|overall"
is_summary = re.compile(_SUMMARIES, re.I).fullmatch
_names_summary = re.compile(rf"(?<![a-z])({_SUMMARIES})(?![a-z])", re.I).search
_is_unnamed = re.compile(r"|Unnamed: \d++(\.\d++)?|\.\.\.1").fullmatch
_COUNTERS = (
    r"(round|(time)?step|index|idx|id|row|period|trial|iter(ation)?|episode|epoch|year|quarter"
    r"|month|week|day|hour|minute|date|time(stamp)?|ts)s?([ _.]?(id|no|number))?|(?-i:t)|#|no|nr"
)
_is_counter = re.compile(_COUNTERS, re.I).fullmatch
_is_id = re.compile(rf"{_COUNTERS}|seed|run|fold|user|.*([ _.]id|(?-i:[a-z]I[dD]))", re.I).fullmatch
_is_clock = re.compile(r"(?-i:t)|ts|time(stamp)?|elapsed", re.I).fullmatch
SETTLE = "name the actions with columns=[...]"


def labels_rows(name: str | None, cells: list[str], leading: bool) -> bool:
    """Whether a column holds dates, an index or a counter. `name` is None without a header."""
    if name is not None and _is_unnamed(name) and (leading or all(map(is_missing, cells))):
        return True
    if all(map(is_date, filter(is_number, cells))):
        return any(map(is_date, cells)) or (leading and any(map(is_word, cells)))
    if not (name and _is_counter(name)):
        return False
    numbers = list(filter(is_number, cells))
    counts = [float(cell) for cell in numbers if re.fullmatch(r"\d++(\.0*+)?", cell)]
    rising = len(counts) == len(numbers) > 1 and all(a < b for a, b in pairwise(counts))
    return rising and (leading or counts[-1] > 1)


def find_actions(
    header: list[str] | None, columns: list[list[str]], context: list[int]
) -> list[int]:
    """The places of the columns that are neither labels nor `context`, from their first cells."""
    actions = []
    for place, cells in enumerate(columns):
        name = header[place] if header else None
        if place not in context and not labels_rows(
            name, cells, place == 0 or "Unnamed: 0" in (name or "")
        ):
            actions.append(place)
    for place in [0] * (0 not in context) + actions:
        if any(map(is_number, columns[place])):
            continue
        if not (words := list(filter(is_word, columns[place]))):
            continue
        label = describe(header, place)
        if len(set(words)) < len(words) and len(set(actions) - {place}) == 1:
            raise InputError(f"{label} repeats names, as in a long table: give each its own column")
        if place in actions:
            raise InputError(f"{label} holds text, such as {brief(words[0])}: {SETTLE}")
    if header and (unnamed := [place for place in actions if not header[place]]):
        raise InputError(f"column {unnamed[0] + 1} has values but no name: {SETTLE}")
    return actions


def find_named(wanted: Sequence[str | int], names: list[str]) -> list[int]:
    """The places of the `wanted` columns, in that order."""
    if isinstance(wanted, str) or not hasattr(wanted, "__len__") or not len(wanted):
        raise InputError(f"columns must be a list of names, not {brief(wanted)}")
    places = {name: place for place, name in enumerate(names)}
    asked = [str(name).strip() for name in wanted]
    for name in filterfalse(places.__contains__, asked):
        nearest = get_close_matches(name[:100], names[:1000], n=1)
        hint = f"Did you mean {brief(nearest[0])}?" if nearest else f"There are {brief(names)}."
        raise InputError(f"unknown column {brief(name)}. {hint}")
    found = [places[name] for name in asked]
    chosen = {names[place] for place in found}
    if not len(found) == len(chosen) == sum(name in chosen for name in names):
        raise InputError(f"columns={brief(wanted)} repeats a name, or the header does")
    return found


def describe(header: list[str] | None, place: int) -> str:
    return f"column {place + 1}" + (f" ({brief(header[place])})" if header else "")


def refuse_doubtful(values: np.ndarray, header: list[str] | None, places: list[int]) -> None:
    """Refuse a column that may be an id, a time, a total or a count on another scale."""
    sample = _Sample(values, [header[place] if header else "" for place in places])
    doubts = {
        "an id": sample.ids,
        "a time": sample.clocks,
        "an id or a count on another scale": sample.giants,
        "a total": sample.totals,
    }
    for doubt, find in doubts.items():
        for at in find():
            raise InputError(f"{describe(header, places[at])} may be {doubt}: {SETTLE}")


class _Sample:
    """The first rounds of two or more columns. Each method yields the columns that it suspects."""

    def __init__(self, values: np.ndarray, names: list[str]) -> None:
        self.names, self.columns = names, np.nan_to_num(values[:1000]).T
        self.rounds, self.steps = self.columns.shape[1], np.diff(self.columns)
        self.sizes = abs(self.columns).max(axis=1)
        self.whole = (self.columns == self.columns.round()).all(axis=1)
        self.integers = self.whole & (self.sizes > 1)  # and not just flags

    def ids(self) -> Iterator[int]:
        """Integers that count 1, 2, 3, ..., or that have an id's name and behave like one."""
        among_fractions = not self.whole.all()
        for at in np.flatnonzero(self.integers).tolist():
            column, steps = self.columns[at], self.steps[at]
            counts = self.rounds > (2 if column[0] <= 1 else 3) and (steps == 1).all()
            if counts and (among_fractions or at == 0):
                yield at
            elif _is_id(self.names[at]):
                creeps = self.rounds > 4 and np.isin(steps, (0, 1)).mean() > 0.75
                if among_fractions or creeps or len(set(column)) == self.rounds:
                    yield at

    def clocks(self) -> Iterator[int]:
        """Rising fractions that have a clock's name."""
        rising = ~self.whole & (self.steps > 0).all(axis=1) & (self.rounds > 1)
        return (at for at in np.flatnonzero(rising).tolist() if _is_clock(self.names[at]))

    def giants(self) -> Iterator[int]:
        """Columns far above the usual one, and integers that are always twice all the others."""
        ordered = np.sort(self.sizes)
        usual = max(ordered[(len(ordered) - 2) // 2], 1)
        leeway = np.where(self.integers, 4 if usual == 1 and self.rounds > 2 else 10, 100)
        if self.rounds > 1:
            yield from np.flatnonzero(self.sizes > leeway * usual).tolist()
        if self.rounds > 3 and len(ordered) > 2:
            above = self.columns.min(axis=1) > 2 * ordered[-2]
            yield from np.flatnonzero(above & self.integers & self.steps.any(axis=1)).tolist()

    def totals(self) -> Iterator[int]:
        """A column named as a summary that looks like one, or any that is one."""
        columns = self.columns
        named = [at for at, name in enumerate(self.names) if _names_summary(name)]
        parts = np.delete(columns, named, axis=0)
        yield from (at for at in named[:5] + named[-5:] if _resembles_total(columns[at], parts))
        total = columns.sum(axis=0)  # twice a sum among the columns, and n times a mean
        nearest = (abs(total - times * columns).max(axis=1).argmin() for times in (2, len(columns)))
        inner = nearest if self.rounds > 4 else ()  # fewer rounds could agree by chance
        for at in (0, len(columns) - 1, *map(int, inner)):
            if self.steps[at].any() and summarises(columns[at], np.delete(columns, at, axis=0)):
                yield at


def _resembles_total(column: np.ndarray, parts: np.ndarray) -> bool:
    """Whether a column tops the others, or is their sum or mean after rounding."""
    return bool(len(parts) > 1 and np.all(column >= parts)) or summarises(column, parts, 0.05)


def summarises(line: np.ndarray, others: np.ndarray, tolerance: float = 1e-9) -> bool:
    """Whether `line` is the sum or the mean of the rows of `others`, and not by mere chance.

    A sum that clearly tops its parts may be off by their rounding.
    """
    if min(others.shape) < 2 or np.isin(line, (-1, 0, 1)).all() or (others[0] == line).all():
        return False
    total, size = np.einsum("ij->j", others), abs(line).max()
    error = abs(line - total).max()
    rounded = len(line) > 2 and error <= size / 50 and error < (size - abs(others).max()) / 10
    return rounded or min(error, abs(line - total / len(others)).max()) <= tolerance * size
