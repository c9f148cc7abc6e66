"""Which columns are actions. What could be an action or something else is refused."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rankfb_envs.checks import InputError, brief, choice
from rankfb_envs.readers.cells import is_date, is_missing, is_number, is_word

is_summary = re.compile(r"(grand |sub)?totals?:?|sum|mean|average|avg|all|overall", re.I).fullmatch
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
    cells = [cell for cell in cells if not is_missing(cell)]
    if name is not None and _is_unnamed(name) and (leading or not cells):
        return True
    numbers = [cell for cell in cells if is_number(cell) and not is_date(cell)]
    if not numbers:
        return any(map(is_date, cells)) or (leading and any(map(is_word, cells)))
    counts = [float(cell) for cell in numbers if re.fullmatch(r"\d++(\.0*+)?", cell)]
    rising = len(counts) == len(numbers) > 1 and all(a < b for a, b in pairwise(counts))
    return rising and bool(_is_counter(name or "")) and (leading or counts[-1] > 1)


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
        words, label = list(filter(is_word, columns[place])), describe(header, place)
        if not words or any(map(is_number, columns[place])):
            continue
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
    found = [places[choice("column", str(name).strip(), places)] for name in wanted]
    chosen = {names[place] for place in found}
    if not len(found) == len(chosen) == sum(name in chosen for name in names):
        raise InputError(f"columns={brief(wanted)} repeats a name, or the header does")
    return found


def describe(header: list[str] | None, place: int) -> str:
    return f"column {place + 1}" + (f" ({brief(header[place])})" if header else "")


def refuse_doubtful(values: np.ndarray, header: list[str] | None, places: list[int]) -> None:
    """Refuse a column that may be an id, a total or a count on another scale."""
    values = np.nan_to_num(values[:1000])
    names = [header[place] if header else "" for place in places]
    sizes, whole = abs(values).max(axis=0), (values == values.round()).all(axis=0)
    usual, mixed = max(np.sort(sizes)[(len(sizes) - 2) // 2], 1), not whole.all()
    parts = values[:, [not is_summary(name) for name in names]].T
    for at, (name, column) in enumerate(zip(names, values.T, strict=True)):
        steps, integers = np.diff(column), whole[at] and sizes[at] > 1
        counts = len(steps) > 1 and (at == 0 or mixed) and column[0] <= 1 and (steps == 1).all()
        keys = _is_id(name) and (mixed or len(set(column)) == len(column))
        clock, at_edge = _is_clock(name) and not whole[at], at in (0, len(names) - 1)
        leeway = 100 if not integers else 4 if usual == 1 and len(steps) > 1 else 10
        if (integers and (counts or keys)) or (clock and steps.size and min(steps) > 0):
            doubt = "an id or a time"
        elif steps.size and sizes[at] > leeway * usual:
            doubt = "an id or a count on another scale"
        elif (is_summary(name) and _resembles_total(column, parts)) or (
            at_edge and steps.any() and summarises(column, np.delete(values.T, at, axis=0))
        ):
            doubt = "a total"
        else:
            continue
        raise InputError(f"{describe(header, places[at])} may be {doubt}: {SETTLE}")


def _resembles_total(column: np.ndarray, parts: np.ndarray) -> bool:
    """Whether a column tops the others, or is their sum or mean after rounding."""
    return bool(len(parts) > 1 and np.all(column >= parts)) or summarises(column, parts, 0.05)


def summarises(line: np.ndarray, others: np.ndarray, tolerance: float = 1e-9) -> bool:
    """Whether `line` is the sum or the mean of the rows of `others`, and not by mere chance."""
    if min(others.shape) < 2 or np.isin(line, (-1, 0, 1)).all() or (others[0] == line).all():
        return False
    total, slack = others.sum(axis=0), tolerance * abs(line).max()
    return any(abs(line - total / count).max() <= slack for count in (1, len(others)))
