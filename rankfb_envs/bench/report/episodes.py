"""One agent's episodes on several seeds: the figures and the plot of `rankfb run`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rankfb_envs.bench.results import GAME_MEASURES
from rankfb_envs.intervals import mean_estimate
from rankfb_envs.playing import GameResult, Result
from rankfb_envs.plotting import draw_band


def summarise_single(results: Sequence[Result], action_names: Sequence[str]) -> dict[str, Any]:
    return {
        "regret": _interval([result.regret for result in results]),
        "dynamic_regret": _interval([result.dynamic_regret for result in results]),
        "variation": float(np.mean([result.info["variation"] for result in results])),
        "action_names": list(action_names),
        "late_play": np.mean([result.late_play for result in results], axis=0).tolist(),
    }


def summarise_game(results: Sequence[GameResult]) -> dict[str, Any]:
    summary: dict[str, Any] = {
        kind: {p: _interval([getattr(own, kind)[p] for own in results]) for p in results[0].regret}
        for kind in ("regret", "dynamic_regret")
    }
    measures = (name for name in GAME_MEASURES if getattr(results[0], name) is not None)
    return summary | {name: _interval([getattr(r, name) for r in results]) for name in measures}


def _interval(samples: list[float]) -> dict[str, Any]:
    mean, low, high = mean_estimate(samples)
    return {"mean": mean, "interval": None if low is None else [low, high], "by_seed": samples}


def save_regret_plot(path: Path, title: str, rounds: np.ndarray, curves: dict[str, Any]) -> None:
    """Plot each learner's regret beside its regret a round."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    total, rate = figure.subplots(1, 2)
    late = rounds >= min(10, rounds[-1] // 10)
    for label, own in curves.items():
        draw_band(total, rounds, own, label)
        draw_band(rate, rounds[late], (np.asarray(own) / rounds)[:, late])
    total.set(xlabel="round", ylabel="regret")
    rate.set(xlabel="round", ylabel="regret a round", xscale="log")
    if len(curves) > 1:
        total.legend(frameon=False)
    figure.suptitle(title, parse_math=False)
    figure.savefig(path, dpi=110)
