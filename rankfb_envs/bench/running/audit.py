"""Which of the user's files an agent really reads, as Python's audit events tell."""

import contextlib
import functools
import hashlib
import importlib.util
import os
import sysconfig
import threading
from pathlib import Path
from typing import Any

ABSENT = ""
"""The digest of a file that is not there."""

_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/lib/", "/usr/share/", "~/.cache/")
_OURS = filter(None, map(importlib.util.find_spec, ("rankfb_envs", "rankfb_agents")))
_NOT_THE_USERS = (
    *map(os.path.expanduser, _SYSTEM),
    sysconfig.get_path("stdlib") + os.sep,
    *(os.path.dirname(str(package.origin)) + os.sep for package in _OURS),
)
_BY_PRODUCTS = (".pyc", ".nbi", ".nbc", ".egg-info", ".dist-info")
_NO_FOLDER = -1  # any other `dir_fd` means that a name is not relative to the working folder


def is_users(path: str) -> bool:
    """Whether an absolute path lies outside Python, its libraries, the system and their caches."""
    parts = path.split(os.sep)
    is_library = any(part in _LIBRARY_FOLDERS or part.endswith(_BY_PRODUCTS) for part in parts)
    return not (is_library or path.startswith(_NOT_THE_USERS))


def relative(path: str | Path, folder: str | Path = ".") -> str:
    """`path` from `folder`, with forward slashes. It stays absolute if it is on another drive."""
    with contextlib.suppress(ValueError):
        path = os.path.relpath(path, folder)
    return Path(path).as_posix()


def digest(path: str | Path) -> str:
    """The SHA-256 of a regular file, which is read again only once it has changed."""
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(path):
            status = os.stat(path)
            return _digest(path, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime)
    return ABSENT


@functools.cache
def _digest(path: str | Path, *stamp: float) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def installed(package: str) -> str:
    """A digest of an installed package's modules, which the audit passes over."""
    found = None if package == "__main__" else importlib.util.find_spec(package)
    if not found or not found.origin or is_users(found.origin):
        return ""
    file = Path(found.origin)
    modules = sorted(file.parent.rglob("*.py")) if found.submodule_search_locations else [file]
    return hashlib.sha256("".join(map(digest, modules)).encode()).hexdigest()


class Audit:
    """An audit hook that notes each file opened, with its digest at that moment."""

    def __init__(self) -> None:
        self._read: set[tuple[str, str]] = set()
        self._written: set[str] = set()
        self._busy = threading.local()  # taking a digest opens the file too

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if isinstance(path, int) or os.path.isdir(path):  # tempfile "opens" its file's folder
                return
            self._note(path, writes=bool(flags & (os.O_WRONLY | os.O_RDWR)))
        elif event == "tempfile.mkdtemp":
            self._note(arguments[0], writes=True)
        elif event in ("os.rename", "os.remove") and arguments[-1] == _NO_FOLDER:
            self._note(arguments[event == "os.rename"], writes=True)

    def collect(self) -> dict[str, list[Any]]:
        """The files `read`, each with its digest, and those `written`, since the last call."""
        read, written, self._read, self._written = self._read, self._written, set(), set()
        return {"read": sorted(read), "written": sorted(written)}

    def _note(self, path: Any, writes: bool) -> None:
        if vars(self._busy).get("is_set"):
            return
        path = os.path.abspath(os.fsdecode(path))
        if path.endswith(".pyc") and not writes:  # an import tries this first, and may stop there
            with contextlib.suppress(ValueError):
                path = importlib.util.source_from_cache(path)
        if is_users(path) and writes:
            self._written.add(path)
        elif is_users(path) and path not in self._written:
            self._busy.is_set = True
            try:
                self._read.add((path, digest(path)))
            finally:
                self._busy.is_set = False
