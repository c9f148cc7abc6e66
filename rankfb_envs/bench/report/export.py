"""Results as tidy CSV: one observation a row, one variable a column."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rankfb_envs.bench.fields import spelled
from rankfb_envs.bench.report.summary import Summary
from rankfb_envs.bench.results import Results
from rankfb_envs.text import spreadsheet_text
from rankfb_envs.writing import atomically

Rows = Iterator[Iterable[Any]]

_INFO = ("variation", "phase_regret", "cce_gap", "pseudo_regret")
_NO_ESTIMATE = (None, None, None)


def write_tables(results: Results, summary: Summary, folder: Path) -> None:
    tables = {
        "runs": _runs(results, summary),
        "curves": _curves(results),
        "summary": _cells(summary),
    }
    for name, rows in tables.items():
        with atomically(folder / f"{name}.csv") as file:
            csv.writer(file).writerows(rows)


def _runs(results: Results, summary: Summary) -> Rows:
    tasks = {task["name"]: task for task in results.manifest["suite"]["tasks"]}
    options = {name: " ".join(sorted(spelled(task["options"]))) for name, task in tasks.items()}
    yield (
        *("task", "env", "agent", "seed", "env_seed", "agent_seed", "status", "cause", "message"),
        *("horizon", "regret", "score", "seconds", *_INFO, "options"),
    )
    for run in results.runs:
        scores = summary.cells[run.task, run.agent].scores
        yield (
            *map(spreadsheet_text, (run.task, tasks[run.task]["env"], run.agent)),
            *(run.seed, run.env_seed, run.agent_seed, run.status),
            *map(spreadsheet_text, (run.cause, run.message)),
            run.rounds[-1] if run.status == "ok" else None,
            run.regret,
            None if scores is None else float(scores[run.seed]),
            run.seconds,
            *map(run.info.get, _INFO),
            spreadsheet_text(options[run.task]),
        )


def _curves(results: Results) -> Rows:
    yield "task", "agent", "seed", "round", "regret"
    for run in results.runs:
        names = spreadsheet_text(run.task), spreadsheet_text(run.agent), run.seed
        for point in zip(run.rounds.tolist(), run.curve.tolist(), strict=True):
            yield names + point


def _cells(summary: Summary) -> Rows:
    yield (
        *("task", "agent", "applies", "failed", "missing", "regret", "regret_low", "regret_high"),
        *("score", "score_low", "score_high", "exponent", "seconds_per_round"),
    )
    for (task, agent), cell in summary.cells.items():
        yield (
            *(
                spreadsheet_text(task),
                spreadsheet_text(agent),
                cell.declined is None,
                cell.failed,
                cell.missing,
            ),
            *(cell.regret or _NO_ESTIMATE),
            *(cell.score or _NO_ESTIMATE),
            *(cell.exponent, cell.seconds_per_round),
        )
