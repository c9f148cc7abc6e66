"""Panels as a picture. Every frame of an episode has the same size."""

import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from rankfb_envs.envs.rendering.panel import Panel

_INCHES = (6.4, 3.84)


def as_pixels(panels: Sequence[Panel]) -> np.ndarray:
    figure = Figure(figsize=_size(len(panels)), dpi=100)
    canvas = FigureCanvasAgg(figure)
    _draw(figure, panels)
    canvas.draw()
    return np.array(np.asarray(canvas.buffer_rgba())[..., :3])


def open_window(n_panels: int) -> Any:
    """A figure on the screen, or None if there is no screen."""
    from matplotlib import pyplot

    window = pyplot.figure(figsize=_size(n_panels))
    if window.canvas.required_interactive_framework is None:
        pyplot.close(window)
        return None
    window.show()
    return window


def update_window(window: Any, panels: Sequence[Panel], seconds: float) -> None:
    window.clear()
    _draw(window, panels)
    window.canvas.draw_idle()
    window.canvas.start_event_loop(seconds)


def _grid(n_panels: int) -> tuple[int, int]:
    return -(-n_panels // 2), min(n_panels, 2)


def _size(n_panels: int) -> tuple[float, float]:
    rows, columns = _grid(n_panels)
    return _INCHES[0] * columns, _INCHES[1] * rows


@matplotlib.rc_context({"text.parse_math": False, "font.size": 9})
def _draw(figure: Figure, panels: Sequence[Panel]) -> None:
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
