"""Schedules: where a single learner's utilities come from."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from rankfb_envs import readers
from rankfb_envs.checks import InputError, choice, known_options
from rankfb_envs.readers.table import AS_PREFERENCES
from rankfb_envs.schedules.adversary import Adversary
from rankfb_envs.schedules.base import Schedule, split_options
from rankfb_envs.schedules.function import Function
from rankfb_envs.schedules.linear import Linear
from rankfb_envs.schedules.oblivious import Alternate, Noisy, Stationary, Switch, Walk
from rankfb_envs.schedules.preferences import holds_win_rates
from rankfb_envs.schedules.recorded import Replay, Voters
from rankfb_envs.schedules.routing import MmluPro

__all__ = [
    "DATASETS",
    "NAMED",
    "Adversary",
    "Alternate",
    "Function",
    "Linear",
    "MmluPro",
    "Noisy",
    "Replay",
    "Schedule",
    "Stationary",
    "Switch",
    "Voters",
    "Walk",
    "resolve",
]

NAMED: dict[str, type[Schedule]] = {
    "stationary": Stationary,
    "noisy": Noisy,
    "walk": Walk,
    "switch": Switch,
    "alternate": Alternate,
    "adversary": Adversary,
    "linear": Linear,
}
DATASETS: dict[str, type[Schedule]] = {"mmlu-pro": MmluPro}
"""The names whose data fixes the actions."""


def resolve(schedule: Any) -> Schedule:
    """The `Schedule` for anything that `schedule=` accepts.

    That is a `Schedule`, a name, a path, an array, a data frame or a function of the round. A
    mapping adds options: `{"name": "walk", "q": 0.5}`, `{"name": "sales.csv", "low": 0}`.
    """
    if isinstance(schedule, Schedule):
        return schedule
    if isinstance(schedule, type) and issubclass(schedule, Schedule):
        raise InputError(f"schedule must be an instance: {schedule.__name__}(), with brackets")
    if callable(schedule):
        return Function(schedule)
    source, options = split_options("schedule", schedule)
    if "columns" not in options and readers.is_vote_log(source):
        raise InputError(f"a log of votes is no schedule: {AS_PREFERENCES}")
    if hasattr(source, "columns"):
        return _build(_table, "a table", options, source)
    if not isinstance(source, str | os.PathLike):
        return _unless_preferences(_build(Replay, "an array", options, source))
    if source in ("arxiv", "llmfao"):
        raise InputError(f"{source} is no schedule: {AS_PREFERENCES}")
    if not (suffix := Path(source).suffix.lower()):
        named = NAMED | DATASETS
        return _build(named[choice("schedule", source, named)], str(source), options)
    choice("type of schedule file", suffix, [*readers.TABLE_SUFFIXES, *readers.BALLOT_SUFFIXES])
    return _build(_table if suffix in readers.TABLE_SUFFIXES else _ballots, suffix, options, source)


def _build(
    make: Callable[..., Schedule], name: str, options: dict[str, Any], *source: Any
) -> Schedule:
    known_options(f"option of {name}", options, make)
    return make(*source, **options)


def _table(
    source: Any,
    columns: Sequence[str] | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    context: Sequence[str] | None = None,
    low: float | None = None,
    high: float | None = None,
) -> Schedule:
    table = readers.read_table(source, columns, header=header, encoding=encoding, context=context)
    schedule = Replay(table.values, table.names, low, high, table.contexts)
    schedule.feature_names = table.feature_names
    return _unless_preferences(schedule)


def _unless_preferences(schedule: Any) -> Schedule:
    """Refuse win rates. Read as rounds, their columns would favour the worst arm."""
    table, (offset, scale) = schedule.table, schedule.units
    if table.shape[0] == table.shape[1] and holds_win_rates(offset + scale * table):
        raise InputError(
            f"this table holds the chances that a row beats a column: {AS_PREFERENCES}. "
            "If its rows are rounds, pass schedules.Replay(values)."
        )
    return schedule


def _ballots(path: Path) -> Schedule:
    ballots = readers.read_ballots(path)
    return Voters(ballots.utilities, ballots.counts, ballots.names)
