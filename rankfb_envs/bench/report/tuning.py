"""What a sweep shows: how much an agent's score depends on the options that were tuned."""

from collections import Counter
from typing import Any, NamedTuple

from rankfb_envs.bench.fields import spelled


class GridPoint(NamedTuple):
    """A candidate's options, its mean score, and the number of tasks on which it was chosen."""

    options: str
    score: float | None
    chosen_for: int


class TaskChoice(NamedTuple):
    """The options played on a task, their mean score there, and the grid's worst and best."""

    task: str
    options: str
    score: float | None
    worst: float | None
    best: float | None


class Sensitivity(NamedTuple):
    """A tuned agent's figures. They all come from the tuning seeds.

    Attributes:
        grid: Each candidate. One that failed a run has no score.
        choices: The choice on each task.
        per_task: Whether each task had a choice of its own.
        seeds: The number of tuning seeds on each task.
    """

    grid: list[GridPoint]
    choices: list[TaskChoice]
    per_task: bool
    seeds: int


def sensitivity(tuning: dict[str, Any], tasks: list[str]) -> Sensitivity:
    """The figures for these tasks, from an agent's `tuning` in the manifest."""
    points = tuning["points"]
    chosen = {task: tuning["chosen"][task] for task in tasks if task in tuning["chosen"]}
    counts = Counter(chosen.values())
    grid = [
        GridPoint(" ".join(spelled(point["options"])), point["score"], counts[index])
        for index, point in enumerate(points)
    ]
    choices = []
    for task, index in chosen.items():
        scores = [point["scores"].get(task) for point in points]
        known = [score for score in scores if score is not None]
        extremes = min(known, default=None), max(known, default=None)
        choices.append(TaskChoice(task, grid[index].options, scores[index], *extremes))
    return Sensitivity(grid, choices, tuning["by"] == "task", tuning["seeds"])
