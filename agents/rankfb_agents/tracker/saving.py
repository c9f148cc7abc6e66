"""The save file: one JSON object that holds numbers, and no code. docs/tracker.md describes it.

Files of every version must keep loading. A change to what is stored needs a new `VERSION`, and a
step in `load` that converts the older ones.
"""

import json
from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rankfb_agents.tracker import files
from rankfb_agents.tracker.alertness import MOST_DISAPPOINTMENT
from rankfb_agents.tracker.alone import MOST_SUSPICION, Thompson
from rankfb_agents.tracker.copies import MOST_TOGETHER, PARTING
from rankfb_agents.tracker.evidence import LONGEST_BATCH
from rankfb_agents.tracker.rivals import AmongRivals
from rankfb_envs.checks import InputError, brief, flag, real, whole
from rankfb_envs.readers import real_array
from rankfb_envs.readers.documents import read_json, typed
from rankfb_envs.readers.files import FilePath, reading
from rankfb_envs.setting import Setting

FORMAT, VERSION = "rankfb-tracker", 2

_SETTING = ["n_actions", "k", "tau", "horizon", "bandit", "feedback", "rank_all", "n_players"]
_SETTING += ["player"]
_STREAM = ("a", "b", "c", "counter")
_LARGE = 1e18  # beyond any number that an agent reaches, and far from overflow

Agent = TypeVar("Agent")


class _Entry(NamedTuple):
    """Where a stored number or array lives, and the range of its values."""

    owner: Any
    attribute: str
    low: float = -_LARGE
    high: float = _LARGE


def _entries(agent: Any) -> dict[str, _Entry]:
    """An agent's state, by its names in the file. The rest follows from these and the setting."""
    bank, policy, alertness = agent.bank, agent.policy, agent.policy.alertness
    entries = {
        "rounds": _Entry(agent, "t", 0),
        "pending": _Entry(agent, "pending", 0, LONGEST_BATCH - 1),
        "proposal": _Entry(agent, "proposal", 0, agent.setting.n_actions - 1),
        "awaiting": _Entry(agent, "awaiting"),
        "counts": _Entry(agent.averages, "counts", 0),
        "recent": _Entry(agent.averages, "recent", 0),
        "score": _Entry(agent.evidence, "slope"),
        "curvature": _Entry(agent.evidence, "curvature"),
        "together": _Entry(agent.evidence.copies, "together", -MOST_TOGETHER, MOST_TOGETHER),
        "chances": _Entry(bank, "chances", 0, 1),
        "restlessness": _Entry(alertness, "restlessness", 0, 1),
        "disappointment": _Entry(
            alertness, "disappointment", -MOST_DISAPPOINTMENT, MOST_DISAPPOINTMENT
        ),
        "shares": _Entry(policy, "shares", 0, 1),
    }
    if isinstance(policy, AmongRivals):
        entries["past"] = _Entry(policy, "past")
    if isinstance(policy, Thompson):
        entries["suspicion"] = _Entry(policy, "suspicion", 0, MOST_SUSPICION)
    entries |= {f"random.{word}": _Entry(agent.rng, word, -(2**63), 2**63 - 1) for word in _STREAM}
    beliefs = {f"filter{index}": belief for index, belief in enumerate(bank.filters)}
    lows = {"u": -_LARGE, "r": -_LARGE, "uu": 1e-100, "ur": -_LARGE, "rr": 0.0}
    for name, belief in {"mixture": bank.mixture, **beliefs}.items():
        entries |= {f"{name}.{part}": _Entry(belief, part, low) for part, low in lows.items()}
    return entries


def save(agent: Any, path: FilePath) -> None:
    """Write `agent` to `path`."""
    state = {name: getattr(entry.owner, entry.attribute) for name, entry in _entries(agent).items()}
    setting = {name: getattr(agent.setting, name) for name in _SETTING}
    document = {"format": FORMAT, "version": VERSION, "setting": setting, "state": state}
    text = json.dumps(document, default=np.ndarray.tolist, allow_nan=False) + "\n"
    files.write(path, text, agent._digests)


def load(build: Callable[[Setting, int], Agent], path: FilePath) -> Agent:
    """Build an agent from the file at `path`, or refuse if any part of it is out of place."""
    with reading(path, [".json"]) as file:
        digests, document = files.digests_of(file), read_json(file)
        if document.get("format") != FORMAT:
            raise InputError("is not a saved tracker")
        if (version := whole("version", document.get("version"), 1)) > VERSION:
            raise InputError(f"has version {brief(version)}, which needs a newer RankFB")
        setting, state = (typed(document.get(name), dict, name) for name in ("setting", "state"))
        if version == 1:
            _upgrade_version_1(setting, state)
        _check_keys("setting", setting, _SETTING)
        agent = build(Setting(**setting), 0)
        _restore(agent, state)
    vars(agent).update(_digests=digests)
    return agent


def _upgrade_version_1(setting: dict[str, Any], state: dict[str, Any]) -> None:
    setting["player"], state["disappointment"] = 0, 0.0
    state["together"] = -PARTING if flag("parted", state.pop("parted", None)) else 0.0


def _check_keys(name: str, section: dict[str, Any], keys: Collection[str]) -> None:
    for key in sorted(section.keys() ^ set(keys)):
        raise InputError(f"its {name} {'lacks' if key in keys else 'has an unknown'} {brief(key)}")


def _restore(agent: Any, state: dict[str, Any]) -> None:
    entries, bank = _entries(agent), agent.bank
    _check_keys("state", state, entries)
    values = {name: _checked(name, state[name], entry) for name, entry in entries.items()}
    for name in ("chances", "shares"):
        if abs(values[name].sum() - 1) > 1e-6:
            raise InputError(f"{name} must sum to 1")
    if values["pending"] > values["rounds"]:
        raise InputError("pending must be at most rounds")
    agent.evidence.open(values["mixture.r"])
    for name, entry in entries.items():
        setattr(entry.owner, entry.attribute, values[name])
    for belief in (bank.mixture, *bank.filters):
        if np.any(belief.ur**2 > 1.000001 * belief.uu * belief.rr + 1e-18):
            raise InputError("a covariance ur is larger than its variances allow")


def _checked(name: str, value: Any, entry: _Entry) -> Any:
    """`value`, with the type and shape of what it replaces."""
    blank = getattr(entry.owner, entry.attribute)
    if isinstance(blank, bool):
        return flag(name, value)
    if isinstance(blank, int):
        return whole(name, value, int(entry.low), int(entry.high))
    if isinstance(blank, float):
        return real(name, value, entry.low, entry.high)
    array = real_array(name, value)
    if array.shape != blank.shape:
        raise InputError(f"{name} must be a list of {len(blank):,} numbers, not {brief(value)}")
    if np.any((array < entry.low) | (array > entry.high)):
        raise InputError(f"{name} must lie between {entry.low:g} and {entry.high:g}")
    if np.any(array.astype(blank.dtype) != array):
        raise InputError(f"{name} must hold whole numbers")
    return array.astype(blank.dtype)
