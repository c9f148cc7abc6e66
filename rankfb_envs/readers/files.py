"""Opening a data file, so that whatever goes wrong is one line that starts with its name."""

import io
import os
import stat
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TextIO

from rankfb_envs.checks import InputError, brief
from rankfb_envs.limits import MAX_ACTIONS, MAX_FILE_BYTES

FilePath = str | os.PathLike[str]

MAX_LINE_LENGTH = 100 * MAX_ACTIONS
_BLOCK_CHARACTERS = 1_000_000
_MAX_LINES_IN_QUOTES = 100


@contextmanager
def reading(path: FilePath, suffixes: Collection[str]) -> Iterator[Path]:
    """Check that `path` is a plain file, and put its name before any error raised inside."""
    name = os.fspath(path) if isinstance(path, str | os.PathLike) else None
    if not isinstance(name, str) or not name or "\0" in name:
        raise InputError(f"{brief(path)}: not a file path")
    file = Path(os.path.expanduser(name))
    shown = file.name or name
    shown = shown if shown.isprintable() else repr(shown)[1:-1]
    try:
        with blaming(shown):
            _check_file(file, suffixes)
            yield file
    except FileNotFoundError:
        raise InputError(f"{shown}: no such file in {str(file.parent)!r}") from None
    except OSError as error:
        raise InputError(f"{shown}: cannot be read ({error.strerror})") from None
    except UnicodeError:
        hint = ", or give its own, such as encoding='cp1252'" if ".csv" in suffixes else ""
        raise InputError(f"{shown}: has another encoding; save it as UTF-8{hint}") from None


def opening(source: Any, suffixes: Collection[str]) -> AbstractContextManager[Any]:
    """`reading`, for a path or a data frame."""
    if hasattr(source, "columns"):
        return blaming("the data frame", source)
    return reading(source, suffixes)


@contextmanager
def blaming(place: str, subject: Any = None) -> Iterator[Any]:
    """Put `place` before any error raised inside."""
    try:
        yield subject
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _check_file(file: Path, suffixes: Collection[str]) -> None:
    status = file.stat()
    if stat.S_ISDIR(status.st_mode):
        raise InputError("is a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        raise InputError("is a pipe or a device, not a regular file")
    if file.suffix.lower() not in suffixes:
        raise InputError(f"the name must end in {' or '.join(suffixes)}")
    if status.st_size == 0:
        raise InputError("the file is empty")
    if status.st_size > MAX_FILE_BYTES:
        raise InputError(f"has {status.st_size:,} bytes; the limit is {MAX_FILE_BYTES:,}")


def open_text(file: Path, encoding: str | None = None) -> TextIO:
    try:
        return file.open(encoding=encoding or "utf-8-sig")
    except (LookupError, TypeError, ValueError):
        raise InputError(f"unknown encoding {brief(encoding)}") from None


def line_blocks(text: TextIO) -> Iterator[list[str]]:
    """Yield many lines at a time, keeping quoted line breaks together."""
    lines_read = 0
    while chunk := text.read(_BLOCK_CHARACTERS):
        for _ in range(_MAX_LINES_IN_QUOTES):
            chunk += text.readline(MAX_LINE_LENGTH)
            if '"' not in chunk or chunk.count('"') % 2 == 0 or len(chunk) > MAX_LINE_LENGTH:
                break
        if "\0" in chunk:
            line = lines_read + chunk.count("\n", 0, chunk.index("\0")) + 1
            raise InputError(f"line {line} has a NUL byte; save the file as UTF-8 text")
        lines_read += chunk.count("\n", 0, -1) + 1
        if len(chunk) - chunk.rfind("\n", 0, -1) > MAX_LINE_LENGTH:
            raise InputError(f"line {lines_read} is longer than {MAX_LINE_LENGTH:,} characters")
        yield io.StringIO(chunk).readlines()
