"""Running an episode in short stretches, and sampling its regret on the way."""

import functools
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rankfb_envs.checks import InputError
from rankfb_envs.model.ledger import Ledger

Advance = Callable[[int], bool]
"""Plays up to that many rounds, and returns whether the episode goes on."""

Progress = Callable[[int], object]
"""Takes the number of rounds played so far."""

_STRETCH_SECONDS = 0.05  # Python, and so Ctrl-C, gets a turn about this often


OnRound = Callable[[int, Any], object]
"""Takes the rounds played and that round's `info`. It returns False to end the episode."""


class Watch(NamedTuple):
    """The callbacks of one `play`."""

    progress: Progress | None
    on_round: Callable[[int], object] | None


class Recording(NamedTuple):
    rounds: np.ndarray
    curves: np.ndarray  # [ledger, checkpoint]
    dynamic_curves: np.ndarray
    late_plays: list[np.ndarray]


@functools.lru_cache(maxsize=64)
def checkpoints(horizon: int) -> tuple[int, ...]:
    """Every hundredth of the horizon, and 60 rounds spaced evenly on a log scale."""
    even = [horizon * step // 100 for step in range(1, 101)]
    logarithmic = [round(horizon ** (step / 60)) for step in range(60)]
    return tuple(sorted({*even, *logarithmic} - {0}))


def record(advance: Advance, ledgers: Sequence[Ledger], horizon: int, watch: Watch) -> Recording:
    clock, going = ledgers[0], True
    stretch = 1 if watch.on_round else 16
    regrets: dict[int, list[Any]] = {}  # by round; a wrapper may step past several checkpoints
    early_plays = [ledger.plays.copy() for ledger in ledgers]
    for checkpoint in checkpoints(horizon):
        while going and clock.t < checkpoint:
            started, before = time.perf_counter(), clock.t
            going = advance(min(stretch, checkpoint - before))
            played = clock.t
            if watch.on_round is None:
                pace = (clock.t - before) / max(time.perf_counter() - started, 1e-7)
                stretch = max(1, min(4 * stretch, int(pace * _STRETCH_SECONDS)))
            elif (answer := watch.on_round(clock.t)) is not None and not answer:
                going = False
            if watch.progress is not None:
                watch.progress(clock.t)
            if clock.t != played:
                raise InputError("a callback reset or stepped the environment in play: use another")
        regrets[clock.t] = [(ledger.regret(), ledger.dynamic_regret()) for ledger in ledgers]
        if not going:
            break
        if checkpoint == horizon * 9 // 10 and clock.t < horizon:
            early_plays = [ledger.plays.copy() for ledger in ledgers]
    late = [ledger.plays - early for ledger, early in zip(ledgers, early_plays, strict=True)]
    curves, dynamic = np.array(list(regrets.values())).T
    return Recording(np.array(list(regrets)), curves, dynamic, [own / own.sum() for own in late])
