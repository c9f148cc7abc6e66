"""Copying a user's action or observation into the array that kernels read."""

from typing import Any

import numpy as np

from rankfb_envs.checks import IllegalAction, InputError, brief
from rankfb_envs.limits import MAX_K
from rankfb_envs.model.move import Move


class InputBuffer:
    """Checks shape and type, and copies. Kernels check the values, and `refusal` explains them."""

    def __init__(
        self,
        name: str,
        move: Move,
        shape: tuple[int, ...] | None,
        error: type[InputError] = IllegalAction,
    ) -> None:
        self.name, self.move, self.shape, self.error = name, move, shape, error
        self.values, self.bound, self.holds_ids = move.values, move.n_actions, len(move.ids) > 0
        self.largest = max(self.bound, MAX_K)  # a blank or a place may exceed every id
        self.kinds = "iu" if self.holds_ids else "fiu"

    def __reduce__(self) -> tuple[Any, ...]:
        return InputBuffer, (self.name, self.move, self.shape, self.error)

    def put(self, value: Any) -> None:
        if type(value) is not np.ndarray:
            value = _as_array(self.name, value, self.error)
        if value.shape != self.shape:
            wanted = f"have shape {self.shape}" if self.shape else "be one id"
            raise self.error(f"{self.name} must {wanted}, not shape {value.shape}: {brief(value)}")
        if value.dtype.kind not in self.kinds:
            self._check_other_kind(value)
        self.values[...] = value

    def refusal(self, value: Any, fault: str | None = None) -> InputError:
        """The error for a value that was put, and that a kernel found illegal."""
        if fault:
            return self.error(f"{self.name} must {fault}, not {brief(value)}")
        values = np.ravel(value)
        if not self.holds_ids:
            index = int(np.argmin(np.isfinite(values.astype(float))))
            return self.error(f"{self.name} must be finite, but entry {index} is {values[index]}")
        outside = values[~((values >= 0) & (values < self.bound))]
        return self.error(
            f"{self.name} has {outside[0]}, which is out of range: 0 to {self.bound - 1}"
        )

    def _check_other_kind(self, value: np.ndarray) -> None:
        """Let floats stand for ids when they are whole."""
        if value.dtype.kind != "f":
            wanted = "ids" if self.holds_ids else "numbers"
            raise self.error(f"{self.name} must hold {wanted}, not {brief(value)}")
        if not np.all(value == np.floor(value)):
            raise self.error(f"{self.name} must hold whole numbers, not {brief(value)}")
        if not np.all((value >= 0) & (value <= self.largest)):
            raise self.refusal(value)


def put_context(move: Move, context: Any, available: Any) -> None:
    """Show `move` a round's context and available actions. None means zeros, and all of them."""
    if not len(move.context):
        raise InputError("this setting has no context: call act() with no arguments")
    context = _checked("context", context, move.context, 0).astype(float, copy=False)
    available = _checked("available", available, move.available, 1)
    if np.count_nonzero(abs(context) <= 1) < context.size:
        raise InputError(f"context must lie within [-1, 1], not {brief(context)}")
    if np.count_nonzero(available) > np.count_nonzero(available == 1):
        raise InputError(f"available must hold 0 or 1 for each action, not {brief(available)}")
    move.context[...], move.available[...] = context, available


def _checked(name: str, value: Any, like: np.ndarray, default: int) -> np.ndarray:
    array = np.full_like(like, default) if value is None else _as_array(name, value, InputError)
    if array.shape != like.shape:
        raise InputError(f"{name} must have shape {like.shape}, not shape {array.shape}")
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold numbers, not {brief(value)}")
    return array


def _as_array(name: str, value: Any, refusal: type[InputError]) -> np.ndarray:
    try:
        return np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise refusal(f"{name} is not an array of numbers: {brief(value)}") from error
