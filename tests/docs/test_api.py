"""Whatever an example imports is public, which is to say that it is on the API page."""

import ast
import importlib
import inspect
import re

import manual
from manual import DOCS


def public_names():
    for name in re.findall(r"^\.\. auto\w+:: (\S+)", (DOCS / "api.md").read_text("utf-8"), re.M):
        parent, _, last = name.rpartition(".")
        module = importlib.import_module(parent)
        own = getattr(module, last, None) or importlib.import_module(name)
        yield name
        if inspect.ismodule(own):
            yield from (f"{name}.{member}" for member in getattr(own, "__all__", []))


def imported_names():
    blocks = [block for page in manual.pages() for block in manual.blocks(page)]
    programs = [block.text for block in blocks if block.language in ("python", "py")]
    for program in programs:
        for node in ast.walk(ast.parse(program)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("rankfb_"):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_examples_import_only_public_names():
    imported = set(imported_names())
    assert "rankfb_envs.model.move.Move" in imported
    assert not imported - set(public_names()), "add these to docs/api.md"
