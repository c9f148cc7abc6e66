"""Gymnasium and PettingZoo environments for learning from rankings.

Importing this package registers the environments. Everything else loads on first use.
"""

import importlib
from typing import TYPE_CHECKING, Any

from rankfb_envs import interrupts, registry  # noqa: F401 (`interrupts` acts on import)
from rankfb_envs.checks import InputError, Unsupported
from rankfb_envs.setting import Setting

if TYPE_CHECKING:
    from rankfb_envs.agent import CompiledAgent
    from rankfb_envs.games import cce_gap
    from rankfb_envs.playing import GameResult, Result, play

__all__ = [
    "CompiledAgent",
    "GameResult",
    "InputError",
    "Result",
    "Setting",
    "Unsupported",
    "cce_gap",
    "play",
]

_HOMES = {
    "CompiledAgent": "agent",
    "cce_gap": "games",
    "GameResult": "playing",
    "Result": "playing",
    "play": "playing",
}
_SUBPACKAGES = (
    "bench",
    "datasets",
    "games",
    "partial_monitoring",
    "ratings",
    "readers",
    "schedules",
)

registry.register()


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
