"""The report's charts, as inline SVG whose colours come from the style sheet."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from rankfb_envs.bench.report.markup import number, tag
from rankfb_envs.bench.report.summary import Cell
from rankfb_envs.intervals import Estimate

_WIDTH, _HEIGHT = 520, 270
_COLOURS, _DASHES = 7, 4
_FARTHEST = 1e300


@dataclass(frozen=True)
class Axis:
    """A linear map from the values `low` to `high` onto the pixels `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: np.ndarray | float) -> np.ndarray:
        share = np.nan_to_num((value - self.low) / (self.high - self.low)).clip(-100, 100)
        return np.round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[float]:
        """At most seven multiples of 1, 2 or 5 times a power of ten."""
        rough = (self.high - self.low) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(m * power for m in (1, 2, 5, 10, 20) if m * power >= rough)
        return [n * step for n in range(math.ceil(self.low / step), int(self.high // step) + 1)]


def style(index: int | None) -> str:
    """The classes of the agent with that index; of the baseline, for None."""
    return "baseline" if index is None else f"c{index % _COLOURS} d{index // _COLOURS % _DASHES}"


def swatch(classes: str) -> Element:
    line = tag("path", d="M0 5H26", class_="line")
    return tag("svg", line, viewBox="0 0 26 10", class_=f"swatch {classes}", aria_hidden="true")


def interval_bar(figure: Estimate, axis: Axis, classes: str) -> Element:
    """A dot with its interval, between marks at the scores 0 and 1."""
    low, high = (figure.value if end is None else end for end in (figure.low, figure.high))
    return tag(
        "svg",
        tag("path", d=f"M{axis(0)} 0V20M{axis(1)} 0V20", class_="zero"),
        tag("path", d=f"M{axis(low)} 10H{axis(high)}", class_="range"),
        tag("circle", cx=axis(figure.value), cy=10, r=3.5),
        viewBox=f"0 0 {axis.start + axis.end} 20",
        class_=f"bar {classes}",
        aria_hidden="true",
    )


def regret_chart(task: str, cells: Mapping[str, Cell], styles: Mapping[str, str]) -> Element:
    """Each agent's mean regret with its band. The cells must be complete."""
    rounds = np.append(0, next(iter(cells.values())).runs[0].rounds)
    lines = {}
    for agent, cell in cells.items():
        curve, margin = np.append(0, cell.curve), np.append(0, cell.margin)
        lines[agent] = np.nan_to_num([curve, curve - margin, curve + margin]).clip(
            -_FARTHEST, _FARTHEST
        )
    low, high = (float(extreme(list(lines.values()))) for extreme in (np.min, np.max))
    learners = [line.max() for agent, line in lines.items() if styles[agent] != style(None)]
    if learners and max(learners) > 0:  # or uniform play would flatten the curves of interest
        high = min(high, 1.5 * float(max(learners)))
    x = Axis(0, float(rounds[-1]), 66, _WIDTH - 30)
    y = Axis(low, high if high - low > 1 / _FARTHEST else low + 1, _HEIGHT - 40, 6)
    bands, curves, across = [], [], x(rounds)
    for agent, (curve, lower, upper) in lines.items():
        outline = f"{_points(across, y(upper))} {_points(across[::-1], y(lower)[::-1])}"
        bands.append(tag("polygon", points=outline, class_=f"band {styles[agent]}"))
        points, name = _points(across, y(curve)), tag("title", agent)
        curves.append(tag("polyline", name, points=points, class_=f"line {styles[agent]}"))
    return tag(
        "svg",
        *_frame(x, y),
        *bands,
        *reversed(curves),
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        class_="chart",
        role="img",
        aria_label=f"Mean regret against rounds on {task}",
    )


def _points(xs: np.ndarray, ys: np.ndarray) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))


def _frame(x: Axis, y: Axis) -> list[Element]:
    parts = []
    for tick in y.ticks():
        kind = "grid" if tick else "zero"
        parts.append(tag("path", d=f"M{x.start} {y(tick)}H{x.end}", class_=kind))
        parts.append(tag("text", number(tick), x=x.start - 6, y=y(tick), dy=4, text_anchor="end"))
    labels = [(number(tick), x(tick), y.start + 17) for tick in x.ticks() if tick % 1 == 0]
    for text, across, down in [*labels, ("Round", (x.start + x.end) / 2, _HEIGHT - 5)]:
        parts.append(tag("text", text, x=across, y=down, text_anchor="middle"))
    turned = f"translate(11 {(y.start + y.end) / 2}) rotate(-90)"
    return [*parts, tag("text", "Regret", transform=turned, text_anchor="middle")]
