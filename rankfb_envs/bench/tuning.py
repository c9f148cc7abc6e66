"""Choosing an agent's options from a grid, on seeds that the report never uses."""

import dataclasses
import statistics
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from rankfb_envs.bench.benchmark import Benchmark, Means
from rankfb_envs.bench.entrants import Entrant, line_up
from rankfb_envs.bench.entries import Entry
from rankfb_envs.bench.results import ROUNDING, Results, read_results
from rankfb_envs.bench.store import Store
from rankfb_envs.bench.suites import BASELINE, MAX_SEED
from rankfb_envs.checks import InputError


def tune(entrant: Entrant, benchmark: Benchmark, means: Means) -> None:
    """Play the entrant's grid as a benchmark of its own, and record the choice for each task."""
    suite, tuning = benchmark.suite, entrant.tuning
    if not tuning or all(task.name in tuning["chosen"] for task in suite.tasks):
        return
    apart = (suite.seed + MAX_SEED // 2) % MAX_SEED
    trial_suite = dataclasses.replace(suite, seed=apart, seeds=tuning["seeds"])
    candidates = entrant.as_candidates()
    store = Store(benchmark.store.tuning_folder(entrant.label), resume=True)
    sweep = Benchmark(store, trial_suite, [*candidates, *line_up([], [Entry(BASELINE)])])
    sweep.begin(means)
    try:
        sweep.play(means)
    finally:
        benchmark.save_manifest()  # with the files that the candidates have read
    points = _points(read_results(store.folder), [own.label for own in candidates])
    names = [task.name for task in suite.tasks]
    if tuning["by"] == "task":
        chosen = {name: _best(points, [name]) for name in names}
    else:
        chosen = dict.fromkeys(names, _best(points, names))
    if any(chosen[name] != index for name, index in tuning["chosen"].items()):
        remedy = f"resume with --replace {entrant.label!r}"
        raise InputError(f"the new tasks change the best options of {entrant.label}: {remedy}")
    described = [{"options": own} | point for own, point in zip(entrant.grid, points, strict=True)]
    entrant.tuning = tuning | {"points": described, "chosen": chosen}
    benchmark.save_manifest()


def mean_score(points: list[dict[str, Any]], index: int, tasks: Iterable[str]) -> float | None:
    """A point's mean over the tasks on which any point has a score, unless it lacks one there."""
    scored = [task for task in tasks if any(p["scores"].get(task) is not None for p in points)]
    scores = [points[index]["scores"].get(task) for task in scored]
    return statistics.fmean(scores) if scores and None not in scores else None


def _points(results: Results, labels: list[str]) -> list[dict[str, Any]]:
    """Each candidate's mean regret on each task, and its score: 1 less that over uniform play's."""
    runs = defaultdict(list)
    for run in results.runs:
        runs[run.agent, run.task].append(run)

    def regret(label: str, task: str) -> float | None:
        regrets = [run.regret for run in runs[label, task] if run.regret is not None]
        return statistics.fmean(regrets) if len(regrets) == results.seeds else None

    def score(label: str, task: str) -> float | None:
        own, uniform, run = regret(label, task), regret(BASELINE, task), runs[BASELINE, task][0]
        if own is None or uniform is None:
            return None
        is_positive = uniform > ROUNDING * run.info["scale"] * run.rounds[-1]
        return 1 - own / uniform if is_positive else None

    points: list[dict[str, Any]] = [
        {
            "regrets": {task: regret(label, task) for task in results.tasks},
            "scores": {task: score(label, task) for task in results.tasks},
        }
        for label in labels
    ]
    return [own | {"score": mean_score(points, n, results.tasks)} for n, own in enumerate(points)]


def _best(points: list[dict[str, Any]], tasks: list[str]) -> int:
    """The first point to finish the most tasks, with the highest score or else the least regret."""

    def merit(index: int) -> tuple[int, float, float]:
        regrets = [r for task in tasks if (r := points[index]["regrets"][task]) is not None]
        return len(regrets), mean_score(points, index, tasks) or 0.0, -sum(regrets)

    return max(range(len(points)), key=merit)
