"""What a round needs of a game: each player's utilities, given how the others play."""

from collections.abc import Sequence

import numpy as np

from rankfb_envs.compiled import Floats, State, inline, virtual
from rankfb_envs.model.arithmetic import unsigned
from rankfb_envs.model.ledger import Ledger


class Player(State):
    """A player's distribution, `ledger.played`, and the `utility` of each of its actions."""

    ledger: Ledger
    utility: Floats

    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.utility = ledger, np.zeros(len(ledger.played))


class Payoffs(State):
    """A game's rule, for one episode. A subclass overrides `pay`."""

    players: tuple[Player, ...]

    def __init__(self, players: Sequence[Player]) -> None:
        self.players = tuple(players)

    @virtual
    def pay(self) -> None:
        """Overwrite each player's `utility`, on [-1, 1], given the others' `ledger.played`."""

    def joint_strategy(self) -> np.ndarray | None:
        """The time average of the product of the players' distributions, if it is kept."""
        return None


@inline
def add_row(table: Floats, row: int, weight: float, total: Floats) -> None:
    """Add `weight` times a row of a flattened `table`, as wide as `total`, to `total`."""
    start = unsigned(row * len(total))
    for column in range(len(total)):
        total[column] += weight * table[start + unsigned(column)]


@inline
def add_expected(table: Floats, other: Ledger, utility: Floats) -> None:
    """Add the mean of `table`'s rows, one for each action of the `other` player, to `utility`."""
    for entry in range(other.n_support):
        action = unsigned(other.support[entry])
        add_row(table, action, other.played[action], utility)
