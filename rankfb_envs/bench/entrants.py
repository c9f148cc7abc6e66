"""A benchmark's agents, each held to one version of its code and files."""

import copy
import hashlib
import itertools
import json
import math
import pickle
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rankfb_envs import limits
from rankfb_envs.bench.entries import Entry, is_file, parse_entry, split
from rankfb_envs.bench.fields import distinct, recordable, spelled, title
from rankfb_envs.bench.inputs import Inputs
from rankfb_envs.bench.running.audit import digest, installed, is_users, relative
from rankfb_envs.bench.running.loading import Parcel
from rankfb_envs.checks import InputError, brief, choice, whole
from rankfb_envs.readers.documents import typed
from rankfb_envs.registry import registered

_UNTUNED: dict[str, Any] = {"points": [], "chosen": {}}


class Entrant:
    """An agent in a benchmark.

    Attributes:
        identity: What tells its callable from any other, apart from the user's files.
        inputs: Those files.
        owner: Agents share a process only if they share this. It is empty for RankFB's own.
        tuning: For a tuned agent, its grid and any choices, as the manifest has them.
    """

    def __init__(self, entry: Entry, label: str, reference: bool = False, seeds: int = 0) -> None:
        self.spec, self.label, self.reference = entry.spec, label, reference
        self.options = recordable("an agent's options", entry.options)
        self.inputs, self.owner = Inputs(label, Path.cwd()), label
        self._agent: Any = self._find() if isinstance(entry.agent, str) else self._pack(entry.agent)
        self.tuning = _tuning(entry, seeds) if entry.tune else None

    @classmethod
    def of(cls, record: dict[str, Any]) -> "Entrant":
        """The agent that a manifest names."""
        seeds = (record.get("tuning") or {}).get("seeds", 0)
        return cls(entry_of(record), record["label"], record["reference"], seeds)

    @property
    def is_ours(self) -> bool:
        return not self.owner

    @property
    def grid(self) -> list[dict[str, Any]]:
        """Each combination of the tuned options."""
        lists = self.tuning["grid"] if self.tuning else {}
        return [dict(zip(lists, own, strict=True)) for own in itertools.product(*lists.values())]

    @property
    def candidates(self) -> list[Entry]:
        """What a worker builds it from, for each point of its grid."""
        return [Entry(self._agent, self.options | point, self.label) for point in self.grid]

    def entry_on(self, task: str) -> Entry:
        return self.candidates[self.tuning["chosen"].get(task, 0) if self.tuning else 0]

    def as_candidates(self) -> list["Entrant"]:
        """An entrant for each point of its grid. They share its inputs, and so its version."""
        entrants = []
        for number, point in enumerate(self.grid, 1):
            own = copy.copy(self)
            own.label = " ".join([f"{self.label[:100]} #{number}", *spelled(point)])[:200]
            own.options, own.tuning = self.options | point, None
            entrants.append(own)
        return entrants

    @property
    def record(self) -> dict[str, Any]:
        """What the manifest says of it."""
        files = dict(sorted(self.inputs.digests.items()))
        record: dict[str, Any] = {"label": self.label, "spec": self.spec, "options": self.options}
        record |= {"reference": self.reference, "fingerprint": self._fingerprint(files)}
        optional = {"pickled": isinstance(self._agent, Parcel), "tuning": self.tuning}
        return record | {"files": files} | {key: own for key, own in optional.items() if own}

    def continue_from(self, record: dict[str, Any], is_upgrade: bool) -> bool:
        """Take over an earlier record, or refuse it. Returns whether that shows the same code.

        After an upgrade it need not, as each release and each Python has its own fingerprints.
        """
        tuning = record.get("tuning")
        if record["options"] != self.options:
            raise InputError(f"the options of {self.label} changed")
        if (tuning and tuning | _UNTUNED) != self.tuning:
            raise InputError(f"the tuning of {self.label} changed")
        self.tuning = tuning
        try:
            if record["fingerprint"] != self._fingerprint(record["files"]):
                raise InputError(f"the code of {self.label} changed")
            self.inputs.add(record["files"])
            self.inputs.check()
        except InputError:
            if not is_upgrade or record["spec"] != self.spec:
                raise
            self.inputs = Inputs(self.label, self.inputs.home)
            return False
        return True

    def _fingerprint(self, files: dict[str, str]) -> str:
        return hashlib.sha256(json.dumps([self.identity, files]).encode()).hexdigest()

    def _find(self) -> str:
        home, name = split(self.spec)
        if is_file(home):
            file = Path(home).expanduser().resolve()
            self.inputs.home = file.parent
            self.identity = f"{file.name}:{name}" + ("" if is_users(str(file)) else digest(file))
            return f"{relative(file)}:{name}"
        target = self.spec if home else registered()[choice("agent", name, registered())].value
        package = target.partition(":")[0].partition(".")[0]
        self.identity = target + installed(package)
        if package == "rankfb_agents":
            self.owner, self.identity = "", self.identity + installed("rankfb_envs")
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


def entry_of(record: dict[str, Any], factory: Any = None) -> Entry:
    """The entry that a manifest's record stands for; with `factory`, if it is at hand."""
    if factory is None and (record.get("pickled") or record["spec"].startswith("__main__:")):
        raise InputError(f"{record['label']} was a Python object, so Python must pass it again")
    tuning = record.get("tuning") or {"grid": {}, "by": "suite"}
    agent = factory or record["spec"]
    return Entry(agent, record["options"], record["label"], tuning["grid"], tuning["by"])


def _tuning(entry: Entry, seeds: int) -> dict[str, Any]:
    grid = recordable("tune", entry.tune)
    for key, values in grid.items():
        if not typed(values, list, f"tune.{key}") or key in entry.options:
            raise InputError(f"tune.{key} needs at least one value, and {key} no other")
    size = math.prod(map(len, grid.values()))
    whole("the number of combinations to tune", size, 1, limits.MAX_BENCH_AGENTS - 1)
    by = choice("tune_by", entry.tune_by, ("suite", "task"))
    return {"by": by, "seeds": seeds, "grid": grid} | _UNTUNED


def line_up(given: Iterable[Any], references: Iterable[Entry], seeds: int = 0) -> list[Entrant]:
    """The user's agents, then each reference that is not among them. They tune on `seeds` seeds."""
    parsed = (parse_entry(item) if isinstance(item, str) else item for item in given)
    own = [item if isinstance(item, Entry) else Entry(item) for item in parsed]
    entries = own + [entry for entry in references if entry not in own]
    whole("the number of agents", len(entries), 1, limits.MAX_BENCH_AGENTS)
    labelled = enumerate(zip(entries, _labels(entries), strict=True))
    return [Entrant(entry, label, place >= len(own), seeds) for place, (entry, label) in labelled]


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
    if entry.tune:
        default += " tuned" + " by task" * (entry.tune_by == "task")
    return title("an agent's label", default if entry.label is None else entry.label)
