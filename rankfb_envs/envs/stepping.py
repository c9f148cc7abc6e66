"""Calling a batch's kernel: tailored to its copies if they are many, and on several threads."""

import functools
import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from rankfb_envs.compiled.tailoring import tailor
from rankfb_envs.model.batch import Batch

MANY_COPIES = 256  # from which a kernel of their own repays the seconds that it takes to compile


class Stepper:
    """Steps every copy of `batch`, and returns how many end. A pickle holds no code or thread."""

    def __init__(self, batch: Batch, threads: int, keeps_shape: bool) -> None:
        self.batch, self.threads, self.keeps_shape = batch, threads, keeps_shape
        edges = [len(batch.episodes) * thread // threads for thread in range(threads + 1)]
        self._own, *self._others = itertools.pairwise(edges)
        self._pool = ThreadPoolExecutor(threads - 1) if self._others else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Stepper, (self.batch, self.threads, self.keeps_shape)

    @functools.cached_property
    def _kernel(self) -> Callable[[Batch, int, int], int]:
        if self.keeps_shape and len(self.batch.episodes) >= MANY_COPIES:
            return tailor(Batch.step, self.batch.episodes[0])
        return Batch.step.unchecked  # type: ignore[attr-defined]

    def __call__(self) -> int:
        kernel, batch = self._kernel, self.batch
        if self._pool is None:
            return kernel(batch, *self._own)
        futures = [self._pool.submit(kernel, batch, *stretch) for stretch in self._others]
        try:
            endings = kernel(batch, *self._own)
        finally:
            wait(futures)
        return endings + sum(future.result() for future in futures)
