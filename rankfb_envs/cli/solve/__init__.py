"""`rankfb solve`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from rankfb_envs import registry
from rankfb_envs.bench.running.job import Job
from rankfb_envs.checks import InputError, choice, whole
from rankfb_envs.cli.common import (
    AgentOptions,
    AsJson,
    EnvOptions,
    claim,
    make_job,
    progress_bar,
    say,
)

_FILES = _FIGURE, _DATA = "solution.png", "solution.json"


def solve(
    game: Annotated[
        list[str],
        typer.Argument(
            help="A name from `rankfb list`; a .nfg file; two players' payoff tables; "
            "`stable-matching VALUES PRIORITIES`; or `ride-sharing VALUES CROWDING`."
        ),
    ],
    setting: Annotated[
        str, typer.Option(help="The feedback: InstFull, InstBandit, AvgFull or AvgBandit.")
    ] = "InstFull",
    agent: Annotated[
        list[str] | None,
        typer.Option(
            help="An agent and its options, as in `rankfb bench` (tracker by default). "
            "Give one for all the players, or one for each."
        ),
    ] = None,
    seat: Annotated[
        list[str] | None,
        typer.Option(metavar="PLAYER=AGENT", help="Another agent for one player. It repeats."),
    ] = None,
    options: EnvOptions = None,
    agent_options: AgentOptions = None,
    seed: int = 0,
    out: Annotated[Path | None, typer.Option(help="A folder for a picture and the JSON.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find an approximate equilibrium, or a stable matching, from rankings alone.

    The players play a million rounds, unless you give --set horizon=ROUNDS.
    """
    from rankfb_envs.cli.solve import solution
    from rankfb_envs.playing import play
    from rankfb_envs.playing.settling import Settling

    env_id, title = f"RankFB-Game{choice('setting', setting, registry.SETTINGS)}-v0", " ".join(game)
    job = make_job(env_id, agent or ["tracker"], options, agent_options)
    if "game" in job.options:
        raise InputError("name the game once, as the command's argument")
    job.options["game"] = _game(*game)
    if "max_cycles" not in job.options:
        job.options.setdefault("horizon", 1_000_000)
    env = job.make_env()
    agents = _seated(job, env, seat or [], agent_options).players(env, whole("--seed", seed, 0))
    if out:
        claim(out, _FILES)
    settling = Settling(env)
    with progress_bar() as bar:
        task = bar.add_task(title, total=env.max_cycles)

        def progress(rounds: int) -> None:
            bar.update(task, completed=rounds)
            if out:
                settling(rounds)

        result: Any = play(env, agents, seed, progress=progress)
    del agents  # they hold most of a large market's memory
    heading = f"{title}, after {env.max_cycles:,} rounds of {setting} rankings"
    if as_json or out:
        data = json.dumps({"game": title, "id": env_id} | solution.as_data(env, result))
    if out:
        from rankfb_envs.cli.solve import figure

        (out / _DATA).write_text(data, encoding="utf-8")
        figure.draw(heading, env.game, result, settling).savefig(out / _FIGURE)
    if as_json:
        print(data)
    for line in [] if as_json else [heading, *solution.as_lines(env, result)]:
        say(line)
    if warning := solution.noise_warning(env.game, env.settings[env.possible_agents[0]].tau):
        say(warning, stderr=True)


def _seated(job: Job, env: Any, seats: list[str], agent_options: list[str] | None) -> Job:
    """`job`, with each of the `seats` given to its own agent."""
    if not seats:
        return job
    if len(job.entries) > 1:
        raise InputError("with --seat, give one --agent, for all the other players")
    entries = dict.fromkeys(env.possible_agents, job.entries[0])
    for player, equals, spec in (seat.partition("=") for seat in seats):
        if not equals:
            raise InputError(f"a seat is written PLAYER=AGENT, not {player!r}")
        (entry,) = make_job(job.env_id, [spec], None, agent_options).entries
        entries[choice("player", player.strip(), entries)] = entry
    return replace(job, entries=list(entries.values()))


def _game(first: str, *tables: str) -> Any:
    """The `game=` that the command's arguments stand for."""
    from rankfb_envs.games import Congestion, Matching, resolve

    markets = {"stable-matching": Matching, "ride-sharing": Congestion}
    if not tables:
        return first
    if first in markets and len(tables) == 2:
        return markets[first](*tables)
    if len(tables) == 1 and Path(first).suffix:
        return resolve([first, *tables])
    raise InputError(f"give one game, two payoff tables, or {' or '.join(markets)} with two tables")
