"""Compiling a kernel again for states of one shape.

A kernel serves every size and every subclass. Where the same states are stepped very many times,
it pays to tell LLVM their short arrays' lengths and their virtual methods: loops unroll, and
branches that cannot be taken go. The rules, and so the results, stay the same.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from typing import Any, ClassVar

import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from rankfb_envs.compiled import building
from rankfb_envs.compiled.cache import fingerprint
from rankfb_envs.compiled.kernels import INTERPRETED, Kernel
from rankfb_envs.compiled.state import State

_SHORT = 64  # longer arrays keep their lengths open, so that one compilation serves them all


class Shape:
    """What is fixed about some states. `lowering` asks the `current` one, if there is one."""

    current: ClassVar["Shape | None"] = None

    def __init__(self, roots: Sequence[State]) -> None:
        self.states = [state for root in roots for state in _reachable(root)]
        self.body = functools.cache(_translate)

    def length(self, cls: type, name: str, axis: int) -> int | None:
        """An array's length along `axis`, if it is short and the same in every `cls`."""
        return self._agreed(cls, lambda state: _short(getattr(state, name).shape[axis]))

    def override(self, virtual: Any) -> Kernel | None:
        """The kernel behind a virtual method, if it is the same in every state that has it."""
        name = virtual.function.__name__
        return self._agreed(virtual.owner, lambda state: getattr(type(state), name))

    def key(self) -> str | None:
        """A hash of all that those answers rest on, or None if a user's class is among them."""
        facts = set()
        for state in self.states:
            if (source := fingerprint(type(state).__module__)) is None:
                return None
            arrays = (getattr(state, name, None) for name in state._fields)
            shapes = [[*map(_short, own.shape)] for own in arrays if isinstance(own, np.ndarray)]
            facts.add(f"{type(state)} {source} {shapes}")
        return sha256(repr(sorted(facts)).encode()).hexdigest()[:16]

    def _agreed(self, cls: type, ask: Callable[[State], Any]) -> Any:
        answers = {ask(state) for state in self.states if isinstance(state, cls)}
        return answers.pop() if len(answers) == 1 else None


_tailored: dict[tuple[Kernel, str], Any] = {}


@global_compiler_lock
def tailor(method: Any, *models: State) -> Callable[..., Any]:
    """The kernel `method`, `unchecked`, for states that are shaped like `models`.

    Each state that it reaches as one of the models' classes must be shaped so, and must stay so.
    """
    shape = Shape(models)
    key = None if INTERPRETED else shape.key()
    if key is None:
        return method.unchecked

    def build() -> building.Code:
        Shape.current = shape
        try:
            return building.emit(shape.body(method), True, method.flags.get("nogil", False))
        finally:
            Shape.current = None

    if (method, key) not in _tailored:
        code = method._cache.fetch(f"for-{key}", build)
        _tailored[method, key] = building.dispatcher(code, method.function, method.signature)
    return _tailored[method, key].get_overload(method.signature)


def _translate(kernel: Kernel) -> building.Code:
    return building.translate(kernel.function, kernel.signature, kernel.flags.get("inline", False))


def _short(length: int) -> int | None:
    return length if length <= _SHORT else None


def _reachable(state: State) -> Iterator[State]:
    yield state
    for name in state._fields:
        value = getattr(state, name, None)
        for part in value if isinstance(value, tuple) else [value]:
            if isinstance(part, State):
                yield from _reachable(part)
