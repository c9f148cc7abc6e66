"""Write the environments' page and the table of limits from docstrings, and the labs' notebooks.

python docs/generate.py
"""

import ast
import inspect
import re
import runpy
import textwrap
from pathlib import Path

import nbformat

from rankfb_envs import limits, registry
from rankfb_envs.labs import handout

DOCS = Path(__file__).parent
MARK = "<!-- Generated: docs/generate.py -->"

FAMILIES = {"ranking": "Rankings", "hard": "Lower bounds", "monitoring": "Partial monitoring"}
"""The heading over each module's environments, where that is not the module's name."""

VALUES = {
    ("ranking", "schedule"): "../schedules.md",
    **{
        ("ranking", name): "../feedback.md"
        for name in ["top", "ties", "delay", "noise", "position_bias"]
    },
    ("ranking", "render_mode"): "../rules.md#rendering",
    ("dueling", "schedule"): "../schedules.md",
    ("dueling", "preferences"): "../dueling.md#preference-matrices",
    ("dueling", "winner"): "../dueling.md#preference-matrices",
    ("monitoring", "game"): "../partial-monitoring.md#reference-games",
    ("games", "game"): "../games.md#choosing-a-game",
}
"""The page that lists an option's values."""

UNIFORM_OPTIONS = {"k", "rank_all", "instance_seed"}
"""Options that mean the same everywhere, however each docstring words it."""

INTRODUCTION = """\
All follow [the rules](../rules.md). Each call below shows the defaults. An option is described
where it first appears, and again only where its meaning differs.

```python
import gymnasium as gym
import pettingzoo

import rankfb_envs
```"""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def description(cls):
    """The docstring before its options, with symbols such as u_t and 2^k typeset."""
    text = inspect.cleandoc(cls.__doc__).partition("\n\nArgs:")[0]
    if cls.__name__.removeprefix("Game") in registry.SETTINGS:  # rules.md has their rules
        text = text.partition("\n\n")[0]
    return re.sub(r"(?<![\w`])(\w)([_^])(\w\b|-\(.*?\))", r"$\1\2{\3}$", text)


def defaults(cls):
    parameters = inspect.signature(cls).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def meanings(cls):
    """Each option with its text from the nearest `Args:` section that has it."""
    texts = {}
    for base in reversed(cls.__mro__):
        section = inspect.cleandoc(base.__doc__ or "").partition("Args:\n")[2].partition("\n\n")[0]
        texts |= re.findall(r"^    (\w+): (.*(?:\n        .*)*)", section, re.MULTILINE)
    return [(name, " ".join(texts[name].split())) for name in defaults(cls)]


def call(env_id):
    """Code that makes the environment with its defaults, and comments that give its spaces."""
    env = registry.make(env_id)
    is_game = env_id in registry.GAME_IDS
    setting = env.settings["player_0"] if is_game else env.setting
    start = 'pettingzoo.make("parallel", ' if is_game else "gym.make("
    given = defaults(registry.env_class(env_id))
    keywords = ", ".join(f"{name}={value!r}" for name, value in given.items()).replace("'", '"')
    lines = [
        f'env = {start}"{env_id}",',
        *textwrap.wrap(f"{keywords})", 76, initial_indent="    ", subsequent_indent="    "),
        *textwrap.wrap(f"# action: {setting.action_space}", 76, subsequent_indent="#   "),
        *textwrap.wrap(f"# observation: {setting.observation_space}", 76, subsequent_indent="#   "),
    ]
    return "\n".join(["```python", *lines, "```"])


def environments_page():
    families, described = {}, set()
    for env_id in registry.IDS:
        cls = registry.env_class(env_id)
        families.setdefault(cls.__module__.rpartition(".")[2], {})[env_id] = cls
    yield from ["# Environments", INTRODUCTION]
    for family, classes in families.items():
        yield f"## {FAMILIES.get(family, family.capitalize())}"
        rows = []
        for env_id, cls in classes.items():
            yield from [f"### {env_id}", description(cls), call(env_id)]
            for name, meaning in meanings(cls):
                if (sense := name if name in UNIFORM_OPTIONS else (name, meaning)) not in described:
                    described.add(sense)
                    link = VALUES.get((family, name))
                    rows.append((f"[`{name}`]({link})" if link else f"`{name}`", meaning))
        if rows:
            yield table(["Option", "Meaning"], rows)


def limit_rows():
    body = ast.parse(inspect.getsource(limits)).body[1:]
    for constant, docstring in zip(body[::2], body[1::2], strict=True):
        name = constant.targets[0].id
        value = getattr(limits, name)
        parts = value.items() if isinstance(value, dict) else [("", value)]
        limit = ", ".join(f"{number:,} {unit}".strip() for unit, number in parts)
        yield limit, " ".join(docstring.value.value.split())


def limits_page():
    """The page as it is written, with its table of sizes brought up to date."""
    written = (DOCS / "limits.md").read_text("utf-8").partition("\n\n## Sizes")[0]
    return [written, "## Sizes", limits.__doc__, table(["At most", "Of"], limit_rows())]


def student_notebooks():
    build = runpy.run_path(str(DOCS / "labs/build.py"))
    for source in build["SOURCES"]:
        text = nbformat.writes(build["notebook"](source, solutions=False)) + "\n"
        yield handout.NOTEBOOKS / f"{source.stem}.ipynb", text


def pages():
    """Each generated file's path and text."""
    parts = {"environments/index.md": environments_page(), "limits.md": limits_page()}
    texts = {DOCS / name: "\n\n".join([*own, MARK]) + "\n" for name, own in parts.items()}
    return texts | dict(student_notebooks())


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
