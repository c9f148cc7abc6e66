"""A solved game's late play, beside how that play settled."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from rankfb_envs.envs.rendering.overview import side_by_side
from rankfb_envs.envs.rendering.picture import draw_grid
from rankfb_envs.games import BaseGame, Matching
from rankfb_envs.games.equilibrium import favourites
from rankfb_envs.playing import GameResult
from rankfb_envs.playing.settling import Settling
from rankfb_envs.plotting import COLOURS
from rankfb_envs.text import printable

_ABOVE: Any = {"frameon": False, "ncols": 2, "loc": "lower center", "bbox_to_anchor": (0.5, 1)}
_RING = "#e69f00"  # shows on both light and dark cells


@matplotlib.rc_context({"text.parse_math": False, "font.size": 9})
def draw(title: str, game: BaseGame, result: GameResult, settling: Settling) -> Figure:
    figure = Figure(figsize=(11, 5.6), dpi=130, layout="constrained")
    lower = "pairs" if isinstance(game, Matching) else "gaps"
    axes = figure.subplot_mosaic([["play", "gaps"], ["play", lower]], width_ratios=[1.2, 1])
    figure.suptitle(printable(title))
    late, actions = side_by_side(list(result.late_play.values()), game.action_names)
    draw_grid(axes["play"], late, game.player_names, actions, "share of late play", (0, 1))
    _draw_curve(axes["gaps"], result.rounds, result.cce_gap_curve, "CCE gap so far", 1)
    _draw_curve(axes["gaps"], settling.rounds, settling.nash_gaps, "Nash gap of recent play", 0)
    axes["gaps"].set(ylabel="gap, in the game's units", ylim=(0, None))
    axes["gaps"].legend(**_ABOVE)
    if isinstance(game, Matching):
        _mark_pairs(axes["play"], game, favourites(result.late_play.values()))
        _draw_curve(axes["pairs"], settling.rounds, settling.blocking_pairs, "", 0)
        axes["pairs"].set_yscale("symlog", linthresh=1, linscale=0.3)
        axes["pairs"].set(ylabel="blocking pairs", ylim=(0, 1.2 * max(1, *settling.blocking_pairs)))
        axes["pairs"].yaxis.set_major_formatter("{x:,.0f}")
    return figure


def _draw_curve(axes: Any, rounds: Any, values: Any, label: str, colour: int) -> None:
    axes.plot(rounds, values, label=label, color=COLOURS[colour], clip_on=False)
    axes.set(xlabel="round", xscale="log")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(True, alpha=0.25)


def _mark_pairs(axes: Any, game: Matching, asks: np.ndarray) -> None:
    size = float(np.clip(260 / max(game.values.shape), 1.5, 14))
    ideal = np.column_stack([range(len(asks)), game.gale_shapley()])
    marks = {
        "Gale-Shapley's pair": (ideal, "o", _RING, 1.6 * size),
        "blocking pair": (game.blocking_pairs(asks), "x", COLOURS[0], size),
    }
    for label, (pairs, marker, colour, width) in marks.items():
        players, receivers = pairs[pairs[:, 1] >= 0].T
        style = {"color": colour, "markersize": width, "markeredgewidth": max(size / 8, 0.6)}
        axes.plot(receivers, players, marker, fillstyle="none", label=label, **style)
    axes.legend(markerscale=6 / size, **_ABOVE)
