"""Teach numba to pass states, read and write their fields, and call their methods."""

import functools
import inspect
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global, signature
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from rankfb_envs.checks import InputError
from rankfb_envs.compiled.building import Body
from rankfb_envs.compiled.cache import is_ours
from rankfb_envs.compiled.kernels import Kernel
from rankfb_envs.compiled.tailoring import Shape
from rankfb_envs.compiled.types import StatesType, StateType

_WORD = ir.IntType(64)
_POINTER = _WORD.as_pointer()


@register_model(StateType)
@register_model(StatesType)
class _PointerModel(models.PrimitiveModel):
    """A state is its record's address; a tuple is the address of its (data, length) words."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _POINTER)


def _word(builder: Any, record: Any, offset: Any, held: Any) -> Any:
    """A pointer to one word of a record, as a pointer to `held`."""
    index = _WORD(offset) if isinstance(offset, int) else offset
    return builder.bitcast(builder.gep(record, [index], inbounds=True), held.as_pointer())


def _fixed(builder: Any, record: Any, offset: Any, held: Any) -> Any:
    """Load a word that no kernel writes, which lets LLVM move the load out of loops."""
    value = builder.load(_word(builder, record, offset, held))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _interned(c: Any, text: str) -> Any:
    """A Python string that is made once. A new one for each call would miss Python's caches."""
    builder, kind = c.builder, c.pyapi.pyobj
    held = cgutils.add_global_variable(builder.module, kind, builder.module.get_unique_name(text))
    held.linkage, held.initializer = "internal", kind(None)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(held))):
        made = ir.FunctionType(kind, [c.pyapi.cstring])
        intern = cgutils.get_or_insert_function(builder.module, made, "PyUnicode_InternFromString")
        builder.store(
            builder.call(intern, [c.context.insert_const_string(builder.module, text)]), held
        )
    return builder.load(held)


