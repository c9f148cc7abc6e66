import functools
import runpy
from types import SimpleNamespace

import pytest

from manual import DOCS


@pytest.fixture(scope="session")
def build():
    """The names in docs/labs/build.py."""
    return SimpleNamespace(**runpy.run_path(str(DOCS / "labs/build.py")))


@pytest.fixture(scope="session")
def cells(build):
    """A function that gives the text of a lab's cells that have one of the given tags."""

    @functools.cache
    def tagged(lab, *tags, solutions=True):
        notebook = build.notebook(build.SOURCES[lab - 1], solutions=solutions)
        return tuple(
            c.source for c in notebook.cells if set(tags) & set(c.metadata.get("tags", []))
        )

    return tagged
