"""Running a benchmark."""

import contextlib
import dataclasses
import itertools
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, cast

import joblib

from rankfb_envs import limits
from rankfb_envs.bench import store
from rankfb_envs.bench.entrants import Entrant, line_up
from rankfb_envs.bench.entries import Entry
from rankfb_envs.bench.report.folder import write_report
from rankfb_envs.bench.results import Results, Run, parse_run, read_results
from rankfb_envs.bench.running.audit import digest, is_users, relative
from rankfb_envs.bench.running.cluster import Bundle, connect, on_cluster
from rankfb_envs.bench.running.job import Job
from rankfb_envs.bench.running.pool import Pool
from rankfb_envs.bench.running.trial import Outcome, Trial
from rankfb_envs.bench.suites import BASELINE, SELF_PLAY, Suite, Task, read_suite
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
    include: Iterable[FilePath] = (),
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
    overrides: dict[str, Any] = {"seeds": seeds, "seed": seed, "time_limit": time_limit}
    suite = dataclasses.replace(
        suite if isinstance(suite, Suite) else read_suite(suite),
        **{key: value for key, value in overrides.items() if value is not None},
    )
    several = isinstance(agents, Iterable) and not isinstance(agents, str)
    entrants = line_up(cast(Any, agents) if several else [agents], suite.references)
    total = len(suite.tasks) * len(entrants) * suite.seeds
    whole("the number of runs", total, 1, limits.MAX_RUNS)
    folder = Path(os.path.expanduser(out)).absolute()
    with contextlib.ExitStack() as stack:
        client = None if cluster is None else stack.enter_context(connect(cluster))
        pool = Pool(os.getcwd(), list(map(os.path.abspath, sys.path)))
        stack.callback(pool.close)
        benchmark = Benchmark(folder, suite, entrants, flag("resume", resume))
        benchmark.check(pool, include, builds=client is not None)
        trials = benchmark.trials_left()
        if client is None:
            outcomes: Any = pool.run_all(trials, workers)
        else:
            outcomes = on_cluster(client, trials, benchmark.bundle())
        stack.callback(outcomes.close)
        for done, (trial, outcome) in enumerate(outcomes, total - len(trials) + 1):
            saved = benchmark.save(trial, outcome)
            if progress is not None:
                progress(saved, done, total)
    results = read_results(folder)
    if report:
        write_report(results)
    return results


