"""Sending a callable that has no file, such as a class in a notebook, to a worker."""

import dis
import functools
import inspect
import io
import sys
from collections.abc import Callable
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle
import joblib

from rankfb_envs.compiled import State
from rankfb_envs.compiled.kernels import Kernel

_DERIVED = {"__dict__", "__weakref__", "__slotnames__", "_abc_impl", *State.__annotations__}
_UNSTABLE = {"__firstlineno__", "__annotate_func__", "__annotations_cache__", "__annotations__"}


def pack(factory: Callable[..., Any]) -> tuple[bytes, str]:
    """The callable's pickle, and a digest of its bytecode and the values that it uses.

    A digest of the pickle would not do: that holds line numbers and random tags.
    """
    _Pickler(buffer := io.BytesIO()).dump(factory)
    return buffer.getvalue(), joblib.hash(repr(_outline(factory, {})))


class _Pickler(cloudpickle.Pickler):
    """Sends states and kernels as they were written, to be laid out and compiled on arrival."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Kernel) and _is_importable(value):
            return getattr, (sys.modules[value.__module__], value.function.__qualname__)
        if isinstance(value, Kernel):
            return functools.partial(Kernel, value.function, value.virtual, **value.flags), ()
        if isinstance(value, type) and issubclass(value, State) and not _is_importable(value):
            bare = value.__name__, value.__bases__, {"__module__": value.__module__}
            members = _members(value) | {"__annotations__": inspect.get_annotations(value)}
            return type, bare, members, None, None, _define
        return super().reducer_override(value)


def _define(cls: Any, members: dict[str, Any]) -> None:
    for name, member in members.items():
        setattr(cls, name, member)
        if hasattr(member, "__set_name__"):
            member.__set_name__(cls, name)
    super(cls, cls).__init_subclass__()


def _members(cls: type) -> dict[str, Any]:
    made = _DERIVED | _UNSTABLE | set(cls._fields if issubclass(cls, State) else ())
    return {name: member for name, member in vars(cls).items() if name not in made}


def _outline(value: Any, seen: dict[int, Any]) -> Any:
    """`value` as nested lists of plain values. What can be imported is only named."""
    if value is None or isinstance(value, str | bytes | int | float | complex):
        return value
    if isinstance(value, tuple):
        return [_outline(item, seen) for item in value]
    if id(value) in seen:
        return "seen", seen[id(value)][0]
    seen[id(value)] = len(seen), value
    if isinstance(value, ModuleType) or _is_importable(value):
        return getattr(value, "__module__", ""), value.__name__
    parts = _parts(value)
    return joblib.hash(value) if parts is None else _outline(tuple(parts), seen)


def _is_importable(value: Any) -> bool:
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    if not isinstance(module, str) or not isinstance(name, str) or module == "__main__":
        return False
    return getattr(sys.modules.get(module), name, None) is value


def _parts(value: Any) -> Any:
    """What `value` is made of, or None if it is plain data."""
    match value:
        case list():
            return value
        case set() | frozenset():
            return sorted(value, key=repr)
        case dict():
            return value.items()
        case CodeType():
            return value.co_code, value.co_consts, value.co_names
        case FunctionType():
            used = [value.__globals__.get(name) for name in _global_names(value.__code__)]
            enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
            return value.__code__, value.__defaults__, value.__kwdefaults__, used, enclosed
        case type():
            return value.__bases__, _members(value)
        case functools.partial():
            return value.func, value.args, value.keywords
        case MethodType():
            return value.__func__, value.__self__
        case property() if not isinstance(value, Kernel):
            return value.fget, value.fset
        case functools.cached_property():
            return [value.func]
    if hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    if type(value).__module__ == "dataclasses" or inspect.ismemberdescriptor(value):
        return ()  # generated from members that are already counted
    if not _is_importable(type(value)) and hasattr(value, "__dict__"):
        return type(value), vars(value)
    return None


def _global_names(code: CodeType) -> list[str]:
    names = [op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL"]
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return names + [name for block in inner for name in _global_names(block)]
