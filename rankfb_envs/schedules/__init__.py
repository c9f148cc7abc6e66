"""Schedules: where a single learner's utilities come from."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rankfb_envs import readers
from rankfb_envs.checks import InputError, choice, known_options
from rankfb_envs.schedules.adversary import Adversary
from rankfb_envs.schedules.base import Schedule
from rankfb_envs.schedules.function import Function
from rankfb_envs.schedules.linear import Linear
from rankfb_envs.schedules.oblivious import Alternate, Noisy, Stationary, Switch, Walk
from rankfb_envs.schedules.recorded import Replay, Voters

__all__ = [
    "NAMED",
    "Adversary",
    "Alternate",
    "Function",
    "Linear",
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
    options = dict(schedule) if isinstance(schedule, Mapping) else {"name": schedule}
    source = options.pop("name", "")
    if hasattr(source, "columns"):
        return _build(_table, "a table", options, source)
    if not isinstance(source, str | os.PathLike):
        return _build(Replay, "an array", options, source)
    if not (suffix := Path(source).suffix.lower()):
        return _build(NAMED[choice("schedule", source, NAMED)], str(source), options)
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
    low: float | None = None,
    high: float | None = None,
) -> Schedule:
    table = readers.read_table(source, columns, header=header, encoding=encoding)
    return Replay(table.values, table.names, low=low, high=high)


def _ballots(path: Path) -> Schedule:
    ballots = readers.read_ballots(path)
    return Voters(ballots.utilities, ballots.counts, ballots.names)
