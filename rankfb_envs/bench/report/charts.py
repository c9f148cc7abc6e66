"""Laying out two kinds of chart: curves with bands, and estimates with intervals."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rankfb_envs.bench.report.drawing import (
    WIDTH,
    Area,
    Drawing,
    Lettering,
    Mark,
    Stroke,
    text_width,
)
from rankfb_envs.bench.report.markup import number
from rankfb_envs.intervals import Estimate
from rankfb_envs.plotting import Style

_LINE = 9  # the height of a line of text
_PLOT_HEIGHT = 112
_KEY = 20  # the room for a legend's sample of a line
_GRID, _ZERO = Style("#e6e8eb"), Style("#8c959f")
_DOT = 1.8 * np.array([[math.cos(angle), math.sin(angle)] for angle in np.arange(16) * np.pi / 8])


class Axis(NamedTuple):
    """A labelled range of values."""

    label: str
    low: float
    high: float

    def place(self, values: np.ndarray | float, start: float, end: float) -> np.ndarray:
        """The values' positions when the axis runs from `start` to `end`."""
        share = np.nan_to_num((values - self.low) / (self.high - self.low)).clip(-50, 50)
        return start + share * (end - start)

    def ticks(self, most: int) -> dict[float, str]:
        """Labelled multiples of 1, 2 or 5 times a power of ten, with at most `most` steps."""
        rough = (self.high - self.low) / most
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(m * power for m in (1, 2, 5, 10, 20) if m * power >= rough)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return {n * step: number(n * step) for n in range(first, last + 1)}


class Curve(NamedTuple):
    """A line at `y`, inside a band from `low` to `high`."""

    label: str
    style: Style
    x: np.ndarray
    y: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Bar(NamedTuple):
    label: str
    style: Style
    estimate: Estimate


def curve_chart(description: str, curves: Sequence[Curve], x: Axis, y: Axis) -> Drawing:
    """Curves above their legend, which gives the last value of any that ends off the top."""
    levels, top, bottom = y.ticks(6), 5, 5 + _PLOT_HEIGHT
    left, right = 15 + round(max(map(text_width, levels.values()))), WIDTH - 4
    marks = list(_horizontal_axis(x, left, right, top, bottom))
    marks.append(Lettering(y.label, 8, (top + bottom) / 2, "middle", turned=True))
    for value, text in levels.items():
        level = float(y.place(value, bottom, top))
        marks += [
            _rule(left, level, right, level, value),
            Lettering(text, left - 3, level + 2.5, "end"),
        ]
    bands: list[Mark] = []
    lines: list[Mark] = []
    for curve in curves:
        across = x.place(curve.x, left, right)
        line, low, high = (
            np.column_stack([across, y.place(values, bottom, top)])
            for values in (curve.y, curve.low, curve.high)
        )
        if curve.y[-1] <= y.high:  # or its band could cover the whole chart
            bands.append(Area(np.vstack([low, high[::-1]]), curve.style.colour))
        lines.insert(0, Stroke(line, curve.style))
    labels = [c.label + f" (↑ {number(c.y[-1])})" * bool(c.y[-1] > y.high) for c in curves]
    legend, height = _legend(labels, [curve.style for curve in curves], bottom + 3.6 * _LINE)
    window = left, top - 1, right - left, _PLOT_HEIGHT + 2
    return Drawing(description, height, marks + legend, bands + lines, window)


def interval_chart(description: str, bars: Sequence[Bar], x: Axis) -> Drawing:
    """A row for each estimate: a dot on its interval, or its value if that is off the axis."""
    labels = [_wrapped(bar.label, 0.45 * WIDTH) for bar in bars]
    left = 7 + round(max(text_width(line) for lines in labels for line in lines))
    right, bottom = WIDTH - 4, 2.0
    marks: list[Mark] = []
    data: list[Mark] = []
    for (_, (colour, _), estimate), lines in zip(bars, labels, strict=True):
        marks += _paragraph(lines, left - 5, bottom + _LINE, "end")
        middle = bottom + 2 + len(lines) * _LINE / 2
        bottom += 3 + len(lines) * _LINE
        ends = np.array([estimate.value if end is None else end for end in estimate])
        dot, *interval = x.place(ends, left, right)
        outline = np.column_stack([np.repeat(interval, 2), middle + np.array([-3, 3, 3, -3])])
        if estimate.value < x.low:
            data.append(Lettering(f"← {number(estimate.value)}", left + 1, middle + 2.5))
        elif estimate.value > x.high:
            data.append(Lettering(f"{number(estimate.value)} →", right - 1, middle + 2.5, "end"))
        else:
            data += [Area(outline, colour, 0.35), Area(_DOT + np.array([dot, middle]), colour, 1)]
    marks += _horizontal_axis(x, left, right, 2, bottom + 1)
    window = left - 3, 0, right - left + 6, bottom + 1
    return Drawing(description, round(bottom + 2.8 * _LINE), marks, data, window)


def notice(description: str, text: str) -> Drawing:
    """What stands in for a chart that has nothing to show."""
    return Drawing(description, 2 * _LINE, [Lettering(text, 0, 1.3 * _LINE)])


def _horizontal_axis(
    x: Axis, left: float, right: float, top: float, bottom: float
) -> Iterator[Mark]:
    room = max(map(text_width, x.ticks(6).values())) + 12
    for value, text in x.ticks(min(6, max(2, int((right - left) / room)))).items():
        across = float(x.place(value, left, right))
        yield _rule(across, top, across, bottom + 2, value)
        middle = min(across, WIDTH - 0.5 - text_width(text) / 2)
        yield Lettering(text, middle, bottom + 1.1 * _LINE, "middle")
    yield Lettering(x.label, (left + right) / 2, bottom + 2.2 * _LINE, "middle")


def _rule(x0: float, y0: float, x1: float, y1: float, value: float) -> Stroke:
    return Stroke(np.array([[x0, y0], [x1, y1]]), _GRID if value else _ZERO, 0.5)


def _legend(labels: list[str], styles: list[Style], y: float) -> tuple[list[Mark], float]:
    """Labels in as many columns as fit, from the height `y` down, and where they end."""
    columns = max(1, int(WIDTH / (_KEY + 5 + max(map(text_width, labels)))))
    marks: list[Mark] = []
    for index, (label, style) in enumerate(zip(labels, styles, strict=True)):
        x, lines = 2 + index % columns * WIDTH / columns, _wrapped(label, WIDTH - _KEY - 4)
        marks.append(Stroke(np.array([[x, y - 2.5], [x + _KEY - 3, y - 2.5]]), style))
        marks += _paragraph(lines, x + _KEY, y)
        if (index + 1) % columns == 0 or index + 1 == len(labels):
            y += len(lines) * _LINE
    return marks, round(y - _LINE / 2)


def _wrapped(text: str, width: float) -> list[str]:
    lines, length = [text], len(text)
    while max(map(text_width, lines)) > width and length > 1:
        length = int(0.9 * length)
        lines = textwrap.wrap(text, length)
    return lines


def _paragraph(lines: list[str], x: float, y: float, anchor: str = "start") -> list[Lettering]:
    return [Lettering(line, x, y + index * _LINE, anchor) for index, line in enumerate(lines)]
