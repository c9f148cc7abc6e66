"""Games: named ones, users' own, and the gaps to an equilibrium."""

import inspect
import itertools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rankfb_envs import limits, readers
from rankfb_envs.checks import InputError, brief, choice, whole
from rankfb_envs.games.base import BaseGame
from rankfb_envs.games.congestion import Congestion
from rankfb_envs.games.equilibrium import cce_gap, ce_gap, nash_gap
from rankfb_envs.games.matching import Matching
from rankfb_envs.games.named import FIXED, FROM_DATA, NAMED, RANDOM
from rankfb_envs.games.normal_form import Game
from rankfb_envs.games.polymatrix import Polymatrix
from rankfb_envs.model.payoffs import Payoffs

__all__ = [
    "NAMED",
    "BaseGame",
    "Congestion",
    "Game",
    "Matching",
    "Payoffs",
    "Polymatrix",
    "cce_gap",
    "ce_gap",
    "nash_gap",
    "resolve",
]


def resolve(game: Any, n_players: int | None = None, n_actions: Any = None) -> BaseGame:
    """The game for anything that `game=` accepts.

    `n_players` and `n_actions` size a random game, and must agree with any other.
    """
    if isinstance(game, str) and game in RANDOM:
        return RANDOM[game](_shape(n_players, n_actions, *RANDOM[game].default_size))
    resolved = _fixed(game)
    shape = resolved.shape
    sized = shape if n_actions is None else _shape(n_players, n_actions, len(shape), None)
    if sized != shape or n_players not in (None, len(shape)):
        raise InputError(
            f"this game's players have {brief(shape)} actions: leave out n_players and n_actions"
        )
    return resolved


def _fixed(game: Any) -> BaseGame:
    if isinstance(game, BaseGame):
        return game
    if isinstance(game, Mapping):
        return _from_data(**{str(key): value for key, value in game.items()})
    if not isinstance(game, str | os.PathLike):
        return Game(game)
    suffix = Path(game).suffix.lower()
    if not suffix:
        return FIXED[choice("game", game, NAMED)]()
    if suffix in readers.TABLE_SUFFIXES:
        raise InputError("a game from tables needs two: each player's payoffs, or a market's")
    choice("type of game file", suffix, [".nfg"])
    read = readers.read_nfg(game)
    return Game(read.payoffs, read.action_names)


def _from_data(name: Any = None, **data: Any) -> BaseGame:
    kind = FROM_DATA[choice("name of a game with data", name, FROM_DATA)]
    wanted = list(inspect.signature(kind).parameters)
    if set(data) != set(wanted):
        raise InputError(f"{name} takes {' and '.join(wanted)}, not {brief(list(data))}")
    return kind(**data)


def _shape(n_players: Any, n_actions: Any, players: int, actions: int | None) -> tuple[Any, ...]:
    """Each player's actions, given the defaults. No `actions` means one for each player."""
    if n_players is not None:
        n_players = whole("n_players", n_players, 1, limits.MAX_PLAYERS)
    if n_actions is None:
        n_actions = actions or n_players or players
    if isinstance(n_actions, str) or not np.iterable(n_actions):
        return (n_actions,) * (n_players or players)
    counts = tuple(itertools.islice(n_actions, limits.MAX_PLAYERS + 1))
    if n_players not in (None, len(counts)):
        raise InputError(f"n_players is {n_players}, but n_actions lists {len(counts)}")
    return counts
