"""Reading a results folder. docs/results-format.md defines the format."""

import math
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from rankfb_envs import limits
from rankfb_envs.bench.fields import distinct, title
from rankfb_envs.checks import InputError, choice, whole
from rankfb_envs.readers.documents import read_json, typed
from rankfb_envs.readers.files import FilePath, reading

FORMAT, VERSION = "rankfb-results", 2
MANIFEST, RUNS = "benchmark.json", "runs"
ROUNDING = 1e-12  # the error in a utility, relative to its scale
GAME_MEASURES = {
    "cce_gap": "CCE gap",
    "ce_gap": "CE gap",
    "nash_gap": "Nash gap",
    "blocking_pairs": "Blocking pairs",
}

_RUN_NAME = re.compile(r"(0|[1-9][0-9]*)-(0|[1-9][0-9]*)-(0|[1-9][0-9]*)\.json")
_Count = Annotated[int, msgspec.Meta(ge=0)]


@dataclass(frozen=True, eq=False)
class Run:
    """One agent's episode on one seed of one task.

    Attributes:
        task: The task's name.
        agent: The agent's label.
        seed: Which of the task's runs this is, from 0.
        env_seed: The environment's seed, which is the same for every agent.
        agent_seed: The seed that the agent was built with.
        status: "ok", "failed", or "declined" if the agent does not apply to the task.
        rounds: The rounds after which regret was sampled. The last is the horizon.
        curve: The regret after each of them, by the task's measure.
        seconds: The time that play took, less compiling.
        compiled: Whether play stayed in compiled code.
        info: The episode's other figures, such as `variation` or `cce_gap`.
        cause: Why it failed: "error", "action", "crash" or "timeout".
        message: One line on why it failed or was declined.
        detail: The stack at the failure.
        round: The round of the failure, from 1. For a crash or a timeout it is the last one seen.
    """

    task: str
    agent: str
    seed: int
    env_seed: int
    agent_seed: int
    status: str
    rounds: np.ndarray = field(default_factory=lambda: np.zeros(0, int), repr=False)
    curve: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    seconds: float | None = None
    compiled: bool | None = None
    info: dict[str, float] = field(default_factory=dict)
    cause: str = ""
    message: str = ""
    detail: str = field(default="", repr=False)
    round: int | None = None

    @property
    def regret(self) -> float | None:
        """The regret at the horizon, if the run got there."""
        return float(self.curve[-1]) if self.status == "ok" else None

    @property
    def record(self) -> dict[str, Any]:
        """What its file holds."""
        played = "rounds", "curve", "seconds", "compiled", "info"
        unused = ("cause", "message", "detail", "round") if self.status == "ok" else played
        fields = vars(self) | {"rounds": self.rounds.tolist(), "curve": self.curve.tolist()}
        return {key: value for key, value in fields.items() if key not in unused}

    def agrees_with(self, other: "Run") -> bool:
        """Whether both ended alike, with the same curve up to rounding."""
        if self.status != other.status or not np.array_equal(self.rounds, other.rounds):
            return False
        rounding = 1e-9 * np.abs(self.curve).max(initial=0)
        rounding += ROUNDING * self.rounds * max(own.info.get("scale", 0) for own in (self, other))
        return bool(np.all(np.abs(self.curve - other.curve) <= rounding))


@dataclass(frozen=True, eq=False)
class Results:
    """A results folder: its `manifest`, and the `runs` so far in order of task, agent and seed."""

    folder: Path
    manifest: dict[str, Any] = field(repr=False)
    runs: list[Run] = field(repr=False)

    @property
    def tasks(self) -> list[str]:
        return [task["name"] for task in self.manifest["suite"]["tasks"]]

    @property
    def agents(self) -> list[str]:
        return [agent["label"] for agent in self.manifest["agents"]]

    @property
    def seeds(self) -> int:
        return int(self.manifest["suite"]["seeds"])

    @property
    def missing(self) -> int:
        """How many runs have yet to be played."""
        return len(self.tasks) * len(self.agents) * self.seeds - len(self.runs)


class _Record(msgspec.Struct):
    """A run's file. Here and below, keys that this version does not know are ignored."""

    task: str
    agent: str
    seed: _Count
    env_seed: _Count
    agent_seed: _Count
    status: Literal["ok", "failed", "declined"]
    rounds: list[Annotated[int, msgspec.Meta(ge=1, le=limits.MAX_HORIZON)]] = []
    curve: list[float] = []
    seconds: Annotated[float, msgspec.Meta(ge=0)] | None = None
    compiled: bool | None = None
    info: dict[str, float] = {}
    cause: str = ""
    message: str = ""
    detail: str = ""
    round: _Count | None = None


class _TaskRecord(msgspec.Struct):
    name: str
    env: str
    options: dict[str, Any]
    opponent: str | None = None
    measure: Literal["regret", "dynamic_regret"] = "regret"
    position: int = 0


class _SuiteRecord(msgspec.Struct):
    name: str
    version: _Count
    description: str
    seed: _Count
    seeds: int
    time_limit: float
    tasks: list[_TaskRecord]
    files: dict[str, str]
    folder: str = "."


class _PointRecord(msgspec.Struct):
    options: dict[str, Any]
    score: float | None
    regrets: dict[str, float | None]
    scores: dict[str, float | None]


