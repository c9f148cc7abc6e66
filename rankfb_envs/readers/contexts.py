"""Turning a table's context columns into numbers."""

import numpy as np

from rankfb_envs.checks import InputError, whole
from rankfb_envs.limits import MAX_FEATURES
from rankfb_envs.readers.arrays import check_size
from rankfb_envs.readers.cells import (
    is_missing,
    is_number,
    refuse_twins,
    shows_decimal_comma,
    to_number,
)


def features(cells: list[str]) -> tuple[np.ndarray, list[str]]:
    """A column's numbers, of shape (rows, 1), or its text one-hot, with the sorted texts."""
    kinds = sorted(set(cells))
    numbers = [kind for kind in kinds if is_number(kind)]
    if gaps := {kind for kind in kinds if not kind or (numbers and is_missing(kind))}:
        first = next(row for row, cell in enumerate(cells, 1) if cell in gaps)
        raise InputError(f"the context is missing in round {first}")
    if numbers:
        comma = any(map(shows_decimal_comma, numbers))
        values = {kind: to_number(kind, comma) for kind in kinds}
        return np.array([values[cell] for cell in cells])[:, None], []
    whole("the number of different texts", len(kinds), 1, MAX_FEATURES)
    refuse_twins(kinds)
    check_size("the context", (len(cells), len(kinds)))
    places = {kind: place for place, kind in enumerate(kinds)}
    return np.eye(len(kinds))[[places[cell] for cell in cells]], kinds
