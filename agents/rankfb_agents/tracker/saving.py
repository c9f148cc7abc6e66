"""The save file: one JSON object that holds numbers, and no code.

Files of every version must keep loading. A change to what is stored needs a new `VERSION`, and a
step in `migrations`.
"""

import json
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
import numpy as np

from rankfb_agents.tracker import files, migrations
from rankfb_agents.tracker.schema import FORMAT, VERSION, Moments, SavedSetting, SavedState
from rankfb_envs.checks import InputError, brief, whole
from rankfb_envs.readers.documents import read_json, typed
from rankfb_envs.readers.files import FilePath, reading
from rankfb_envs.setting import Setting

_WORDS = ("a", "b", "c", "counter")

Agent = TypeVar("Agent")


def _places(agent: Any) -> dict[str, tuple[Any, str]]:
    """The owner and the attribute of each plain entry of the state."""
    belief, policy, regression = agent.belief, agent.policy, agent.regression
    owners = {
        agent: ("awaiting", "turn", "proposals", "features"),
        belief: ("prior", "chances", "overrated", "counts", "recent"),
        belief.evidence: ("slope", "curvature", "tie_gap", "tie_precision"),
        policy: ("shares", "cusum", "past", "habit", "turnover"),
        regression: ("weights", "covariances"),
    }
    places = {name: (owner, name) for owner, names in owners.items() for name in names}
    places |= {f"copies_{name}": (agent.copies, name) for name in ("power", "precision")}
    return places | {"rounds": (agent, "t"), "weight_prior": (regression, "prior")}


def save(agent: Any, path: FilePath) -> None:
    """Write `agent` to `path`."""
    if not isinstance(agent.setting.feedback, str):
        raise InputError("a tracker with a kind of feedback of your own can only be pickled")

    def moments(one: Any) -> dict[str, np.ndarray]:
        return {name: getattr(one, name) for name in Moments.__struct_fields__}

    places = _places(agent).items()
    state = {key: getattr(owner, name) for key, (owner, name) in places if hasattr(owner, name)}
    state |= {
        "batched": agent.t - agent.belief.t,
        "filters": [moments(one) for one in agent.belief.filters],
        "mixture": moments(agent.belief.mixture),
        "random": [getattr(agent.rng, word) for word in _WORDS],
    }
    setting = {name: getattr(agent.setting, name) for name in SavedSetting.__struct_fields__}
    document = {"format": FORMAT, "version": VERSION, "setting": setting, "state": state}
    text = json.dumps(document, default=lambda array: array.ravel().tolist(), allow_nan=False)
    files.write(path, text + "\n", agent._digests)


def load(build: Callable[[Setting, int], Agent], path: FilePath) -> Agent:
    """Build an agent from the file at `path`, or refuse if any part of it is out of place."""
    with reading(path, [".json"]) as file:
        digests, document = files.digests_of(file), read_json(file)
        if document.get("format") != FORMAT:
            raise InputError("is not a saved tracker")
        if (version := whole("version", document.get("version"), 1)) > VERSION:
            raise InputError(f"has version {brief(version)}, which needs a newer RankFB")
        setting, state = (typed(document.get(name), dict, name) for name in ("setting", "state"))
        for step in migrations.STEPS[version - 1 :]:
            step(setting, state)
        options = msgspec.structs.asdict(typed(setting, SavedSetting, "setting"))
        agent = build(Setting(**options), 0)
        _restore(agent, typed(state, SavedState, "state"))
    vars(agent).update(_digests=digests)
    return agent


def _restore(agent: Any, state: SavedState) -> None:
    belief = agent.belief
    for one, moments in zip(
        (belief.mixture, *belief.filters), (state.mixture, *state.filters), strict=True
    ):
        for name in Moments.__struct_fields__:
            _fill(f"a filter's {name}", getattr(one, name), getattr(moments, name))
        if np.any(one.ur**2 > 1.000001 * one.uu * one.rr + 1e-18):
            raise InputError("a covariance ur is larger than its variances allow")
    belief.evidence.open(belief.mixture.r)
    for key, (owner, name) in _places(agent).items():
        if isinstance(value := getattr(state, key), list):
            _fill(key, getattr(owner, name, np.zeros(0)), value)
        elif value is not None:
            setattr(owner, name, value)
    _check_consistency(agent, state)
    agent.has_played = state.rounds > 0
    belief.t = state.rounds - state.batched
    belief.set_speeds()
    for word, value in zip(_WORDS, state.random, strict=True):
        setattr(agent.rng, word, value)
    agent.accumulate_shares()


def _fill(name: str, array: np.ndarray, values: list[Any]) -> None:
    if len(values) != array.size:
        raise InputError(f"{name} must be a list of {array.size:,} numbers, not {brief(values)}")
    array[...] = np.reshape(values, array.shape)


def _check_consistency(agent: Any, state: SavedState) -> None:
    n_actions, size = agent.n_actions, agent.regression.weights.shape[1]
    unknown = agent.proposals == n_actions
    covariances = agent.regression.covariances.reshape(-1, size, size)
    rules = {
        "chances must sum to 1": abs(sum(state.chances) - 1) < 1e-6,
        "shares must sum to 1": abs(sum(state.shares) - 1) < 1e-6,
        "the open batch cannot hold more rankings than there have been": (
            state.batched <= state.rounds
        ),
        f"turn must be below {len(agent.proposals):,}": state.turn < len(agent.proposals),
        f"proposals must lie between 0 and {n_actions - 1:,}": np.all(
            (agent.proposals < n_actions) | unknown.all(axis=1, keepdims=True)
        ),
        "covariances must be symmetric and positive definite": (
            np.array_equal(covariances, covariances.mT)
            and np.all(np.linalg.eigvalsh(covariances) > 0)
        ),
    }
    for rule, holds in rules.items():
        if not holds:
            raise InputError(rule)
