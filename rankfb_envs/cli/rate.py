"""`rankfb rate`."""

import csv
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from rankfb_envs.checks import InputError, brief
from rankfb_envs.cli.common import AsJson, claim, console, say
from rankfb_envs.text import printable, spreadsheet_text

if TYPE_CHECKING:
    from rankfb_envs.ratings import Rating

_FILES = ("standings.csv", "standings.json", "standings.png")
_PLOTTED = 60


def rate(
    log: Annotated[str, typer.Argument(help="A CSV or JSON Lines log of votes, or llmfao.")],
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column",
            help="It repeats: each name's column, then the verdict's, two scores' or three flags'.",
        ),
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The log's, if it is not UTF-8.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for standings.csv, .json and the plot, .png.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the standings as CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """Rate the names in a log of votes, with 95% intervals."""
    from rankfb_envs import datasets, ratings, readers
    from rankfb_envs.writing import atomically

    if as_csv and as_json:
        raise InputError("give --csv or --json, not both; --out DIR saves both")
    if log == "llmfao":
        table = datasets.llmfao()
        say(f"Data: {datasets.CREDITS[log]}.", stderr=True)
    else:
        table = ratings.Crosstable.of(readers.read_votes(log, columns, encoding=encoding))
    if out is not None:
        claim(out, _FILES)
    standings = ratings.rate(table)
    votes, ties = int(table.meetings.sum() // 2), int(table.ties.sum() // 2)
    heading = (
        f"{Path(log).name}: {votes:,} votes, {ties:,} of them ties, among {len(standings):,} names"
    )
    report = {"format": 1, "votes": votes, "standings": [row._asdict() for row in standings]}
    if out is not None:
        with atomically(out / _FILES[0], replace=False) as file:
            _write_csv(file, standings)
        with atomically(out / _FILES[1], replace=False) as file:
            json.dump(report, file)
        _plot(heading, standings).savefig(out / _FILES[2], dpi=110)
    if as_json:
        print(json.dumps(report))
    elif as_csv:
        _write_csv(sys.stdout, standings)
    else:
        _print(heading, standings)
    if strangers := table.strangers():
        pair = " to ".join(map(brief, strangers))
        say(f"No chain of votes links {pair}: their groups cannot be compared.", stderr=True)
    if out is not None:
        say(f"Saved {', '.join(_FILES)} in {out}", stderr=True)


def _print(heading: str, standings: list["Rating"]) -> None:
    from rich.table import Column, Table

    titles = ("Rating", "95% interval", "Won", "Tied", "Lost")
    figures = (Column(title, justify="right", no_wrap=True) for title in titles)
    rank = Column("", justify="right", no_wrap=True)
    table = Table(rank, Column("Name", overflow="fold"), *figures, box=None, pad_edge=False)
    for place, (name, rating, low, high, *record) in enumerate(standings, 1):
        estimate = f"{rating:z.2f}", f"{low:z.2f} to {high:z.2f}"
        table.add_row(str(place), printable(name), *estimate, *(f"{n:,}" for n in record))
    say(heading)
    console().print(table)
    say("Ratings are log-odds: a lead of 1 wins 73% of the time, with a tie as half a win.")


def _write_csv(file: TextIO, standings: list["Rating"]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(standings[0]._fields)
    writer.writerows([spreadsheet_text(name), *figures] for name, *figures in standings)


def _plot(heading: str, standings: list["Rating"]) -> Any:
    from matplotlib.figure import Figure

    from rankfb_envs.plotting import COLOURS

    names, ratings, lows, highs, *_ = zip(*standings[:_PLOTTED], strict=True)
    rows, colour = range(len(names)), COLOURS[1]
    figure = Figure(figsize=(7.5, 1.3 + 0.19 * len(names)), layout="constrained")
    axes = figure.subplots()
    axes.hlines(rows, lows, highs, color=colour)
    axes.plot(ratings, rows, "o", color=colour, markersize=4)
    axes.set_yticks(rows, [printable(name)[:40] for name in names], size=8, parse_math=False)
    axes.set(xlabel="rating in log-odds, with its 95% interval", ylim=(len(names) - 0.3, -0.7))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(True, alpha=0.25)
    title = printable(heading) + f" (the best {_PLOTTED})" * (len(standings) > _PLOTTED)
    figure.suptitle(title, size=10, parse_math=False)
    return figure
