"""`rankfb reproduce`."""

import functools
import json
from pathlib import Path
from typing import Annotated

import typer

from rankfb_envs import limits
from rankfb_envs.checks import InputError, choice, whole
from rankfb_envs.cli.common import claim, progress_bar, say

_REDUCED_HORIZON = 2_000_000


def reproduce(
    out: Annotated[Path, typer.Option(help="A folder for the figures and their data.")] = Path(
        "figures"
    ),
    full: Annotated[bool, typer.Option("--full", help="Run the paper's 10^7 rounds.")] = False,
    search: Annotated[
        bool, typer.Option("--search", help="Take each curve's best point on the authors' grid.")
    ] = False,
    only: Annotated[
        list[str] | None,
        typer.Option(help="figure-2, figure-3, figure-4, regret or routing. It repeats."),
    ] = None,
    horizon: Annotated[int | None, typer.Option(help="The rounds; 2,000,000 by default.")] = None,
    seeds: Annotated[int, typer.Option(help="The seeds behind each curve.")] = 10,
) -> None:
    """Draw the paper's Figures 2 to 4, and the regret curves of a single learner."""
    from rankfb_envs.bench import reproduction

    if full and horizon is not None:
        raise InputError("--full sets the horizon: give only one of --full and --horizon")
    default = reproduction.PAPER_HORIZON if full else _REDUCED_HORIZON
    horizon = whole("--horizon", default if horizon is None else horizon, 10, limits.MAX_HORIZON)
    seeds = whole("--seeds", seeds, 1, limits.MAX_SEEDS)
    names = [
        choice("figure", name, reproduction.FIGURES)
        for name in dict.fromkeys(only or reproduction.USUAL)
    ]
    claim(out, [f"{name}.{suffix}" for name in names for suffix in ("png", "json")])
    for name in names:
        with progress_bar() as bar:
            task = bar.add_task(name, total=reproduction.count_rounds(name, horizon, seeds, search))
            advance = functools.partial(bar.advance, task)
            curves = reproduction.measure(name, horizon, seeds, search, advance)
        (out / f"{name}.json").write_text(json.dumps({"format": 1, "curves": curves}))
        reproduction.draw(name, curves, out / f"{name}.png")
        say(f"{reproduction.FIGURES[name][0]}, at T = {horizon:,}: {out / name}.png")
        for curve in curves:
            say(f"  {curve['panel']:<10}  tau = {curve['tau']:<3}  {curve['final']:.4f}")
