"""Worker processes, which a run may crash or hang without harming any other run."""

import collections
import contextlib
import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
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
        self._first_memory, self._starting = 0, threading.Lock()
        self._process: Any = subprocess.Popen(
            [sys.executable, "-Pu", "-m", "rankfb_envs.bench.running.worker", *import_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env=_ONE_THREAD | dict(os.environ) | {"PYTHONHASHSEED": "0", _IN_WORKER: "1"},
            start_new_session=True,  # Ctrl-C is for the benchmark, and must not fail a run
        )

    def wait(self) -> None:
        """Return once it has started."""
        with self._starting:
            if not self._ready and not self._process.stdout.readline():
                raise OSError(f"a worker process could not start ({self.close()})")
            self._ready = True

    def run(self, trial: Trial) -> Outcome:
        self.wait()
        backstop = threading.Timer(trial.time_limit + 2 * ALLOWANCE, self._time_out)
        backstop.daemon = True
        backstop.start()
        last_words, round = [], None
        try:
            with contextlib.suppress(OSError):
                self._process.stdin.write(pickle.dumps(trial))
                self._process.stdin.flush()
            for line in self._process.stdout:
                if line.startswith(b"{") and line.endswith(b"}", 0, len(line.rstrip())):
                    return self._retire_if_bloated(json.loads(line))
                if line.startswith(b"@"):
                    round = int(line[1:])
                else:
                    last_words.append(line.decode(errors="replace"))
        finally:
            backstop.cancel()
        ending, stack = self.close(), "".join(last_words[:40])
        if self._overdue or stack.startswith("Timeout"):
            message = f"overran the time limit of {trial.time_limit:g} s"
            return failure("timeout", message, stack, round)
        return failure("crash", f"its process ended with {ending}", stack, round)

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
    """Workers in numbered slots. Each stays for the next trial of its owner.

    A worker that has played only RankFB's agents may pass to a user's, but never the other way.
    """

    def __init__(self, folder: str, import_path: Sequence[str], size: int = 1) -> None:
        if _IN_WORKER in os.environ:  # or each worker would start another, without end
            raise InputError('an agent\'s file may call bench.run only if __name__ == "__main__"')
        self.folder, self.import_path, self.size = folder, import_path, size
        self._lock, self._closed = threading.Lock(), False
        self._workers: dict[int, Worker] = {}

    def run(self, trial: Trial, slot: int | None = None) -> Outcome:
        """The trial's outcome. A kill may have come from outside, so it earns a second try.

        By default the user's agents take the first slot, and RankFB's the last.
        """
        if slot is None:
            slot, other = (0, self.size - 1) if trial.owner else (self.size - 1, 0)
            if other not in self._workers:
                self._worker(other, "")  # so that both start at once
        for _ in range(2):
            worker = self._worker(slot, trial.owner)
            outcome = worker.run(trial)
            if worker.ending not in _OUTSIDE_SIGNALS or outcome.get("cause") != "crash":
                break
        return outcome

    def run_all(self, trials: Sequence[Trial]) -> Generator[tuple[Trial, Outcome], None, None]:
        """Yield outcomes as they come. Threads suffice, as each only waits for its worker.

        Half the slots work from each end, so that few workers have to change their owner.
        """
        waiting = collections.deque(trials)
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()

        def serve(slot: int) -> None:
            end, take = (0, waiting.popleft) if 2 * slot < self.size else (-1, waiting.pop)
            try:
                while True:
                    self._worker(slot, waiting[end].owner).wait()  # holding no trial up
                    trial = take()
                    finished.put((trial, self.run(trial, slot)))
            except IndexError:
                pass  # none is left
            except BaseException as error:
                finished.put(error)

        for slot in range(self.size):
            if slot < len(trials) or slot in self._workers:
                threading.Thread(target=serve, args=(slot,), daemon=True).start()
        try:
            for _ in trials:
                if isinstance(answer := _next(finished), BaseException):
                    raise answer
                yield answer
        finally:
            waiting.clear()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.close()

    def _worker(self, slot: int, owner: str) -> Worker:
        with self._lock:
            if self._closed:
                raise InterruptedError("the benchmark has stopped")
            worker = self._workers.get(slot)
            if worker is None or worker.ending or worker.owner not in ("", owner):
                if worker:
                    worker.close()
                worker = self._workers[slot] = Worker(self.folder, self.import_path)
            worker.owner = owner
            return worker


def _next(answers: queue.SimpleQueue[Any]) -> Any:
    """Wait in short stretches, since on some systems a wait cannot be interrupted."""
    while True:
        with contextlib.suppress(queue.Empty):
            return answers.get(timeout=0.5)
