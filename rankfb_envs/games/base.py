"""What every game has, whatever its rule."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from rankfb_envs import limits
from rankfb_envs.checks import InputError, names_of, whole
from rankfb_envs.model.ledger import Ledger, Units
from rankfb_envs.model.move import Move
from rankfb_envs.model.payoffs import Payoffs, Player


class BaseGame:
    """A game's data, which never change. A subclass overrides `make_payoffs` or, if random, `draw`.

    Args:
        shape: Each player's number of actions.
        action_names: A list of names for each player.
        bounds: Each player's least and greatest payoff, if they may lie outside [-1, 1].
    """

    payoffs: Any = None

    def __init__(self, shape: Sequence[int], action_names: Any = None, bounds: Any = None) -> None:
        whole("the number of players", len(shape), 1, limits.MAX_PLAYERS)
        self.shape = tuple(whole("n_actions", count, 1, limits.MAX_ACTIONS) for count in shape)
        spans = [(-1, 1)] * len(shape) if bounds is None else bounds
        self.units = tuple(Units.spanning(low, high) for low, high in spans)
        given = list(map(range, self.shape)) if action_names is None else action_names
        if not isinstance(given, Collection) or len(given) != len(shape):
            raise InputError(f"action_names must hold a list for each of {len(shape)} players")
        self.action_names = tuple(map(names_of, given, self.shape))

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
        raise NotImplementedError

    def utilities(self, strategies: Sequence[Any]) -> list[np.ndarray]:
        """Each player's expected payoff for each action, when the others play `strategies`."""
        players = []
        for strategy, count, units in zip(strategies, self.shape, self.units, strict=True):
            move = Move(count, 0)
            move.weights[:] = strategy
            players.append(Player(Ledger(move, units)))
            players[-1].ledger.open(move)
        self.make_payoffs(players).pay()
        return [player.ledger.in_units(player.utility) for player in players]
