"""The one gate between a user's array-like and the float64 arrays that the kernels take."""

import math
import numbers
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, brief
from rankfb_envs.limits import MAX_CELLS

MAX_DIMENSIONS = 32
_NOT_REAL = {"U": "text", "S": "text", "T": "text", "c": "complex numbers", "M": "dates"}


def real_array(name: str, value: Any, gaps: bool = False) -> np.ndarray:
    """`value` as a fresh, writable, C-ordered float64 array: finite, but for NaN with `gaps`."""
    _check_nested(name, value, _leading_shape(name, value))
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} cannot be made an array: {str(error)[:200]!r}") from None
    check_size(name, array.shape)
    if array.dtype == object:
        for item in array.flat:
            _check_number(name, item)
    elif array.dtype.kind not in "biuf":
        found = _NOT_REAL.get(array.dtype.kind, f"values of type {array.dtype.name}")
        raise InputError(f"{name} must hold real numbers, not {found}")
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            result = np.array(array, dtype=np.float64, order="C")
    except (OverflowError, ValueError):
        raise InputError(f"{name} has a number that float64 cannot hold") from None
    finite = ~np.isinf(result) if gaps else np.isfinite(result)
    if not finite.all():
        index = [int(i) for i in np.unravel_index(finite.argmin(), result.shape)]
        raise InputError(f"{name} must be finite, but has {result[*index]} at index {index}")
    return result


def read_npy(file: Path) -> np.ndarray:
    """A .npy file's 1-D or 2-D array, as a table. Mapping runs no pickle, and trusts no size."""
    try:
        array = np.lib.format.open_memmap(file, "r")
    except Exception as error:  # a damaged header fails in the tokenizer, the parser or np.dtype
        raise InputError(f"is not a whole .npy file of numbers: {str(error)[:99]!r}") from None
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"the array must have 1 or 2 dimensions, none empty, not {array.shape}")
    return np.atleast_2d(real_array("the array", array))


def check_size(name: str, shape: tuple[int, ...]) -> None:
    if math.prod(max(length, 1) for length in shape) > MAX_CELLS:
        raise InputError(f"{name} is too large: the limit is {MAX_CELLS:,} numbers")


def _check_number(name: str, item: Any) -> None:
    if isinstance(item, str | bytes):
        raise InputError(f"{name} must hold real numbers, not text such as {brief(item)}")
    if isinstance(item, list | tuple | np.ndarray):
        raise InputError(f"{name} is ragged: its rows must all have the same length")
    if not isinstance(item, numbers.Real | Decimal | np.bool_):
        raise InputError(f"{name} must hold real numbers, not {type(item).__name__}")


def _is_nested(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | memoryview)


def _leading_shape(name: str, value: Any) -> tuple[int, ...]:
    """The shape that the first item at each depth implies, checked against the limit."""
    shape: tuple[int, ...] = ()
    while _is_nested(value):
        if len(shape) == MAX_DIMENSIONS:
            raise InputError(f"{name} is nested more than {MAX_DIMENSIONS} deep")
        shape += (len(value[: MAX_CELLS + 1] if isinstance(value, range) else value),)
        value = value[0] if value else None
    shape += tuple(getattr(value, "shape", ()))
    check_size(name, shape)
    return shape


def _check_nested(name: str, value: Any, shape: tuple[int, ...]) -> None:
    """Refuse what NumPy would lose (masks) or blow up (text) while it converts."""
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries; fill or remove them")
    if isinstance(value, str | bytes):
        _check_number(name, value)
    nested = _is_nested(value)
    if nested and shape and not isinstance(value, range) and len(value) == shape[0]:
        if len(shape) > 1 or not set(map(type, value)) <= {float, int}:
            for item in value:
                _check_nested(name, item, shape[1:])
    elif (_leading_shape(name, value) if nested else tuple(getattr(value, "shape", ()))) != shape:
        raise InputError(f"{name} is ragged: its rows must all have the same length")