class Benchmark:
    """A suite and its entrants, with the folder that holds their runs."""

    def __init__(self, folder: Path, suite: Suite, entrants: list[Entrant], resume: bool) -> None:
        self.folder, self.suite = folder, suite
        self.entrants = {entrant.label: entrant for entrant in entrants}
        names = sorted({name for task in suite.tasks for name in task.files.values()})
        data = {name: digest(suite.locate(name)) for name in names}
        self.data = {str(suite.locate(name)): own for name, own in data.items()}
        self.manifest = store.new_manifest(suite, data, [entrant.record for entrant in entrants])
        self.earlier = store.earlier_results(folder, self.manifest, resume)
        if self.earlier:
            self.manifest = self.earlier.manifest
            for entrant, record in zip(entrants, self.manifest["agents"], strict=True):
                if change := entrant.continue_from(record):
                    raise InputError(f"cannot resume {folder}: {change}")

    def trial(self, entrant: Entrant, task: Task, seed: int = 0, stage: Any = "play") -> Trial:
        files = {key: relative(self.suite.locate(name)) for key, name in task.files.items()}
        opponent = Entry(task.opponent) if task.opponent and task.opponent != SELF_PLAY else None
        origin = self.suite.seed, task.name
        job = Job(task.env, task.options | files, [entrant.entry], opponent, origin)
        owner = "" if entrant.is_ours else entrant.label
        return Trial(job, seed, self.suite.time_limit, owner, stage)

    def trials_left(self) -> list[Trial]:
        """The runs still to play; by agent, so that workers are reused."""
        done = {(r.agent, r.task, r.seed) for r in self.earlier.runs} if self.earlier else set()
        runs = itertools.product(self.entrants.values(), self.suite.tasks, range(self.suite.seeds))
        return [
            self.trial(e, t, seed) for e, t, seed in runs if (e.label, t.name, seed) not in done
        ]

    def check(self, pool: Pool, include: Iterable[FilePath], builds: bool) -> None:
        """Begin the folder, unless a task or an agent cannot run at all."""
        for task in self.suite.tasks:
            outcome = pool.run(self.trial(Entrant(Entry(BASELINE), BASELINE), task, stage="build"))
            if outcome.get("status") != "ok":
                raise InputError(f"task {task.name!r}: {_complaint(outcome)}")
        included = [(str(file), digest(file)) for path in include for file in _files_in(path)]
        own = [e for e in self.entrants.values() if e.entry.options or not e.is_ours]
        for entrant in sorted(own, key=lambda entrant: not entrant.is_ours):
            stage = "build" if entrant.is_ours else "load"
            outcome = pool.run(self.trial(entrant, self.suite.tasks[0], stage=stage))
            if outcome.get("status") not in ("ok", "declined"):
                raise InputError(f"cannot enter {entrant.label}: {_complaint(outcome)}")
            self._note(entrant, outcome)
            if not entrant.is_ours:
                self._note(entrant, {"read": included, "written": []})
            if builds:  # which shows the files that a cluster needs for that
                self._note(entrant, pool.run(self.trial(entrant, self.suite.tasks[0], 0, "build")))
        self.manifest["agents"] = [entrant.record for entrant in self.entrants.values()]
        store.save_manifest(self.folder, self.manifest, is_first=not self.earlier)

    def bundle(self) -> Bundle:
        """The suite's data, and the files that the agents have been seen to read."""
        paths = [str(own.home / name) for own in self.entrants.values() for name in own.files]
        names = {relative(path) for path in [*self.data, *paths] if os.path.isfile(path)}
        files = {name: Path(name).read_bytes() for name in names if not os.path.isabs(name)}
        folders = [
            relative(own or ".") for own in sys.path if is_users(os.path.abspath(own) + os.sep)
        ]
        return Bundle(Path.cwd().as_posix(), files, folders, self.manifest["libraries"]["rankfb"])

    def save(self, trial: Trial, outcome: Outcome) -> Run:
        job, seed = trial.job, trial.seed
        assert job.origin is not None
        entrant, task = self.entrants[str(job.entries[0].label)], job.origin[1]
        self._note(entrant, outcome)
        if "refusal" in outcome:
            raise InputError(outcome["refusal"])
        place = list(self.entrants).index(entrant.label)
        if self.manifest["agents"][place]["files"] != entrant.files:
            self.manifest["agents"][place] = entrant.record
            store.save_manifest(self.folder, self.manifest)
        record = {"task": task, "agent": entrant.label, "seed": seed}
        record |= {"env_seed": job.env_seed(seed), "agent_seed": job.agent_seed(seed)} | outcome
        row = [own.name for own in self.suite.tasks].index(task)
        store.save_run(self.folder, (row, place, seed), record)
        return parse_run(record)

    def _note(self, entrant: Entrant, outcome: Outcome) -> None:
        """Stop if the run read another version of a file than the runs before it."""
        if "read" in outcome:
            read = [(os.path.abspath(path), found) for path, found in outcome.pop("read")]
            stale = (path for path, found in read if self.data.get(path, found) != found)
            change = next((f"the suite's {relative(path)} changed" for path in stale), None)
            own = [(path, found) for path, found in read if path not in self.data]
            change = change or entrant.note(own, outcome.pop("written"))
        else:  # its process died before it could tell
            change = entrant.changed_file()
        if change:
            raise InputError(f"stopped, as {change}. Restore it and resume")


def _complaint(outcome: Outcome) -> str:
    return outcome.get("refusal") or outcome["message"]


def _files_in(path: FilePath) -> list[Path]:
    place = Path(os.path.abspath(os.path.expanduser(path)))
    if not place.exists():
        raise InputError(f"cannot include {path}: there is no such file or folder")
    files = [file for file in sorted(place.rglob("*")) if file.is_file() and is_users(str(file))]
    return files if place.is_dir() else [place]
