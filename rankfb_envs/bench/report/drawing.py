"""A figure as lines, areas and text, which is written as SVG and as PDF.

A report has a figure for every task, which makes Matplotlib too slow for it.
"""

import functools
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from rankfb_envs.bench.report.markup import tag
from rankfb_envs.plotting import Style
from rankfb_envs.text import code_points, printable

WIDTH = 234  # points: a column of 3.25 inches
FONT_SIZE = 7
INK = "#24292f"


class Stroke(NamedTuple):
    """A line through `points`, which has a row for each."""

    points: np.ndarray
    style: Style
    width: float = 1.1


class Area(NamedTuple):
    points: np.ndarray
    colour: str
    opacity: float = 0.13


class Lettering(NamedTuple):
    """A line of text whose start, middle or end is at (x, y). Turned text reads upward."""

    text: str
    x: float
    y: float
    anchor: str = "start"
    turned: bool = False


Mark = Stroke | Area | Lettering


@dataclass(eq=False)
class Drawing:
    """Marks placed in points from the top left corner.

    Attributes:
        description: What a screen reader says.
        height: Its height. Every drawing is a column wide.
        marks: The axes, legend and labels.
        data: The marks that are drawn over those, and only inside `window`.
        window: The left, top, width and height of the plotted region.
    """

    description: str
    height: float
    marks: list[Mark]
    data: list[Mark] = field(default_factory=list)
    window: tuple[float, float, float, float] = (0, 0, 0, 0)

    def svg(self, name: str) -> Element:
        """An element for a file, or for a page on which no other drawing has this `name`."""
        left, top, width, height = self.window
        return tag(
            "svg",
            tag("title", self.description),
            tag("clipPath", tag("rect", x=left, y=top, width=width, height=height), id=name),
            *map(_element, self.marks),
            tag("g", *map(_element, self.data), clip_path=f"url(#{name})"),
            xmlns="http://www.w3.org/2000/svg",
            width=f"{WIDTH}pt",
            height=f"{self.height}pt",
            viewBox=f"0 0 {WIDTH} {self.height}",
            font_family="DejaVu Sans, Verdana, sans-serif",
            font_size=FONT_SIZE,
            fill=INK,
            stroke_linejoin="round",
            role="img",
        )

    def pdf(self) -> bytes:
        """One page, with its font embedded as TrueType, as publishers ask."""
        canvas = Canvas(
            io.BytesIO(),
            (WIDTH, self.height),
            pageCompression=0,
            invariant=True,
            initialFontName=_font().fontName,
            initialFontSize=FONT_SIZE,
        )
        canvas.setTitle(printable(self.description))
        canvas.transform(1, 0, 0, -1, 0, self.height)
        canvas.setLineJoin(1)
        for mark in self.marks:
            _paint(canvas, mark)
        window = canvas.beginPath()
        window.rect(*self.window)
        canvas.clipPath(window, stroke=0)
        for mark in self.data:
            _paint(canvas, mark)
        return canvas.getpdfdata()


def text_width(text: str) -> float:
    return _font().stringWidth(_in_font(text), FONT_SIZE)


@functools.cache
def _font() -> Any:
    import matplotlib

    font = TTFont("DejaVuSans", Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"))
    pdfmetrics.registerFont(font)
    return font


def _in_font(text: str) -> str:
    known = _font().face.charToGlyph
    return "".join(c if ord(c) in known else code_points(c) for c in printable(text))


def _spell(points: np.ndarray, pattern: str) -> str:
    return pattern * len(points) % tuple(points.ravel().tolist())


def _dashes(stroke: Stroke) -> list[float]:
    return [round(stroke.width * length, 2) for length in stroke.style.dashes]


def _element(mark: Mark) -> Element:
    if isinstance(mark, Lettering):
        place = f"translate({mark.x:.2f} {mark.y:.2f})" + " rotate(-90)" * mark.turned
        return tag("text", mark.text, transform=place, text_anchor=mark.anchor)
    points = _spell(mark.points, "%.2f,%.2f ")
    if isinstance(mark, Area):
        return tag("polygon", points=points, fill=mark.colour, fill_opacity=mark.opacity)
    return tag(
        "polyline",
        points=points,
        fill="none",
        stroke=mark.style.colour,
        stroke_width=mark.width,
        stroke_dasharray=" ".join(map(str, _dashes(mark))) or "none",
    )


def _paint(canvas: Any, mark: Mark) -> None:
    canvas.saveState()
    if isinstance(mark, Lettering):
        canvas.transform(*((0, -1, -1, 0) if mark.turned else (1, 0, 0, -1)), mark.x, mark.y)
        canvas.setFillColor(INK)
        before = {"start": 0, "middle": 0.5, "end": 1}[mark.anchor] * text_width(mark.text)
        canvas.drawString(-before, 0, _in_font(mark.text))
    else:
        path = _spell(mark.points, "%.2f %.2f l ").replace("l", "m", 1)  # move, then lines
        if isinstance(mark, Area):
            canvas.setFillColor(mark.colour, mark.opacity)
        else:
            canvas.setStrokeColor(mark.style.colour)
            canvas.setLineWidth(mark.width)
            canvas.setDash(_dashes(mark))
        canvas.addLiteral(path + ("f" if isinstance(mark, Area) else "S"))
    canvas.restoreState()


def swatch(style: Style) -> Element:
    """A short line, to stand before a name in a table."""
    line = _element(Stroke(np.array([[0, 2], [16, 2]]), style, 1.5))
    return tag("svg", line, viewBox="0 0 16 4", class_="swatch", aria_hidden="true")
