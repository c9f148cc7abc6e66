"""What the commands share: option syntax, output and progress."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from rankfb_envs.bench.entries import parse_entry, parse_options
from rankfb_envs.bench.running.job import Job
from rankfb_envs.checks import InputError
from rankfb_envs.text import printable

Agents = Annotated[
    list[str] | None,
    typer.Option(
        "--agent",
        help="A name from `rankfb list` (paper by default), module:callable or file.py:callable. "
        "In a game, give one for all the players or one for each.",
    ),
]
EnvOptions = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="An environment option. It repeats."),
]
AgentOptions = Annotated[
    list[str] | None,
    typer.Option("--agent-set", metavar="KEY=VALUE", help="An agent option. It repeats."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def console(stderr: bool = False) -> Console:
    """A console that prints users' text as it is, with no markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str = "", stderr: bool = False) -> None:
    """Print one line, unwrapped."""
    console(stderr).print(printable(text), soft_wrap=True)


def progress_bar() -> Progress:
    """A bar on standard error that leaves no trace, and shows only in a terminal."""
    screen = console(stderr=True)
    columns = [TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()]
    return Progress(
        *columns,
        TimeRemainingColumn(),
        console=screen,
        transient=True,
        disable=not screen.is_terminal,
    )


def make_job(
    env_id: str, agents: list[str], options: list[str] | None, agent_options: list[str] | None
) -> Job:
    """The job that a command line describes. An agent's own options outrank the shared ones."""
    shared = parse_options(agent_options)
    entries = [replace(own, options=shared | own.options) for own in map(parse_entry, agents)]
    if any(entry.tune for entry in entries):
        raise InputError("only `rankfb bench` tunes an agent")
    return Job(env_id, parse_options(options), entries)


def claim(folder: Path, names: Iterable[str]) -> None:
    """Make `folder`, unless writing `names` there would replace a file."""
    for name in names:
        if (folder / name).exists():
            raise InputError(f"{folder / name} already exists: choose another --out folder")
    folder.mkdir(parents=True, exist_ok=True)
