"""Items by name, and what is believed of them. It checks a request whole before it acts."""

from collections.abc import Iterable, Mapping, Sequence, Set
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from rankfb_agents.recommender.ratings import PRIOR, Ratings
from rankfb_agents.recommender.slates import OddsTree, draw_ratings
from rankfb_agents.recommender.tally import PairCounts
from rankfb_envs import limits
from rankfb_envs.checks import InputError, brief, whole

_FEW = 500  # items whose ratings can all be drawn for every slate
_MOST_TREES = 8  # one for each size of slate that is in use


class Standing(NamedTuple):
    """An item's log-weight less the mean over items, its standard deviation, and its rankings."""

    name: str
    estimate: float
    uncertainty: float
    count: int  # type: ignore[assignment]


class Catalogue:
    """An item's id is its position in `names`, and it keeps it when it retires."""

    def __init__(self, chronological: bool) -> None:
        self.names: list[str] = []
        self.ids: dict[str, int] = {}
        self.retired: set[int] = set()
        self.ratings = Ratings(chronological)
        self.tally = None if chronological else PairCounts()
        self._trees: dict[int, OddsTree] = {}
        self._active: np.ndarray | None = None

    @property
    def active(self) -> np.ndarray:
        """The ids that are not retired."""
        if self._active is None:
            self._active = np.delete(np.arange(len(self.names)), list(self.retired))
        return self._active

    def look_up(self, names: list[Any]) -> list[int]:
        """The ids of distinct, known names."""
        try:
            ids = [self.ids[name] for name in names]
        except (KeyError, TypeError):
            unknown = next(name for name in distinct(names) if name not in self.ids)
            raise InputError(f"unknown item {brief(unknown)}; add it first") from None
        if len(set(ids)) < len(ids):
            distinct(names)
        return ids

    def check_new(self, names: list[str]) -> None:
        for name in names:
            if name in self.ids and self.ids[name] not in self.retired:
                raise InputError(f"{brief(name)} is already an item")
        if len(self.names) + sum(name not in self.ids for name in names) > limits.MAX_ITEMS:
            raise InputError(f"a Recommender holds at most {limits.MAX_ITEMS:,} items")

    def add(self, names: list[str]) -> None:
        """Add items, or bring retired ones back."""
        self.check_new(names)
        self.ratings.reserve(len(self.names) + len(names))
        for name in names:
            if name not in self.ids:
                self.ids[name] = len(self.names)
                self.names.append(name)
        ids = self.look_up(names)
        self.retired.difference_update(ids)
        self._set_active(ids, True)

    def retire(self, names: list[str]) -> None:
        ids = self.look_up(names)
        self.retired.update(ids)
        self._set_active(ids, False)

    def parse(self, ranking: Any, shown: Any) -> tuple[list[int], Sequence[int]]:
        """The ids, best first and then the rest of `shown`, and the places of those ranked."""
        names, places = _flattened(ranking)
        ids = self.look_up(names)
        if not ids:
            raise InputError("a ranking needs at least one name")
        if shown is not None:
            offered, ranked = self.look_up(listed("shown", shown)), set(ids)
            if missing := ranked.difference(offered):
                raise InputError(f"{brief(self.names[min(missing)])} is ranked, but not in shown")
            ids += [item for item in offered if item not in ranked]
        if len(ids) > limits.MAX_RANKED:
            raise InputError(f"a ranking covers at most {limits.MAX_RANKED:,} items")
        return ids, places

    def record(self, ranking: Any, shown: Any) -> None:
        """Learn from a ranking. A plain list of known names, the usual case, needs no `parse`."""
        ids: Any = ()
        if shown is None and type(ranking) is list and 1 < len(ranking) <= limits.MAX_RANKED:
            try:  # noqa: SIM105 (`suppress` costs a fifth of the whole call)
                ids = itemgetter(*ranking)(self.ids)
            except (KeyError, TypeError):
                pass
        places: Sequence[int] = ()
        told = len(ids)
        if told == 0 or len(set(ids)) < told:
            ids, places = self.parse(ranking, shown)
            told = len(places)
        self.ratings.learn(ids, told, places)
        if self._trees:
            for tree in self._trees.values():
                tree.follow()
        if self.tally:
            self.tally.add(ids, places or range(told))

    def propose(self, k: Any, among: Any, rng: np.random.Generator) -> list[str]:
        k, count = whole("k", k, 1), len(self.names) - len(self.retired)
        items = None
        if among is not None:
            ids = self.look_up(listed("among", among))
            items = np.array(sorted(item for item in ids if item not in self.retired), np.int64)
            count = len(items)
        if k > count:
            raise InputError(f"cannot propose {k:,} distinct items: {count:,} are available")
        if self.tally and 16 * self.tally.pending > len(self.tally.pairs):
            self._settle()
        if items is None and count > _FEW:
            slate = np.empty(k, np.int64)
            self._tree(k, rng).draw(rng.random(k), slate)
        else:
            items = self.active if items is None else items
            slate = items[draw_ratings(self.ratings, items, rng).argpartition(-k)[-k:]]
        names = [self.names[item] for item in slate.tolist()]
        rng.shuffle(names)
        return names

    def chance(self, first: Any, second: Any) -> float:
        ids = self.look_up([first, second])
        self._settle()
        return float(self.ratings.chance(*ids))

    def standings(self) -> list[Standing]:
        self._settle()
        items = self.active
        if len(items) == 0:
            return []
        means, deviations = self.ratings.summary(items)
        others = 1 - 1 / len(items)  # no ranking shows the common level, so centring removes doubt
        deviations *= others / np.sqrt(
            1 - np.minimum(deviations**2 / PRIOR, 1) / max(len(items), 2)
        )
        names, counts = [self.names[item] for item in items], self.ratings.counts[items].tolist()
        rows = map(Standing, names, (means - means.mean()).tolist(), deviations.tolist(), counts)
        return sorted(rows, key=lambda row: -row.estimate)

    def _settle(self) -> None:
        if self.tally and self.tally.pending:
            self.tally.fit(self.ratings)
            self._trees.clear()

    def _tree(self, k: int, rng: np.random.Generator) -> OddsTree:
        if k not in self._trees or self._trees[k].expiry < self.ratings.t:
            if len(self._trees) == _MOST_TREES:
                self._trees.popitem()
            self._trees[k] = OddsTree(self.ratings, self.active, k, rng)
        return self._trees[k]

    def _set_active(self, ids: list[int], active: bool) -> None:
        self._active, size = None, len(self.ratings.counts)
        self._trees = {k: tree for k, tree in self._trees.items() if tree.capacity == size}
        for tree in self._trees.values():
            for item in ids:
                tree.set_active(item, active)


