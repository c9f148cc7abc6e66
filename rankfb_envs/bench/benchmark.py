"""A benchmark under way: which runs its folder lacks, and playing and saving them."""

import contextlib
import dataclasses
import os
import sys
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

from rankfb_envs import limits
from rankfb_envs.bench import manifests
from rankfb_envs.bench.entrants import Entrant
from rankfb_envs.bench.entries import Entry
from rankfb_envs.bench.inputs import FileChanged, Inputs
from rankfb_envs.bench.results import Run, parse_run, read_results, run_files
from rankfb_envs.bench.running.audit import digest, is_users, relative
from rankfb_envs.bench.running.cluster import Bundle, on_cluster
from rankfb_envs.bench.running.pool import Pool
from rankfb_envs.bench.running.trial import Outcome, Trial
from rankfb_envs.bench.store import Store
from rankfb_envs.bench.suites import BASELINE, Suite, Task
from rankfb_envs.checks import InputError, choice, whole

Progress = Callable[[Run, int, int], object]


@dataclasses.dataclass(frozen=True)
class Means:
    """What a benchmark is played with: a Dask `client` if there is one, and otherwise `pool`."""

    pool: Pool
    client: Any
    included: list[Path]
    progress: Progress | None


class Benchmark:
    """A suite, its agents and their folder. Nothing is written before `begin`.

    `entrants` are the agents that were entered, and those of the folder that lack runs.
    """

    def __init__(
        self, store: Store, suite: Suite, entered: list[Entrant], replace: Collection[str] = ()
    ) -> None:
        self.store, self.suite = store, suite
        self.data = Inputs("the suite", suite.folder)
        self.data.add({name: digest(suite.locate(name)) for t in suite.tasks for name in t.files})
        self.manifest = manifests.new(suite, self.data.digests)
        if store.earlier:
            with self._resuming():
                self.manifest = manifests.grown(store.earlier, self.manifest)
                self.data.add(store.earlier["suite"]["files"])
                self.data.check()
        self._rows = {task["name"]: row for row, task in enumerate(self.manifest["suite"]["tasks"])}
        self._records = {record["label"]: record for record in self.manifest["agents"]}
        self._replaced = {choice("agent to replace", label, self._records) for label in replace}
        if BASELINE in self._replaced:
            raise InputError(f"{BASELINE} cannot be replaced: its runs show that the tasks stand")
        self._columns = {label: column for column, label in enumerate(self._records)}
        dropped = {self._columns[label] for label in self._replaced}
        self._done = {place for place, _ in run_files(store.folder) if place[1] not in dropped}
        self.entrants: dict[str, Entrant] = {}
        self._installation = manifests.installation()
        self._upgraded: list[tuple[Entrant, bool]] = []  # with whether its code is as recorded
        for entrant in entered:
            self._columns.setdefault(entrant.label, len(self._columns))
        agents = whole("the number of agents", len(self._columns), 1, limits.MAX_BENCH_AGENTS)
        self.total = len(suite.tasks) * agents * suite.seeds
        whole("the number of runs", self.total, 1, limits.MAX_RUNS)
        self._enter({entrant.label: entrant for entrant in entered})

    def _enter(self, given: dict[str, Entrant]) -> None:
        grows = len(self._done) < self.total
        for label in self._columns:
            entrant, record = given.get(label), self._records.get(label)
            is_own = entrant is not None and not entrant.reference
            if not (is_own or self._left(label) or (grows and label == BASELINE)):
                continue
            with self._resuming(label, is_own):
                entrant = self.entrants[label] = entrant or Entrant.of(self._records[label])
                if record is not None:
                    entrant.reference &= record["reference"]
                if record is not None and label not in self._replaced:
                    is_upgrade = record.get("installation") != self._installation
                    is_same = entrant.continue_from(record, is_upgrade)
                    self._upgraded += [(entrant, is_same)] * is_upgrade

    def begin(self, means: Means) -> None:
        """Write the manifest, unless a task or an agent cannot run, or would mix two versions."""
        if len(self._done) < self.total:
            self._check_tasks(means)
        for entrant in reversed(self._in_turn()):  # the last one's worker can stay to play
            self._check_agent(entrant, means)
        for entrant, is_same in self._upgraded:
            self._check_upgrade(entrant, is_same, means)
        for label in self._replaced:
            self.store.forget(label, self._columns[label])
        self.save_manifest()

    def play(self, means: Means) -> None:
        """Play and save the runs that the folder lacks."""
        trials = [t for own in self._in_turn() for t in self._trials(own, self._left(own.label))]
        with contextlib.closing(self._runs(trials, means)) as records:
            for done, record in enumerate(records, self.total - len(trials) + 1):
                self.save_manifest()
                place = self._rows[record["task"]], self._columns[record["agent"]], record["seed"]
                self.store.save_run(place, record)
                if means.progress is not None:
                    means.progress(parse_run(record), done, self.total)

    def save_manifest(self) -> None:
        stamp = {"installation": self._installation}
        records = self._records | {own.label: own.record | stamp for own in self.entrants.values()}
        suite = self.manifest["suite"] | {"files": dict(self.data.digests)}
        agents = [records[label] for label in self._columns]
        self.store.save_manifest(self.manifest | {"suite": suite, "agents": agents})

    def _left(self, label: str) -> list[tuple[Task, int]]:
        column, seeds = self._columns[label], range(self.suite.seeds)
        runs = ((task, seed) for task in self.suite.tasks for seed in seeds)
        return [(t, s) for t, s in runs if (self._rows[t.name], column, s) not in self._done]

    def _in_turn(self) -> list[Entrant]:
        """The user's agents first, so that workers are reused."""
        return sorted(self.entrants.values(), key=lambda entrant: entrant.is_ours)

    def _trials(self, entrant: Entrant, runs: Sequence[tuple[Task, int]]) -> list[Trial]:
        tasks = {task.name: task for task, _ in runs}
        first = {name: self._trial(entrant, task) for name, task in tasks.items()}
        return [dataclasses.replace(first[task.name], seed=seed) for task, seed in runs]

    def _trial(self, entrant: Entrant, task: Task, entry: Entry | None = None, **how: Any) -> Trial:
        job = self.suite.job(task, entry or entrant.entry_on(task.name))
        has_users_opponent = job.opponent is not None and ":" in job.opponent.spec
        owner = entrant.owner + f" against {task.opponent}" * has_users_opponent
        return Trial(job, 0, self.suite.time_limit, owner, task.measure, **how)

    def _check_tasks(self, means: Means) -> None:
        baseline = self.entrants[BASELINE]
        for task in self.suite.tasks:
            outcome = means.pool.run(self._trial(baseline, task, stage="build"))
            if outcome.get("status") != "ok":
                raise InputError(f"task {task.name!r}: {_complaint(outcome)}")
            self.data.note(outcome["read"], outcome["written"])

    def _check_agent(self, entrant: Entrant, means: Means) -> None:
        """Load it or, if it is ours, build it with each set of options, which checks them."""
        task, entries = self.suite.tasks[0], entrant.candidates
        if entrant.is_ours:
            stage, entries = "build", [entry for entry in entries if entry.options]
        else:
            stage, entries = "load", entries[:1]
            entrant.inputs.note((str(file), digest(file)) for file in means.included)
        for entry in entries:
            outcome = means.pool.run(self._trial(entrant, task, entry, stage=stage))
            if outcome.get("status") not in ("ok", "declined"):
                raise InputError(f"cannot enter {entrant.label}: {_complaint(outcome)}")
            self._note(entrant, outcome)
            if means.client is not None:  # building it shows more of the files to send
                trial = self._trial(entrant, task, entry, stage="build")
                self._note(entrant, means.pool.run(trial))

    def _check_upgrade(self, entrant: Entrant, is_same: bool, means: Means) -> None:
        """Have an agent repeat its stored runs: one on each task, if its own code is the same."""
        tasks = {task.name: task for task in self.suite.tasks}
        runs = [run for run in read_results(self.store.folder).runs if run.agent == entrant.label]
        if is_same:
            runs = list({run.task: run for run in runs if run.status != "failed"}.values())
        stored = {(run.task, run.seed): run for run in runs}
        trials = self._trials(entrant, [(tasks[name], seed) for name, seed in stored])
        with contextlib.closing(self._runs(trials, means)) as records:
            for run in map(parse_run, records):
                if run.agrees_with(stored[run.task, run.seed]):
                    continue
                is_task = entrant.label == BASELINE
                with self._resuming(None if is_task else entrant.label):
                    what = "the task or its opponent" if is_task else entrant.label
                    raise InputError(f"{what} plays differently since an upgrade, on {run.task!r}")

    def _runs(self, trials: list[Trial], means: Means) -> Generator[dict[str, Any], None, None]:
        """Each trial's record, as it finishes."""
        if means.client is None:
            outcomes = means.pool.run_all(trials)
        else:
            outcomes = on_cluster(means.client, trials, self._bundle())
        with contextlib.closing(outcomes):
            for trial, outcome in outcomes:
                job, seed, label = trial.job, trial.seed, str(trial.job.entries[0].label)
                try:
                    self._note(self.entrants[label], outcome, is_remote=means.client is not None)
                except FileChanged as change:
                    remedy = "Restore it and resume, or resume and replace that agent's runs"
                    raise InputError(f"stopped, as {change}. {remedy}") from None
                if "refusal" in outcome:
                    raise InputError(outcome["refusal"])
                assert job.origin is not None
                names = {"task": job.origin[1], "agent": label, "seed": seed}
                seeds = {"env_seed": job.env_seed(seed), "agent_seed": job.agent_seed(seed)}
                yield names | seeds | outcome

    def _note(self, entrant: Entrant, outcome: Outcome, is_remote: bool = False) -> None:
        """Refuse a run that read another version of a file than the runs before it."""
        if "read" not in outcome:  # its process died before it could tell
            return entrant.inputs.check()
        read, written = outcome.pop("read"), outcome.pop("written")
        for path, found in read if is_remote else ():
            is_new = path not in entrant.inputs and path not in self.data and path not in written
            if is_new and digest(path) not in (found, ""):
                raise InputError(f"the cluster lacks {relative(path)} as it is here: include it")
        self.data.note(own for own in read if own[0] in self.data)
        entrant.inputs.note([own for own in read if own[0] not in self.data], written)

    def _bundle(self) -> Bundle:
        """The suite's data, and the files that the agents have been seen to read."""
        inputs = [self.data, *(entrant.inputs for entrant in self.entrants.values())]
        names = {relative(path) for own in inputs for path in own.paths if path.is_file()}
        files = {name: Path(name).read_bytes() for name in names if not os.path.isabs(name)}
        folders = [os.path.abspath(own) + os.sep for own in sys.path]
        import_path = [relative(folder) for folder in folders if is_users(folder)]
        return Bundle(Path.cwd().as_posix(), files, import_path, manifests.libraries()["rankfb"])

    @contextlib.contextmanager
    def _resuming(self, label: str | None = None, is_entered: bool = False) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            remedy = "Enter it as it was or under a new label"
            if not is_entered:
                remedy = f"{label} would gain runs, so undo the change"
            remedy = f". {remedy}, or add --replace {label!r}" * (label is not None)
            raise InputError(f"cannot resume {self.store.folder}: {error}{remedy}") from None


def _complaint(outcome: Outcome) -> str:
    return outcome.get("refusal") or outcome["message"]
