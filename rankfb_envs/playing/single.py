"""One agent's episode in a Gymnasium environment."""

from typing import Any

from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker

from rankfb_envs.checks import IllegalAction, brief
from rankfb_envs.envs.single import SingleEnv
from rankfb_envs.playing.recording import Progress, record
from rankfb_envs.playing.results import Result
from rankfb_envs.playing.shortcut import is_compiled, keeps_methods


def play_single(env: Any, agent: Any, seed: int | None, progress: Progress | None) -> Result:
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
        act, step, observe = agent.act, env.step, agent.observe
        for _ in range(rounds):
            observation, _, terminated, truncated, info = step(act())
            observe(observation)
            if terminated or truncated:
                last_info.update(info)
                return False
        return True

    env.reset(seed=seed)
    advance = advance_compiled if compiled else advance_stepped
    rounds, (curve,), (late_play,) = record(advance, [ledger], horizon, progress)
    info = core.info() if compiled else last_info
    return Result(float(curve[-1]), rounds, curve, late_play, info, compiled)


def is_plain(env: Any) -> bool:
    """Whether stepping `env` does nothing but run its kernels."""
    while type(env) in (OrderEnforcing, PassiveEnvChecker) and "step" not in vars(env):
        env = env.env
    return keeps_methods(env, SingleEnv, "step") and not (
        env.runs_python or env.render_mode == "human"
    )
