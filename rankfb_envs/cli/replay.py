"""`rankfb replay`."""

import traceback
from pathlib import Path
from typing import Annotated

import typer

from rankfb_envs.cli.common import say

_FAILED = 3


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder from `rankfb bench`.")],
    agent: Annotated[str | None, typer.Option(help="An agent's label.")] = None,
    task: Annotated[str | None, typer.Option(help="A task's name.")] = None,
    seed: Annotated[int | None, typer.Option(help="Which of the task's runs, from 0.")] = None,
    debug: Annotated[
        bool, typer.Option("--pdb", help="Open Python's debugger where the run fails.")
    ] = False,
) -> None:
    """Play one run of a benchmark in this process: the first that failed, or else the first."""
    from rankfb_envs.bench import read_results, replaying

    results = read_results(folder)
    run = replaying.choose_run(results, agent, task, seed)
    trial = replaying.prepare(results, run)
    say(f"{run.agent} on {run.task}, seed {run.seed}")
    say(f"Stored: {run.message or f'regret {run.regret:.6g}'}")
    try:
        outcome, _ = replaying.play_again(trial)
    except Exception as error:
        traceback.print_exception(error)
        if debug:
            import pdb

            pdb.post_mortem(error.__traceback__)
        raise typer.Exit(_FAILED) from None
    say("Now: " + (outcome.get("message") or f"regret {outcome['curve'][-1]:.6g}"))
