"""Panels as a picture. Every frame of an episode has the same size."""

import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from rankfb_envs.envs.rendering.overview import Overview, View
from rankfb_envs.envs.rendering.panel import LONGEST_NAME, Panel
from rankfb_envs.text import printable

_INCHES = (6.4, 3.84)
_MOST_LABELS = 25


def as_pixels(view: View) -> np.ndarray:
    figure = Figure(figsize=_size(view), dpi=100)
    canvas = FigureCanvasAgg(figure)
    _draw(figure, view)
    canvas.draw()
    return np.array(np.asarray(canvas.buffer_rgba())[..., :3])


def open_window(view: View) -> Any:
    """A figure on the screen, or None if there is no screen."""
    from matplotlib import pyplot

    window = pyplot.figure(figsize=_size(view))
    if window.canvas.required_interactive_framework is None:
        pyplot.close(window)
        return None
    window.show()
    return window


def update_window(window: Any, view: View, seconds: float) -> None:
    window.clear()
    _draw(window, view)
    window.canvas.draw_idle()
    window.canvas.start_event_loop(seconds)


def draw_grid(
    axes: Any, table: np.ndarray, rows: Sequence[str], columns: Sequence[str], label: str, span: Any
) -> None:
    """Shade a cell for each player and action, and name as many of them as fit."""
    shades = {"cmap": "Blues", "vmin": span[0], "vmax": span[1]}
    image = axes.imshow(table, aspect="auto", interpolation="antialiased", **shades)
    axes.figure.colorbar(image, ax=axes, label=label, fraction=0.05)
    for axis, names, turn in [(axes.yaxis, rows, 0), (axes.xaxis, columns, 90)]:
        ticks = range(0, len(names), -(-len(names) // _MOST_LABELS))
        labels = [printable(names[tick])[:LONGEST_NAME] for tick in ticks]
        axis.set_ticks(
            ticks,
            labels,
            parse_math=False,
            rotation=turn * (len(labels) * max(map(len, labels)) > 50),
        )


def _grid(n_panels: int) -> tuple[int, int]:
    return -(-n_panels // 2), min(n_panels, 2)


def _size(view: View) -> tuple[float, float]:
    rows, columns = (2, 2) if isinstance(view, Overview) else _grid(len(view))
    return _INCHES[0] * columns, _INCHES[1] * rows


@matplotlib.rc_context({"text.parse_math": False, "font.size": 9})
def _draw(figure: Figure, view: View) -> None:
    if isinstance(view, Overview):
        _draw_overview(figure, view)
    else:
        _draw_panels(figure, view)


def _draw_overview(figure: Figure, view: Overview) -> None:
    figure.set_layout_engine("constrained")
    figure.suptitle(view.heading, size=11, weight="bold")
    grids: list[Any] = [("play", view.played, (0, 1))]
    if view.utility is not None:
        grids.append(("hidden utility", view.utility, (None, None)))
    row = figure.subplots(1, len(grids), sharey=True, squeeze=False)[0]
    for axes, (label, table, span) in zip(row, grids, strict=True):
        draw_grid(axes, table, view.players, view.actions, label, span)


def _draw_panels(figure: Figure, panels: Sequence[Panel]) -> None:
    places = figure.subfigures(*_grid(len(panels)), squeeze=False).flat
    for place, panel in zip(places, panels, strict=False):
        place.text(0.03, 0.96, panel.heading, va="top", size=11, weight="bold")
        lines = textwrap.wrap(panel.feedback, 85, max_lines=2, placeholder=" ...")
        place.text(0.03, 0.89, "\n".join(lines), va="top")
        bars = [("play", panel.played, (0.0, 1.0), "tab:blue")]
        if panel.utility is not None:
            bars.append(("hidden utility", panel.utility, panel.bounds, "tab:orange"))
        left = 0.04 + 0.011 * max(map(len, panel.names))
        margins = {"left": left, "right": 0.96, "top": 0.79, "bottom": 0.13}
        row = place.subplots(1, len(bars), sharey=True, squeeze=False, gridspec_kw=margins)[0]
        for axes, (label, values, bounds, colour) in zip(row, bars, strict=True):
            axes.barh(range(len(values)), values, color=colour)
            axes.set(xlabel=label, xlim=bounds, ylim=(len(values) - 0.5, -0.5))
            axes.spines[["top", "right"]].set_visible(False)
        row[0].set_yticks(range(len(panel.names)), panel.names, parse_math=False)
