"""Each private part of numba that `compiled` leans on still has its effect."""

import gc
import re

import numba
import numpy as np
import pytest
from numba import TypingError

from rankfb_envs.compiled import Floats, State, inline, kernel, loop
from rankfb_envs.compiled.simd import LANES, count_above


def code(function):
    (compiled,) = function.dispatcher.overloads.values()
    return str(compiled.library._shared_module)


class Numbers(State):
    values: Floats

    @inline
    def last(self) -> float:
        return self.values[-1]

    @kernel
    def above_last(self) -> int:
        return count_above(self.values, self.last())


def test_a_kernel_inlines_counts_no_references_and_compares_in_one_instruction():
    numbers = Numbers()
    numbers.values = np.roll(np.arange(float(LANES)), 3)
    assert numbers.above_last() == 3
    text = code(Numbers.above_last)
    assert not re.search(r"call .*(NRT_(in|de)cref|Numbers4last)", text)
    assert "!invariant.load" in text
    assert f"<{LANES} x double>" in text


def test_a_kernel_cannot_allocate():
    @kernel
    def allocate(size: int) -> float:
        return np.zeros(size)[0]

    with pytest.raises(TypingError, match="zeros"):
        allocate(3)


def test_division_by_zero_follows_numpy():
    @kernel
    def inverse(value: float) -> float:
        return 1.0 / value

    assert inverse(0.0) == np.inf


def test_only_a_loop_lets_other_threads_run():
    def total(values: Floats) -> float:
        return values[0] + values[1]

    assert "PyEval_SaveThread" in code(loop(total))
    assert "PyEval_SaveThread" not in code(kernel(total))


@kernel
def difference(first: float, second: float) -> float:
    if first < 0:
        raise ValueError("negative")
    return first - second


def test_a_kernel_that_only_kernels_call_is_never_emitted():
    @kernel
    def half(value: float) -> float:
        return value / 2

    @kernel
    def quarter(value: float) -> float:
        return half(half(value))

    assert quarter(2) == 0.5
    assert not {"dispatcher", "address"} & vars(half).keys()
    assert len(re.findall(r"^define (?!internal)", code(quarter), re.MULTILINE)) == 1
    assert gc.isenabled()


@pytest.mark.parametrize("compiler", [kernel, numba.njit])
def test_a_call_takes_keywords_and_passes_errors_on(compiler):
    @compiler
    def caller(value: float) -> float:
        return difference(second=1, first=value)

    assert caller(3.0) == 2
    with pytest.raises(ValueError, match="negative"):
        caller(-3.0)


def test_arguments_of_another_type_are_refused():
    @kernel
    def first(values: Floats) -> float:
        return values[0]

    @kernel
    def too_few() -> float:
        return difference(1.0)

    with pytest.raises(TypeError, match="No matching definition"):
        first(np.zeros(2, np.int64))
    with pytest.raises(TypingError):
        too_few()
