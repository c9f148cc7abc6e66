"""What every game has, whatever its rule."""

import functools
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from rankfb_envs import limits
from rankfb_envs.checks import InputError, brief, names_of, whole
from rankfb_envs.model.ledger import Ledger, Units
from rankfb_envs.model.move import Move
from rankfb_envs.model.payoffs import Payoffs, Player
from rankfb_envs.readers import real_array


class BaseGame:
    """A game's data, which never change. A subclass overrides `make_payoffs` or, if random, `draw`.

    Args:
        shape: Each player's number of actions.
        action_names: A list of names for each player.
        bounds: Each player's least and greatest payoff, if they may lie outside [-1, 1].
        player_names: The players' names: `player_0`, `player_1` and so on by default.
    """

    payoffs: Any = None
    default_size: ClassVar[tuple[int, int | None]] = 2, 10  # if random: players, and their actions

    def __init__(
        self,
        shape: Sequence[int],
        action_names: Any = None,
        bounds: Any = None,
        player_names: Any = None,
    ) -> None:
        self.shape, count = checked_shape(shape), len(shape)
        spans = [(-1, 1)] * count if bounds is None else bounds
        self.units = tuple(Units.spanning(low, high) for low, high in spans)
        self.action_names = _action_names(action_names, self.shape)
        self.player_names = _player_names(player_names, count)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self):
            raise AttributeError(f"a game's {name} cannot be changed: make a new game")
        if isinstance(value, np.ndarray):
            value = value.view()
            value.flags.writeable = False
        super().__setattr__(name, value)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():  # so that a copy's arrays are read-only too
            setattr(self, name, value)

    def draw(self, rng: np.random.Generator) -> "BaseGame":
        """The game of one episode. A random game returns a new one, of its own shape and units."""
        return self

    def make_payoffs(self, players: Sequence[Player]) -> Payoffs:
        """The rule that pays `players`."""
        raise InputError(f"{type(self).__name__} has no payoffs: a random game draws them at reset")

    def utilities(self, strategies: Any) -> list[np.ndarray]:
        """Each player's expected payoff for each action, when the others play `strategies`."""
        players = []
        for strategy, units in zip(self.checked(strategies), self.units, strict=True):
            move = Move(len(strategy), 0)
            move.weights[:] = strategy
            players.append(Player(Ledger(move, units)))
            players[-1].ledger.open(move)
        self.make_payoffs(players).pay()
        return [player.ledger.in_units(player.utility) for player in players]

    def checked(self, strategies: Any) -> list[np.ndarray]:
        """A distribution for each player, from a list of them or a dict by the players' names."""
        if isinstance(strategies, Mapping) and set(strategies) == set(self.player_names):
            strategies = [strategies[player] for player in self.player_names]
        listed = isinstance(strategies, Collection) and not isinstance(strategies, Mapping)
        if not listed or len(strategies) != len(self.shape):
            raise InputError(f"give a strategy for each of the players {brief(self.player_names)}")
        return [
            distribution(f"{player}'s strategy", strategy, (count,))
            for player, strategy, count in zip(
                self.player_names, strategies, self.shape, strict=True
            )
        ]


class RandomMarket(BaseGame):
    """A random game in which all the players choose among the same actions."""

    prefix: ClassVar[str]  # of the actions' names

    def __init__(self, shape: Sequence[int]) -> None:
        counts = checked_shape(shape)
        if len(set(counts)) > 1:
            raise InputError("a market's players share their actions, so n_actions is one number")
        self.size = len(counts), counts[0]
        super().__init__(counts, [numbered(counts[0], self.prefix)] * len(counts))


def checked_shape(shape: Sequence[Any]) -> tuple[int, ...]:
    """Each player's number of actions, if the game is within the limits."""
    whole("the number of players", len(shape), 1, limits.MAX_PLAYERS)
    counts = tuple(whole("n_actions", count, 1, limits.MAX_ACTIONS) for count in shape)
    whole("the players' actions in all", sum(counts), 1, limits.MAX_GAME_ACTIONS)
    return counts


def distribution(name: str, value: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Return `value` as probabilities of this shape."""
    array = real_array(name, value)
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}")
    if array.min() < 0 or abs(array.sum() - 1) > 1e-6:
        raise InputError(f"{name} must have no negative entry, and must sum to 1")
    return array


def check_cells(cells: int) -> None:
    if cells > limits.MAX_CELLS:
        raise InputError(f"this game has {cells:,} payoffs; the limit is {limits.MAX_CELLS:,}")


@functools.lru_cache(maxsize=16)
def numbered(count: int, prefix: str = "") -> tuple[str, ...]:
    """The names of actions or players that have none."""
    return tuple(f"{prefix}{index}" for index in range(count))


def _action_names(given: Any, shape: tuple[int, ...]) -> tuple[tuple[str, ...], ...]:
    if given is None:
        return tuple(map(numbered, shape))
    if not isinstance(given, Collection) or len(given) != len(shape):
        raise InputError(f"action_names must hold a list for each of {len(shape)} players")
    return tuple(map(names_of, given, shape))


def _player_names(given: Any, count: int) -> tuple[str, ...]:
    if given is None:
        return numbered(count, "player_")
    names = tuple(map(str, given))
    ((commonest, times),) = Counter(names).most_common(1) or [("", 0)]
    if len(names) != count or times > 1:
        cause = f"{brief(commonest)} names {times}" if times > 1 else f"there are {len(names)}"
        raise InputError(f"{count} players need a name each, but {cause}")
    return names
