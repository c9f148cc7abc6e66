"""An agent's clock, which enforces the time limit and stands still while numba compiles."""

import contextlib
import faulthandler
import os
import threading
import time
from collections.abc import Iterator
from typing import Any

from numba.core import event

from rankfb_envs.bench.running.trial import ALLOWANCE


class Clock(event.Listener):
    """At the limit, writes the stack to `descriptor` and ends the process.

    The alarm is faulthandler's watchdog, a C thread that works while native code holds the GIL.
    """

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._deadline: float | None = None
        self._compiling, self._paused_at, self._paused_for = 0, 0.0, 0.0
        self._ledger: Any = None
        self._speaking = threading.Lock()
        event.register("numba:compiler_lock", self)  # held to compile, and to load from the cache
        threading.Thread(target=self._announce, daemon=True).start()

    def now(self) -> float:
        """Seconds since some moment, less those spent compiling."""
        return time.perf_counter() - self._paused_for

    @contextlib.contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        self._deadline = self.now() + seconds
        self._set_alarm(seconds)
        try:
            yield
        finally:
            self._deadline = None
            faulthandler.cancel_dump_traceback_later()

    @contextlib.contextmanager
    def announcing(self, ledger: Any) -> Iterator[None]:
        """Write the round being played now and then, in case this process never answers."""
        os.write(self._descriptor, b"@1\n")
        self._ledger = ledger
        try:
            yield
        finally:
            with self._speaking:  # so that no round is written into the answer
                self._ledger = None

    def _announce(self) -> None:
        while True:
            time.sleep(0.2)
            with self._speaking:
                if self._ledger is not None:
                    os.write(self._descriptor, b"@%d\n" % max(self._ledger.t, 1))

    def on_start(self, _: Any) -> None:
        self._compiling += 1
        if self._compiling == 1:
            self._paused_at = time.perf_counter()
            if self._deadline is not None:
                self._set_alarm(ALLOWANCE)

    def on_end(self, _: Any) -> None:
        self._compiling -= 1
        if self._compiling == 0:
            self._paused_for += time.perf_counter() - self._paused_at
            if self._deadline is not None:
                self._set_alarm(self._deadline - self.now())

    def _set_alarm(self, seconds: float) -> None:
        faulthandler.dump_traceback_later(max(seconds, 1e-3), exit=True, file=self._descriptor)
