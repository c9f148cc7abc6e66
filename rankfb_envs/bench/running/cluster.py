"""Running trials on Dask. Each Dask thread drives a worker process, just as a local thread does."""

import collections
import contextlib
import os
import tempfile
import threading
import uuid
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from rankfb_envs.bench.running.audit import relative
from rankfb_envs.bench.running.pool import Pool
from rankfb_envs.bench.running.trial import Outcome, Trial, failure
from rankfb_envs.checks import InputError, brief

_POOLS: dict[str, tuple[Pool, contextlib.ExitStack]] = {}  # on a Dask worker, by benchmark
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Bundle:
    """The user's working folder, with the files and import path that are relative to it."""

    folder: str
    files: dict[str, bytes]
    import_path: list[str]
    version: str  # RankFB's

    @contextlib.contextmanager
    def unpacked(self) -> Iterator[Pool]:
        """A pool in the real folder if this machine has it with these files, or else in a copy."""
        if (version := metadata.version("rankfb")) != self.version:
            raise InputError(f"a worker has RankFB {version}, not {self.version}")
        with tempfile.TemporaryDirectory(prefix="rankfb-", ignore_cleanup_errors=True) as root:
            folder = self.folder if self._is_here() else self._copy_to(Path(root).resolve())
            places = [os.path.normpath(os.path.join(folder, own)) for own in self.import_path]
            with contextlib.closing(Pool(folder, places)) as pool:
                yield pool

    def _is_here(self) -> bool:
        files = {Path(self.folder, name): content for name, content in self.files.items()}
        is_same = (path.is_file() and path.read_bytes() == own for path, own in files.items())
        return os.path.isdir(self.folder) and all(is_same)

    def _copy_to(self, root: Path) -> str:
        folder = root.joinpath(*self.folder.split("/")[1:])
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return str(folder)


@contextlib.contextmanager
def connect(cluster: Any) -> Iterator[Any]:
    """A client for a scheduler's address or a cluster object. A user's own client stays open."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a cluster needs Dask: install RankFB with its extra, cluster") from None
    if isinstance(cluster, Client):
        yield cluster
        return
    try:
        client = Client(cluster, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach the Dask scheduler at {brief(cluster)}: {error}") from None
    with client:
        yield client


def on_cluster(
    client: Any, trials: Sequence[Trial], bundle: Bundle
) -> Generator[tuple[Trial, Outcome], None, None]:
    """Yield outcomes as they come. Dask repeats the trials of a worker that is lost.

    After a few losses Dask gives up on every trial that was waiting on those workers. Each of these
    is then sent alone, so that only a trial which kills workers itself is failed.
    """
    from distributed import KilledWorker, as_completed

    name, futures = f"rankfb-{uuid.uuid4().hex}", {}
    # A task and not a scatter, so that the files survive the loss of the worker that holds them.
    shared = client.submit(_keep, bundle, key=name)
    batches = collections.deque([trials])
    try:
        while batches:
            batch = batches.popleft()
            for index, trial in enumerate(batch):
                futures[client.submit(_run, name, shared, trial, pure=False, priority=-index)] = (
                    trial
                )
            for future in as_completed(list(futures), loop=client.loop):
                trial = futures.pop(future)
                try:
                    yield trial, future.result()
                except KilledWorker as error:
                    if error.task == name:
                        raise OSError("Dask's workers died as they received the files") from None
                    if len(batch) > 1:
                        batches.append([trial])
                    else:
                        yield trial, failure("crash", "each Dask worker that ran it died")
    except CancelledError:
        raise OSError("the cluster dropped the trials: resume to continue") from None
    finally:
        if client.status == "running":
            client.cancel(list(futures))
            client.run(_close, name, on_error="ignore")


def _keep(bundle: Bundle) -> Bundle:
    return bundle


def _run(name: str, bundle: Bundle, trial: Trial) -> Outcome:
    with _LOCK:
        if name not in _POOLS:
            cleanup = contextlib.ExitStack()
            _POOLS[name] = cleanup.enter_context(bundle.unpacked()), cleanup
        pool, _ = _POOLS[name]
    outcome = pool.run(trial, slot=threading.get_ident())
    if pool.folder != bundle.folder and "read" in outcome:  # name the copies as the originals
        root = str(Path(pool.folder).parents[bundle.folder.count("/") - 1])

        def original(path: str) -> str:
            return relative(path, pool.folder) if path.startswith(root) else path

        outcome["read"] = [(original(path), digest) for path, digest in outcome["read"]]
        outcome["written"] = list(map(original, outcome["written"]))
    return outcome


def _close(name: str) -> None:
    with _LOCK:
        if name in _POOLS:
            _POOLS.pop(name)[1].close()
