"""Building a page as a tree, in which a string can only ever be text; and showing numbers."""

import math
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from rankfb_envs.text import printable

Content = Element | str

ABSENT = "\N{EN DASH}"


def tag(name: str, /, *children: Content, **attributes: object) -> Element:
    """An element. `class_` stands for the attribute `class`, and `aria_label` for `aria-label`."""
    spelled = {key.rstrip("_").replace("_", "-"): str(value) for key, value in attributes.items()}
    element = Element(name, spelled)
    for child in children:
        if isinstance(child, Element):
            element.append(child)
            continue
        text = "\n".join(map(printable, child.split("\n")))
        if len(element):
            element[-1].tail = (element[-1].tail or "") + text
        else:
            element.text = (element.text or "") + text
    return element


def table(head: Iterable[Content], rows: Iterable[Iterable[Content]], kind: str = "") -> Element:
    """A table that scrolls sideways if it must. Each row's first cell is its heading."""

    def line(cells: Iterable[Content]) -> Element:
        first, *rest = cells
        ready = [c if isinstance(c, Element) and c.tag == "td" else tag("td", c) for c in rest]
        return tag("tr", tag("th", first, scope="row"), *ready)

    header = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in head)))
    return tag(
        "div", tag("table", header, tag("tbody", *map(line, rows)), class_=kind), class_="wide"
    )


def number(value: float | None, decimals: int | None = None) -> str:
    """With `decimals`, or else three significant digits and more for large whole numbers."""
    if value is None or not math.isfinite(value):
        return ABSENT
    if decimals is not None and abs(value) < 1e4:
        return f"{value:z.{decimals}f}"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:z.3g}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ABSENT
    size, unit = (1, "s") if seconds >= 1 else (1e-3, "ms") if seconds >= 1e-3 else (1e-6, "µs")
    return f"{number(seconds / size)} {unit}"
