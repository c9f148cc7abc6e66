"""Turning the `setting` and `state` of each released save file into those of the next version."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from rankfb_agents.tracker.kalman import Filter
from rankfb_agents.tracker.schema import Count, Moments, Share
from rankfb_envs.checks import InputError, brief
from rankfb_envs.readers.documents import typed
from rankfb_envs.setting import Setting

Section = dict[str, Any]

# Which of version 2's eleven filters go into each of version 3's.
_MERGED = ((0, 2), (1,), (3,), (4,), (5,), (6,), (7, 8, 9), (10,))


def from_version_1(setting: Section, state: Section) -> None:
    setting["player"], state["disappointment"] = 0, 0.0
    _take(state, "parted", bool)


def from_version_2(setting: Section, state: Section) -> None:
    """Filters of like speed merge, which leaves the mixture of all as it was."""
    setting |= {"top": None, "ties": 0.0, "delay": 0, "n_features": 0}
    for name in ("together", "restlessness"):  # switches of rules that version 3 does without
        state.pop(name, None)
    state["mixture"] = _moments(state, "mixture")
    filters = [_moments(state, f"filter{index}") for index in range(11)]
    chances = _take(state, "chances", Annotated[list[Share], Meta(min_length=11, max_length=11)])
    state["filters"] = [_merge([(filters[i], chances[i]) for i in group]) for group in _MERGED]
    state["chances"] = [min(sum(chances[i] for i in group), 1.0) for group in _MERGED]
    state["batched"] = _take(state, "pending", Count)
    state["overrated"] = _take(state, "disappointment", float)
    if "past" in state:
        state["habit"] = state.get("shares")
    state["slope"] = _take(state, "score", list)
    state["cusum"] = state.pop("suspicion", [])
    state["random"] = [_take(state, f"random.{word}", int) for word in ("a", "b", "c", "counter")]
    state["proposals"] = _take(state, "proposal", list)
    if state.get("awaiting") is False:
        state["proposals"] = [setting.get("n_actions")] * len(state["proposals"])
    if setting.get("feedback") != "average":
        state["counts"] = state["recent"] = []
    state["prior"] = (0.5 / min(max(Setting(tau=setting.get("tau", 1)).tau, 0.25), 4.0)) ** 2


def _take(state: Section, key: str, kind: Any) -> Any:
    if key not in state:
        raise InputError(f"state lacks the key {brief(key)}")
    return typed(state.pop(key), kind, f"state.{key}")


def _moments(state: Section, name: str) -> Moments:
    parts = {part: _take(state, f"{name}.{part}", list) for part in Moments.__struct_fields__}
    return typed(parts, Moments, f"state.{name}")


def _merge(group: list[tuple[Moments, float]]) -> Moments:
    names, n_actions, total = Moments.__struct_fields__, len(group[0][0].u), 0.0
    merged, one = Filter(n_actions, 0.0, False), Filter(n_actions, 0.0, False)
    for moments, chance in group:
        for name in names:
            if len(getattr(moments, name)) != n_actions:
                raise InputError("the lists of its filters differ in length")
            setattr(one, name, np.array(getattr(moments, name), float))
        total += chance
        merged.blend(one, chance / total if total else 1.0)
    return Moments(*(getattr(merged, name).tolist() for name in names))


STEPS = (from_version_1, from_version_2)
