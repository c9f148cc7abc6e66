"""Suites: the tasks and seeds of a benchmark, from a TOML file."""

import itertools
import math
import os
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from rankfb_envs import limits, registry
from rankfb_envs.bench.entries import Entry, is_file, parse_entry, split
from rankfb_envs.bench.fields import distinct, recordable, spelled, title
from rankfb_envs.bench.running.audit import relative
from rankfb_envs.bench.running.job import Job
from rankfb_envs.checks import InputError, choice, positive, whole
from rankfb_envs.readers.documents import typed
from rankfb_envs.readers.files import FilePath, open_text, reading

BUILT_IN = sorted(file.stem for file in Path(__file__).parent.glob("*.toml"))
BASELINE = "uniform"
SELF_PLAY = "self"
MAX_SEED = 2**53

_SUITE_KEYS = (
    *("name", "version", "description", "seeds", "seed", "tuning_seeds", "time_limit"),
    *("references", "options", "task"),
)
_FILE_OPTIONS = ("schedule", "game", "law", "outcomes", "preferences")
_INNER_FILES = ("name", "values", "priorities", "crowding")
_COMMON_OPTIONS = (*_FILE_OPTIONS, "n_actions", "k", "tau", "horizon", "means", "instance")
_REFERENCES = (
    "paper",
    "tracker",
    "follow-the-leader",
    "fictitious-play",
    "thompson",
    "elo",
    "borda-exp3",
)
_FURTHER_REFERENCES = {
    "RankFB-Contextual-v0": ("colstim",),
    "RankFB-Dueling-v0": ("dts", "rucb", "rex3", "savage", "versatile-db"),
    "RankFB-PartialMonitoring-v0": (
        "cbp",
        "balaton",
        "feedexp3",
        "neighborhood-watch",
        "global-exp3",
    ),
}
_BACKSLASHES = r". A path with backslashes needs single quotes, as in 'C:\data\scores.csv'"
_MAX_BYTES = 1_000_000
_MAX_SECONDS = 10**6


@dataclass(frozen=True)
class Task:
    """An environment with its options. In a game, `opponent` takes every seat but the first."""

    name: str
    env: str
    options: dict[str, Any]
    opponent: str | None = None
    measure: str = "regret"

    @property
    def files(self) -> list[str]:
        """The data files that its options name."""
        names: list[str] = []
        self.options_with(names.append)
        return names

    def options_with(self, locate: Callable[[str], Any]) -> dict[str, Any]:
        """Its options, with what `locate` returns in place of each data file's name."""

        def located(value: Any, keys: tuple[str, ...]) -> Any:
            if isinstance(value, dict):
                return value | {k: located(value[k], _INNER_FILES) for k in keys if k in value}
            if isinstance(value, list) and all(isinstance(item, str) for item in value):
                return [located(item, ()) for item in value]
            return locate(value) if isinstance(value, str) and Path(value).suffix else value

        return located(self.options, _FILE_OPTIONS)


@dataclass(frozen=True)
class Suite:
    """What every agent in a benchmark must play.

    Attributes:
        name: The suite's name.
        version: Raised whenever a change alters the suite's results.
        description: A sentence for the report.
        tasks: The environments and their options.
        seeds: The runs of each agent on each task.
        seed: The number from which every run's seeds are derived.
        time_limit: The seconds that an agent has for one run.
        references: The agents that run beside the user's, where they apply.
        folder: Where the tasks' data files and the agents' files are looked for.
        tuning_seeds: The runs of each candidate on each task, for an agent that is tuned.
    """

    name: str
    tasks: tuple[Task, ...]
    version: int = 1
    description: str = ""
    seeds: int = 10
    seed: int = 0
    time_limit: float = 600.0
    references: tuple[str, ...] = ()
    folder: Path = field(default_factory=Path.cwd)
    tuning_seeds: int = 5

    def __post_init__(self) -> None:
        title("name", self.name)
        typed(self.description, str, "description")
        if not self.tasks:
            raise InputError("a suite needs at least one [[task]]")
        distinct("tasks", (task.name for task in self.tasks), ": give each its own name")
        vars(self).update(
            version=whole("version", self.version, 1, 10**9),
            seeds=whole("seeds", self.seeds, 1, limits.MAX_RUNS),
            tuning_seeds=whole("tuning_seeds", self.tuning_seeds, 1, limits.MAX_RUNS),
            seed=whole("seed", self.seed, 0, MAX_SEED),
            time_limit=positive("time_limit", self.time_limit, _MAX_SECONDS),
            references=tuple(dict.fromkeys([BASELINE, *self.references])),
        )

    def locate(self, name: str) -> Path:
        """The data file that a task names."""
        return Path(os.path.abspath(self.folder / os.path.expanduser(name)))

    def entry(self, text: str) -> Entry:
        """The reference or opponent that the suite names by `text`."""
        entry = parse_entry(text)
        home, name = split(entry.spec)
        if is_file(home):
            return replace(entry, agent=f"{relative(self.locate(home))}:{name}")
        return entry

    def job(self, task: Task, entry: Entry) -> Job:
        """The job of `entry` on `task`, with paths that are relative to the working folder."""
        opponent = None if task.opponent in (None, SELF_PLAY) else self.entry(str(task.opponent))
        if opponent and opponent.tune:
            raise InputError(f"task {task.name!r}: an opponent cannot be tuned")
        options = task.options_with(lambda name: relative(self.locate(name)))
        return Job(task.env, options, [entry], opponent, (self.seed, task.name))


