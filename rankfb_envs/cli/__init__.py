"""The `rankfb` command. Each subcommand imports what it needs only when it runs."""

import gc
import io
import sys

import typer

from rankfb_envs import interrupts
from rankfb_envs.checks import InputError
from rankfb_envs.cli import (
    bench,
    classify,
    labs,
    listing,
    play,
    rate,
    replay,
    report,
    reproduce,
    run,
    solve,
)
from rankfb_envs.cli.common import say

app = typer.Typer(
    help="Learning from rankings: run, compare and study agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("list")(listing.list_all)
app.command()(run.run)
app.command()(play.play)
app.command()(bench.bench)
app.command()(report.report)
app.command()(replay.replay)
app.command()(rate.rate)
app.command()(solve.solve)
app.command()(classify.classify)
app.command()(reproduce.reproduce)
app.command()(labs.labs)
app.command()(labs.grade)


def main() -> None:
    """Run the command. Bad input gives one line on standard error, and exit status 1."""
    gc.set_threshold(100_000)  # importing and compiling make many objects and little garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # escape what the console cannot encode
            stream.reconfigure(errors="backslashreplace")
    try:
        interrupts.raise_from_now_on()
        app()
    except KeyboardInterrupt:
        sys.exit(130)
    except (InputError, OSError) as error:
        say(f"Error: {error}", stderr=True)
        sys.exit(1)
    except MemoryError:
        say("Error: this machine has too little memory for a job of that size", stderr=True)
        sys.exit(1)
