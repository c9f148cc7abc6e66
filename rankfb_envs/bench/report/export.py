"""Results as tidy CSV: one observation a row, one variable a column."""

import csv
import functools
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from rankfb_envs.bench.fields import spelled
from rankfb_envs.bench.report.summary import Summary, measure_of
from rankfb_envs.bench.results import GAME_MEASURES, Results, Run
from rankfb_envs.text import spreadsheet_text
from rankfb_envs.writing import atomically

CSV_FILES = ("scores.csv", "summary.csv", "runs.csv", "curves.csv")

Rows = Iterator[Iterable[Any]]

_INFO = ("variation", "phase_regret", "cce_gap", "pseudo_regret")
_FURTHER_INFO = ("static_regret", "dynamic_regret", "nash_gap", "ce_gap", "blocking_pairs")
_NO_ESTIMATE = (None, None, None)
_text = functools.lru_cache(maxsize=4096)(spreadsheet_text)  # names recur on every row


def write_csv_files(results: Results, summary: Summary, folder: Path) -> None:
    tasks = {
        task["name"]: task | {"options": " ".join(sorted(spelled(task["options"])))}
        for task in results.manifest["suite"]["tasks"]
    }
    sheets = (
        map(_line, _scores(summary)),
        map(_line, _cells(summary, tasks)),
        map(_line, _runs(results, summary, tasks)),
        _curves(results.runs),
    )
    for name, lines in zip(CSV_FILES, sheets, strict=True):
        with atomically(folder / name) as file:
            file.writelines(lines)


def _line(row: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(_text(v) if isinstance(v, str) else v for v in row)
    return line.getvalue()


def _with_ends(name: str) -> tuple[str, str, str]:
    return name, f"{name}_low", f"{name}_high"


def _scores(summary: Summary) -> Rows:
    yield (
        *("agent", *_with_ends("score")),
        *("weakest_task", "weakest_score", "seconds_per_round", "note"),
    )
    for own in summary.standings:
        least = summary.cells[own.weakest, own.agent].score if own.score else None
        weakest = own.weakest, least.value if least else None
        yield own.agent, *(own.score or _NO_ESTIMATE), *weakest, own.seconds_per_round, own.note


def _cells(summary: Summary, tasks: dict[str, Any]) -> Rows:
    yield (
        *("task", "agent", "applies", "failed", "missing"),
        *(*_with_ends("regret"), *_with_ends("score"), "exponent", "seconds_per_round"),
        *("options", "measure"),
        *(column for key in GAME_MEASURES for column in _with_ends(key)),
    )
    for (task, agent), cell in summary.cells.items():
        yield (
            *(task, agent, cell.declined is None, cell.failed, cell.missing),
            *(cell.regret or _NO_ESTIMATE),
            *(cell.score or _NO_ESTIMATE),
            *(cell.exponent, cell.seconds_per_round),
            *(tasks[task]["options"], measure_of(tasks[task])),
            *(figure for key in GAME_MEASURES for figure in cell.measures.get(key, _NO_ESTIMATE)),
        )


def _runs(results: Results, summary: Summary, tasks: dict[str, Any]) -> Rows:
    yield (
        *("task", "env", "agent", "seed", "env_seed", "agent_seed", "status", "cause", "message"),
        *("horizon", "regret", "score", "seconds", *_INFO, "options", "measure", *_FURTHER_INFO),
    )
    for run in results.runs:
        task, scores = tasks[run.task], summary.cells[run.task, run.agent].scores
        yield (
            *(run.task, task["env"], run.agent, run.seed, run.env_seed, run.agent_seed),
            *(run.status, run.cause, run.message),
            run.rounds[-1] if run.status == "ok" else None,
            run.regret,
            None if scores is None else float(scores[run.seed]),
            run.seconds,
            *map(run.info.get, _INFO),
            *(task["options"], measure_of(task)),
            *map(run.info.get, _FURTHER_INFO),
        )


def _curves(runs: list[Run]) -> Iterator[str]:
    """The lines of curves.csv, a run at a time. A JSON encoder spells numbers far faster."""
    yield _line(("task", "agent", "seed", "round", "regret"))
    for run in runs:
        if len(run.rounds):
            start = _line((run.task, run.agent, run.seed, "")).removesuffix("\r\n")
            points = list(zip(run.rounds.tolist(), run.curve.tolist(), strict=True))
            numbers = msgspec.json.encode(points).decode()[2:-2]
            yield start + numbers.replace("],[", f"\r\n{start}") + "\r\n"
