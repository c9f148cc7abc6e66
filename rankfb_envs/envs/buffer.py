"""Copying a user's action or observation into the array that kernels read."""

from typing import Any

import numpy as np

from rankfb_envs.checks import IllegalAction, InputError, brief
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
        self.kinds = "iu" if self.holds_ids else "fiu"

    def __reduce__(self) -> tuple[Any, ...]:
        return InputBuffer, (self.name, self.move, self.shape, self.error)

    def put(self, value: Any) -> None:
        if type(value) is not np.ndarray:
            value = self._array(value)
        if value.shape != self.shape:
            wanted = f"have shape {self.shape}" if self.shape else "be one id"
            raise self.error(f"{self.name} must {wanted}, not shape {value.shape}: {brief(value)}")
        if value.dtype.kind not in self.kinds:
            self._check_other_kind(value)
        self.values[...] = value

    def refusal(self, value: Any) -> InputError:
        """The error for a value that was put, and that a kernel found illegal."""
        values = np.ravel(value)
        if not self.holds_ids:
            index = int(np.argmin(np.isfinite(values.astype(float))))
            return self.error(f"{self.name} must be finite, but entry {index} is {values[index]}")
        outside = values[~((values >= 0) & (values < self.bound))]
        if len(outside):
            return self.error(
                f"{self.name} has {outside[0]}, which is out of range: 0 to {self.bound - 1}"
            )
        return self.error(f"{self.name} must list every action once, not {brief(value)}")

    def _array(self, value: Any) -> np.ndarray:
        try:
            return np.asarray(value)
        except (ValueError, TypeError, RuntimeError) as error:
            raise self.error(f"{self.name} is not an array of numbers: {brief(value)}") from error

    def _check_other_kind(self, value: np.ndarray) -> None:
        """Let floats stand for ids when they are whole."""
        if value.dtype.kind != "f":
            wanted = "ids" if self.holds_ids else "numbers"
            raise self.error(f"{self.name} must hold {wanted}, not {brief(value)}")
        if not np.all(value == np.floor(value)):
            raise self.error(f"{self.name} must hold whole numbers, not {brief(value)}")
        if not np.all((value >= 0) & (value < self.bound)):
            raise self.refusal(value)
