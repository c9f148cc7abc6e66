"""The files that an agent or a suite reads, each held to one version."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from rankfb_envs.bench.running.audit import ABSENT, digest, relative
from rankfb_envs.checks import InputError


class FileChanged(InputError):
    """A file that is no longer the one that earlier runs read."""


class Inputs:
    """The digests of the files that `reader` has been seen to read, less those that it writes.

    Files near `home` or the working folder are named from `home`, so that the project can move.
    """

    def __init__(self, reader: str, home: Path) -> None:
        self.reader, self.home = reader, home
        self.digests: dict[str, str] = {}
        self._names: dict[Path, str] = {}
        self._written: set[Path] = set()

    def __contains__(self, path: str) -> bool:
        return _absolute(path) in self._names

    @property
    def paths(self) -> list[Path]:
        return list(self._names)

    def add(self, digests: Mapping[str, str]) -> None:
        """Add named files, such as those of an earlier record."""
        for name, found in digests.items():
            self._names[_absolute(self.home / os.path.expanduser(name))] = name
            self._hold(name, found)

    def note(self, read: Iterable[tuple[str, str]], written: Iterable[str] = ()) -> None:
        """Add the paths that a run read, each with its digest then."""
        for file in map(_absolute, written):
            self._written.add(file)
            self.digests.pop(self._names.pop(file, ""), None)
        for path, found in read:
            if self._written.isdisjoint([file := _absolute(path), *file.parents]):
                is_near = file.is_relative_to(self.home) or file.is_relative_to(Path.cwd())
                name = relative(file, self.home) if is_near else file.as_posix()
                self._hold(self._names.setdefault(file, name), found)

    def check(self) -> None:
        """Refuse a file that is no longer as it was read."""
        for file, name in self._names.items():
            self._hold(name, digest(file))

    def _hold(self, name: str, found: str) -> None:
        if self.digests.setdefault(name, found) != found:
            change = "is missing" if found == ABSENT else "changed"
            raise FileChanged(f"{name}, which {self.reader} reads, {change}")


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))
