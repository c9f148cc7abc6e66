"""Running a benchmark."""

import contextlib
import dataclasses
import os
import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from pathlib import Path
from typing import Any, cast

import joblib

from rankfb_envs import agent, limits, registry
from rankfb_envs.bench import store
from rankfb_envs.bench.cluster import connect, on_cluster
from rankfb_envs.bench.entries import Entry, digest, line_up
from rankfb_envs.bench.job import Entrant, Job
from rankfb_envs.bench.pool import Pool
from rankfb_envs.bench.report.folder import write_report
from rankfb_envs.bench.results import Results, Run, parse_run, read_results
from rankfb_envs.bench.snapshot import Snapshot
from rankfb_envs.bench.suite import SELF_PLAY, Suite, Task, read_suite
from rankfb_envs.checks import InputError, flag, whole
from rankfb_envs.readers.files import FilePath

AgentLike = str | Callable[..., Any] | Entry


def run(
    agents: AgentLike | Iterable[AgentLike] = (),
    suite: FilePath | Suite = "quick",
    *,
    out: FilePath,
    resume: bool = False,
    workers: int | None = None,
    cluster: Any = None,
    seeds: int | None = None,
    seed: int | None = None,
    time_limit: float | None = None,
    report: bool = True,
    progress: Callable[[Run, int, int], object] | None = None,
) -> Results:
    """Play `agents` and the suite's reference agents on every task and seed of `suite`.

    Args:
        agents: Each is a registered name, "module:callable", "file.py:callable", a callable
            `(setting, seed)`, or an `Entry` that adds options or a label.
        suite: A built-in suite's name, a TOML file or a `Suite`.
        out: The results folder, which must be new or empty.
        resume: Play only the runs that `out` lacks. The suite and agents must be as they were.
        workers: The processes that play at once. The default is one for each core.
        cluster: A Dask scheduler's address, cluster or client, to play on instead.
        seeds: The runs on each task, in place of the suite's number.
        seed: The number that all seeds derive from, in place of the suite's.
        time_limit: The seconds for one run, in place of the suite's.
        report: Whether to write the report and CSV files to `out` at the end.
        progress: Called after each run with it, the runs done and the runs in all.
    """
    if workers is not None and cluster is not None:
        raise InputError("a cluster has its own workers: give workers or a cluster, not both")
    workers = joblib.cpu_count() if workers is None else whole("workers", workers, 1, 1024)
    overrides: dict[str, Any] = {"seeds": seeds, "seed": seed, "time_limit": time_limit}
    suite = dataclasses.replace(
        suite if isinstance(suite, Suite) else read_suite(suite),
        **{key: value for key, value in overrides.items() if value is not None},
    )
    several = isinstance(agents, Iterable) and not isinstance(agents, str)
    lineup = line_up(cast(Any, agents) if several else [agents], suite.references)
    total = len(suite.tasks) * len(lineup.entrants) * suite.seeds
    whole("the number of runs", total, 1, limits.MAX_RUNS)
    tasks = [_checked(task, suite) for task in suite.tasks]
    names = {name for task in suite.tasks for name in task.files.values()}
    data = {name: suite.locate(name).read_bytes() for name in sorted(names)}
    manifest = store.new_manifest(suite, {n: digest(c) for n, c in data.items()}, lineup.records)
    folder = Path(os.path.expanduser(out)).absolute()
    earlier = store.earlier_results(folder, manifest, flag("resume", resume))
    places = _places_left(tasks, lineup.entrants, suite.seeds, earlier)
    jobs = [
        Job(lineup.entrants[a], tasks[t], index, suite.seed, suite.time_limit)
        for t, a, index in places.values()
    ]
    snapshot = Snapshot(
        lineup.files | {suite.locate(name): content for name, content in data.items()},
        Path.cwd(),
        tuple(map(os.path.abspath, sys.path)),
        manifest["libraries"]["rankfb"],
    )
    with contextlib.ExitStack() as stack:
        client = None if cluster is None else stack.enter_context(connect(cluster))
        pool = stack.enter_context(contextlib.closing(Pool(snapshot)))
        _check_loading([e for e in lineup.entrants if jobs and (e.options or not e.is_ours)], pool)
        if earlier is None:
            store.begin(folder, manifest)
        outcomes = on_cluster(client, jobs, snapshot) if client else _locally(pool, jobs, workers)
        stack.enter_context(contextlib.closing(outcomes))
        for done, (job, outcome) in enumerate(outcomes, total - len(jobs) + 1):
            record = _record(job, outcome)
            store.save_run(folder, places[record["task"], record["agent"], job.seed], record)
            if progress is not None:
                progress(parse_run(record), done, total)
    results = read_results(folder)
    if report:
        write_report(results)
    return results


def _checked(task: Task, suite: Suite) -> Task:
    """The task with absolute paths, once its environment and opponents are known to build."""
    files = {key: str(suite.locate(name)) for key, name in task.files.items()}
    try:
        env = registry.make(task.env, **task.options | files)
        if task.opponent and task.opponent != SELF_PLAY:
            for setting in list(env.settings.values())[1:]:
                agent.make(task.opponent, setting, 0)
    except (InputError, TypeError) as error:
        raise InputError(f"task {task.name!r}: {error}") from None
    return dataclasses.replace(task, options=task.options | files)


def _places_left(
    tasks: list[Task], entrants: list[Entrant], seeds: int, earlier: Results | None
) -> dict[tuple[str, str, int], tuple[int, int, int]]:
    """The manifest's indices of each run still to play; by agent, so that workers are reused."""
    places = {
        (task.name, entrant.label, seed): (t, a, seed)
        for a, entrant in enumerate(entrants)
        for t, task in enumerate(tasks)
        for seed in range(seeds)
    }
    for done in earlier.runs if earlier else ():
        del places[done.task, done.agent, done.seed]
    return places


def _check_loading(entrants: list[Entrant], pool: Pool) -> None:
    for entrant in reversed(entrants):  # which leaves a worker ready for the first
        outcome = pool.run(Job(entrant))
        if outcome["status"] != "ok":
            raise InputError(f"cannot load {entrant.label}: {outcome['message']}")


def _locally(
    pool: Pool, jobs: Sequence[Job], workers: int
) -> Generator[tuple[Job, dict[str, Any]], None, None]:
    """Threads suffice, as each only waits for its worker process."""
    parallel = joblib.Parallel(workers, backend="threading", return_as="generator_unordered")
    outcomes = parallel(joblib.delayed(lambda job: (job, pool.run(job)))(job) for job in jobs)
    try:
        for outcome in outcomes:  # noqa: UP028 (closing must wait for the block below)
            yield outcome
    finally:
        pool.close()
        with warnings.catch_warnings(action="ignore"):  # that the jobs left were cancelled
            outcomes.close()


def _record(job: Job, outcome: dict[str, Any]) -> dict[str, Any]:
    assert job.task is not None
    names = {"task": job.task.name, "agent": job.entrant.label, "seed": job.seed}
    return names | {"env_seed": job.env_seed, "agent_seed": job.agent_seed()} | outcome
