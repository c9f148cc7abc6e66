"""Finding the game that a user means: by name, from a mapping or in a JSON file."""

import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rankfb_envs import limits
from rankfb_envs.checks import InputError, brief, choice, known_options, real, whole
from rankfb_envs.partial_monitoring.game import Game
from rankfb_envs.partial_monitoring.named import NAMED
from rankfb_envs.readers.documents import read_json
from rankfb_envs.readers.files import FilePath, reading

_MOST_BYTES = 64 * limits.MAX_MONITORING_CELLS


def resolve(game: Any, /, **options: Any) -> Game:
    """The `Game` for anything that `game=` accepts. Keywords are a reference game's options.

    That is a `Game`, a name, a `.json` path, a mapping of `Game`'s arguments, or a mapping such as
    `{"name": "dueling", "arms": 5}`.
    """
    if isinstance(game, Mapping):
        fields = {**game, **options}
        name = fields.pop("name", None)
        if name is None or fields.keys() & {"loss", "gain", "feedback"}:
            return _from_fields(fields)
        return _named(name, fields)
    if isinstance(game, str) and not Path(game).suffix:
        return _named(game, options)
    if not isinstance(game, Game | str | os.PathLike):
        raise InputError(f"a game is a Game, a name, a .json path or a mapping, not {brief(game)}")
    if options:
        raise InputError(f"only a reference game takes options such as {next(iter(options))}")
    return game if isinstance(game, Game) else read_game(game)


def read_game(path: FilePath) -> Game:
    """Read a JSON object whose keys are `Game`'s arguments, and optionally a `name`."""
    with reading(path, [".json"]) as file:
        whole("the size in bytes", file.stat().st_size, 0, _MOST_BYTES)
        fields = read_json(file)
        fields.pop("name", None)
        return _from_fields(fields)


def _from_fields(fields: dict[str, Any]) -> Game:
    known_options("key of a game", fields, Game)
    return Game(**fields)


def _named(name: Any, options: dict[str, Any]) -> Game:
    known_options(f"option of {choice('game', name, NAMED)}", options, NAMED[name])
    for key, value in options.items():
        real(key, value)
    return _build(name, **options)


@functools.lru_cache(maxsize=8)
def _build(name: str, /, **options: float) -> Game:
    return NAMED[name](**options)
