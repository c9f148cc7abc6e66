"""Starting, resuming and writing to a results folder."""

import contextlib
import dataclasses
import datetime
import json
import platform
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from rankfb_envs.bench.results import FORMAT, MANIFEST, RUNS, VERSION, Results, read_results
from rankfb_envs.bench.suites import BASELINE, Suite
from rankfb_envs.checks import InputError
from rankfb_envs.writing import PARTIAL, atomically

_LIBRARIES = ("rankfb", "numpy", "numba", "scipy", "gymnasium", "pettingzoo", "joblib")
_OPTIONAL_LIBRARIES = ("distributed", "torch", "stable-baselines3")


def new_manifest(
    suite: Suite, data_files: dict[str, str], agents: list[dict[str, Any]]
) -> dict[str, Any]:
    libraries = {"python": platform.python_version()}
    for name in (*_LIBRARIES, *_OPTIONAL_LIBRARIES):
        with contextlib.suppress(metadata.PackageNotFoundError):
            libraries[name] = metadata.version(name)
    described = ("name", "version", "description", "seed", "seeds", "time_limit")
    return {
        "format": FORMAT,
        "version": VERSION,
        "created": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "platform": platform.platform(),
        "libraries": libraries,
        "suite": {key: getattr(suite, key) for key in described}
        | {"tasks": [dataclasses.asdict(task) for task in suite.tasks], "files": data_files},
        "agents": agents,
        "baseline": BASELINE,
    }


def earlier_results(folder: Path, manifest: dict[str, Any], resume: bool) -> Results | None:
    """What `folder` holds of this same benchmark, or None if it is unused. Nothing is written."""
    if not (folder / MANIFEST).exists():
        check_unused(folder)
        return None
    if not resume:
        raise InputError(f"{folder} already holds results: choose another folder, or resume them")
    results = read_results(folder)
    if change := next(_changes(results.manifest, manifest), None):
        raise InputError(f"cannot resume {folder}: {change}")
    return results


def check_unused(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: choose a folder")
    if folder.exists() and any(path.suffix != PARTIAL for path in folder.iterdir()):
        raise InputError(f"{folder} is not empty: choose another folder")


def _changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """Each difference that could make new runs unlike the old."""
    for name in ("rankfb", "numpy"):
        if (was := old["libraries"].get(name)) != new["libraries"][name]:
            yield f"it began with {name} {was}, and this is {new['libraries'][name]}"
    for key, value in new["suite"].items():
        if key != "description" and (was := old["suite"].get(key)) != value:
            how = "" if key in ("tasks", "files") else f" from {was} to {value}"
            yield f"the suite's {key} changed{how}"
    labels = [agent["label"] for agent in old["agents"]]
    if labels != [agent["label"] for agent in new["agents"]]:
        yield f"its agents were {', '.join(labels)}"
    for before, after in zip(old["agents"], new["agents"], strict=False):
        if before["options"] != after["options"]:
            yield f"the options of {after['label']} changed"


def save_manifest(folder: Path, manifest: dict[str, Any], is_first: bool = False) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with atomically(folder / MANIFEST, replace=not is_first) as file:
        json.dump(manifest, file, indent=2, allow_nan=False)


def save_run(folder: Path, place: tuple[int, int, int], record: dict[str, Any]) -> None:
    """Save the run of the (task, agent, seed) at `place` in the manifest."""
    (folder / RUNS).mkdir(exist_ok=True)
    with atomically(folder / RUNS / "{}-{}-{}.json".format(*place)) as file:
        file.write(json.dumps(record, allow_nan=False, separators=(",", ":")))