class _TuningRecord(msgspec.Struct):
    by: Literal["suite", "task"]
    seeds: _Count
    grid: dict[str, list[Any]]
    points: list[_PointRecord]
    chosen: dict[str, _Count]

    def __post_init__(self) -> None:
        if len(self.points) not in (0, math.prod(map(len, self.grid.values()))):
            raise InputError("it needs a point for each combination in its grid")
        for index in self.chosen.values():
            whole("a chosen point", index, 0, len(self.points) - 1)


class _AgentRecord(msgspec.Struct):
    label: str
    spec: str
    options: dict[str, Any]
    reference: bool
    fingerprint: str
    files: dict[str, str]
    tuning: _TuningRecord | None = None


class _Manifest(msgspec.Struct):
    created: str
    libraries: dict[str, str]
    suite: _SuiteRecord
    agents: list[_AgentRecord]
    baseline: str

    def __post_init__(self) -> None:
        tasks = whole("the number of tasks", len(self.suite.tasks), 1, limits.MAX_TASKS)
        agents = whole("the number of agents", len(self.agents), 1, limits.MAX_BENCH_AGENTS)
        whole("seeds", self.suite.seeds, 1, limits.MAX_RUNS // agents // tasks)
        distinct("tasks", (title("a task's name", task.name) for task in self.suite.tasks))
        distinct("agents", (title("an agent's label", agent.label) for agent in self.agents))
        choice("baseline", self.baseline, [agent.label for agent in self.agents])


def read_results(folder: FilePath) -> Results:
    """Read a results folder, finished or not. This runs no code, and needs no agent."""
    folder = Path(os.path.expanduser(folder))
    results = Results(folder, read_manifest(folder), [])
    tasks, agents, seeds = results.tasks, results.agents, results.seeds
    rounds: dict[int, np.ndarray] = {}  # each task's
    for (task, agent, seed), path in run_files(folder):
        fits = task < len(tasks) and agent < len(agents) and seed < seeds
        try:
            with reading(path, [".json"]) as file:
                run = _read_run(file)
                names = run.task, run.agent, run.seed
                if not fits or names != (tasks[task], agents[agent], seed):
                    raise InputError("it is not the run that its name says")
                usual = rounds.setdefault(task, run.rounds) if run.status == "ok" else run.rounds
                if not np.array_equal(run.rounds, usual):
                    raise InputError("its rounds differ from those of the task's other runs")
        except InputError as error:
            raise InputError(f"{RUNS}/{error}. Delete it, and resume to replay it") from None
        results.runs.append(run)
    ordered = Results(folder, in_order(results.manifest), results.runs)
    rows, columns = ({n: i for i, n in enumerate(own)} for own in (ordered.tasks, ordered.agents))
    ordered.runs.sort(key=lambda run: (rows[run.task], columns[run.agent], run.seed))
    return ordered


def in_order(manifest: dict[str, Any]) -> dict[str, Any]:
    """As if it had been run whole: the tasks in the suite's order, and the references last."""
    tasks = sorted(manifest["suite"]["tasks"], key=lambda task: task.get("position", 0))
    agents = sorted(manifest["agents"], key=lambda agent: agent["reference"])
    return manifest | {"suite": manifest["suite"] | {"tasks": tasks}, "agents": agents}


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).exists():
        raise InputError(f"{folder} is not a results folder: it has no {MANIFEST}")
    with reading(folder / MANIFEST, [".json"]) as file:
        manifest = read_json(file)
        if manifest.get("format") != FORMAT:
            raise InputError(f'its "format" is not "{FORMAT}"')
        if whole("version", manifest.get("version"), 1) > VERSION:
            raise InputError(f"format version {manifest['version']} needs a newer RankFB")
        typed(manifest, _Manifest)
    return manifest


def run_files(folder: Path) -> list[tuple[tuple[int, ...], Path]]:
    """Each run's file in order, with the three numbers in its name."""
    runs = folder / RUNS
    matches = map(_RUN_NAME.fullmatch, os.listdir(runs) if runs.is_dir() else [])
    return sorted((tuple(map(int, match.groups())), runs / match[0]) for match in matches if match)


def parse_run(record: dict[str, Any]) -> Run:
    return _checked_run(typed(record, _Record))


def _read_run(file: Path) -> Run:
    try:
        return _checked_run(msgspec.json.decode(file.read_bytes(), type=_Record))
    except (msgspec.DecodeError, UnicodeError, RecursionError):  # slower, but it says why
        return parse_run(read_json(file))


def _checked_run(record: _Record) -> Run:
    fields = msgspec.structs.asdict(record)
    rounds, curve = np.array(fields.pop("rounds"), int), np.array(fields.pop("curve"), float)
    if fields["status"] == "ok":
        if not 0 < len(rounds) == len(curve) or np.any(rounds[1:] <= rounds[:-1]):
            raise InputError("rounds must rise, with one for each number in curve")
        others = np.array([fields["seconds"], *fields["info"].values()], float)
        if not (np.isfinite(curve).all() and np.isfinite(others).all()):
            raise InputError("curve, seconds and info must hold finite numbers")
    return Run(**fields, rounds=rounds, curve=curve)
