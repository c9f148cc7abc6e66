"""`rankfb solve`."""

import json
from typing import Annotated, Any

import numpy as np
import typer

from rankfb_envs import registry
from rankfb_envs.checks import InputError, choice, whole
from rankfb_envs.cli.common import (
    AgentOptions,
    Agents,
    AsJson,
    EnvOptions,
    make_job,
    progress_bar,
    say,
)

_MOST_PROFILES = 12
_LEAST_SHOWN = 0.0005
_SWAMPED = 20  # noise this many times a player's stakes leaves its rankings nearly random


def solve(
    game: Annotated[str, typer.Argument(help="A name from `rankfb list`, or a .nfg file.")],
    setting: Annotated[
        str, typer.Option(help="The feedback: InstFull, InstBandit, AvgFull or AvgBandit.")
    ] = "InstFull",
    agent: Agents = None,
    options: EnvOptions = None,
    agent_options: AgentOptions = None,
    seed: int = 0,
    as_json: AsJson = False,
) -> None:
    """Find an approximate coarse correlated equilibrium from rankings alone.

    The players play a million rounds, unless you give --set horizon=ROUNDS.
    """
    from rankfb_envs.playing import play

    env_id = f"RankFB-Game{choice('setting', setting, registry.SETTINGS)}-v0"
    job = make_job(env_id, agent or ["paper"], options, agent_options)
    if job.options.setdefault("game", game) is not game:
        raise InputError("name the game once, as the command's argument")
    if "max_cycles" not in job.options:
        job.options.setdefault("horizon", 1_000_000)
    env, agents = job.set_up(whole("--seed", seed, 0))
    with progress_bar() as bar:
        task = bar.add_task(game, total=env.max_cycles)
        result: Any = play(env, agents, seed, progress=lambda n: bar.update(task, completed=n))
    _warn_of_noise(env)
    joint = result.joint_strategy
    values = {p: float(np.vdot(own, joint)) for p, own in zip(agents, env.payoffs, strict=True)}
    if as_json:
        report = {"game": game, "id": env_id, "horizon": env.max_cycles, "cce_gap": result.cce_gap}
        details = {"values": values, "action_names": env.action_names}
        print(json.dumps(report | details | {"joint_strategy": joint.tolist()}))
        return
    say(f"{game}, after {env.max_cycles:,} rounds of {setting} rankings")
    _show_profiles(joint, list(env.action_names.values()))
    say("Expected payoffs: " + ", ".join(f"{p} {value:.4g}" for p, value in values.items()))
    say(f"CCE gap: {result.cce_gap:.3g}, in the game's units")


def _warn_of_noise(env: Any) -> None:
    from rankfb_envs.games.equilibrium import stakes

    tau, losses = env.settings[env.possible_agents[0]].tau, stakes(env.game)
    scales = np.array([units.scale for units in env.game.units])
    clear = np.where(losses > 0, losses / scales, np.inf)  # the tau at which noise equals stakes
    worst = clear.argmin()
    if tau > _SWAMPED * clear[worst]:
        say(
            f"The noise in {env.possible_agents[worst]}'s rankings is {tau * scales[worst]:,g} in "
            f"the game's units, which swamps the typical difference of {losses[worst]:.3g} between "
            f"its actions. With --set tau={clear[worst]:.1g} it would not.",
            stderr=True,
        )


def _show_profiles(joint: np.ndarray, names: list[tuple[str, ...]]) -> None:
    likeliest = np.argsort(-joint, axis=None, kind="stable")[:_MOST_PROFILES]
    shown = [index for index in likeliest if joint.flat[index] >= _LEAST_SHOWN]
    for index in shown:
        profile = zip(names, np.unravel_index(index, joint.shape), strict=True)
        say(f"  {joint.flat[index]:6.1%}  {', '.join(own[action] for own, action in profile)}")
    rest = 1 - joint.flat[shown].sum()
    if rest >= _LEAST_SHOWN:
        say(f"  {rest:6.1%}  the other {joint.size - len(shown):,} profiles (--json lists them)")
