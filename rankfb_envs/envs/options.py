"""Keeping an environment's options from being changed in ways that it would ignore."""

import functools
import inspect
import sys
from typing import Any

import gymnasium as gym

from rankfb_envs.checks import InputError, whole


class FixedOptions:
    """Refuses an assignment to an option of the constructor, unless a property takes it."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in options_of(type(self)) and "episode" in vars(self):  # type: ignore[arg-type]
            refuse_change(name)
        object.__setattr__(self, name, value)


def refuse_change(name: str) -> None:
    raise AttributeError(f"{name} cannot be changed: make a new environment")


@functools.cache
def options_of(env_class: type) -> frozenset[str]:
    """The constructor's options that no property can set."""
    ours = [base for base in env_class.__mro__ if base.__module__.startswith("rankfb_envs.")]
    names = {name for base in ours for name in inspect.signature(base).parameters}
    return frozenset(n for n in names if not getattr(getattr(env_class, n, None), "fset", None))


def check_time_limit(steps: Any, horizon: int) -> None:
    """Refuse a `max_episode_steps` that would end an episode before it pays."""
    if steps not in (None, -1) and whole("max_episode_steps", steps, 1) < horizon:
        raise InputError(
            f"max_episode_steps={steps} would cut the episode before its last round, which pays "
            f"the reward and gives the regret: use horizon={steps}"
        )


def time_limit_of_make() -> Any:
    """The `max_episode_steps` of the `gym.make` call that is under way, or of its spec.

    Gymnasium hands it to no constructor, so this reads it from the call's own frame.
    """
    frame: Any = sys._getframe()
    make = inspect.unwrap(gym.make).__code__
    while frame is not None and frame.f_code is not make:
        frame = frame.f_back
    given = frame.f_locals if frame else {}
    registered = getattr(given.get("env_spec"), "max_episode_steps", None)
    return given.get("max_episode_steps") or registered
