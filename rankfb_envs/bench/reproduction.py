"""The paper's experiments (Appendix C): which runs make each figure, and drawing them."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from rankfb_envs import registry
from rankfb_envs.bench.entries import Entry
from rankfb_envs.bench.running.job import Job
from rankfb_envs.bench.running.threads import repeat
from rankfb_envs.plotting import draw_band

PAPER_HORIZON = 10**7
TEMPERATURES = (0.5, 1, 2)
PROPOSALS = (3, 5, 10)


class Subplot(NamedTuple):
    """One plot, with a curve for each temperature."""

    title: str
    env_id: str
    options: dict[str, Any]


def _game_panels(setting: str) -> list[Subplot]:
    return [Subplot(f"K = {k}", f"RankFB-Game{setting}-v0", {"k": k}) for k in PROPOSALS]


FIGURES = {
    "figure-2": (
        "Figure 2: games with full information",
        [Subplot(name, f"RankFB-Game{name}-v0", {}) for name in ("InstFull", "AvgFull")],
    ),
    "figure-3": ("Figure 3: games with InstBandit feedback", _game_panels("InstBandit")),
    "figure-4": ("Figure 4: games with AvgBandit feedback", _game_panels("AvgBandit")),
    "regret": (
        "One learner on walk, q = 0.3, K = 5",
        [
            Subplot(name, f"RankFB-{name}-v0", {"schedule": {"name": "walk", "anchored": True}})
            for name in registry.SETTINGS
        ],
    ),
    "routing": (
        "Routing on MMLU-Pro, which is not the authors' data",
        [
            Subplot(f"K = {k}", "RankFB-AvgBandit-v0", {"schedule": "mmlu-pro", "k": k})
            for k in (2, 3, 4)
        ],
    ),
}
USUAL = ("figure-2", "figure-3", "figure-4", "regret")


def candidates(env_id: str, horizon: int, search: bool) -> Iterator[dict[str, Any]]:
    """The agent options to try: none, or the authors' grid with m and M scaled to the horizon."""
    if not search:
        yield {}
        return
    scale = horizon / PAPER_HORIZON
    grid: dict[str, list[float]] = {
        "window": [max(1, round(m * scale)) for m in (5e4, 1e5, 1.5e5)],
        "eta": [horizon**-0.5],
    }
    if "Bandit" in env_id:
        grid["gamma"] = [0.1, 0.05, 0.01]
    if "AvgBandit" in env_id:
        grid["block"] = [max(1, round(block * scale)) for block in (3e6, 5e6, 1e7)]
        grid["eta"] = [1e-6 / scale]
    for values in itertools.product(*grid.values()):
        yield dict(zip(grid, values, strict=True))


def count_rounds(name: str, horizon: int, seeds: int, search: bool) -> int:
    """The rounds that `measure` will play."""
    tried = sum(len(list(candidates(panel.env_id, horizon, search))) for panel in FIGURES[name][1])
    return tried * len(TEMPERATURES) * seeds * horizon


def measure(
    name: str, horizon: int, seeds: int, search: bool, progress: Callable[[int], object]
) -> list[dict[str, Any]]:
    """The curves of one figure. Each is the candidate with the lowest mean at the end."""
    curves = []
    for panel, tau in itertools.product(FIGURES[name][1], TEMPERATURES):
        options = panel.options | {"tau": tau, "horizon": horizon}
        tried = [
            _curve(Job(panel.env_id, options, [Entry("paper", own)]), seeds, progress)
            for own in candidates(panel.env_id, horizon, search)
        ]
        curves.append({"panel": panel.title, "tau": tau} | min(tried, key=lambda c: c["final"]))
    return curves


def _curve(job: Job, seeds: int, progress: Callable[[int], object]) -> dict[str, Any]:
    results = repeat(job, range(seeds), progress)
    rounds, is_game = results[0].rounds, job.is_game
    values = np.array([r.cce_gap_curve if is_game else r.regret_curve / rounds for r in results])
    agents = job.set_up(0)[1]
    return {
        "parameters": (agents["player_0"] if is_game else agents).parameters._asdict(),
        "final": float(values[:, -1].mean()),
        "rounds": rounds.tolist(),
        "by_seed": values.tolist(),
    }


def draw(name: str, curves: list[dict[str, Any]], path: Path) -> None:
    title, panels = FIGURES[name]
    figure = Figure(figsize=(1 + 3.1 * len(panels), 3.4), layout="constrained")
    in_games = panels[0].env_id in registry.GAME_IDS
    row = figure.subplots(1, len(panels), sharey=in_games)
    for axes, panel in zip(row, panels, strict=True):
        for curve in (curve for curve in curves if curve["panel"] == panel.title):
            rounds = np.array(curve["rounds"])
            late = rounds >= rounds[-1] // 1000
            values = np.array(curve["by_seed"])[:, late]
            draw_band(axes, rounds[late], values, f"τ = {curve['tau']}")
        axes.set(title=panel.title, xlabel="round", xscale="log")
    for axes in row:
        axes.set_ylim(bottom=0)
    row[0].set(ylabel="CCE gap" if in_games else "regret a round")
    row[-1].legend(frameon=False)
    figure.suptitle(f"{title} ({len(curves[0]['by_seed'])} seeds, 95% bands)")
    figure.savefig(path, dpi=100)
