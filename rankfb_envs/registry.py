"""Every environment id, and its registration with Gymnasium and PettingZoo."""

import functools
from importlib import metadata
from typing import Any

import gymnasium as gym
import pettingzoo
from gymnasium.envs.registration import load_env_creator

from rankfb_envs.checks import choice

SETTINGS = ("InstFull", "InstBandit", "AvgFull", "AvgBandit")

GYMNASIUM_IDS = {
    **{f"RankFB-{name}-v0": f"rankfb_envs.envs.ranking:{name}" for name in SETTINGS},
    **{f"RankFB-Hard{name}-v0": f"rankfb_envs.envs.hard:Hard{name}" for name in SETTINGS},
    "RankFB-Contextual-v0": "rankfb_envs.envs.ranking:Contextual",
    "RankFB-Dueling-v0": "rankfb_envs.envs.dueling:Dueling",
    "RankFB-PartialMonitoring-v0": "rankfb_envs.envs.monitoring:PartialMonitoring",
}
GAME_IDS = {f"RankFB-Game{name}-v0": f"rankfb_envs.envs.games:Game{name}" for name in SETTINGS}
IDS = GYMNASIUM_IDS | GAME_IDS


def register() -> None:
    """Register every id. Our environments check their own input, so Gymnasium adds no wrapper."""
    for env_id, entry_point in GYMNASIUM_IDS.items():
        gym.register(
            env_id,
            entry_point,
            vector_entry_point=f"rankfb_envs.envs.vector:{env_id}",
            order_enforce=False,
            disable_env_checker=True,
        )
    for env_id, entry_point in GAME_IDS.items():
        pettingzoo.register("parallel", env_id, entry_point)
        pettingzoo.register("aec", env_id, functools.partial(_make_aec, entry_point))


@functools.cache
def registered() -> dict[str, metadata.EntryPoint]:
    """The agents in the entry-point group `rankfb.agents`, by name."""
    points = metadata.entry_points(group="rankfb.agents")
    return {point.name: point for point in sorted(points, key=lambda point: point.name)}


def env_class(env_id: str) -> Any:
    """The class behind an id; for a game, the parallel one."""
    return load_env_creator(IDS[choice("environment", env_id, IDS)])


def make(env_id: str, /, **options: Any) -> Any:
    """Make any of our environments, importing only what it needs. A game is parallel."""
    return env_class(env_id)(**options)


def _make_aec(entry_point: str, /, **options: Any) -> Any:
    creator: Any = load_env_creator("rankfb_envs.envs.aec:TurnByTurn")
    return creator(load_env_creator(entry_point)(**options))
