"""Making many copies of an environment that hold their data once."""

import copy
from typing import Any

import numpy as np

from rankfb_envs import limits, schedules
from rankfb_envs.checks import InputError, brief
from rankfb_envs.compiled import replicas
from rankfb_envs.envs.single import SingleEnv

_OBJECT_BYTES = 20_000  # a copy's Python objects, apart from the contents of its arrays
_ROW_BYTES = 64  # for each number in an action or observation: its buffers and batched spaces


def make_copies(
    env_class: Any, count: int, options: dict[str, Any], one_thread: bool
) -> tuple[SingleEnv, ...]:
    """Build one environment from `options`, and copy all of it that an episode can change."""
    for method in ("step", "reset", "info"):
        if getattr(env_class, method, None) is not getattr(SingleEnv, method):
            raise InputError(
                f"a native vector environment would skip the {method} method of "
                f'{brief(env_class)}: use vectorization_mode="sync"'
            )
    schedule = options.get("schedule")
    if schedule is not None:
        schedule = schedules.resolve(schedule)
        options = options | {"schedule": schedule}
    first = env_class(**options)
    shared = {id(part): part for part in _fixed_parts(first, schedule)}
    parts = replicas.own_parts(first.episode, shared, one_thread)
    trial = dict(shared)  # deepcopy's memo: the id of each part, and what takes its place
    copy.deepcopy(first, trial)
    arrays = (part for key, part in trial.items() if key not in shared)
    _check_memory(first, count, sum(a.nbytes for a in arrays if isinstance(a, np.ndarray)))
    return tuple(copy.deepcopy(first, memo) for memo in replicas.replicate(parts, count, shared))


def _fixed_parts(env: SingleEnv, schedule: schedules.Schedule | None) -> list[Any]:
    """What no episode writes to. A schedule holds options and data, and never state."""
    parts = [env.setting, env.action_space, env.observation_space, env.action_names]
    if schedule is not None:
        data = [value for value in vars(schedule).values() if isinstance(value, np.ndarray)]
        parts += [schedule, *data]
    return parts


def _check_memory(env: SingleEnv, count: int, array_bytes: int) -> None:
    """Refuse `count` copies, each with `array_bytes` of its own, if they would be too large."""
    seat = env.episode.seat
    size = _OBJECT_BYTES + array_bytes
    size += _ROW_BYTES * (len(seat.move.values) + len(seat.observation))
    most = limits.MAX_VECTOR_BYTES // size
    if count > most:
        raise InputError(
            f"{count:,} copies need {count * size / 1e9:,.1f} GB, and the limit is "
            f"{limits.MAX_VECTOR_BYTES / 1e9:g} GB: make at most {most:,}"
        )
