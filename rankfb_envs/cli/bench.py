"""`rankfb bench`."""

import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress

from rankfb_envs.cli.common import progress_bar, say
from rankfb_envs.cli.report import publish
from rankfb_envs.text import printable

if TYPE_CHECKING:
    from rankfb_envs.bench import Run

_RUNS_FAILED, _INTERRUPTED = 3, 130
_MOST_WARNINGS = 3  # for each agent
_LOG_SECONDS = 30


def bench(
    agent: Annotated[
        list[str] | None,
        typer.Option(
            help="A registered name, module:callable or file.py:callable. It repeats. Options and "
            'a label follow inside quotes: "paper gamma=0.2 label=Bolder". '
            '"paper tune.gamma=[0.05,0.2]" plays the better value.'
        ),
    ] = None,
    suite: Annotated[
        str | None,
        typer.Option(
            help="quick, standard, hard, games, dueling, people, real, real-duels, contextual, "
            "markets or your own .toml file. The default is the suite in --out, or quick."
        ),
    ] = None,
    out: Annotated[Path, typer.Option(help="A new folder for the results.")] = Path("results"),
    resume: Annotated[
        bool, typer.Option("--resume", help="Add to --out, and play only the runs it lacks.")
    ] = False,
    replace: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="Delete this agent's runs and play anew. It repeats."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(help="The runs to play at once. By default, one for each core.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
    ] = None,
    include: Annotated[
        list[Path] | None,
        typer.Option(help="A file or folder to track, and send to a cluster. It repeats."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(help="The runs on each task, in place of the suite's number.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="The number that all seeds derive from. It picks instances.")
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(help="The seconds for one run, in place of the suite's.")
    ] = None,
) -> None:
    """Compare agents with the reference agents on a suite, and write an HTML report."""
    from rankfb_envs.bench import run

    try:
        with progress_bar() as bar:
            results = run(
                agent or (),
                suite,
                out=out,
                resume=resume,
                replace=replace or (),
                workers=workers,
                cluster=cluster,
                include=include or (),
                seeds=seeds,
                seed=seed,
                time_limit=time_limit,
                report=False,
                progress=_Watcher(bar),
            )
        summary = publish(results)
    except KeyboardInterrupt:
        say("Stopped. Finished runs are saved: add --resume to continue.", stderr=True)
        raise typer.Exit(_INTERRUPTED) from None
    unfit = False
    for label in (own["label"] for own in results.manifest["agents"] if not own["reference"]):
        reasons = [summary.cells[task, label].declined for task in results.tasks]
        if None not in reasons:
            say(f"{label} played no task: {reasons[0]}", stderr=True)
            unfit = True
    if unfit or any(cell.failed for cell in summary.cells.values()):
        raise typer.Exit(_RUNS_FAILED)


class _Watcher:
    """Moves the bar or, in a log, prints a line now and then. It names the first failures."""

    def __init__(self, bar: Progress) -> None:
        self.bar, self.task = bar, bar.add_task("Starting", total=None)
        self.warnings: Counter[str] = Counter()
        self.logged = time.monotonic()

    def __call__(self, run: "Run", done: int, total: int) -> None:
        count = f"{done:,} of {total:,} runs"
        self.bar.update(self.task, description=count, completed=done, total=total)
        if self.bar.disable and time.monotonic() - self.logged > _LOG_SECONDS:
            self.logged = time.monotonic()
            say(count, stderr=True)
        if run.status == "failed":
            self.warnings[run.agent] += 1
            if self.warnings[run.agent] <= _MOST_WARNINGS:
                line = f"{run.agent} failed on {run.task}, seed {run.seed}: {run.message}"
                self.bar.console.print(printable(line), soft_wrap=True)
