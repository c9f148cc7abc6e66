"""Write the manual's pages whose facts come from the code.

python docs/generate.py
"""

import ast
import inspect
import re
import runpy
from pathlib import Path

import nbformat

from rankfb_envs import limits, registry

DOCS = Path(__file__).parent
MARK = "<!-- Written by docs/generate.py. Edit the code's docstrings instead. -->"

GYMNASIUM_EXAMPLE = """\
import gymnasium as gym
import rankfb_envs

env = gym.make("{id}")
env.reset(seed=0)
observation, reward, terminated, truncated, info = env.step(env.action_space.sample())"""

GAME_EXAMPLE = """\
import pettingzoo
import rankfb_envs

env = pettingzoo.make("parallel", "{id}")  # or "aec"
env.reset(seed=0)
actions = {{player: env.action_space(player).sample() for player in env.agents}}
observations, rewards, terminations, truncations, infos = env.step(actions)"""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def description(cls):
    return inspect.cleandoc(cls.__doc__).partition("\n\nArgs:")[0]


def options(cls):
    """Each keyword with its default, and its text from the nearest `Args:` section."""
    text = next(inspect.cleandoc(c.__doc__) for c in cls.__mro__ if "Args:" in (c.__doc__ or ""))
    section = text.partition("Args:\n")[2].partition("\n\n")[0]
    meanings = dict(re.findall(r"^    (\w+): (.*(?:\n        .*)*)", section, re.MULTILINE))
    for name, parameter in inspect.signature(cls).parameters.items():
        if parameter.kind is not parameter.VAR_KEYWORD:
            yield f"`{name}`", f"`{parameter.default!r}`", " ".join(meanings[name].split())


def facts(env_id):
    env = registry.make(env_id)
    is_game = env_id in registry.GAME_IDS
    setting = env.settings["player_0"] if is_game else env.setting
    yield "Interface", "PettingZoo, parallel and AEC" if is_game else "Gymnasium, single and vector"
    yield "Action space", f"`{setting.action_space}`"
    yield "Observation space", f"`{setting.observation_space}`"
    yield "Before any feedback", f"the observation is filled with {setting.n_symbols}"
    yield "Feedback", f"`{setting.feedback}`, {'bandit' if setting.bandit else 'full information'}"
    yield "Actions", str(setting.n_actions)
    if setting.ranked:
        yield "Temperature", f"{setting.tau:g}"
    yield "Horizon", f"{setting.horizon:,}"
    yield "Reward", "0, until the last round pays the total gain"


def environment_page(env_id):
    cls = registry.env_class(env_id)
    example = GAME_EXAMPLE if env_id in registry.GAME_IDS else GYMNASIUM_EXAMPLE
    return [
        f"# {env_id}",
        description(cls),
        "[The shared rules](../rules.md) cover actions, rewards, seeds and rendering.",
        table(["With the defaults", ""], facts(env_id)),
        f"```python\n{example.format(id=env_id)}\n```",
        "## Options",
        table(["Option", "Default", "Meaning"], options(cls)),
    ]


def index_page():
    rows = [
        (f"[{env_id}]({env_id}.md)", description(registry.env_class(env_id)).splitlines()[0])
        for env_id in registry.IDS
    ]
    return ["# Environments", table(["Id", "Summary"], rows)]


def limit_rows():
    body = ast.parse(inspect.getsource(limits)).body[1:]
    for constant, docstring in zip(body[::2], body[1::2], strict=True):
        name = constant.targets[0].id
        value = getattr(limits, name)
        parts = value.items() if isinstance(value, dict) else [("", value)]
        limit = ", ".join(f"{number:,} {unit}".strip() for unit, number in parts)
        yield f"`{name}`", limit, " ".join(docstring.value.value.split())


def limits_page():
    header = ["In `rankfb_envs.limits`", "Limit", "Of"]
    return ["# Size limits", limits.__doc__, table(header, limit_rows())]


def student_notebooks():
    build = runpy.run_path(str(DOCS / "labs/build.py"))
    for source in build["SOURCES"]:
        text = nbformat.writes(build["notebook"](source, solutions=False)) + "\n"
        yield DOCS / f"labs/{source.stem}.ipynb", text


def pages():
    """Each generated file's path and text."""
    parts = {f"environments/{env_id}.md": environment_page(env_id) for env_id in registry.IDS}
    parts |= {"environments/index.md": index_page(), "size-limits.md": limits_page()}
    texts = {DOCS / name: "\n\n".join([*own, MARK]) + "\n" for name, own in parts.items()}
    return texts | dict(student_notebooks())


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
