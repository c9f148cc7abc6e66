"""States: objects whose annotated fields Python and compiled code share."""

import functools
import inspect
import zlib
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numba import types

from rankfb_envs.compiled.kernels import INTERPRETED, Kernel
from rankfb_envs.compiled.types import StatesType, StateType, numba_type


class Field(NamedTuple):
    """A field's numba type, and the first of its 8-byte words in the record."""

    type: Any
    offset: int


class State:
    """An object that kernels read and write in place.

    A field is a class annotation: `int`, `float`, `bool`, an array from `compiled.types`, another
    `State`, or `tuple[SomeState, ...]`. Numbers live in a record of 8-byte words, and start at 0.
    The record also points to the arrays and states, which Python owns and only Python replaces.
    A subclass's record extends its base's. Other attributes are ordinary Python.
    Share a state, never an array that is written: not every pickler keeps arrays shared.
    """

    __slots__ = ("__dict__", "__weakref__", "_floats", "_ints", "_pointers")
    constant_fields: ClassVar[tuple[str, ...]] = ()  # nothing writes these, so replicas share them
    scratch_fields: ClassVar[tuple[str, ...]] = ()  # these hold nothing between calls
    _fields: ClassVar[dict[str, Field]] = {}
    _slots: ClassVar[dict[str, int]] = {}  # the word that points to each virtual method
    _size: ClassVar[int] = 0
    _numba_type_: ClassVar[StateType]
    _ints: Any  # the record, seen as integers and as floats
    _floats: Any

    def __init_subclass__(cls) -> None:
        cls._fields, cls._slots = dict(cls._fields), dict(cls._slots)
        valued = [name for name, own in vars(cls).items() if isinstance(own, int | float) and own]
        for name, annotation in inspect.get_annotations(cls).items():
            if isinstance(annotation, str) and _defines_kernels(cls):
                raise TypeError(f"{cls.__name__}.{name}: a field's annotation cannot be text")
            if name not in cls._fields and _defines_kernels(cls) and numba_type(annotation):
                cls._add_field(name, numba_type(annotation))
        for name in cls._fields.keys() & valued:
            raise TypeError(f"{cls.__name__}.{name}: a field starts at 0, so assign it in __init__")
        for name, member in list(vars(cls).items()):
            inherited = getattr(super(cls, cls), name, None)
            if isinstance(inherited, Kernel):
                _check_override(f"{cls.__name__}.{name}", member, inherited, name in cls._slots)
            if isinstance(member, Kernel) and member.virtual and name not in cls._slots:
                cls._slots[name] = cls._size
                cls._size += 1
        layout = zlib.crc32(repr((cls._fields, cls._slots)).encode())
        cls._numba_type_ = StateType(f"{cls.__module__}.{cls.__qualname__}.{layout:x}")
        StateType.classes[cls._numba_type_.name] = cls

    @classmethod
    def _add_field(cls, name: str, kind: Any) -> None:
        cls._fields[name] = Field(kind, cls._size)
        if isinstance(kind, types.Number | types.Boolean):
            setattr(cls, name, _number_property(kind, cls._size))
        cls._size += 1 + getattr(kind, "ndim", isinstance(kind, StatesType))

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        state, record = super().__new__(cls), np.zeros(cls._size + 1, np.int64)
        object.__setattr__(state, "_ints", record.data)
        object.__setattr__(state, "_floats", record.view(np.float64).data)
        return state

    @functools.cached_property
    def _address(self) -> int:
        """Where the record is. Asking links the virtual methods, so none compiles before then."""
        for name, slot in {} if INTERPRETED else self._slots.items():
            self._ints[slot] = getattr(type(self), name).address
        return _address_of(self._ints.obj)

    def __setattr__(self, name: str, value: Any) -> None:
        kind, offset = self._fields.get(name, (None, 0))
        if isinstance(kind, StateType):
            self._ints[offset] = _checked_state(name, value, kind)._address
        elif isinstance(kind, StatesType):
            value = tuple(_checked_state(name, item, kind.item) for item in value)
            addresses = np.array([item._address for item in value], np.int64)
            object.__setattr__(
                self, "_pointers", getattr(self, "_pointers", {}) | {name: addresses}
            )
            self._point_to(addresses, offset)
        elif isinstance(kind, types.Array):
            self._point_to(_checked_array(name, value, kind), offset)
        object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        if name in self._fields:
            raise TypeError(f"kernels point to {name}, so it can be replaced but not deleted")
        object.__delattr__(self, name)

    def _point_to(self, array: np.ndarray, offset: int) -> None:
        for word, number in enumerate((_address_of(array), *array.shape), offset):
            self._ints[word] = number

    def __getstate__(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self._fields if hasattr(self, name)}
        return fields | {name: value for name, value in vars(self).items() if name != "_address"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            if isinstance(value, np.ndarray) and not _is_own_memory(value):
                value = value.copy()
            setattr(self, name, value)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return State.__new__, (type(self),), self.__getstate__()


def _defines_kernels(cls: type) -> bool:
    """A user's plain subclass keeps its annotations to itself."""
    return State in cls.__bases__ or any(isinstance(m, Kernel) for m in vars(cls).values())


def _check_override(name: str, member: Any, inherited: Kernel, virtual: bool) -> None:
    if not (virtual and isinstance(member, Kernel)):
        raise TypeError(f"{name}: only a kernel can override a kernel, and only a virtual one")
    if member.annotated_types != inherited.annotated_types:
        raise TypeError(f"{name} must keep the signature that it overrides")


def _number_property(kind: Any, offset: int) -> property:
    def set_float(state: State, value: float) -> None:
        state._floats[offset] = value

    def set_int(state: State, value: int) -> None:
        state._ints[offset] = int(value)

    if kind == types.float64:
        return property(lambda state: state._floats[offset], set_float)
    if kind == types.boolean:
        return property(lambda state: state._ints[offset] != 0, set_int)
    return property(lambda state: state._ints[offset], set_int)


def _is_own_memory(array: np.ndarray) -> bool:
    """False if a loader left `array` read-only, or in a buffer that the original may share."""
    owner = array if array.base is None else array.base
    return array.flags.carray and type(owner) is np.ndarray and owner.flags.owndata


def _address_of(array: np.ndarray) -> int:
    return array.__array_interface__["data"][0]


def _checked_state(name: str, value: Any, kind: StateType) -> State:
    if not isinstance(value, kind.cls):
        raise TypeError(f"{name} must be a {kind.cls.__name__}")
    return value


def _checked_array(name: str, value: Any, kind: Any) -> np.ndarray:
    fits = isinstance(value, np.ndarray) and value.ndim == kind.ndim and value.flags.carray
    if not fits or value.dtype != kind.dtype.name:
        raise TypeError(f"{name} must be a writable {kind}")
    return value
