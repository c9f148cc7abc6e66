"""Playing a whole episode."""

from collections.abc import Mapping
from typing import Any, overload

from rankfb_envs.agent import Agent
from rankfb_envs.checks import InputError, brief, flag, whole
from rankfb_envs.envs.aec import TurnByTurn
from rankfb_envs.envs.parallel import GameEnv
from rankfb_envs.envs.single import SingleEnv
from rankfb_envs.playing.admission import admit
from rankfb_envs.playing.game import play_game
from rankfb_envs.playing.recording import OnRound, Progress, Watch
from rankfb_envs.playing.results import GameResult, Result
from rankfb_envs.playing.single import is_plain, play_single
from rankfb_envs.setting import Setting
from rankfb_envs.threads import in_play

__all__ = ["GameResult", "Result", "play"]


@overload
def play(
    env: Any,
    agent: Agent,
    seed: int | None = 0,
    *,
    progress: Progress | None = None,
    on_round: OnRound | None = None,
    reuse: bool = False,
) -> Result: ...


@overload
def play(
    env: Any,
    agent: Mapping[str, Agent],
    seed: int | None = 0,
    *,
    progress: Progress | None = None,
    on_round: OnRound | None = None,
    reuse: bool = False,
) -> GameResult: ...


def play(
    env: Any,
    agent: Any,
    seed: int | None = 0,
    *,
    progress: Progress | None = None,
    on_round: OnRound | None = None,
    reuse: bool = False,
) -> Result | GameResult:
    """Reset `env` with `seed`, then let `agent` act and observe until the episode ends.

    With compiled agents this stays in compiled code, and gives the numbers of the step loop. It
    uses the step API wherever a wrapper, an overridden method or Python code has a say.

    Args:
        env: A RankFB environment, wrapped or not.
        agent: An agent or, for a game, a dict with one for each player.
        seed: The environment's seed.
        progress: Called with the rounds played so far, about 20 times a second.
        on_round: Called after every round with the rounds played and that round's `info`, which
            in a game is by player. If it returns False, the episode ends there.
        reuse: Accept an agent that has already played, or was built for another horizon or tau.
            It is not reset.
    """
    core = getattr(env, "unwrapped", None)
    if not isinstance(core, SingleEnv | GameEnv | TurnByTurn):
        raise InputError(f"play needs one RankFB environment, not {brief(env)}")
    seed = None if seed is None else whole("seed", seed, 0)
    for name, callback in [("progress", progress), ("on_round", on_round)]:
        if not (callback is None or callable(callback)):
            raise InputError(f"{name} must be a function, not {brief(callback)}")
    seats = _single_seat(env, agent) if isinstance(core, SingleEnv) else _game_seats(env, agent)
    inner: Any = getattr(core, "parallel", core)
    info = inner.info if isinstance(inner, SingleEnv) else inner.infos
    watch = Watch(progress, on_round and (lambda rounds: on_round(rounds, info())))
    with in_play(core, inner, *(own for own, _ in seats)):
        admit(seats, flag("reuse", reuse))
        if isinstance(core, SingleEnv):
            return play_single(env, agent, seed, watch)
        return play_game(env, agent, seed, watch)


def _single_seat(env: Any, agent: Any) -> list[tuple[Any, Setting | None]]:
    """The agent and its setting, which is unknown if a wrapper has changed the spaces."""
    setting = env.unwrapped.setting
    spaces = env.action_space, env.observation_space
    kept = is_plain(env) or spaces == (setting.action_space, setting.observation_space)
    return [(agent, setting if kept else None)]


def _game_seats(env: Any, agents: Any) -> list[tuple[Any, Setting | None]]:
    settings = env.unwrapped.settings
    if not isinstance(agents, Mapping) or set(agents) != set(settings):
        raise InputError(
            f"a game needs a dict with an agent for each of {list(settings)}: {brief(agents)}"
        )
    if len({id(agent) for agent in agents.values()}) < len(agents):
        raise InputError("two players have the same agent object: build one for each")
    seats = []
    for player, setting in settings.items():
        spaces = env.action_space(player), env.observation_space(player)
        kept = env is env.unwrapped or spaces == (setting.action_space, setting.observation_space)
        seats.append((agents[player], setting if kept else None))
    return seats
