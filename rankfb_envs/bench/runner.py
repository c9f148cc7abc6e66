"""Running a benchmark."""

import contextlib
import dataclasses
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import joblib

from rankfb_envs.bench import manifests
from rankfb_envs.bench.benchmark import Benchmark, Means, Progress
from rankfb_envs.bench.entrants import line_up
from rankfb_envs.bench.entries import Entry
from rankfb_envs.bench.results import Results, read_results
from rankfb_envs.bench.running.audit import is_users
from rankfb_envs.bench.running.cluster import connect
from rankfb_envs.bench.running.pool import Pool
from rankfb_envs.bench.store import Store
from rankfb_envs.bench.suites import Suite, read_suite
from rankfb_envs.bench.tuning import tune
from rankfb_envs.checks import InputError, flag, whole
from rankfb_envs.readers.files import FilePath

AgentLike = str | Callable[..., Any] | Entry


def run(
    agents: AgentLike | Iterable[AgentLike] = (),
    suite: FilePath | Suite | None = None,
    *,
    out: FilePath,
    resume: bool = False,
    replace: str | Iterable[str] = (),
    workers: int | None = None,
    cluster: Any = None,
    include: FilePath | Iterable[FilePath] = (),
    seeds: int | None = None,
    seed: int | None = None,
    time_limit: float | None = None,
    report: bool = True,
    progress: Progress | None = None,
) -> Results:
    """Play `agents` and the suite's reference agents on every task and seed of `suite`.

    Args:
        agents: Each is a registered name, "module:callable", "file.py:callable", a callable
            `(setting, seed)`, or an `Entry` that adds options or a label.
        suite: A built-in suite's name, a TOML file or a `Suite`. The default is the one in
            `out`, or else "quick".
        out: The results folder, which must be new or empty.
        resume: Add to the results in `out`, and play only the runs that it lacks.
        replace: The labels of agents in `out` whose runs are to be deleted and played anew.
        workers: The processes that play at once. The default is one for each core.
        cluster: A Dask scheduler's address, cluster or client, to play on instead.
        include: Files or folders that your agents read where Python cannot see it, or only as
            they play. They are tracked, and sent to a cluster.
        seeds: The runs on each task, in place of the suite's number.
        seed: The number that all seeds derive from, in place of the suite's.
        time_limit: The seconds for one run, in place of the suite's.
        report: Whether to write the report and CSV files to `out` at the end.
        progress: Called after each run with it, the runs done and the runs in all.
    """
    if workers is not None and cluster is not None:
        raise InputError("a cluster has its own workers: give workers or a cluster, not both")
    workers = joblib.cpu_count() if workers is None else whole("workers", workers, 1, 1024)
    replace, folder = _several(replace), Path(os.path.expanduser(out)).absolute()
    store = Store(folder, flag("resume", resume) or bool(replace))
    suite = _suite(suite, store.earlier, seeds=seeds, seed=seed, time_limit=time_limit)
    entrants = line_up(_several(agents), map(suite.entry, suite.references), suite.tuning_seeds)
    included = [file for path in _several(include) for file in _files_in(path, folder)]
    benchmark = Benchmark(store, suite, entrants, replace)
    with contextlib.ExitStack() as stack:
        client = None if cluster is None else stack.enter_context(connect(cluster))
        pool = Pool(os.getcwd(), list(map(os.path.abspath, sys.path)), 1 if client else workers)
        means = Means(stack.enter_context(contextlib.closing(pool)), client, included, progress)
        benchmark.begin(means)
        for entrant in benchmark.entrants.values():
            tune(entrant, benchmark, means)
        benchmark.play(means)
    results = read_results(folder)
    if report:
        from rankfb_envs.bench.report.folder import write_report

        write_report(results)
    return results


def _suite(given: FilePath | Suite | None, earlier: dict[str, Any] | None, **changes: Any) -> Suite:
    if given is None:
        given = manifests.suite_of(earlier) if earlier else "quick"
    suite = given if isinstance(given, Suite) else read_suite(given)
    if earlier and changes["seeds"] is None:
        changes["seeds"] = max(suite.seeds, earlier["suite"]["seeds"])
    return dataclasses.replace(suite, **{k: v for k, v in changes.items() if v is not None})


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _files_in(path: FilePath, out: Path) -> list[Path]:
    """The file at `path`, or the user's files in that folder, but for the results in `out`."""
    place = Path(os.path.abspath(os.path.expanduser(path)))
    if not place.exists():
        raise InputError(f"cannot include {path}: there is no such file or folder")
    if not place.is_dir():
        return [place]
    files = (file for file in place.rglob("*") if file.is_file() and is_users(str(file)))
    return sorted(file for file in files if not file.is_relative_to(os.path.abspath(out)))
