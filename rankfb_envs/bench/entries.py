"""Agents as users name them: a spec, options and a label."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from rankfb_envs.checks import InputError, brief


@dataclass(frozen=True)
class Entry:
    """An agent with options or a label.

    Attributes:
        agent: A registered name, "module:callable", "file.py:callable", or the callable itself.
        options: The keywords that it gets after `(setting, seed)`.
        label: Its name in the results. The default is its own name, with the options.
        tune: More options, each with a list of values. A benchmark plays their best combination.
        tune_by: Whether that is chosen once for the "suite", or for each "task".
    """

    agent: str | Callable[..., Any]
    options: dict[str, Any] = field(default_factory=dict)
    label: str | None = None
    tune: dict[str, list[Any]] = field(default_factory=dict)
    tune_by: str = "suite"

    @property
    def spec(self) -> str:
        """The text that names the agent."""
        if isinstance(self.agent, str):
            return self.agent
        if not callable(self.agent):
            raise InputError(
                f"enter the class or function that builds an agent from (setting, seed), "
                f"not {brief(self.agent)}"
            )
        named = getattr(self.agent, "func", self.agent)  # a partial has its function's name
        named = named if hasattr(named, "__name__") else type(named)
        return f"{named.__module__}:{named.__name__}"


def parse_entry(text: str) -> Entry:
    """The entry for `SPEC key=value ... tune.key=[values] ... tune_by=task label=text`.

    A path, value or label may have spaces.
    """
    spec, *pairs = re.split(r"\s+(?=[\w.]+=)", text.strip())
    own: dict[str, Any] = {}
    grid, options = [], []
    for pair in pairs:
        key, _, value = pair.partition("=")
        if key in ("label", "tune_by"):
            own[key] = value
        elif key.startswith("tune."):
            grid.append(pair.removeprefix("tune."))
        else:
            options.append(pair)
    return Entry(spec, parse_options(options), tune=parse_options(grid), **own)


def split(spec: str) -> tuple[str, str]:
    """The file or module of `spec`, which is empty for a registered agent, and the name in it."""
    if is_file(spec):
        raise InputError(f"say which callable in the file is the agent, as in {spec}:MyAgent")
    home, colon, name = spec.rpartition(":")
    is_module = all(part.isidentifier() for part in home.split("."))
    if colon and not (name and (is_module or is_file(home))):
        raise InputError(f"an agent is a name, module:callable or file.py:callable, not {spec!r}")
    return home, name


def is_file(home: str) -> bool:
    return home.endswith(".py")


def parse_options(pairs: Iterable[str] | None) -> dict[str, Any]:
    """Options from `key=value` pairs. A value is JSON if it can be, and otherwise text.

    `schedule=walk` with `schedule.q=0.5` gives `{"schedule": {"name": "walk", "q": 0.5}}`.
    """
    options: dict[str, Any] = {}
    nested: dict[str, dict[str, Any]] = {}
    for pair in pairs or ():
        key, equals, text = pair.partition("=")
        if not (equals and key.strip()):
            raise InputError(f"an option is written key=value, not {pair!r}")
        outer, dot, inner = key.strip().partition(".")
        (nested.setdefault(outer, {}) if dot else options)[inner or outer] = _value(text.strip())
    for outer, inner_options in nested.items():
        if outer not in options:
            raise InputError(
                f"say whose option {outer}.{next(iter(inner_options))} is, with --set {outer}=NAME"
            )
        options[outer] = {"name": options[outer]} | inner_options
    return options


def _value(text: str) -> Any:
    words = {"true": True, "false": False, "none": None}
    if text.lower() in words:
        return words[text.lower()]
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    for number in (int, float):  # Python's own spellings: 10_000, .5, nan
        try:
            return number(text)
        except ValueError:
            pass
    return text
