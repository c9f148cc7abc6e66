"""A folder's manifest: making one, growing one, and how two of them differ."""

import contextlib
import dataclasses
import datetime
import hashlib
import platform
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from rankfb_envs import registry
from rankfb_envs.bench.results import FORMAT, in_order
from rankfb_envs.bench.running.audit import installed, relative
from rankfb_envs.bench.suites import BASELINE, Suite, Task
from rankfb_envs.checks import InputError, brief

Manifest = dict[str, Any]

_LIBRARIES = ("rankfb", "numpy", "numba", "scipy", "gymnasium", "pettingzoo", "joblib")
_OPTIONAL_LIBRARIES = ("distributed", "torch", "stable-baselines3")
_DESCRIBED = ("name", "version", "description", "seed", "seeds", "tuning_seeds", "time_limit")


def new(suite: Suite, files: dict[str, str]) -> Manifest:
    """The manifest of `suite` and its data `files`, with no agents yet."""
    tasks = [dataclasses.asdict(task) | {"position": n} for n, task in enumerate(suite.tasks)]
    return {
        "format": FORMAT,
        "version": version_for(tasks),
        "created": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "platform": platform.platform(),
        "libraries": libraries(),
        "suite": {key: getattr(suite, key) for key in _DESCRIBED}
        | {"tasks": tasks, "folder": relative(suite.folder), "files": files},
        "agents": [],
        "baseline": BASELINE,
    }


def version_for(tasks: list[dict[str, Any]]) -> int:
    """The oldest format that can hold these tasks."""
    return 1 if all(_task(task).measure == "regret" for task in tasks) else 2


def libraries() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in (*_LIBRARIES, *_OPTIONAL_LIBRARIES):
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def installation() -> str:
    """A digest of what lies under every agent: Python, the libraries and RankFB's own code."""
    parts = [*libraries().values(), installed("rankfb_envs"), installed("rankfb_agents")]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def joined_libraries(*manifests: Manifest) -> dict[str, str]:
    """Each library's versions in any of `manifests`, as in "2.3.1, 2.4.0"."""
    versions: dict[str, dict[str, None]] = {}
    for manifest in manifests:
        for name, listed in manifest["libraries"].items():
            versions.setdefault(name, {}).update(dict.fromkeys(listed.split(", ")))
    return {name: ", ".join(own) for name, own in versions.items()}


def suite_of(manifest: Manifest) -> Suite:
    """The suite that a folder holds. Its references are among the folder's agents."""
    record = in_order(manifest)["suite"]
    for task in record["tasks"]:
        if task["env"] not in registry.IDS:
            raise InputError(f"this RankFB lacks {task['env']}, which {task['name']!r} needs")
    return Suite(
        **{key: record[key] for key in _DESCRIBED if key in record},
        tasks=tuple(map(_task, record["tasks"])),
        folder=Path(record.get("folder", ".")).absolute(),
    )


def grown(old: Manifest, new: Manifest) -> Manifest:
    """`old` with the tasks and seeds of `new`. Each task keeps its place, which names its runs."""
    before, after = old["suite"], new["suite"]
    for difference in differences(before, after):
        raise InputError(difference)
    if after["seeds"] < before["seeds"]:
        raise InputError(f"it has {before['seeds']} seeds already, which can only rise")
    added = {task["name"]: task for task in after["tasks"]}
    for task in before["tasks"]:
        if task["name"] not in added:
            raise InputError(f"its task {task['name']!r} is not in the suite {after['name']!r}")
    kept = [task | added.pop(task["name"]) for task in before["tasks"]]
    suite = before | after | {"tasks": [*kept, *added.values()]}
    versions = {"version": new["version"], "libraries": joined_libraries(old, new)}
    return old | versions | {"suite": suite}


def differences(one: dict[str, Any], other: dict[str, Any]) -> Iterator[str]:
    """Whatever keeps the runs of two manifests' suites from being compared."""
    for key in ("seed", "time_limit"):
        if one[key] != other[key]:
            yield f"the suite's {key} is {one[key]} in one and {other[key]} in the other"
    tasks = {task["name"]: _parts(task) for task in other["tasks"]}
    for task in one["tasks"]:
        ours = _parts(task)
        theirs = tasks.get(task["name"], ours)
        for key in (key for key in ours | theirs if ours.get(key) != theirs.get(key)):
            first, second = (brief(own[key]) if key in own else "unset" for own in (ours, theirs))
            yield f"the {key} of {task['name']!r} is {first} in one and {second} in the other"
    for name, digest in one["files"].items():
        if other["files"].get(name, digest) != digest:
            yield f"the suite's file {name} differs"


def _task(record: dict[str, Any]) -> Task:
    names = (field.name for field in dataclasses.fields(Task))
    return Task(**{name: record[name] for name in names if name in record})


def _parts(record: dict[str, Any]) -> dict[str, Any]:
    task = _task(record)
    parts = {"environment": task.env, "opponent": task.opponent, "measure": task.measure}
    return parts | {f"option {key}": value for key, value in task.options.items()}
