"""When an episode may stay in compiled code: only if that cannot change its outcome."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from rankfb_envs.agent import CompiledAgent
from rankfb_envs.checks import InputError, brief
from rankfb_envs.setting import Setting

_lock = threading.Lock()
_in_play: set[int] = set()


def keeps_methods(instance: object, base: type, *names: str) -> bool:
    """Whether `instance` is a `base` whose methods `names` nobody has replaced."""
    return isinstance(instance, base) and all(
        getattr(type(instance), name) is getattr(base, name) and name not in vars(instance)
        for name in names
    )


def check_agent(agent: Any) -> None:
    if isinstance(agent, type) or not all(hasattr(agent, name) for name in ("act", "observe")):
        raise InputError(
            f"an agent is an object with act() and observe(observation), not {brief(agent)}"
        )


def is_compiled(agent: Any) -> bool:
    """Whether calling the agent does nothing but run its kernels."""
    bases = (base for base in type(agent).__mro__ if vars(base).get("bypassable"))
    return keeps_methods(agent, next(bases, CompiledAgent), "act", "observe")


def check_fit(agent: Any, setting: Setting) -> None:
    """Kernels check no bounds, so a compiled agent's spaces must be the environment's."""
    if is_compiled(agent) and _layout(agent.setting) != _layout(setting):
        raise InputError(f"the agent was built for {agent.setting}, not {setting}")


@contextlib.contextmanager
def exclusive(*parts: object) -> Iterator[None]:
    """Keep other threads from playing any of `parts`, since kernels run without the GIL."""
    claimed = set(map(id, parts))
    with _lock:
        if claimed & _in_play:
            raise InputError(
                "this environment or agent is already in play: make one for each thread"
            )
        _in_play.update(claimed)
    try:
        yield
    finally:
        _in_play.difference_update(claimed)


def _layout(setting: Setting) -> tuple[Any, ...]:
    action = setting.n_actions, setting.bandit, setting.k, setting.ranked
    return *action, setting.observation_length, setting.n_symbols, setting.ranks_everything
