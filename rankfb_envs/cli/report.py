"""`rankfb report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rankfb_envs.cli.common import console, say

if TYPE_CHECKING:
    from rankfb_envs.bench import Results, Summary


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder from `rankfb bench`.")],
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the report and CSV files, instead of DIR.")
    ] = None,
) -> None:
    """Write the HTML report and CSV files for a benchmark's results, finished or not."""
    from rankfb_envs.bench import read_results

    publish(read_results(folder), out)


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
