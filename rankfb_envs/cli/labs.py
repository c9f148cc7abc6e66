"""`rankfb labs` and `rankfb grade`."""

import importlib.util
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rankfb_envs.checks import InputError, whole
from rankfb_envs.cli.common import say

if TYPE_CHECKING:
    from rankfb_envs.labs.grading import Mark

_MOST_NAMED = 50


def labs(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder for the notebooks.")],
) -> None:
    """Write the students' notebooks. A notebook that is already there is left as it is."""
    from rankfb_envs.labs.handout import hand_out

    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: name a folder for the notebooks")
    for path, is_new in hand_out(folder).items():
        say(f"Wrote {path}" if is_new else f"Kept {path}, which was already there")


def grade(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of students' notebooks.")],
    out: Annotated[Path, typer.Option(help="A new CSV file for the marks.")] = Path("marks.csv"),
    time_limit: Annotated[
        int,
        typer.Option(help="The seconds for a cell or a check. A notebook has ten times that."),
    ] = 120,
    seed: Annotated[
        int | None, typer.Option(help="Repeat an earlier run's cases. By default they are new.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(help="The notebooks to run at once; by default, one a core."),
    ] = None,
) -> None:
    """Mark each exercise of each notebook. Hand-ins are code, and run with your permissions."""
    if not all(map(importlib.util.find_spec, ["nbclient", "ipykernel"])):
        raise InputError("marking needs RankFB's `grade` extra: pip install nbclient ipykernel")
    import asyncio
    import secrets

    from joblib import cpu_count

    from rankfb_envs.labs import grading

    time_limit = whole("--time-limit", time_limit, 1, 86_400)
    workers = cpu_count() if workers is None else whole("--workers", workers, 1)
    seed = 1 + secrets.randbelow(10**9) if seed is None else whole("--seed", seed, 0)
    paths, others = grading.find_hand_ins(folder)
    if out.exists():
        raise InputError(f"{out} already exists, and may hold your edits: choose another --out")
    out.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(out.parent, os.W_OK):
        raise InputError(f"{out.parent} cannot be written to: choose another --out")
    say(f"Running each notebook's code, and checking it with --seed {seed}.")
    marks = asyncio.run(grading.grade(folder, paths, seed, time_limit, workers, _report))
    grading.write_marks(marks, out)
    if others:  # a zipped or renamed hand-in has no row, and would look like none at all
        names = ", ".join(path.relative_to(folder).as_posix() for path in others[:_MOST_NAMED])
        more = f" and {len(others) - _MOST_NAMED:,} more" * (len(others) > _MOST_NAMED)
        say(f"Not notebooks, and so not marked: {names}{more}")
    say(f"Marks: {out}")


def _report(marks: "list[Mark]") -> None:
    first, earned = marks[0], sum(own.mark for own in marks)
    result = f"lab {first.lab}, {earned} of {len(marks)}" if first.lab else first.note
    say(f"{first.notebook}: {result}")
