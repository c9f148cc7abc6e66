"""From a Python function to machine code, doing each costly step once.

numba alone would wrap, optimise and emit every kernel, and then again inside each of its callers.
Here numba only translates a kernel, to a `Body` of LLVM code. Just the kernels that are reached
from Python or through a pointer are optimised and emitted, with the bodies that they call.
"""

import contextlib
import gc
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numba
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.environment import lookup_environment
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

_loaded: list[Any] = []  # machine code is never unloaded, so what it points to must stay


class Code(NamedTuple):
    """A kernel at either stage, in a form that pickles."""

    descriptor: Any  # numba's record of its symbols and types
    library: Any
    environments: dict[str, Any]  # the Python constants of it and its callees, by symbol
    portable: bool  # False if it holds an address of this process


class Body(JITCodeLibrary):
    """Unoptimised LLVM code, which callers link in and which is never loaded itself."""

    def __init__(self, bitcode: bytes | None = None) -> None:
        super().__init__(cpu_target.target_context.codegen(), "body")
        if bitcode is not None:
            self._final_module, self._finalized = llvm.parse_bitcode(bitcode), True

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def optimise(self, export: str) -> None:
        """Keep one function visible, so that LLVM may inline, specialise or drop the others."""
        for function in self._final_module.functions:
            if not function.is_declaration and function.name != export:
                function.linkage = "internal"
        super()._optimize_final_module()


@contextlib.contextmanager
def _without_collection() -> Iterator[None]:
    """numba makes millions of objects, which the garbage collector would scan again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_without_collection()
def translate(function: Callable[..., Any], signature: Any, inline: bool) -> Code:
    """The function's body, with those of its callees. It counts no references."""
    flags, body = compiler.Flags(), Body()
    options = {"nopython": True, "error_model": "numpy", "_nrt": False, "forceinline": inline}
    cpu_target.options.parse_as_flags(flags, options)
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    result = compiler.compile_extra(
        *contexts, function, signature.args, signature.return_type, flags, {}, body
    )
    descriptor, portable = result.fndesc, not body.has_dynamic_globals
    descriptor.typemap = descriptor.calltypes = None
    module = body._final_module
    found = {symbol.name: lookup_environment(symbol.name) for symbol in module.global_variables}
    environments = {name: own for name, own in found.items() if own is not None}
    return Code(descriptor, module.as_bitcode(), environments, portable)


@_without_collection()
def emit(body: Code, for_python: bool, release_gil: bool = False) -> Code:
    """Machine code for `body`, with a wrapper that Python can call if `for_python`."""
    descriptor = body.descriptor
    name = descriptor.llvm_cpython_wrapper_name if for_python else descriptor.llvm_func_name
    program = Body()
    program.add_llvm_module(llvm.parse_bitcode(body.library))
    if for_python:
        cpu_target.target_context.refresh()
        context = cpu_target.target_context.subtarget(enable_nrt=False, fndesc=descriptor)
        with context.push_code_library(program):
            environment = body.environments[descriptor.env_name]
            context.create_cpython_wrapper(program, descriptor, environment, None, release_gil)
    program.finalize()
    program.optimise(name)
    machine_code = program.codegen._tm.emit_object(program._final_module)
    return body._replace(
        library=(name, "object", (machine_code, program._final_module.as_bitcode()))
    )


def address(code: Code) -> int:
    """Load machine code, and return where its function starts."""
    return _load(code).get_pointer_to_function(code.descriptor.llvm_func_name)


def dispatcher(code: Code, function: Callable[..., Any], signature: Any) -> Any:
    """Load machine code that has a wrapper, behind numba's checks of the arguments' types."""
    library, descriptor = _load(code), code.descriptor
    environment = code.environments[descriptor.env_name]
    entry = cpu_target.target_context.get_executable(library, descriptor, environment)
    result = compiler.compile_result(
        entry_point=entry, signature=signature, library=library, objectmode=False
    )
    checked = numba.njit(function)
    checked.add_overload(result)
    checked.disable_compile()
    return checked


def _load(code: Code) -> Any:
    rtsys.initialize(cpu_target.target_context)
    library = cpu_target.target_context.codegen().unserialize_library(code.library)
    for name, environment in code.environments.items():
        library.codegen.set_env(name, environment)
    _loaded.append((library, code))
    return library
