"""The process in which agents run: pickled trials in, a line of JSON out for each."""

import contextlib
import faulthandler
import gc
import importlib
import io
import json
import os
import pickle
import queue
import sys
import threading
from collections.abc import Iterator
from typing import Any, BinaryIO

from rankfb_envs.bench.running.audit import Audit, is_users
from rankfb_envs.bench.running.clock import Clock
from rankfb_envs.bench.running.loading import explain
from rankfb_envs.bench.running.trial import Trial
from rankfb_envs.checks import InputError


def main(*import_path: str) -> None:
    """Serve trials. On a crash or a timeout, the stack goes out in place of the answer."""
    inward, outward = _take_pipes()
    faulthandler.enable(outward, all_threads=False)
    sys.path += [folder for folder in import_path if folder not in sys.path]
    del sys.argv[1:]  # an agent's module may parse them
    importlib.import_module("rankfb_envs.playing")  # while the benchmark is busy elsewhere
    clock, audit = Clock(outward), Audit()
    sys.addaudithook(audit)
    trials: queue.SimpleQueue[Trial] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(open(inward, "rb"), trials), daemon=True).start()  # noqa: SIM115
    with open(outward, "w", encoding="ascii") as answers:
        print("{}", file=answers, flush=True)
        while True:
            with _leaving_no_trace():
                try:
                    outcome = trials.get().carry_out(clock)
                except Exception as error:
                    is_plain = isinstance(error, InputError)
                    outcome = {"refusal": str(error) if is_plain else explain(error)}
                outcome |= audit.collect() | {"memory": _peak_memory()}
                print(json.dumps(outcome), file=answers, flush=True)


@contextlib.contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """Undo what a run did to the process, so that the next inherits nothing from it."""
    folder, path, variables, modules = os.getcwd(), sys.path[:], dict(os.environ), set(sys.modules)
    sys.stdout = sys.stderr = io.TextIOWrapper(
        _Log(2, "w", closefd=False), errors="backslashreplace", write_through=True
    )
    yield
    os.chdir(folder)
    sys.path[:] = path
    if os.environ != variables:
        os.environ.clear()
        os.environ.update(variables)
    new = {name: _location(sys.modules[name]) for name in sys.modules.keys() - modules}
    native = {name.split(".")[0] for name, file in new.items() if file.endswith((".so", ".pyd"))}
    for name, file in new.items():
        if file and is_users(file) and name.split(".")[0] not in native:  # which cannot reload
            del sys.modules[name]
    gc.collect()  # a module is a cycle, and may hold a model
    gc.freeze()  # so that the next collection skips the libraries


def _location(module: Any) -> str:
    """A module's file or, for a package with no `__init__.py`, its folder."""
    spec = getattr(module, "__dict__", {}).get("__spec__")
    if spec is None:
        return ""
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations
    return next(map(os.path.abspath, places or ()), "")


def _peak_memory() -> int:
    """In the system's own unit, or 0 where it does not say."""
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


class _Log(io.FileIO):
    """Where an agent prints. That nobody reads it any more is not the agent's failure."""

    def write(self, data: Any) -> int:
        with contextlib.suppress(OSError):
            super().write(data)
        return len(data)


def _take_pipes() -> tuple[int, int]:
    """Move the pipes out of an agent's way: its input is empty, and it prints to standard error."""
    inward, outward, nothing = os.dup(0), os.dup(1), os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    if hasattr(os, "register_at_fork"):  # or an agent's child would hide this process's death
        os.register_at_fork(after_in_child=lambda: os.dup2(nothing, outward))
    return inward, outward


def _listen(pipe: BinaryIO, trials: queue.SimpleQueue[Trial]) -> None:
    """Queue trials until the benchmark ends or is killed, and then exit at once."""
    try:
        while True:
            trials.put(pickle.load(pipe))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
