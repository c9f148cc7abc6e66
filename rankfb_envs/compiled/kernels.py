"""Kernels: functions that numba compiles on first use, once, to their annotations."""

import functools
import typing
from collections.abc import Callable
from types import MethodType
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock

from rankfb_envs.compiled import building
from rankfb_envs.compiled.cache import Cache
from rankfb_envs.compiled.types import numba_type

Function = TypeVar("Function", bound=Callable[..., Any])

INTERPRETED = bool(numba.config.DISABLE_JIT)


class _Once:
    """A cached property that is computed under numba's lock, and so by one thread only."""

    def __init__(self, compute: Callable[[Any], Any]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, kernel: Any, owner: type | None = None) -> Any:
        if kernel is None:
            return self
        name = self.compute.__name__
        with global_compiler_lock:
            if name not in vars(kernel):
                vars(kernel)[name] = self.compute(kernel)
        return vars(kernel)[name]


class Kernel(property):
    """A function or method that is compiled when first called, from Python or another kernel.

    Kernels allocate nothing, so they are built without reference counting. It is a property so
    that looking a method up, which is a large part of a short call, runs no Python.
    """

    def __init__(self, function: Callable[..., Any], virtual: bool = False, **flags: bool) -> None:
        super().__init__(self._bind_first)
        functools.update_wrapper(self, function)
        self.function, self.virtual, self.flags = function, virtual, flags
        self.owner: type | None = None
        self._cache = Cache(function)

    def __set_name__(self, owner: type, name: str) -> None:
        self.owner = owner

    @property
    def annotated_types(self) -> list[Any]:
        """The numba types of the annotated parameters, and then of the result."""
        hints = typing.get_type_hints(self.function, include_extras=True)
        return [numba_type(annotation) for annotation in hints.values()]

    @functools.cached_property
    def signature(self) -> Any:
        kinds = [numba_type(self.owner)] * bool(self.owner) + self.annotated_types
        if None in kinds or len(kinds) != self.function.__code__.co_argcount + 1:
            raise TypeError(f"{self.function.__qualname__} needs annotations that compile")
        return kinds[-1](*kinds[:-1])

    @_Once
    def body(self) -> building.Code:
        """The LLVM code that compiled callers link in."""
        arguments = self.function, self.signature, self.flags.get("inline", False)
        return self._cache.fetch("body", lambda: building.translate(*arguments))

    @_Once
    def address(self) -> int:
        """Where the machine code starts, for calls through a pointer."""
        return building.address(self._cache.fetch("plain", lambda: building.emit(self.body, False)))

    @_Once
    def dispatcher(self) -> Any:
        """The machine code that Python calls."""
        nogil = self.flags.get("nogil", False)
        code = self._cache.fetch("wrapped", lambda: building.emit(self.body, True, nogil))
        return building.dispatcher(code, self.function, self.signature)

    @_Once
    def unchecked(self) -> Callable[..., Any]:
        """The same without numba's matching of types, for a caller that is sure of them."""
        return self.function if INTERPRETED else self.dispatcher.get_overload(self.signature)

    @_Once
    def _method(self) -> Callable[..., Any]:
        """What Python calls. A method with no arguments has no types to match."""
        return self.unchecked if INTERPRETED or len(self.signature.args) == 1 else self.dispatcher

    def __call__(self, *arguments: Any) -> Any:
        return (self.function if INTERPRETED else self.dispatcher)(*arguments)

    def _bind_first(self, state: Any) -> Any:
        bind = functools.partial(MethodType, self._method)
        super().__init__(bind, doc=self.__doc__)
        return bind(state)


def kernel(function: Function) -> Function:
    """Compile a function, or a method of a `State`."""
    return cast(Function, Kernel(function))


def inline(function: Function) -> Function:
    """Compile a small kernel into each of its callers."""
    return cast(Function, Kernel(function, inline=True))


def loop(function: Function) -> Function:
    """Compile a long-running kernel, during which other threads may run."""
    return cast(Function, Kernel(function, nogil=True))


def virtual(function: Function) -> Function:
    """Declare a method that subclasses override with a `kernel` of the same signature.

    Compiled callers reach it through a pointer, so a loop is compiled once for all subclasses.
    An override compiles only if a state of its class is used, and before any kernel reaches it.
    """
    return cast(Function, Kernel(function, virtual=True))
