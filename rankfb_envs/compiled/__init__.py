"""Write a rule once, as a method of a plain class, and call it from Python or compiled code.

    class Counter(State):
        total: int

        @kernel
        def add(self, amount: int) -> None:
            self.total += amount

This package is the only one that uses numba's extension interface.
"""

from rankfb_envs.compiled import lowering
from rankfb_envs.compiled.kernels import inline, kernel, loop, virtual
from rankfb_envs.compiled.state import State
from rankfb_envs.compiled.types import Floats, FloatTable, Int32Table, Ints, IntTable

__all__ = [
    "FloatTable",
    "Floats",
    "Int32Table",
    "IntTable",
    "Ints",
    "State",
    "inline",
    "kernel",
    "loop",
    "lowering",
    "virtual",
]
