"""Comparing an answer with a worked case, with the usual mistakes, and with random cases."""

import functools
import textwrap
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.random import Generator

CASES = 12
"""The random cases that a check tries."""


class NotYet(AssertionError):
    """An answer is blank or wrong. The message says how."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback through the checks."""
        return [f"Not yet. {self}"]


def check(function: Callable[[Any, Generator], None]) -> Callable[..., None]:
    """Make `function` a check. An error in the student's own code keeps its traceback.

    In a notebook the random cases are always those of seed 0. `rankfb grade` gives another seed.
    """

    @functools.wraps(function)
    def run(answer: Any, *, seed: int = 0) -> None:
        blank = "Part of this exercise is blank: fill it in, run its cell, then run this check."
        require(answer is not ..., blank)
        try:
            function(answer, np.random.default_rng(seed))
        except NotImplementedError:
            raise NotYet(blank) from None
        print("Correct.")

    return run


def require(holds: Any, message: str) -> None:
    if not holds:
        raise NotYet(message)


def numbers(what: str, value: Any, shape: tuple[int, ...]) -> np.ndarray:
    """`value` as a new array, if it has this shape and is finite."""
    require(value is not None, f"{what} is None. Is a `return` missing?")
    wanted = f"an array of shape {shape}" if shape else "one number"
    try:
        array = np.array(value).astype(float, casting="same_kind")  # so not text, such as "0.5"
    except (TypeError, ValueError):
        raise NotYet(f"{what} should be {wanted}, not {value!r:.80}.") from None
    require(array.shape == shape, f"{what} should be {wanted}, but has shape {array.shape}.")
    require(
        np.isfinite(array).all(),
        f"{what} is {show(array)}. Look for a division by 0 or the logarithm of 0.",
    )
    return array


def compare(
    what: str, value: Any, expected: Any, hint: str, mistakes: Mapping[str, Any] | None = None
) -> None:
    """Require `value` to be `expected`. `mistakes` maps advice to the wrong value that earns it."""
    array = numbers(what, value, np.shape(expected))
    if not close(array, expected):
        matches = (advice for advice, wrong in (mistakes or {}).items() if close(array, wrong))
        advice = next(matches, hint)
        raise NotYet(f"{what} should be {show(expected)}, but is {show(array)}.\n{advice}")


def ask(name: str, answer: Callable[..., Any], *arguments: Any) -> tuple[str, Any]:
    """The call as text, and what it returns. It must leave its arguments as they were."""
    what = f"{name}({', '.join(map(_written, arguments))})"
    given = [own.copy() if isinstance(own, np.ndarray) else own for own in arguments]
    try:
        value = answer(*given)
    except Exception as error:
        error.add_note(f"The check called {what}.")
        raise
    for before, after in zip(arguments, given, strict=True):
        require(
            np.array_equal(before, after),
            f"{name} changes an array that it is given, which later cells still need. Copy it.",
        )
    return what, value


def compare_strictly(what: str, value: Any, expected: Any, hint: str) -> None:
    """As `compare`, and `value` must be of the type that later cells compute with."""
    compare(what, value, expected, hint)
    kind = type(value).__name__
    if np.ndim(expected):
        is_array = type(value) is np.ndarray
        require(is_array, f"{what} is a {kind}. Later cells need an array: use np.array.")
    else:
        require(isinstance(value, Real), f"{what} is a {kind}. Later cells need a plain number.")


def rankings_with(ahead: np.ndarray, rng: Generator) -> np.ndarray:
    """Random rankings in which action a is ahead of the last action if `ahead[row, a]`."""
    keys = np.where(ahead, -1, 1) * rng.uniform(1, 2, ahead.shape)
    keys[:, -1] = 0
    return keys.argsort(axis=1)


def show(value: Any) -> str:
    return str((np.round(np.asarray(value, float), 4) + 0.0).tolist())


def close(array: Any, other: Any) -> bool:
    return bool((abs(array - np.asarray(other)) <= 1e-7 + 1e-4 * np.abs(other)).all())


def _written(argument: Any) -> str:
    is_whole = np.asarray(argument).dtype.kind == "i"
    return textwrap.shorten(str(np.asarray(argument).tolist()) if is_whole else show(argument), 90)
