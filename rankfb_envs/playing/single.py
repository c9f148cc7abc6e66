"""One agent's episode in a Gymnasium environment."""

import contextlib
import inspect
from collections.abc import Callable
from typing import Any

from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker

from rankfb_envs.checks import IllegalAction, InputError, brief
from rankfb_envs.envs.single import SingleEnv
from rankfb_envs.playing.recording import Watch, record
from rankfb_envs.playing.results import Result
from rankfb_envs.playing.shortcut import is_compiled, keeps_methods


def play_single(env: Any, agent: Any, seed: int | None, watch: Watch) -> Result:
    core: SingleEnv = env.unwrapped
    ledger, horizon = core.episode.seat.ledger, core.setting.horizon
    compiled = is_plain(env) and is_compiled(agent)
    last_info: dict[str, Any] = {}

    def advance_compiled(rounds: int) -> bool:
        agent.catch_up()
        if not core.episode.play(agent, rounds):
            move = brief(core.episode.seat.move.values)
            raise IllegalAction(f"the agent's action is not legal: {move}")
        return True

    def advance_stepped(rounds: int) -> bool:
        step = env.step
        for _ in range(rounds):
            observation, _, terminated, truncated, info = step(act())
            observe(observation)
            if terminated or truncated:
                last_info.update(info)
                return False
        return True

    first = env.reset(seed=seed)[0]
    has_context = isinstance(first, dict) and {"ranking", "context", "available"} <= first.keys()
    act, observe = _with_contexts(agent, first) if has_context else (agent.act, agent.observe)
    advance = advance_compiled if compiled else advance_stepped
    rounds, (curve,), (dynamic,), (late_play,) = record(advance, [ledger], horizon, watch)
    info = last_info or core.info()
    return Result(
        float(curve[-1]), rounds, curve, float(dynamic[-1]), dynamic, late_play, info, compiled
    )


def _with_contexts(agent: Any, shown: dict[str, Any]) -> tuple[Callable[..., Any], ...]:
    """`act` and `observe` for contextual observations. An `act` with no parameters plays blind."""

    def act() -> Any:
        return agent.act(shown["context"], shown["available"])

    def observe(observation: dict[str, Any]) -> None:
        shown.update(observation)
        agent.observe(observation["ranking"])

    signature = inspect.signature(agent.act)
    for chooser, arguments in [(act, ("context", "available")), (agent.act, ())]:
        with contextlib.suppress(TypeError):
            signature.bind(*arguments)
            return chooser, observe
    raise InputError(f"act must take (context, available) or nothing, not {signature}")


def is_plain(env: Any) -> bool:
    """Whether stepping `env` does nothing but run its kernels."""
    while type(env) in (OrderEnforcing, PassiveEnvChecker) and "step" not in vars(env):
        env = env.env
    return keeps_methods(env, SingleEnv, "step") and not (
        env.runs_python or env.render_mode == "human"
    )
