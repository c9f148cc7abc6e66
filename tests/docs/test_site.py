"""The manual builds, needs no network, and has whatever an example imports on its API page."""

import ast
import re
import subprocess
import sys

import pytest

import manual
from manual import DOCS
from rankfb_envs.labs import handout

pytestmark = pytest.mark.xdist_group("site")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Each page's HTML. A broken link, or a page that is missing from the menu, is an error."""
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", DOCS, folder]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {page.stem: page.read_text("utf-8") for page in folder.rglob("*.html")}


def imported_names():
    blocks = [block for page in manual.pages() for block in manual.blocks(page)]
    programs = [block.text for block in blocks if block.language in ("python", "py")]
    scripts = [*DOCS.glob("examples/*.py"), *DOCS.glob("labs/sources/*.py")]
    for program in programs + [script.read_text("utf-8") for script in scripts]:
        for node in ast.walk(ast.parse(program)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("rankfb_"):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_examples_import_only_public_names(site):
    pytest.importorskip("stable_baselines3")
    imported = {name for name in imported_names() if ".labs.checks." not in name}
    assert "rankfb_envs.model.move.Move" in imported
    public = re.findall(r'id="(?:module-)?(rankfb_[\w.]+)"', site["api"])
    assert not imported - set(public), "add these to docs/api.md"


def test_formulas_are_typeset_with_nothing_to_fetch(site):
    assert "<mfrac>" in site["1-rankings"]
    for name, page in site.items():
        assert not re.search(r'<(script|link|img)[^>]* (src|href)="(https?:)?//', page), name
        formulas = "".join(re.findall("<math.*?</math>", page, re.S))
        assert "\\" not in formulas, f"{name} has a command that could not be typeset"


def test_each_lab_is_a_page_with_blanks_for_answers(site):
    for notebook in handout.notebooks().values():
        assert "your code here" in site[notebook.stem]
        assert "Answers." not in site[notebook.stem]
