"""Training policies on rankings alone with Stable-Baselines3, and benchmarking what they learn.

Only `NativeVecEnv` and `saved_agent` need the `sb3` extra. It loads when they are first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from rankfb_envs.sb3.digests import Digests
from rankfb_envs.sb3.wrappers import FromRankings, GameFromRankings

if TYPE_CHECKING:
    from rankfb_envs.sb3.loading import saved_agent
    from rankfb_envs.sb3.vec_env import NativeVecEnv

__all__ = ["Digests", "FromRankings", "GameFromRankings", "NativeVecEnv", "saved_agent"]

_HOMES = {"NativeVecEnv": "vec_env", "saved_agent": "loading"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("stable_baselines3", "torch"):
            raise
        message = f'{name} needs Stable-Baselines3: in your clone, pip install -e ".[sb3]"'
        raise ModuleNotFoundError(message, name=error.name) from None
