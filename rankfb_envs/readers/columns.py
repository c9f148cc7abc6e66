"""Which columns are actions. What could be an action or something else is refused."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import filterfalse, pairwise

import numpy as np

from rankfb_envs.checks import InputError, brief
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
    """Refuse a column that may be an id, a total or a count on another scale."""
    columns = np.nan_to_num(values[:1000]).T
    names = [header[place] if header else "" for place in places]
    sizes, whole = abs(columns).max(axis=1), (columns == columns.round()).all(axis=1)
    usual, mixed = max(np.sort(sizes)[(len(sizes) - 2) // 2], 1), not whole.all()
    steps, integers = np.diff(columns), whole & (sizes > 1)
    rounds = columns.shape[1]

    def refuse(doubtful: Iterable[int | np.integer], doubt: str) -> None:
        for at in doubtful:
            raise InputError(f"{describe(header, places[int(at)])} may be {doubt}: {SETTLE}")

    counting = np.flatnonzero(integers & (columns[:, 0] <= 1) & (steps == 1).all(axis=1))
    refuse((at for at in counting if rounds > 2 and (mixed or at == 0)), "an id")
    keys = (at for at in np.flatnonzero(integers) if _is_id(names[at]))
    refuse((at for at in keys if mixed or len(set(columns[at])) == rounds), "an id")
    if rounds > 1:
        rising = np.flatnonzero(~whole & (steps > 0).all(axis=1))
        refuse((at for at in rising if _is_clock(names[at])), "a time")
        leeway = np.where(integers, 4 if usual == 1 and rounds > 2 else 10, 100)
        refuse(np.flatnonzero(sizes > leeway * usual), "an id or a count on another scale")
    summaries = [at for at, name in enumerate(names) if name and is_summary(name)]
    parts = np.delete(columns, summaries, axis=0)
    refuse((at for at in summaries if _resembles_total(columns[at], parts)), "a total")
    edges = (at for at in (0, len(names) - 1) if steps[at].any())
    refuse((at for at in edges if summarises(columns[at], np.delete(columns, at, 0))), "a total")


def _resembles_total(column: np.ndarray, parts: np.ndarray) -> bool:
    """Whether a column tops the others, or is their sum or mean after rounding."""
    return bool(len(parts) > 1 and np.all(column >= parts)) or summarises(column, parts, 0.05)


def summarises(line: np.ndarray, others: np.ndarray, tolerance: float = 1e-9) -> bool:
    """Whether `line` is the sum or the mean of the rows of `others`, and not by mere chance."""
    if min(others.shape) < 2 or np.isin(line, (-1, 0, 1)).all() or (others[0] == line).all():
        return False
    total, slack = others.sum(axis=0), tolerance * abs(line).max()
    return any(abs(line - total / count).max() <= slack for count in (1, len(others)))
