"""Games: named ones, users' own, and the gap to an equilibrium."""

import itertools
import os
from pathlib import Path
from typing import Any

import numpy as np

from rankfb_envs import limits, readers
from rankfb_envs.checks import InputError, choice, whole
from rankfb_envs.games.base import BaseGame
from rankfb_envs.games.equilibrium import cce_gap
from rankfb_envs.games.named import FIXED, NAMED, RANDOM
from rankfb_envs.games.normal_form import Game
from rankfb_envs.model.payoffs import Payoffs

__all__ = ["NAMED", "BaseGame", "Game", "Payoffs", "cce_gap", "resolve"]


def resolve(game: Any, n_players: int | None = None, n_actions: Any = None) -> BaseGame:
    """The game for anything that `game=` accepts: a game, a name, a `.nfg` path or an array.

    `n_players` and `n_actions` size a random game, and must agree with any other.
    """
    if isinstance(game, str) and game in RANDOM:
        return RANDOM[game](_shape(n_players, n_actions, (10, 10)))
    resolved = _fixed(game)
    if _shape(n_players, n_actions, resolved.shape) != resolved.shape:
        raise InputError(
            f"this game's players have {resolved.shape} actions: leave out n_players and n_actions"
        )
    return resolved


def _fixed(game: Any) -> BaseGame:
    if isinstance(game, BaseGame):
        return game
    if not isinstance(game, str | os.PathLike):
        return Game(game)
    if not Path(game).suffix:
        return FIXED[choice("game", game, NAMED)]()
    choice("type of game file", Path(game).suffix.lower(), [".nfg"])
    read = readers.read_nfg(game)
    return Game(read.payoffs, read.action_names)


def _shape(n_players: Any, n_actions: Any, default: tuple[int, ...]) -> tuple[int, ...]:
    if n_players is not None:
        n_players = whole("n_players", n_players, 1, limits.MAX_PLAYERS)
    if n_actions is None:
        n_actions = default if n_players in (None, len(default)) else default[0]
    if isinstance(n_actions, str) or not np.iterable(n_actions):
        n_actions = [n_actions] * (n_players or len(default))
    counts = list(itertools.islice(n_actions, limits.MAX_PLAYERS + 1))
    if n_players not in (None, len(counts)):
        raise InputError(f"n_players is {n_players}, but n_actions lists {len(counts)}")
    return tuple(counts)
