"""JSON files, and checking what JSON or TOML holds against a schema."""

import collections
import json
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from rankfb_envs.checks import InputError, brief
from rankfb_envs.readers.files import open_text

Schema = TypeVar("Schema")

_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}
_PHRASES = {
    r"^Expected (.*), got (.*)": r"must be \1, not \2",
    r"^Expected": "must be",
    r"^Object missing required field `(.*)`": r"lacks the key '\1'",
    r"^Object contains unknown field `(.*)`": r"has the unknown key '\1'",
    r"^Invalid (?:enum )?value": "cannot be",
    r"^Number out of range": "is out of range",
}


def read_json(file: Path) -> dict[str, Any]:
    """The object in a JSON file. Call it inside `reading`, which names the file in errors."""
    with open_text(file) as text:
        source = text.read()
    try:
        content = json.loads(source, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None
    return typed(content, dict)


def typed(value: Any, schema: type[Schema], name: str = "") -> Schema:
    """`value` as the dataclass, struct or annotation `schema`; an error says where it differs."""
    try:
        return msgspec.convert(value, schema)
    except UnicodeError:
        raise InputError(f"{name or 'it'} holds text that is not Unicode") from None
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `")
        place = (name + path.strip("$`")).lstrip(".")
        if error.__cause__:  # a check in the schema's own __post_init__
            raise InputError(f"{place}: {problem}" if place else problem) from None
        for pattern, phrase in _PHRASES.items():
            problem = re.sub(pattern, phrase, problem)
        problem = re.sub(r"`([\w |]+)`", _in_words, problem)
        raise InputError(f"{place or 'it'} {problem}") from None


def _in_words(kinds: re.Match[str]) -> str:
    return " or ".join(_WORDS.get(kind, kind) for kind in kinds[1].split(" | "))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        ((key, _),) = collections.Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"has the key {brief(key)} more than once")
    return table
