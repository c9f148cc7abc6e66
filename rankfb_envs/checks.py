"""The error for bad input, and the checks on options that every layer shares."""

import difflib
import inspect
import math
import numbers
import reprlib
import sys
from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np


class InputError(ValueError):
    """Input that RankFB refuses. The message names the cause, and nothing has changed."""


class IllegalAction(InputError):
    """An action that the environment cannot play."""


class Unsupported(InputError):
    """A setting that an agent cannot use."""


def brief(value: object) -> str:
    """Show a user's value in a message, shortened if it is long."""
    if isinstance(value, int) and abs(value) > 10**40:  # Python refuses to print the longest
        return "a number of more than 40 digits"
    return reprlib.repr(_plain(value))


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def whole(name: str, value: Any, low: int, high: int | None = None) -> int:
    """Return `value` as an int in [low, high]. A whole float such as 1e6 counts."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or not (isinstance(value, numbers.Integral) or float(value).is_integer()):
        raise InputError(f"{name} must be a whole number, not {brief(value)}")
    value = int(value)
    if value < low:
        raise InputError(f"{name} must be at least {low:,}, not {brief(value)}")
    if high is not None and value > high:
        raise InputError(f"{name} must be at most {high:,}, not {brief(value)}")
    return value


def real(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float in [low, high]."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or not abs(_plain(value)) <= sys.float_info.max:
        raise InputError(f"{name} must be a finite number, not {brief(value)}")
    if not low <= value <= high:
        bound = f"at least {low:g}" if value < low else f"at most {high:g}"
        raise InputError(f"{name} must be {bound}, not {brief(value)}")
    return float(value)


def positive(name: str, value: Any, high: float = math.inf) -> float:
    """Return `value` as a finite float in (0, high]."""
    if real(name, value, high=high) <= 0:
        raise InputError(f"{name} must be above 0, not {brief(value)}")
    return float(value)


def flag(name: str, value: Any) -> bool:
    """Return `value` as a bool, refusing text such as "false" that would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {brief(value)}")
    return bool(value)


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`; otherwise suggest the nearest."""
    if isinstance(value, str) and value in choices:
        return value
    nearest = difflib.get_close_matches(str(value)[:100], choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    known = f"Choose from: {', '.join(choices)}." if choices else "There are none."
    raise InputError(f"unknown {name} {brief(value)}.{hint} {known}")


def names_of(given: Any, count: int) -> tuple[str, ...]:
    """Return `given` as the names of `count` actions."""
    if isinstance(given, str) or not isinstance(given, Collection) or len(given) != count:
        raise InputError(f"{count} actions need a list of {count} names, not {brief(given)}")
    return tuple(map(str, given))


def known_options(name: str, given: Iterable[str], taker: Callable[..., Any]) -> None:
    """Refuse any of the `given` keywords that `taker` has no optional parameter for."""
    parameters = inspect.signature(taker).parameters.values()
    optional = [p for p in parameters if p.default is not p.empty or p.kind is p.KEYWORD_ONLY]
    names = [p.name for p in optional if p.name != "seed"]
    for key in given:
        choice(name, key, names)
