"""Let the API page find every public name, and read our docstrings."""

import contextlib
import importlib
import re


def load_lazy_names(app):
    """autodoc lists only what a module already holds, and these load their names on first use."""
    for module in map(importlib.import_module, ["rankfb_envs.bench", "rankfb_envs.sb3"]):
        for name in module.__all__:
            with contextlib.suppress(ImportError):  # an extra is not installed
                setattr(module, name, getattr(module, name))


def mark_code(app, what, name, documented, options, lines):
    """An indented paragraph is code, as is what stands between backticks."""
    lines[:] = [re.sub(r"(`[^`]+`)(\w?)", _set_apart, line) for line in lines]
    for number in reversed(range(2, len(lines))):
        before, blank, line = lines[number - 2 : number + 1]
        if line.startswith("    ") and not blank and not before.startswith(" "):
            lines[number:number] = [".. code-block:: text", ""]


def _set_apart(match):
    """reStructuredText ends inline code only at a space, which a backslash hides."""
    return rf"{match[1]}\ {match[2]}" if match[2] else match[1]


def setup(app):
    app.connect("builder-inited", load_lazy_names)
    app.connect("autodoc-process-docstring", mark_code, priority=400)  # before napoleon