@unbox(StateType)
def _unbox_state(kind: StateType, state: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr(state, _interned(c, "_address"))
    record = cgutils.alloca_once(c.builder, _POINTER, zfill=True)
    failed = cgutils.is_null(c.builder, address)
    with c.builder.if_then(c.builder.not_(failed), likely=True):
        c.builder.store(c.builder.bitcast(c.pyapi.long_as_voidptr(address), _POINTER), record)
        c.pyapi.decref(address)
    return NativeValue(c.builder.load(record), is_error=failed)


@lower_cast(StateType, StateType)
def _as_base(context: Any, builder: Any, source: Any, target: Any, record: Any) -> Any:
    return record


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StateType

    def generic_resolve(self, kind: StateType, name: str) -> Any:
        if name in kind.cls._fields:
            return kind.cls._fields[name].type
        method = getattr(kind.cls, name, None)
        if isinstance(method, Kernel):
            return types.BoundFunction(_template(method, kind.cls._slots.get(name)), kind)
        return None


@lower_getattr_generic(StateType)
def _read_field(context: Any, builder: Any, kind: StateType, record: Any, name: str) -> Any:
    field, offset = kind.cls._fields[name]
    if not (isinstance(field, types.Number | types.Boolean) or is_ours(context.fndesc.modname)):
        message = f"{kind.cls.__name__}.{name} was never assigned: assign it in __init__"
        unset = cgutils.is_null(builder, _fixed(builder, record, offset, _POINTER))
        with cgutils.if_unlikely(builder, unset):
            context.call_conv.return_user_exc(builder, InputError, (message,))
    if isinstance(field, StateType):
        return _fixed(builder, record, offset, _POINTER)
    if isinstance(field, StatesType):
        return _word(builder, record, offset, _WORD)
    if isinstance(field, types.Array):
        return _read_array(context, builder, kind.cls, name, record)
    if field == types.boolean:
        return cgutils.is_true(builder, builder.load(_word(builder, record, offset, _WORD)))
    return builder.load(_word(builder, record, offset, context.get_value_type(field)))


def _read_array(context: Any, builder: Any, cls: Any, name: str, record: Any) -> Any:
    field, offset = cls._fields[name]
    item = context.get_data_type(field.dtype)
    itemsize = _WORD(context.get_abi_sizeof(item))
    shape = []
    for axis in range(field.ndim):
        known = Shape.current and Shape.current.length(cls, name, axis)
        word = offset + 1 + axis
        shape.append(_fixed(builder, record, word, _WORD) if known is None else _WORD(known))
    strides = [
        functools.reduce(builder.mul, shape[axis + 1 :], itemsize) for axis in range(len(shape))
    ]
    members = {
        "nitems": functools.reduce(builder.mul, shape),
        "itemsize": itemsize,
        "data": _fixed(builder, record, offset, item.as_pointer()),
        "shape": cgutils.pack_array(builder, shape),
        "strides": cgutils.pack_array(builder, strides),
    }
    array, model = context.get_constant_null(field), context.data_model_manager[field]
    for member, value in members.items():
        array = model.set(builder, array, value, member)
    return array


@lower_setattr_generic(StateType)
def _write_field(context: Any, builder: Any, call: Any, arguments: Any, name: str) -> None:
    (kind, given), (record, value) = call.args, arguments
    field, offset = kind.cls._fields[name]
    if not isinstance(field, types.Number | types.Boolean):
        raise TypeError(f"a kernel cannot replace {name}; write into it")
    value = context.cast(builder, value, given, field)
    if field == types.boolean:
        value = builder.zext(value, _WORD)
    builder.store(value, _word(builder, record, offset, value.type))


@typeof_impl.register(Kernel)
def _type_of_kernel(function: Kernel, context: Any) -> Any:
    return types.Function(_template(function, None))


@functools.cache
def _template(callee: Kernel, slot: int | None) -> type:
    """Type calls of `callee`, and lower them: directly, or through the record's `slot`."""
    declared = callee.signature

    class Template(AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            receiver = getattr(self, "this", None)
            first, names = int(receiver is not None), inspect.signature(callee.function).parameters
            named = list(names)[first + len(arguments) :]
            if keywords.keys() != set(named) or first + len(arguments) > len(names):
                return None
            given = *arguments, *(keywords[name] for name in named)
            if not all(map(self.context.can_convert, given, declared.args[first:])):
                return None
            found = signature(declared.return_type, *declared.args[first:], recvr=receiver)
            return found.replace(pysig=inspect.Signature(list(names.values())[first:]))

    @lower_builtin(callee, types.VarArg(types.Any))
    def call(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
        convention, result, parameters = context.call_conv, declared.return_type, declared.args
        kind = convention.get_function_type(result, parameters)
        target = callee if slot is None else Shape.current and Shape.current.override(callee)
        if isinstance(target, Kernel):
            body = Shape.current.body(target) if Shape.current else target.body
            context.add_linking_libs([_library(body.library)])
            name = body.descriptor.llvm_func_name
            function = cgutils.get_or_insert_function(builder.module, kind, name)
        else:
            function = _fixed(builder, arguments[0], slot, kind.as_pointer())
        status, value = convention.call_function(builder, function, result, parameters, arguments)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return value

    Template.key = callee  # in the class's body, this would make the class the kernel's owner
    return Template


@functools.cache
def _library(bitcode: bytes) -> Body:
    return Body(bitcode)


@infer_global(operator.getitem)
class _Item(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        states, index = arguments
        if isinstance(states, StatesType) and isinstance(index, types.Integer):
            return signature(states.item, states, types.int64)
        return None


@lower_builtin(operator.getitem, StatesType, types.int64)
def _item(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    states, index = arguments
    return _fixed(builder, _fixed(builder, states, 0, _POINTER), index, _POINTER)


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        return signature(types.int64, *arguments) if isinstance(arguments[0], StatesType) else None


@lower_builtin(len, StatesType)
def _length(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    return _fixed(builder, arguments[0], 1, _WORD)
