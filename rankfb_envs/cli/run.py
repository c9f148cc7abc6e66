"""`rankfb run`."""

import dataclasses
import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from rankfb_envs import limits
from rankfb_envs.bench.running.job import Job
from rankfb_envs.bench.running.threads import repeat
from rankfb_envs.checks import whole
from rankfb_envs.cli.common import (
    AgentOptions,
    Agents,
    AsJson,
    EnvOptions,
    claim,
    make_job,
    progress_bar,
    say,
)

_FILES = ("result.json", "regret.png")
_MOST_PLAYERS = 16
_PHASED_ID = "RankFB-HardAvgBandit-v0"


def run(
    env_id: Annotated[str, typer.Argument(metavar="ID", help="An id from `rankfb list`.")],
    agent: Agents = None,
    options: EnvOptions = None,
    agent_options: AgentOptions = None,
    seeds: Annotated[int, typer.Option(help="The number of seeds to run.")] = 5,
    first_seed: Annotated[int, typer.Option(help="The first of those seeds.")] = 0,
    out: Annotated[
        Path | None, typer.Option(help="A folder for result.json and the plot, regret.png.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run an agent on several seeds, and report its mean regret with a 95% interval."""
    from rankfb_envs.bench.report import episodes

    names = agent or ["paper"]
    job = make_job(env_id, names, options, agent_options)
    first_seed = whole("--first-seed", first_seed, 0)
    chosen = range(first_seed, first_seed + whole("--seeds", seeds, 1, limits.MAX_SEEDS))
    env, _ = job.set_up(first_seed)
    horizon = env.max_cycles if job.is_game else env.setting.horizon
    if out is not None:
        claim(out, _FILES)
    has_phases = env_id == _PHASED_ID
    with progress_bar() as bar:
        task = bar.add_task(env_id, total=horizon * seeds * (3 if has_phases else 1))
        advance = functools.partial(bar.advance, task)
        results = repeat(job, chosen, advance)
        report = {
            "id": env_id,
            "agents": names,
            "options": options or [],
            "agent_options": agent_options or [],
            "horizon": horizon,
            "seeds": list(chosen),
            "compiled": all(result.compiled for result in results),
            "notes": list(getattr(env, "notes", ())),
        }
        if job.is_game:
            report |= episodes.summarise_game(results)
        else:
            report |= episodes.summarise_single(results, env.action_names)
        if has_phases:
            report["worst_phase_regret"] = _worst_phase_regret(job, chosen, advance)
    if out is not None:
        _save(out, report, results)
    if as_json:
        print(json.dumps(report))
    else:
        _describe(report)
    if out is None and not as_json:
        say("Add --out DIR to save the regret plot.", stderr=True)
    if out is not None:
        say(f"Saved {out / _FILES[0]} and {out / _FILES[1]}", stderr=True)


def _worst_phase_regret(job: Job, seeds: range, progress: Callable[[int], object]) -> float:
    """What Theorem 4.4 bounds: the largest mean regret over three phase ends and two instances."""
    from rankfb_envs.bench.report.statistics import largest_at_phase_ends

    worst = []
    for instance in (1, 2):
        own = dataclasses.replace(job, options=job.options | {"instance": instance})
        results = repeat(own, seeds, progress)
        worst.append(largest_at_phase_ends(results[0].rounds, [r.regret_curve for r in results]))
    return max(worst)


def _heading(report: dict[str, Any]) -> str:
    seeds = len(report["seeds"])
    runs = f"{seeds} seed{'s' * (seeds > 1)} of {report['horizon']:,} rounds"
    return f"{report['id']}, {' against '.join(report['agents'])}: {runs}"


def _describe(report: dict[str, Any]) -> None:
    say(f"{_heading(report)} ({'compiled' if report['compiled'] else 'step API'})")
    for note in report["notes"]:
        say(note)
    if "cce_gap" in report:
        _describe_game(report)
    else:
        _describe_learner(report)


def _describe_game(report: dict[str, Any]) -> None:
    from rankfb_envs.bench.results import GAME_MEASURES

    players = list(report["regret"])
    if len(players) > _MOST_PLAYERS:
        say(f"Of {len(players):,} players, these have the most regret (--json lists all):")
        players = sorted(players, key=lambda p: -report["regret"][p]["mean"])[:_MOST_PLAYERS]
    for player in players:
        _say_regret(f"Mean regret of {player}", report["regret"][player], report["horizon"])
    largest = max(report["dynamic_regret"].values(), key=lambda figure: figure["mean"])
    _say_regret("Largest mean dynamic regret", largest, report["horizon"])
    for key, name in GAME_MEASURES.items():
        if key in report:
            say(f"Mean {name.replace('Blocking', 'blocking')}: {_with_interval(report[key])}")


def _say_regret(label: str, figure: dict[str, Any], horizon: int) -> None:
    say(f"{label}: {_with_interval(figure)}, or {_number(figure['mean'] / horizon)} a round")


def _describe_learner(report: dict[str, Any]) -> None:
    _say_regret("Mean regret", report["regret"], report["horizon"])
    _say_regret("Mean dynamic regret", report["dynamic_regret"], report["horizon"])
    say(f"Mean variation P: {_number(report['variation'])}")
    if "worst_phase_regret" in report:
        worst = _number(report["worst_phase_regret"])
        say(f"Largest mean regret over the three phase ends and both instances: {worst}")
    names = report["action_names"]
    if names != [str(action) for action in range(len(names))]:
        say("Played most in the last tenth of the run:")
        for share, name in sorted(zip(report["late_play"], names, strict=True), reverse=True)[:5]:
            say(f"  {share:6.1%}  {name}")


def _with_interval(figure: dict[str, Any]) -> str:
    if figure["interval"] is None:
        return f"{_number(figure['mean'])} (one seed, so no interval)"
    low, high = map(_number, figure["interval"])
    return f"{_number(figure['mean'])} (95% interval {low} to {high})"


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def _save(out: Path, report: dict[str, Any], results: list[Any]) -> None:
    from rankfb_envs.bench.report.episodes import save_regret_plot

    rounds, curves = results[0].rounds, [result.regret_curve for result in results]
    learners = report["regret"] if "cce_gap" in report else ()
    by_learner = {p: [curve[p].tolist() for curve in curves] for p in learners}
    by_learner = by_learner or {"learner": [curve.tolist() for curve in curves]}
    saved = {"format": 1} | report | {"rounds": rounds.tolist(), "regret_curves": by_learner}
    (out / _FILES[0]).write_text(json.dumps(saved), encoding="utf-8")
    save_regret_plot(out / _FILES[1], _heading(report), rounds, by_learner)
