"""Making one comparison from several results folders, or from part of one."""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rankfb_envs import limits
from rankfb_envs.bench import manifests
from rankfb_envs.bench.fields import title
from rankfb_envs.bench.results import Results, Run, read_results
from rankfb_envs.bench.store import Store, check_unused
from rankfb_envs.bench.suites import BASELINE, Task
from rankfb_envs.bench.tuning import mean_score
from rankfb_envs.checks import InputError, choice, whole
from rankfb_envs.readers.files import FilePath


@dataclass
class _Column:
    """An agent's record, and its runs by task and seed, from the folders named in `homes`."""

    record: dict[str, Any]
    homes: list[str]
    planned: set[tuple[str, int]]
    runs: dict[tuple[str, int], Run] = field(repr=False)


def merge(
    folders: Iterable[FilePath],
    out: FilePath,
    *,
    agents: Iterable[str] | None = None,
    tasks: Iterable[str] | None = None,
    labels: Mapping[str, str] | None = None,
    seeds: int | None = None,
) -> Results:
    """Write the runs of `folders` to the new folder `out`, or say why they cannot be compared.

    Args:
        folders: Results folders. They are only read.
        out: A new or empty folder.
        agents: The labels to keep, old or new. Uniform play is always kept.
        tasks: The names of the tasks to keep.
        labels: New labels, by the old one. Write "FOLDER:label" for one folder's agent alone.
        seeds: Keep only this many of each task's first seeds.
    """
    out = Path(os.path.expanduser(out)).absolute()
    check_unused(out)
    sources = {os.fspath(folder): read_results(folder) for folder in folders}
    whole("the number of folders", len(sources), 1)
    known = list(dict.fromkeys(task for results in sources.values() for task in results.tasks))
    names = list(dict.fromkeys(choice("task", name, known) for name in tasks or known))
    most = max(results.seeds for results in sources.values())
    seeds = most if seeds is None else whole("seeds", seeds, 1, most)
    suite: dict[str, Any] = _joint_suite(sources, names) | {"seeds": seeds}
    columns: dict[str, _Column] = {}
    for label, column in _columns(sources, names, seeds, agents, labels or {}):
        columns[label] = _joined(label, columns[label], column) if label in columns else column
    whole("the number of runs", len(columns) * len(names) * seeds, 1, limits.MAX_RUNS)
    for label, column in columns.items():
        _check_complete(label, column, names, seeds)
    first = next(iter(sources.values())).manifest
    manifest = first | {
        "version": manifests.version_for(suite["tasks"]),
        "libraries": manifests.joined_libraries(*(own.manifest for own in sources.values())),
        "suite": suite,
        "agents": [_record(label, column, names) for label, column in columns.items()],
    }
    _write(out, manifest, columns)
    return read_results(out)


def _joint_suite(sources: dict[str, Results], names: list[str]) -> dict[str, Any]:
    suites = {home: _only(results.manifest["suite"], names) for home, results in sources.items()}
    for (one, ours), (other, theirs) in itertools.combinations(suites.items(), 2):
        for difference in manifests.differences(ours, theirs):
            raise InputError(f"{one} and {other} cannot be compared: {difference}")
    first, every = next(iter(suites.values())), list(suites.values())
    records = {task["name"]: task for suite in every for task in suite["tasks"]}
    name = " + ".join(dict.fromkeys(suite["name"] for suite in every))
    is_part = any(set(results.tasks) - set(names) for results in sources.values())
    return first | {
        "name": name[:180] + " (in part)" * is_part,
        "version": max(suite["version"] for suite in every),
        "description": " ".join(dict.fromkeys(suite["description"] for suite in every)),
        "tasks": [records[name] | {"position": place} for place, name in enumerate(names)],
        "files": {name: own for suite in every for name, own in suite["files"].items()},
    }


