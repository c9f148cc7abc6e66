"""Worker processes, which a run may crash or hang without harming any other run."""

import contextlib
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any

from rankfb_envs.bench.running.trial import ALLOWANCE, Outcome, Trial, failure
from rankfb_envs.checks import InputError

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_IN_WORKER = "RANKFB_BENCH_WORKER"
_SIGNAL_NAMES = {known.value: known.name for known in signal.Signals}
_OUTSIDE_SIGNALS = ("SIGKILL", "SIGTERM", "SIGHUP")


class Worker:
    """A process that runs trials one after another."""

    def __init__(self, folder: str, import_path: Sequence[str]) -> None:
        self.owner = ""
        self.ending: str | None = None  # how the process ended, once it has
        self._ready = self._overdue = False
        self._first_memory = 0
        self._process: Any = subprocess.Popen(
            [sys.executable, "-Pu", "-m", "rankfb_envs.bench.running.worker", *import_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env=_ONE_THREAD | dict(os.environ) | {"PYTHONHASHSEED": "0", _IN_WORKER: "1"},
            start_new_session=True,  # Ctrl-C is for the benchmark, and must not fail a run
        )

    def run(self, trial: Trial) -> Outcome:
        if not self._ready and not self._process.stdout.readline():
            raise OSError(f"a worker process could not start ({self.close()})")
        self._ready = True
        backstop = threading.Timer(trial.time_limit + 2 * ALLOWANCE, self._time_out)
        backstop.daemon = True
        backstop.start()
        last_words = []
        try:
            with contextlib.suppress(OSError):
                self._process.stdin.write(pickle.dumps(trial))
                self._process.stdin.flush()
            for line in self._process.stdout:
                if line.startswith(b"{") and line.endswith(b"}", 0, len(line.rstrip())):
                    return self._retire_if_bloated(json.loads(line))
                last_words.append(line.decode(errors="replace"))
        finally:
            backstop.cancel()
        ending, stack = self.close(), "".join(last_words[:40])
        if self._overdue or stack.startswith("Timeout"):
            return failure("timeout", f"overran the time limit of {trial.time_limit:g} s", stack)
        return failure("crash", f"its process ended with {ending}", stack)

    def kill(self) -> None:
        """End the process, and any that the agent started."""
        with contextlib.suppress(OSError):
            if self._process.returncode is None and hasattr(os, "killpg"):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()

    def close(self) -> str:
        """Kill the process if it lives, and say how it ended."""
        self.kill()
        with contextlib.suppress(OSError), self._process:
            pass  # leaving closes the pipes
        status = self._process.wait()
        self.ending = _SIGNAL_NAMES.get(-status, f"exit status {status}")
        return self.ending

    def _retire_if_bloated(self, outcome: Outcome) -> Outcome:
        """A library's cache can keep what an agent loaded, and so add a copy with each run."""
        memory = outcome.pop("memory")
        self._first_memory = self._first_memory or memory
        if memory > 2 * self._first_memory:
            self.close()
        return outcome

    def _time_out(self) -> None:
        self._overdue = True
        self.kill()


class Pool:
    """Gives each calling thread a worker, and keeps it for the next trial of the same owner."""

    def __init__(self, folder: str, import_path: Sequence[str]) -> None:
        if _IN_WORKER in os.environ:  # or each worker would start another, without end
            raise InputError('an agent\'s file may call bench.run only if __name__ == "__main__"')
        self.folder, self.import_path = folder, import_path
        self._lock, self._closed = threading.Lock(), False
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()

    def run(self, trial: Trial) -> Outcome:
        """The trial's outcome. A kill may have come from outside, so it earns a second try."""
        for _ in range(2):
            worker = self._take(trial.owner)
            try:
                outcome = worker.run(trial)
            except BaseException:
                worker.close()
                raise
            finally:
                self._give_back(worker)
            if worker.ending not in _OUTSIDE_SIGNALS or outcome.get("cause") != "crash":
                break
        return outcome

    def run_all(self, trials: Sequence[Trial], workers: int) -> Iterator[tuple[Trial, Outcome]]:
        """Yield outcomes as they come. Threads suffice, as each only waits for its worker."""
        with ThreadPool(workers) as threads:
            yield from threads.imap_unordered(lambda trial: (trial, self.run(trial)), trials)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()  # its own thread closes it
            while self._idle:
                self._idle.pop().close()

    def _take(self, owner: str) -> Worker:
        with self._lock:
            if self._closed:
                raise InterruptedError("the benchmark has stopped")
            fits = (idle for own in (owner, "") for idle in self._idle if idle.owner == own)
            if worker := next(fits, None):
                self._idle.remove(worker)
            elif self._idle:
                self._idle.pop(0).close()
            worker = worker or Worker(self.folder, self.import_path)
            worker.owner = owner
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: Worker) -> None:
        with self._lock:
            self._busy.remove(worker)
            if self._closed:
                worker.close()
            elif worker.ending is None:
                self._idle.append(worker)
