"""Let the API page read the docstrings, in which an indented paragraph is code."""

import re


def mark_code(app, what, name, documented, options, lines):
    lines[:] = [re.sub(r"(`[^`]+`)(\w?)", _set_apart, line) for line in lines]
    for number in reversed(range(2, len(lines))):
        before, blank, line = lines[number - 2 : number + 1]
        if line.startswith("    ") and not blank and not before.startswith(" "):
            lines[number:number] = [".. code-block:: text", ""]


def _set_apart(match):
    """reStructuredText ends inline code only at a space, which a backslash hides."""
    return rf"{match[1]}\ {match[2]}" if match[2] else match[1]


def setup(app):
    app.connect("autodoc-process-docstring", mark_code, priority=400)  # before napoleon
