"""One SIMD comparison of many numbers, which LLVM does not find in loops this short."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

LANES = 16


def padded(length: int, filler: float) -> np.ndarray:
    """An array of `filler` for `length` numbers, with room for `count_above` if they are few."""
    return np.full(max(length, LANES), filler)


def count_above(values: np.ndarray, level: float) -> int:
    """How many of `values`, which has exactly `LANES` entries, exceed `level`."""
    return int(np.count_nonzero(values > level))


@overload(count_above, jit_options={"forceinline": True, "_nrt": False})
def _compiled_count_above(values: Any, level: Any) -> Any:
    def count(values: Any, level: Any) -> Any:
        return _count_lanes(values, level)

    return count


@intrinsic
def _count_lanes(typing_context: Any, values: Any, level: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.DoubleType(), LANES)
        data = context.make_array(values)(context, builder, arguments[0]).data
        lanes, levels = (
            builder.load(builder.bitcast(data, vector.as_pointer()), align=8),
            vector(None),
        )
        for lane in range(LANES):
            levels = builder.insert_element(levels, arguments[1], ir.IntType(32)(lane))
        above = builder.bitcast(builder.fcmp_ordered(">", lanes, levels), ir.IntType(LANES))
        return builder.zext(builder.ctpop(above), ir.IntType(64))

    return types.int64(values, types.float64), generate
