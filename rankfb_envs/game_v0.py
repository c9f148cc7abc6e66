"""The game environments in PettingZoo's module form."""

from typing import Any

from rankfb_envs import registry
from rankfb_envs.checks import choice
from rankfb_envs.envs.aec import TurnByTurn
from rankfb_envs.envs.parallel import GameEnv


def parallel_env(setting: str = "InstFull", **options: Any) -> GameEnv:
    """A parallel game. `setting` is "InstFull", "InstBandit", "AvgFull" or "AvgBandit"."""
    name = choice("setting", setting, registry.SETTINGS)
    return registry.make(f"RankFB-Game{name}-v0", **options)


def env(setting: str = "InstFull", **options: Any) -> TurnByTurn:
    """The same game, turn by turn."""
    return TurnByTurn(parallel_env(setting, **options))
