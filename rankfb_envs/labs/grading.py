"""Marking hand-ins: run each from top to bottom, then try its answers on fresh cases."""

import asyncio
import csv
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError

from rankfb_envs import limits
from rankfb_envs.checks import InputError
from rankfb_envs.labs import handout, kernel
from rankfb_envs.text import spreadsheet_text
from rankfb_envs.writing import atomically

LIMITS_IN_ALL = 10
"""A whole notebook has this many times the limit of one cell."""

_NOTE_LENGTH = 300
_VARIABLES = {
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "PIP_NO_INDEX": "1",  # a student's `%pip install` must not change the teacher's packages
    "PIP_DRY_RUN": "1",
}
_MUTE = "import os, sys; sys.stdout = sys.stderr = open(os.devnull, 'w', encoding='utf-8')"

# These run among the student's names, so they use none. The checks are loaded anew, which undoes
# any edit to them, and what they print is ignored: only an error counts.
_FORGET_CHECKS = (
    "[__import__('sys').modules.pop(name) for name in [*__import__('sys').modules] "
    "if name.startswith('rankfb_envs.labs')]"
)
_CHECK = (
    "__import__('importlib').import_module('rankfb_envs.labs.checks.lab{lab}')"
    ".{check}({answer}, seed={seed})"
)


class Mark(NamedTuple):
    """A row of the marks. A file that could not be marked has one row, with no exercise."""

    notebook: str
    lab: int | None
    exercise: int | None
    answer: str
    mark: int
    note: str


def find_hand_ins(folder: Path) -> tuple[list[Path], list[Path]]:
    """The notebooks in `folder` and below it, and the other files. Hidden ones are left out."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder: put the notebooks in one, and name that")
    notebooks: list[Path] = []
    others: list[Path] = []
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts):
            (notebooks if path.suffix.lower() == ".ipynb" else others).append(path)
    if not notebooks:
        raise InputError(f"{folder} holds no notebook (.ipynb)")
    return notebooks, others


async def grade(
    folder: Path,
    paths: Iterable[Path],
    seed: int,
    time_limit: int,
    workers: int,
    report: Callable[[list[Mark]], None],
) -> list[Mark]:
    """Mark the notebooks, `workers` at a time. `report` gets each one's marks as it finishes."""
    free = asyncio.Semaphore(workers)

    async def in_turn(path: Path) -> list[Mark]:
        async with free:
            marks = await _mark(path, path.relative_to(folder).as_posix(), seed, time_limit)
        report(marks)
        return marks

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(in_turn(path)) for path in paths]
    return [mark for task in tasks for mark in task.result()]


def write_marks(marks: Iterable[Mark], path: Path) -> None:
    with atomically(path, replace=False) as file:
        file.write("\N{BYTE ORDER MARK}")  # or Excel misreads the accents in students' names
        writer = csv.writer(file)
        writer.writerow(Mark._fields)
        for mark in marks:
            writer.writerow(spreadsheet_text(v) if isinstance(v, str) else v for v in mark)


async def _mark(path: Path, name: str, seed: int, time_limit: int) -> list[Mark]:
    try:
        lab, code = _read(path)
        exercises = handout.exercises(lab)
        checks = [_CHECK.format(lab=lab, seed=seed, **own._asdict()) for own in exercises]
        faults = await _run(code, checks, time_limit)
    except Exception as error:  # whatever one file causes, the others are still marked
        return [Mark(name, None, None, "", 0, f"Not marked: {error}"[:_NOTE_LENGTH])]
    return [
        Mark(name, lab, number, own.answer, int(not fault), fault[:_NOTE_LENGTH])
        for number, (own, fault) in enumerate(zip(exercises, faults, strict=True), 1)
    ]


def _read(path: Path) -> tuple[int, list[str]]:
    """A hand-in's lab, and the text of its code cells."""
    try:
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            raise ValueError(f"it has more than {limits.MAX_FILE_BYTES:,} bytes")
        notebook = nbformat.convert(nbformat.reader.reads(path.read_text("utf-8-sig")), 4)
        code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        imported = re.findall(r"\bimport lab(\d) as check\b", "\n".join(code))
    except Exception as error:  # nbformat raises many kinds on a damaged file
        raise InputError(f"it is not a readable notebook ({error})") from None
    for claimed in [*imported, notebook.get("metadata", {}).get("rankfb_lab")]:
        for lab in handout.notebooks():
            if str(lab) == str(claimed):
                return lab, code
    raise InputError("it is not one of the labs, as it imports no lab's checks")


async def _run(code: list[str], checks: list[str], time_limit: int) -> list[str]:
    """Run the cells, whatever they raise. Return what fails each check, or "" if it passes."""
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, [_MUTE, *code])])
    client = kernel.Unrecorded(
        notebook,
        allow_errors=True,
        timeout=time_limit,
        interrupt_on_timeout=True,
        error_on_timeout={"ename": "Timeout", "evalue": "", "traceback": []},
        shell_timeout_interval=1,
    )
    faults, seconds = [], LIMITS_IN_ALL * time_limit
    async with kernel.started(client, **_VARIABLES):
        try:
            async with asyncio.timeout(seconds):
                for index in range(len(notebook.cells)):
                    await _execute(client, index)
                for check in checks:
                    faults.append(await _fault(client, check))
            return faults
        except TimeoutError:
            reason = f"The notebook ran for more than {seconds:,} s."
        except DeadKernelError:
            reason = "The notebook ended its own process, or ran out of memory."
    return faults + [reason] * (len(checks) - len(faults))


async def _execute(client: NotebookClient, index: int) -> None:
    try:
        await client.async_execute_cell(client.nb.cells[index], index)
    except DeadKernelError:
        task = asyncio.current_task()
        if task and task.cancelling():  # nbclient reports a deadline or Ctrl-C as a dead kernel
            raise asyncio.CancelledError from None
        raise


async def _fault(client: Any, check: str) -> str:
    expressions = {"afresh": _FORGET_CHECKS, "check": check}
    request = client.kc.execute("", silent=True, user_expressions=expressions, stop_on_error=False)
    reply = await client.async_wait_for_reply(request)
    if reply is None:
        return f"The check took more than {client.timeout:,} s."
    result = reply["content"].get("user_expressions", {}).get("check")
    if result is None:
        return "The notebook left its kernel unable to run the check."
    if result["status"] == "ok":
        return ""
    return f"{result['ename']}: {result['evalue']}".removeprefix("NotYet: ") or "Not yet."
