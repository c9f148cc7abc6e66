"""Panels as plain text."""

import textwrap

from rankfb_envs.envs.rendering.overview import Overview, View
from rankfb_envs.envs.rendering.panel import LONGEST_NAME, Panel, decimals
from rankfb_envs.text import aligned, printable

_BAR = 20
_FEEDBACK_WIDTH = 50


def as_text(view: View) -> str:
    return _overview_text(view) if isinstance(view, Overview) else "\n".join(map(_panel_text, view))


def _overview_text(view: Overview) -> str:
    """A line for each player: its most played action, and the top of its feedback."""
    rows = []
    for player, panel in zip(view.players, view.panels, strict=True):
        top = panel.played.argmax()
        play = f"{panel.played[top]:4.0%} {panel.names[top]}" if panel.played[top] else ""
        hidden = "" if panel.utility is None else f"utility {panel.utility[top]:+.3g}"
        feedback = textwrap.shorten(panel.feedback, _FEEDBACK_WIDTH, placeholder=" ...")
        rows.append([printable(player)[:LONGEST_NAME], play, hidden, feedback])
    return "\n".join([view.heading, *aligned(rows)]) + "\n"


def _panel_text(panel: Panel) -> str:
    lines = [panel.heading, panel.feedback]
    width = max(map(len, panel.names))
    utilities = [""] * len(panel.names)
    if panel.utility is not None:
        places = decimals(panel.utility)
        utilities = [f"  utility {value:+.{places}f}" for value in panel.utility]
    for name, share, hidden in zip(panel.names, panel.played, utilities, strict=True):
        lines.append(
            f"  {name:<{width}} |{'#' * round(_BAR * share):<{_BAR}}| {share:4.0%}{hidden}"
        )
    return "\n".join(lines) + "\n"