def read_suite(suite: FilePath) -> Suite:
    """The built-in suite of that name, or the suite in a `.toml` file."""
    if isinstance(suite, str) and not Path(suite).suffix:
        suite = Path(__file__).with_name(f"{choice('suite', suite, BUILT_IN)}.toml")
    with reading(suite, [".toml"]) as file, open_text(file) as text:
        whole("the size in bytes", file.stat().st_size, 1, _MAX_BYTES)
        source = text.read()
        try:
            table = tomllib.loads(source)
        except (ValueError, RecursionError) as error:
            hint = _BACKSLASHES * bool(re.search("hex value|Unescaped|Escaped", str(error)))
            raise InputError(f"not valid TOML: {error}{hint}") from None
        return _suite(table, file)


def _suite(table: dict[str, Any], file: Path) -> Suite:
    shared = recordable("options", table.pop("options", {}))
    blocks = table.pop("task", [])
    _check_keys(table, _SUITE_KEYS, "put {key} under [options]")
    tasks: list[Task] = []
    for number, block in enumerate(blocks if isinstance(blocks, list) else [blocks], 1):
        try:
            tasks += _expand(typed(block, dict), shared, limits.MAX_TASKS - len(tasks))
        except InputError as error:
            raise InputError(f"task {number}: {error}") from None
    further = (name for task in tasks for name in _FURTHER_REFERENCES.get(task.env, ()))
    usual = [*_REFERENCES, *dict.fromkeys(further)]
    table.setdefault("name", file.stem)
    references = typed(table.pop("references", usual), tuple[str, ...], "references")
    return Suite(**table, tasks=tuple(tasks), references=references, folder=file.absolute().parent)


class _Block(msgspec.Struct):
    """A `[[task]]` table."""

    env: str | Annotated[list[str], msgspec.Meta(min_length=1)]
    name: str | None = None
    opponent: str | Annotated[list[str], msgspec.Meta(min_length=1)] = ""
    options: dict[str, Any] = {}
    vary: dict[str, list[Any]] = {}
    measure: str = "regret"


def _expand(table: dict[str, Any], shared: dict[str, Any], room: int) -> Iterator[Task]:
    """A task for each combination of the block's environments, opponents and varied options."""
    _check_keys(table, _Block.__struct_fields__, "in a [[task]], write options.{key}")
    block = typed(table, _Block)
    envs = [choice("environment", env, registry.IDS) for env in _listed(block.env)]
    opponents = _listed(block.opponent)
    own, vary = recordable("options", block.options), recordable("vary", block.vary)
    for key, values in vary.items():
        if not values or key in own:
            raise InputError(f"vary's {key!r} needs at least one value, and no place in options")
    if math.prod(map(len, [envs, opponents, *vary.values()])) > room:
        raise InputError(f"the suite would have more than {limits.MAX_TASKS:,} tasks")
    measure = choice("measure", block.measure, ("regret", "dynamic_regret"))
    given = [] if block.name is None else [title("name", block.name)]
    for env, opponent, *values in itertools.product(envs, opponents, *vary.values()):
        varied = dict(zip(vary, values, strict=True))
        if "render_mode" in shared | own | varied:
            raise InputError("a benchmark does not render: leave out render_mode")
        if env in registry.GAME_IDS:
            opponent = opponent or SELF_PLAY
        elif opponent:
            raise InputError(f"{env} is not a game, so it has no opponent")
        words = [*given]
        if not given or len(envs) > 1:
            words.append(env.split("-")[1])
        words += spelled(varied if given else own | varied)
        if opponent:
            rival = parse_entry(opponent).label or opponent
            words.append("self-play" if opponent == SELF_PLAY else f"against {rival}")
        if measure != "regret" and not given:
            words.append("dynamic")
        name = title("name", " ".join(words))
        yield Task(name, env, shared | own | varied, opponent or None, measure)


def _check_keys(table: dict[str, Any], known: tuple[str, ...], remedy: str) -> None:
    for key in table:
        if key in _COMMON_OPTIONS:
            raise InputError(f"unknown key {key!r}: {remedy.format(key=key)}")
        choice("key", key, known)


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
