"""`rankfb report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rankfb_envs.checks import InputError
from rankfb_envs.cli.common import console, say

if TYPE_CHECKING:
    from rankfb_envs.bench import Results, Summary


def report(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Folders from `rankfb bench`.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the report, instead of DIR.")
    ] = None,
    agent: Annotated[
        list[str] | None, typer.Option(help="The label of an agent to keep. It repeats.")
    ] = None,
    task: Annotated[
        list[str] | None, typer.Option(help="The name of a task to keep. It repeats.")
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(help="OLD:=NEW relabels an agent. OLD may be DIR:LABEL. It repeats."),
    ] = None,
    seeds: Annotated[int | None, typer.Option(help="Keep only this many seeds.")] = None,
) -> None:
    """Write the report for a benchmark's results, finished or not, or for several merged."""
    from rankfb_envs import bench

    if len(folders) == 1 and not (agent or task or label) and seeds is None:
        publish(bench.read_results(folders[0]), out)
    elif out is None:
        raise InputError("merging, choosing and relabelling write new results: give --out DIR")
    else:
        labels = _relabellings(label or [])
        publish(bench.merge(folders, out, agents=agent, tasks=task, labels=labels, seeds=seeds))


def _relabellings(arguments: list[str]) -> dict[str, str]:
    labels = {}
    for argument in arguments:
        old, _, new = map(str.strip, argument.partition(":="))  # a label may hold "="
        if not (old and new):
            raise InputError(f"--label takes OLD:=NEW, not {argument!r}")
        if old in labels:
            raise InputError(f"--label names {old!r} twice")
        labels[old] = new
    return labels


def publish(results: "Results", out: Path | None = None) -> "Summary":
    """Write the report, and print its scores."""
    from rich.table import Table

    from rankfb_envs.bench import summarise, write_report
    from rankfb_envs.bench.report.markup import duration, number

    summary = summarise(results)
    page = write_report(results, out, summary)
    scores = Table(box=None, pad_edge=False)
    scores.add_column("Agent", overflow="fold")
    for heading in ("IQM score", "95% interval", "Time a round"):
        scores.add_column(heading, justify="right")
    for own in summary.standings:
        if own.score:
            value, low, high = (number(figure, 3) for figure in own.score)
            interval = "" if own.score.low is None else f"{low} to {high}"
            scores.add_row(own.agent, value, interval, duration(own.seconds_per_round))
    if scores.row_count:
        console().print(scores)
    for own in summary.standings:
        if not own.score:
            say(f"No overall score for {own.agent}: {own.note}.")
    if summary.unscored and scores.row_count:
        say(f"Not scored, as uniform play lacks a positive regret: {'; '.join(summary.unscored)}.")
    say(f"Report: {page}")
    return summary
