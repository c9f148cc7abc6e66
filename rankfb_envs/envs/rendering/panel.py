"""What may be shown of one learner's last round."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankfb_envs.model.seat import Seat
from rankfb_envs.setting import Setting
from rankfb_envs.text import printable

MOST_ROWS = 16
LONGEST_NAME = 28
_ROUNDING_ERROR = 1e-12


@dataclass(frozen=True)
class Panel:
    """A heading, a line of feedback and a row for each action shown.

    Hidden numbers are left out here, unless revealed, so that no display can leak them.
    """

    heading: str
    feedback: str
    names: list[str]
    played: np.ndarray
    utility: np.ndarray | None
    bounds: tuple[float, float]  # of the utilities

    @classmethod
    def of(
        cls,
        title: str,
        setting: Setting,
        names: Sequence[str],
        seat: Seat,
        utility: np.ndarray,
        features: Sequence[str] | None = None,
    ) -> "Panel":
        ledger = seat.ledger
        revealed = seat.reveal and ledger.t > 0
        rows = np.sort(np.argsort(-ledger.played, kind="stable")[:MOST_ROWS])
        labels = _short_labels(
            names, [*rows, *seat.observation[: setting.ranking_length][:MOST_ROWS]]
        )
        shown = ledger.in_units(utility[rows]) if revealed else None
        parts = [title, f"round {ledger.t:,} of {setting.horizon:,}"]
        if shown is not None:
            regret = ledger.dynamic_regret() if setting.n_features else ledger.regret()
            kind = "dynamic regret" if setting.n_features else "regret"
            parts.append(f"{kind} {regret:,.{decimals(shown) - 1}f}")
        if len(rows) < setting.n_actions:
            parts.append(f"the {len(rows)} most played of {setting.n_actions:,} actions")
        feedback = describe_feedback(setting, labels, seat.observation, MOST_ROWS)
        if setting.n_features and ledger.t < setting.horizon:
            context = describe_context(seat.move.context, seat.move.available, labels, features)
            feedback += f"; next {printable(context)}"
        return cls(
            heading=", ".join(filter(None, parts)),
            feedback=feedback,
            names=[labels[row] for row in rows],
            played=ledger.played[rows],
            utility=shown,
            bounds=(ledger.offset - ledger.scale, ledger.offset + ledger.scale),
        )


def _short_labels(names: Sequence[str], shown: Sequence[int]) -> list[str]:
    """`names`, with those shown cut to fit a picture. An id past the last action is skipped."""
    actions = list({action for action in shown if action < len(names)})
    short = [printable(names[action])[:LONGEST_NAME] for action in actions]
    labels = list(names)
    for action, label in zip(actions, told_apart(short, actions), strict=True):
        labels[action] = label
    return labels


def told_apart(names: Sequence[str], numbers: Sequence[object]) -> list[str]:
    """The names, with its number after each one that looks like another."""
    looks = [" ".join(name.split()) for name in names]
    counts = Counter(looks)
    return [
        f"{name} ({number})" if counts[look] > 1 else name
        for name, number, look in zip(names, numbers, looks, strict=True)
    ]


def decimals(utilities: np.ndarray) -> int:
    """Three decimal places, or enough for two digits of the widest gap between actions.

    The last axis is the actions. If they all tie, their size stands in for the gap.
    """
    size, gap = np.abs(utilities).max(), np.ptp(utilities, axis=-1).max()
    scale = next((x for x in (gap, size) if x > _ROUNDING_ERROR * max(1, size)), 1)
    return max(3, 1 - math.floor(math.log10(min(scale, 1))))


def describe_feedback(
    setting: Setting, labels: Sequence[str], observation: np.ndarray, places: int | None = None
) -> str:
    """An observation in words. A ranking is given in full, or cut to its first `places`."""
    if observation[0] == setting.n_symbols:
        return "no feedback yet"
    return setting.kind.describe(observation, labels, places)


def describe_context(
    context: np.ndarray,
    available: np.ndarray,
    labels: Sequence[str],
    features: Sequence[str] | None,
) -> str:
    """A round's context in words, with the actions that it lacks. Named zeros are left out."""
    values = [f"{value:.2g}" for value in context]
    if features:
        named = zip(map(printable, features), values, context, strict=True)
        values = [f"{name} = {text}" for name, text, value in named if value] or ["all 0"]
    absent = [labels[action] for action in np.flatnonzero(available == 0).tolist()]
    return f"context: {_listed(values)}" + f"; not available: {_listed(absent)}" * bool(absent)


def _listed(words: list[str]) -> str:
    return ", ".join(words[:MOST_ROWS] + ["..."] * (len(words) > MOST_ROWS))
