"""Playing a whole episode."""

from collections.abc import Mapping
from typing import Any, overload

from rankfb_envs.agent import Agent
from rankfb_envs.checks import InputError, brief
from rankfb_envs.envs.aec import TurnByTurn
from rankfb_envs.envs.parallel import GameEnv
from rankfb_envs.envs.single import SingleEnv
from rankfb_envs.playing.game import play_game
from rankfb_envs.playing.recording import Progress
from rankfb_envs.playing.results import GameResult, Result
from rankfb_envs.playing.shortcut import exclusive
from rankfb_envs.playing.single import play_single

__all__ = ["GameResult", "Result", "play"]


@overload
def play(
    env: Any, agent: Agent, seed: int | None = 0, *, progress: Progress | None = None
) -> Result: ...


@overload
def play(
    env: Any, agent: Mapping[str, Agent], seed: int | None = 0, *, progress: Progress | None = None
) -> GameResult: ...


def play(
    env: Any, agent: Any, seed: int | None = 0, *, progress: Progress | None = None
) -> Result | GameResult:
    """Reset `env` with `seed`, then let `agent` act and observe until the episode ends.

    With compiled agents this stays in compiled code, and gives the numbers of the step loop. It
    uses the step API wherever a wrapper, an overridden method or Python code has a say.

    Args:
        env: A RankFB environment, wrapped or not.
        agent: An agent or, for a game, a dict with one for each player. It is not reset.
        seed: The environment's seed.
        progress: Called with the rounds played so far, about 20 times a second.
    """
    core = getattr(env, "unwrapped", None)
    if not isinstance(core, SingleEnv | GameEnv | TurnByTurn):
        raise InputError(f"play needs one RankFB environment, not {brief(env)}")
    with exclusive(core.episode, *(agent.values() if isinstance(agent, Mapping) else [agent])):
        if isinstance(core, SingleEnv):
            return play_single(env, agent, seed, progress)
        return play_game(env, agent, seed, progress)
