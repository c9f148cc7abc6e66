"""The names and options that suites and results hold."""

import json
import re
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, brief
from rankfb_envs.readers.documents import typed

_MAX_NAME_LENGTH = 200
_MAX_VALUE_LENGTH = 60
_NOT_IN_A_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def title(name: str, value: Any) -> str:
    """Return `value` if it can name a suite, task or agent: one short line of text."""
    text = typed(value, str, name)
    if not text.strip() or len(text) > _MAX_NAME_LENGTH or _NOT_IN_A_LINE.search(text):
        wanted = f"one line of 1 to {_MAX_NAME_LENGTH} characters"
        raise InputError(f"{name} must be {wanted}, not {brief(value)}")
    return text


def distinct(what: str, names: Iterable[str], remedy: str = "") -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"two {what} are named {name!r}{remedy}")
        seen.add(name)


def recordable(name: str, options: Any) -> dict[str, Any]:
    """`options` as JSON will give them back, so that what is recorded is what was run."""
    options = typed(options, dict, name)
    try:
        text = json.dumps(options, allow_nan=False, default=_plain)
    except (TypeError, ValueError, RecursionError):
        wanted = "finite numbers, text, true, false, lists and tables"
        raise InputError(f"{name} can hold only {wanted}, not {brief(options)}") from None
    return json.loads(text)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError


def spelled(options: Mapping[str, Any]) -> list[str]:
    """Each option as `key=value`, for a name. A long list is cut, and told apart by a checksum."""
    return [f"{key}={_spelled(value)}" for key, value in options.items()]


def _spelled(value: Any) -> str:
    if isinstance(value, dict):
        rest = spelled({key: inner for key, inner in value.items() if key != "name"})
        return f"{value.get('name', '')}({', '.join(rest)})"
    text = str(value)
    if isinstance(value, str) or len(text) <= _MAX_VALUE_LENGTH:
        return text
    return f"{text[:_MAX_VALUE_LENGTH]}... #{zlib.crc32(text.encode()):08x}"
