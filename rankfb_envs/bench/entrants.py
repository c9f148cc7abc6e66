"""A benchmark's agents, each held to one version of its code and files."""

import hashlib
import importlib.util
import json
import os
import pickle
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from rankfb_envs import limits
from rankfb_envs.agent import registered
from rankfb_envs.bench.entries import Entry, is_file, split
from rankfb_envs.bench.fields import distinct, recordable, spelled, title
from rankfb_envs.bench.running.audit import digest, is_users, relative
from rankfb_envs.bench.running.loading import Parcel
from rankfb_envs.checks import InputError, brief, choice, whole


class Entrant:
    """An agent in a benchmark.

    Attributes:
        entry: What a worker builds it from.
        home: The folder that its files are named from, so that the project can move.
        identity: What tells its callable from any other, apart from the user's files.
        files: The digest of each of those that it has been seen to read.
    """

    def __init__(self, entry: Entry, label: str, reference: bool = False) -> None:
        self.spec, self.label, self.reference = entry.spec, label, reference
        self.home, self.is_ours = Path.cwd(), False
        agent: Any = self._find() if isinstance(entry.agent, str) else self._pack(entry.agent)
        options = recordable("an agent's options", entry.options)
        self.entry = replace(entry, agent=agent, options=options, label=label)
        self.files: dict[str, str] = {}
        self._written: set[Path] = set()

    @property
    def record(self) -> dict[str, Any]:
        """What the manifest says of it."""
        files = dict(sorted(self.files.items()))
        fingerprint = hashlib.sha256(json.dumps([self.identity, files]).encode()).hexdigest()
        named = {"label": self.label, "spec": self.spec, "options": self.entry.options}
        return named | {"reference": self.reference, "fingerprint": fingerprint, "files": files}

    def continue_from(self, record: dict[str, Any]) -> str | None:
        """Take over the files of an earlier record, and say what has changed since, if anything."""
        self.files = dict(record["files"])
        if self.record["fingerprint"] != record["fingerprint"]:
            return f"the code of {self.label} changed"
        return self.changed_file()

    def changed_file(self) -> str | None:
        changed = (name for name, was in self.files.items() if digest(self.home / name) != was)
        return next((f"{name}, which {self.label} reads, changed" for name in changed), None)

    def note(self, read: Iterable[tuple[str, str]], written: Iterable[str]) -> str | None:
        """Add what a run read, and say if it was another version. What it writes is left alone."""
        for path in written:
            self._written.add(Path(os.path.abspath(path)))
            self.files.pop(self._name(path), None)
        for path, found in read:
            file, name = Path(os.path.abspath(path)), self._name(path)
            is_input = self._written.isdisjoint([file, *file.parents])
            if is_input and self.files.setdefault(name, found) != found:
                return f"{name}, which {self.label} reads, changed"
        return None

    def _name(self, path: str) -> str:
        file = Path(os.path.abspath(path))
        is_near = file.is_relative_to(self.home) or file.is_relative_to(Path.cwd())
        return relative(file, self.home) if is_near else file.as_posix()

    def _find(self) -> str:
        home, name = split(self.spec)
        if is_file(home):
            file = Path(home).expanduser().resolve()
            self.home, self.identity = file.parent, f"{file.name}:{name}"
            return f"{relative(file)}:{name}"
        target = self.spec if home else registered()[choice("agent", name, registered())].value
        package = target.partition(":")[0].partition(".")[0]
        self.identity, self.is_ours = target + _installed(package), package == "rankfb_agents"
        return self.spec

    def _pack(self, factory: Any) -> Parcel:
        from rankfb_envs.bench.running.parcels import pack

        try:
            packed, self.identity = pack(factory)
        except (pickle.PickleError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise InputError(
                f"{self.spec} cannot be sent to a worker ({type(error).__name__}: "
                f"{brief(str(error))}): put it in a file, and enter it as file.py:callable"
            ) from error
        return Parcel(packed)


def _installed(package: str) -> str:
    """The digests of an installed package's modules, which the audit passes over."""
    found = None if package == "__main__" else importlib.util.find_spec(package)
    if not found or not found.origin or is_users(found.origin):
        return ""
    file = Path(found.origin)
    modules = sorted(file.parent.rglob("*.py")) if found.submodule_search_locations else [file]
    return "".join(map(digest, modules))


def line_up(given: Iterable[Any], references: Iterable[str]) -> list[Entrant]:
    """The user's agents, then each reference agent that is not among them already."""
    own = [item if isinstance(item, Entry) else Entry(item) for item in given]
    entries = own + [entry for entry in map(Entry, references) if entry not in own]
    whole("the number of agents", len(entries), 1, limits.MAX_BENCH_AGENTS)
    labelled = enumerate(zip(entries, _labels(entries), strict=True))
    return [Entrant(entry, label, index >= len(own)) for index, (entry, label) in labelled]


def _labels(entries: list[Entry]) -> list[str]:
    """A default label is the callable's name or, if another has that too, all of its spec."""
    short = [_label(entry, entry.spec.rpartition(":")[2]) for entry in entries]
    uses = Counter(short)
    labels = [
        label if uses[label] == 1 else _label(entry, entry.spec)
        for entry, label in zip(entries, short, strict=True)
    ]
    distinct("agents", labels, ": give one of them another label")
    return labels


def _label(entry: Entry, name: str) -> str:
    default = " ".join([name, *spelled(recordable("an agent's options", entry.options))])
    return title("an agent's label", default if entry.label is None else entry.label)
