"""Small numerical kernels."""

import numpy as np

from rankfb_envs.compiled import Floats, inline

_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
_LOG_2 = 0.6931471805599453


@inline
def log(x: float) -> float:
    """The natural logarithm of a positive normal number, within 3 ulps.

    It has no branch or library call, so loops over it vectorise and agree on every platform.
    With x = 2^e m and s = (m - 1) / (m + 1), it sums the series of log m = 2 artanh s.
    """
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _SQRT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    s2 = s * s
    s4 = s2 * s2
    odd = 2 / 3 + s4 * (2 / 7 + s4 * (2 / 11 + s4 * (2 / 15 + s4 * (2 / 19))))
    even = 2 / 5 + s4 * (2 / 9 + s4 * (2 / 13 + s4 * (2 / 17)))
    return exponent * _LOG_2 + s * (2.0 + s2 * odd + s4 * even)


@inline
def accumulate(sums: Floats, errors: Floats, index: int, value: float) -> None:
    """Add `value` to `sums[index]` by Kahan's rule, so that long sums do not drift."""
    before, corrected = sums[index], value - errors[index]
    after = before + corrected
    sums[index] = after
    errors[index] = (after - before) - corrected


@inline
def leader(values: Floats) -> int:
    """The index of the largest value; the first, among equals."""
    best = 0
    for index in range(1, len(values)):
        if values[index] > values[best]:
            best = index
    return best


@inline
def unsigned(index: int) -> int:
    """An `index` below 2^32, marked so that indexing does not test whether it counts from the end.

    That test slows a bandit round, whose indices are mostly ids read from arrays.
    """
    return index & 0xFFFF_FFFF
