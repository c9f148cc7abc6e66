"""Showing a round as text, as a picture or in a window."""

import sys
from typing import Any

from rankfb_envs.checks import choice
from rankfb_envs.envs.rendering.overview import View, view_of
from rankfb_envs.envs.rendering.panel import Panel
from rankfb_envs.envs.rendering.text import as_text

__all__ = ["METADATA", "Panel", "Screen", "checked_mode", "view_of"]

METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 8}


def checked_mode(mode: str | None) -> str | None:
    return mode if mode is None else choice("render_mode", mode, METADATA["render_modes"])


class Screen:
    """An environment's display. It loads Matplotlib only to draw, and pickles as a new one."""

    def __init__(self) -> None:
        self._window: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, ()

    def show(self, mode: str | None, view: View) -> Any:
        """Return text or pixels, or update a window. With no display, "human" prints the text."""
        if mode is None:
            return None
        if mode == "ansi":
            return as_text(view)
        from rankfb_envs.envs.rendering import picture

        if mode == "rgb_array":
            return picture.as_pixels(view)
        self._window = self._window or picture.open_window(view)
        if self._window is None:
            encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
            print(as_text(view).encode(encoding, "backslashreplace").decode(encoding))
        else:
            picture.update_window(self._window, view, 1 / METADATA["render_fps"])
        return None

    def close(self) -> None:
        if self._window is not None:
            from matplotlib import pyplot

            pyplot.close(self._window)
            self._window = None
