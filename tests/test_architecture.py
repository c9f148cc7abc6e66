"""Imports point one way."""

import ast
from pathlib import Path

import pytest

import rankfb_envs

LAYERS = [  # a part may import only from the layers before its own
    ["checks", "interrupts", "intervals", "limits", "text"],
    ["compiled", "plotting", "readers", "setting", "registry", "threads", "writing"],
    ["model", "ratings"],
    ["datasets"],
    ["schedules", "games", "feedback", "partial_monitoring"],
    ["envs"],
    ["agent"],
    ["playing", "game_v0", "sb3", "labs"],
    ["bench"],
    ["cli"],
    ["__main__"],
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
PACKAGE = Path(rankfb_envs.__file__).parent


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_every_part_has_a_layer():
    parts = {
        path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")
    }
    assert parts - {"__init__"} == set(DEPTH)


@pytest.mark.parametrize("part", DEPTH)
def test_a_part_imports_only_from_below(part):
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for name in imported_names(path):
            package, other, *_ = [*name.split("."), ""]
            assert package != "rankfb_agents", path
            if package == "rankfb_envs" and other != part:
                assert DEPTH[other] < DEPTH[part], f"{path} imports {name}"
