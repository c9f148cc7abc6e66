"""Agents for RankFB. `make("paper", setting, seed=0)` builds one by its registered name."""

import importlib
from typing import TYPE_CHECKING, Any

from rankfb_envs.agent import make

if TYPE_CHECKING:
    from rankfb_agents.recommender import Recommender

__all__ = ["Recommender", "make"]


def __getattr__(name: str) -> Any:
    """`Recommender` is imported on first use, so that agents start without it."""
    if name != "Recommender":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module("rankfb_agents.recommender").Recommender
