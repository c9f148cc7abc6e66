"""The manual's examples run, and its generated pages and its map match the code."""

import importlib.util
import os
import re
import runpy
import subprocess
import sys

import pytest

import manual
from manual import ROOT, name_of

PAGES = manual.pages()
FOLLOWED = [page for page in PAGES if manual.script(page)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The one folder in which a reader follows every page."""
    return tmp_path_factory.mktemp("reader")


def follow(page, folder, script):
    script.write_text(manual.script(page), encoding="utf-8")
    paths = filter(None, [str(ROOT / "tests"), str(folder), os.environ.get("PYTHONPATH")])
    environment = os.environ | {"MPLBACKEND": "agg", "PYTHONPATH": os.pathsep.join(paths)}
    command = [sys.executable, script]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_there_are_examples_to_run():
    blocks = [block for page in FOLLOWED for block in manual.blocks(page)]
    assert sum(block.language == "python" for block in blocks) > 20
    assert sum(len(manual.commands(block)) for block in blocks) > 20


@pytest.mark.xdist_group("reader")
@pytest.mark.parametrize("page", FOLLOWED, ids=name_of)
def test_a_page_works_after_those_before_it(page, folder, tmp_path):
    for extra in re.findall(r"^\w+ (stable_baselines3|supersuit)\b", manual.script(page), re.M):
        if not importlib.util.find_spec(extra):
            pytest.skip(f"{extra} is not installed")
    for earlier in PAGES[: PAGES.index(page) + 1]:  # so that a page can also be tested alone
        for block in manual.blocks(earlier):
            if block.file:
                (folder / block.file).write_text(block.text, encoding="utf-8")
    done = follow(page, folder, tmp_path / "example.py")
    assert done.returncode == 0, done.stderr


def test_following_a_page_twice_finds_its_folder_taken(tmp_path):
    page = tmp_path / "page.md"
    command = "rankfb run RankFB-InstFull-v0 --agent uniform --set horizon=9 --seeds 2 --out taken"
    page.write_text(f"```sh\n{command} && {command}\n```\n")
    assert "already exists" in follow(page, tmp_path, tmp_path / "example.py").stderr


def test_the_generated_pages_are_current():
    pages = runpy.run_path(ROOT / "docs/generate.py")["pages"]()
    stale = [name_of(path) for path, text in pages.items() if path.read_text("utf-8") != text]
    assert not stale, "run python docs/generate.py"


def test_the_map_of_the_papers_names_real_code_and_tests():
    text = (ROOT / "docs/map.md").read_text("utf-8")
    places = re.findall(r"`([\w/]+\.py)(?:::(\w+))?`", text)
    assert len(places) > 50
    for path, name in places:
        folders = [ROOT, ROOT / "agents"]
        (source,) = [(f / path).read_text("utf-8") for f in folders if (f / path).exists()]
        assert not name or re.search(rf"(def|class) {name}\b", source), f"{path}::{name}"
