"""Two-sided matching markets."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, brief
from rankfb_envs.compiled import Floats, FloatTable, Int32Table, kernel
from rankfb_envs.games.base import BaseGame, RandomMarket, numbered
from rankfb_envs.games.tables import is_named, line_up, read_grid
from rankfb_envs.model.payoffs import Payoffs, Player

UNMATCHED = -1


class Matching(BaseGame):
    """Each player asks for a receiver, and each receiver takes the best player who asks for it.

    A player gains its value of the receiver if it is taken, and 0 if not. The pure equilibria are
    the stable matchings. A negative value marks a partner who is worse than none, so if there is
    one, every player gains a last action, "nobody", which pays 0.

    Args:
        values: Indexed [player, receiver]: an array, or a path or data frame with names.
        priorities: Indexed [receiver, player], and higher for a better player. No receiver may
            give two players the same priority.
    """

    def __init__(self, values: Any, priorities: Any) -> None:
        table = read_grid("values", values, confirmed=is_named(priorities))
        layout = "a row for each of {1} receivers and a column for each of {0} players"
        table, by_player = line_up(
            table,
            read_grid("priorities", priorities, confirmed=is_named(values)).transposed(),
            layout.format(*table.values.shape),
        )
        self.values, self.priorities = table.values, by_player.T
        n_players, n_receivers = self.values.shape
        self.receiver_names = table.columns or numbered(n_receivers, RandomMatching.prefix)
        names = self.receiver_names + ("nobody",) * bool(self.values.min() < 0)
        bounds = [(min(own.min(), 0), max(own.max(), 0)) for own in self.values]
        super().__init__([len(names)] * n_players, [names] * n_players, bounds, table.rows)
        self._queues = np.argsort(-self.priorities, axis=1)  # each receiver's players, best first
        self._refuse_ties()

    def make_payoffs(self, players: Sequence[Player]) -> Payoffs:
        return MatchingPayoffs(players, self, np.argsort(self._queues, axis=1).T)

    def partners(self, asks: Any) -> np.ndarray:
        """Each player's receiver, or -1 for none, when each plays its action in `asks`."""
        asks = self._checked(asks)
        asking = asks[self._queues] == np.arange(len(self._queues))[:, None]
        receivers = np.flatnonzero(asking.any(axis=1))
        partners = np.full(len(asks), UNMATCHED)
        partners[self._queues[receivers, asking[receivers].argmax(axis=1)]] = receivers
        return partners

    def gains(self, asks: Any) -> np.ndarray:
        """What each player gains when each plays its action in `asks`."""
        partners = self.partners(asks)
        return np.where(partners == UNMATCHED, 0.0, self.values[np.arange(len(partners)), partners])

    def blocking_pairs(self, asks: Any, margin: float = 0.0) -> np.ndarray:
        """A row for each player and receiver who would both gain over `margin` by matching.

        A receiver with no partner takes anyone. A player who would rather be alone is paired with
        -1. So there are no blocking pairs exactly when the matching is stable.
        """
        partners, gains = self.partners(asks), self.gains(asks)
        (matched,) = np.nonzero(partners != UNMATCHED)
        held = np.full(len(self.priorities), -np.inf)
        held[partners[matched]] = self.priorities[partners[matched], matched]
        keen = (self.values - gains[:, None] > margin) & (self.priorities.T - held > margin)
        alone = np.argwhere(-gains[:, None] > margin) + np.array([0, UNMATCHED])
        return np.vstack([np.argwhere(keen), alone])

    def gale_shapley(self) -> np.ndarray:
        """Each player's receiver, or -1, by deferred acceptance (Gale and Shapley, 1962).

        If no player's values tie, every player likes this stable matching best.
        """
        wishes = [iter(np.argsort(-own, kind="stable")[: np.sum(own >= 0)]) for own in self.values]
        holders: dict[int, int] = {}
        free = list(range(len(wishes)))
        while free:
            player = free.pop()
            for receiver in wishes[player]:
                rival, priority = holders.get(receiver), self.priorities[receiver]
                if rival is None or priority[player] > priority[rival]:
                    holders[receiver] = player
                    free += [] if rival is None else [rival]
                    break
        partners = np.full(len(wishes), UNMATCHED)
        partners[list(holders.values())] = list(holders)
        return partners

    def _checked(self, asks: Any) -> np.ndarray:
        array = np.asarray(asks)
        fits = array.shape == (len(self.shape),) and array.dtype.kind in "iu"
        if not fits or array.min() < UNMATCHED or array.max() >= self.shape[0]:
            raise InputError(f"asks must hold an action, or -1, for each player, not {brief(asks)}")
        return array

    def _refuse_ties(self) -> None:
        ordered = np.take_along_axis(self.priorities, self._queues, axis=1)
        for receiver, place in np.argwhere(ordered[:, 1:] == ordered[:, :-1])[:1]:
            tied = [self.player_names[i] for i in sorted(self._queues[receiver, place : place + 2])]
            raise InputError(
                f"receiver {brief(self.receiver_names[receiver])} gives {brief(tied[0])} and "
                f"{brief(tied[1])} the same priority, so it cannot choose: break the tie"
            )


class MatchingPayoffs(Payoffs):
    """u_i(a) = values[i, a] times the product of 1 - p_j(a) over the players j that a prefers.

    One running product down each receiver's queue gives them all.
    """

    values: FloatTable  # over each player's scale
    alone: Floats  # each player's utility with no partner
    cells: Int32Table  # [player, receiver]: that place in that queue, as an index of the next two
    absent: Floats  # [place, receiver]: the chance that the player there does not ask
    free: Floats  # [place, receiver]: the chance that nobody ahead asks

    def __init__(self, players: Sequence[Player], game: Matching, places: np.ndarray) -> None:
        super().__init__(players)
        width = game.shape[0]
        nobody = (0, 0), (0, width - places.shape[1])  # a receiver whom every player values at 0
        offsets, scales = np.transpose(game.units)
        self.values, self.alone = np.pad(game.values, nobody) / scales[:, None], -offsets / scales
        self.cells = np.array(
            np.pad(places, nobody) * width + np.arange(width), np.int32, order="C"
        )
        self.absent, self.free = np.ones(self.values.size), np.ones(self.values.size)

    @kernel
    def pay(self) -> None:
        players, absent, free = self.players, self.absent, self.free
        for index in range(len(players)):
            ledger, cells = players[index].ledger, self.cells[index]
            for action in ledger.support[: ledger.n_support]:
                absent[cells[action]] = max(1.0 - ledger.played[action], 0.0)
        width = self.values.shape[1]
        for start in range(0, len(free) - width, width):
            ahead, missing, behind = free[start:], absent[start:], free[start + width :]
            for receiver in range(width):
                behind[receiver] = ahead[receiver] * missing[receiver]
                missing[receiver] = 1.0
        for index in range(len(players)):
            utility, values, cells = players[index].utility, self.values[index], self.cells[index]
            alone = self.alone[index]
            for action in range(width):
                utility[action] = alone + values[action] * free[np.uint32(cells[action])]


class RandomMatching(RandomMarket):
    """A matching market whose values and priorities are uniform on [0, 1]."""

    default_size, prefix = (10, None), "receiver_"

    def draw(self, rng: np.random.Generator) -> Matching:
        return Matching(rng.random(self.size), rng.random(self.size[::-1]))
