"""The Recommender: a catalogue that threads share, kept in step with its file."""

import itertools
import os
import threading
import weakref
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from rankfb_agents.recommender import snapshots
from rankfb_agents.recommender.catalogue import Catalogue, Standing, distinct, listed
from rankfb_agents.recommender.journal import Event, Journal
from rankfb_envs.checks import InputError, flag
from rankfb_envs.model.stream import Purpose, bit_generator

_UNKNOWN = -1  # the position of a catalogue that must be read from the file again


class Recommender:
    """Proposes slates of named items, and learns from how people rank them.

    Every method raises `InputError` on bad input, and then changes nothing.

    Args:
        names: The items. Those that an existing file lacks are added to it.
        path: An SQLite file that keeps every ranking, and that several processes may share.
        seed: The seed of the proposals.
        chronological: False if the order of the rankings is not time, as with sorted ballots.
            Then the standings do not depend on it. The default is the file's choice, or else True.
    """

    def __init__(
        self,
        names: Iterable[str] | None = None,
        path: str | os.PathLike[str] | None = None,
        seed: int | None = None,
        *,
        chronological: bool | None = None,
    ) -> None:
        given = [] if names is None else distinct(listed("names", names))
        ordered = chronological is None or flag("chronological", chronological)
        self._reseed(seed)
        self._lock, self._catalogue = threading.RLock(), Catalogue(ordered)
        self._catalogue.add(given)
        self._journal, self._position = None, _UNKNOWN
        _every.add(self)
        if path is None:
            return
        first: list[Event] = [{"chronological": ordered}, {"add": given}]
        with self._lock:
            self._journal = Journal(path, None if names is None else first)
            self._catch_up()
        if chronological is not None and ordered != self._catalogue.ratings.chronological:
            raise InputError(f"{path} was started with chronological={not ordered}")
        if self._addition(given, only_new=True):
            self._change(lambda: self._addition(given, only_new=True))

    def propose(self, k: int, among: Iterable[str] | None = None) -> list[str]:
        """`k` distinct names to show, in random order: from `among`, if given, and none retired."""
        with self._lock:
            return self._catch_up().propose(k, among, self._rng)

    def record(self, ranking: Iterable[Any], shown: Iterable[str] | None = None) -> None:
        """Learn from names, best first, where a tuple among them is a tie.

        Whatever else was `shown` ranks below them, in no order. With a file, the ranking is on the
        disk when this returns.
        """
        if self._journal:
            return self._change(lambda: self._ranking(ranking, shown))
        with self._lock:
            self._catalogue.record(ranking, shown)

    def add(self, *names: str) -> None:
        """Add items. One that was retired comes back with its rating."""
        self._change(lambda: self._addition(distinct(list(names)), only_new=False))

    def retire(self, *names: str) -> None:
        """Leave items out of proposals and standings. Late rankings may still name them."""
        self._change(lambda: {"retire": self._names(self._catalogue.look_up(list(names)))})

    def chance(self, first: str, second: str) -> float:
        """The chance that `first` is preferred to `second` now, given no tie."""
        with self._lock:
            return self._catch_up().chance(first, second)

    def standings(self) -> list[Standing]:
        """Each item's name, estimate, uncertainty and count of rankings, best first."""
        with self._lock:
            return self._catch_up().standings()

    def close(self) -> None:
        """Let go of the file, until the next call. Leaving a `with` block does the same."""
        with self._lock:
            if self._journal:
                self._position = _UNKNOWN  # a backup may take the file's place
                self._journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _lock=threading.RLock())
        _every.add(self)
        if self._journal:
            self._position = _UNKNOWN

    def _reseed(self, seed: int | None) -> None:
        """With no seed, each forked process draws its own slates."""
        self._rng = np.random.Generator(bit_generator(seed, Purpose.AGENT))
        self._seeded = seed is not None

    def _names(self, ids: Iterable[int]) -> list[str]:
        return [self._catalogue.names[item] for item in ids]

    def _addition(self, names: list[str], only_new: bool) -> Event:
        names = [name for name in names if not (only_new and name in self._catalogue.ids)]
        self._catalogue.check_new(names)
        return {"add": names} if names else {}

    def _ranking(self, ranking: Any, shown: Any) -> Event:
        ids, places = self._catalogue.parse(ranking, shown)
        names = self._names(ids)
        groups = itertools.groupby(range(len(places)), places.__getitem__)
        ranked = [[names[index] for index in group] for _, group in groups]
        return {"ranking": ranked, "rest": names[len(places) :]}

    def _change(self, describe: Callable[[], Event]) -> None:
        """Make the change that `describe` checks against the latest catalogue, and returns."""
        with self._lock:
            if not (journal := self._journal):
                return _apply(self._catalogue, describe())
            with journal.writing():
                catalogue, position = self._catch_up(), self._position
                journal.event(position)  # or the file has lost events, and this would leave a gap
                if event := describe():
                    journal.append(position + 1, event)
                if position - journal.snapshot_position() >= snapshots.interval(catalogue):
                    journal.replace_snapshot(position, snapshots.pack(catalogue, position))

    def _catch_up(self) -> Catalogue:
        """The catalogue, once it has taken in every event of the file, its own included."""
        if not (journal := self._journal):
            return self._catalogue
        position, self._position = self._position, _UNKNOWN
        if position == _UNKNOWN:
            chronological = journal.event(1)["chronological"]
            self._catalogue, position = snapshots.unpack(journal.snapshot(), chronological)
            journal.event(position or 1)
        for event in journal.since(position):
            _apply(self._catalogue, event)
            position += 1
        self._position = position
        return self._catalogue


def _apply(catalogue: Catalogue, event: Event) -> None:
    if "ranking" in event:
        shown = [*itertools.chain(*event["ranking"]), *event["rest"]] if event["rest"] else None
        catalogue.record(event["ranking"], shown)
    elif "add" in event:
        catalogue.add(event["add"])
    elif "retire" in event:
        catalogue.retire(event["retire"])


_every: weakref.WeakSet[Recommender] = weakref.WeakSet()
_forking = threading.local()


def _before_fork() -> None:
    """SQLite's locks do not survive a fork, so no connection may be open during one."""
    _forking.held = sorted(_every, key=id)
    for recommender in _forking.held:
        recommender._lock.acquire()
        if recommender._journal:
            recommender._journal.close()


def _after_fork() -> None:
    while _forking.held:
        _forking.held.pop()._lock.release()


def _in_child() -> None:
    for recommender in _forking.held:
        if not recommender._seeded:
            recommender._reseed(None)
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)
