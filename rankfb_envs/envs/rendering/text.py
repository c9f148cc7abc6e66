"""Panels as plain text."""

from collections.abc import Sequence

from rankfb_envs.envs.rendering.panel import Panel, decimals

_BAR = 20


def as_text(panels: Sequence[Panel]) -> str:
    return "\n".join(map(_panel_text, panels))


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