def _only(suite: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """`suite` with only these tasks, and without the data files of the others."""
    kept = [task for task in suite["tasks"] if task["name"] in names]

    def data(tasks: list[dict[str, Any]]) -> set[str]:
        return {name for task in tasks for name in Task("", "", task["options"]).files}

    unused = data(suite["tasks"]) - data(kept)
    files = {name: digest for name, digest in suite["files"].items() if name not in unused}
    return suite | {"tasks": kept, "files": files}


def _columns(
    sources: dict[str, Results],
    tasks: list[str],
    seeds: int,
    agents: Iterable[str] | None,
    labels: Mapping[str, str],
) -> Iterator[tuple[str, _Column]]:
    """Each agent to keep from each folder, under its new label."""
    aliases = {  # the most specific first
        (home, label): (f"{home}:{label}", f"{Path(home)}:{label}", label)
        for home, results in sources.items()
        for label in results.agents
    }
    known = dict.fromkeys(alias for own in aliases.values() for alias in reversed(own))
    renamed = {choice("agent", old, known): title("a label", new) for old, new in labels.items()}
    choices = known | dict.fromkeys(renamed.values())
    wanted = {choice("agent", name, choices) for name in agents or known} | {BASELINE}
    for home, results in sources.items():
        planned = set(itertools.product(set(tasks) & set(results.tasks), range(results.seeds)))
        runs: dict[str, dict[tuple[str, int], Run]] = defaultdict(dict)
        for run in results.runs:
            if run.seed < seeds and (run.task, run.seed) in planned:
                runs[run.agent][run.task, run.seed] = run
        for record in results.manifest["agents"] if planned else ():
            own = aliases[home, record["label"]]
            label = next((renamed[alias] for alias in own if alias in renamed), record["label"])
            if (label == BASELINE) != (record["label"] == BASELINE):
                raise InputError(f"scores are relative to {BASELINE}, so it keeps that label")
            if wanted & {label, *own}:
                yield label, _Column(record, [home], planned, runs[record["label"]])


def _joined(label: str, one: _Column, other: _Column) -> _Column:
    """Two columns with one label are one agent if their runs agree or, with none in common, if
    their code does."""
    shared = sorted(one.runs.keys() & other.runs.keys())
    unlike = [key for key in shared if not one.runs[key].agrees_with(other.runs[key])]
    ours, theirs = one.record, other.record
    differing = [key for key in ("options", "tuning") if ours.get(key) != theirs.get(key)]
    is_proven = label == BASELINE or one.runs.keys() == other.runs.keys() != set()
    is_proven |= bool(shared) and ours["reference"] and theirs["reference"]
    if ours["fingerprint"] != theirs["fingerprint"] and not is_proven:
        differing.append("code or files")
    homes = f"{one.homes[0]} and {other.homes[0]}"
    if unlike and label == BASELINE:
        raise InputError(
            f"{homes} cannot be compared: uniform play differs on {unlike[0][0]!r}, so the task "
            "or its opponent changed between their versions of RankFB"
        )
    if unlike or differing:
        what = differing[0] if differing else f"results on {unlike[0][0]!r}"
        raise InputError(
            f"{homes} have different agents named {label!r} (their {what} differ): relabel one, "
            f"as with --label '{other.homes[0]}:{other.record['label']}:=NEW'"
        )
    record = one.record | {"reference": ours["reference"] and theirs["reference"]}
    planned = one.planned | other.planned
    return _Column(record, one.homes + other.homes, planned, other.runs | one.runs)


def _check_complete(label: str, column: _Column, tasks: list[str], seeds: int) -> None:
    for task, seed in itertools.product(tasks, range(seeds)):
        if (task, seed) not in column.planned:
            if seed:
                lack = f"has {seed} seeds of {seeds}: keep only those, with --seeds {seed}"
            else:
                lack = f"lacks the task {task!r}: choose the tasks with --task"
            raise InputError(f"{label} in {column.homes[0]} {lack}, or resume that folder first")


def _record(label: str, column: _Column, tasks: list[str]) -> dict[str, Any]:
    record: dict[str, Any] = column.record | {"label": label}
    if tuning := record.get("tuning"):
        points = tuning["points"]
        points = [own | {"score": mean_score(points, n, tasks)} for n, own in enumerate(points)]
        chosen = {task: index for task, index in tuning["chosen"].items() if task in tasks}
        record["tuning"] = tuning | {"points": points, "chosen": chosen}
    return record


def _write(out: Path, manifest: dict[str, Any], columns: dict[str, _Column]) -> None:
    """The manifest comes last, so that a folder cut short is not taken for results."""
    whole("the number of agents", len(columns), 1, limits.MAX_BENCH_AGENTS)
    rows = {task["name"]: row for row, task in enumerate(manifest["suite"]["tasks"])}
    store = Store(out)
    for place, (label, column) in enumerate(columns.items()):
        for (task, seed), run in column.runs.items():
            store.save_run((rows[task], place, seed), run.record | {"agent": label})
    store.save_manifest(manifest)
