"""Which agents may play: those built for this problem, which have not played before."""

import contextlib
import dataclasses
import weakref
from collections.abc import Sequence
from typing import Any

from rankfb_envs.agent import CompiledAgent
from rankfb_envs.checks import InputError, brief
from rankfb_envs.setting import Setting

_played: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()  # by id


def admit(seats: Sequence[tuple[Any, Setting | None]], reuse: bool) -> None:
    """Refuse, or else mark as used, each agent. It has no setting if a wrapper changed that."""
    for agent, setting in seats:
        if isinstance(agent, type) or not all(hasattr(agent, name) for name in ("act", "observe")):
            raise InputError(
                f"an agent is an object with act() and observe(observation), not {brief(agent)}"
            )
        if setting is not None:
            _check_fit(getattr(agent, "setting", None), setting, reuse)
        used = agent.has_played if isinstance(agent, CompiledAgent) else id(agent) in _played
        if used and not reuse:
            raise InputError(
                "the agent has already played, and play does not reset it: build a new one, "
                "or pass reuse=True to keep what it has learned"
            )
    for agent, _ in seats:
        if isinstance(agent, CompiledAgent):
            agent.has_played = True
        with contextlib.suppress(TypeError):  # a class with __slots__ may take no weak reference
            _played[id(agent)] = agent


def _check_fit(own: Any, setting: Setting, reuse: bool) -> None:
    for field in dataclasses.fields(own) if isinstance(own, Setting) else ():
        name, loose = field.name, field.name in ("horizon", "tau")
        built, needed = getattr(own, name), getattr(setting, name)
        if built != needed and name != "player" and not (loose and reuse):
            values = "another game" if name == "game" else f"{name}={built}, not {needed}"
            raise InputError(
                f"the agent was built for {values}: build it from this environment's setting"
                + (", or pass reuse=True if that is meant" if loose else "")
            )
