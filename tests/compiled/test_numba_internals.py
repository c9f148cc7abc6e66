"""Each private part of numba that `compiled` leans on still has its effect."""

import re

import numpy as np
import pytest
from numba import TypingError

from rankfb_envs.compiled import Floats, State, inline, kernel, loop
from rankfb_envs.compiled.simd import LANES, count_above


def code(function):
    (text,) = function.dispatcher.inspect_llvm().values()
    return text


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