def _flattened(ranking: Any) -> tuple[list[Any], list[int]]:
    """A ranking's names, and the place of each."""
    if isinstance(ranking, Set | Mapping):
        raise InputError(f"a ranking must be a list, best first, not {brief(ranking)}")
    names: list[Any] = []
    places: list[int] = []
    for place, entry in enumerate(listed("a ranking", ranking)):
        tie = entry if isinstance(entry, tuple | list | set | frozenset) and entry else [entry]
        names += tie
        places += [place] * len(tie)
    return names, places


def listed(what: str, names: Any) -> list[Any]:
    if type(names) is list:
        return names
    if isinstance(names, str | bytes) or not isinstance(names, Iterable):
        raise InputError(f"{what} must be a list of names, not {brief(names)}")
    return list(names)


def distinct(names: list[Any]) -> list[str]:
    """Return `names` as plain text, unless one is not text or is repeated."""
    seen = set()
    for name in names:
        if not isinstance(name, str) or not name:
            raise InputError(f"a name must be text, and not empty, but one is {brief(name)}")
        if name.encode(errors="ignore").decode() != name:
            raise InputError(f"the name {brief(name)} is not valid Unicode")
        if name in seen:
            raise InputError(f"{brief(name)} is repeated")
        seen.add(name)
    return [str.__str__(name) for name in names]
