"""Games on a graph, in which each edge is a two-player game."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rankfb_envs import limits
from rankfb_envs.checks import InputError, brief, whole
from rankfb_envs.compiled import Floats, IntTable, kernel
from rankfb_envs.games.base import BaseGame, check_cells, numbered
from rankfb_envs.games.normal_form import Game
from rankfb_envs.model.payoffs import Payoffs, Player, add_expected


class Polymatrix(BaseGame):
    """Each player plays one action against all its neighbours, and gains the sum of those games.

    Args:
        edges: A dict from a pair of players (i, j) to their two-player game: a `Game`, or anything
            that `Game` takes, such as i's and j's payoffs, both indexed [i's action, j's action].
            Players are the numbers from 0 up, or names.
    """

    def __init__(self, edges: Mapping[tuple[Any, Any], Any]) -> None:
        players, by_name = _players(edges)
        actions: dict[int, tuple[str, ...]] = {}
        tables: dict[tuple[int, int], Any] = {}  # by (payee, neighbour), indexed the other way
        cells = 0
        for pair, given in edges.items():
            game = _edge_game(pair, given)
            check_cells(cells := cells + game.payoffs.size)
            for side, table in enumerate([game.payoffs[0].T, game.payoffs[1]]):
                link = players[pair[side]], players[pair[1 - side]]
                names = game.action_names[side]
                actions[link[0]] = _agreed(pair[side], actions.get(link[0], names), names)
                tables[link] = [*tables.get(link, []), table]
        tables = {link: sum(tables[link]) for link in sorted(tables)}
        action_names = [actions[index] for index in range(len(players))]
        shape = list(map(len, action_names))
        ends = [np.zeros((2, count)) for count in shape]
        for (payee, _), table in tables.items():
            ends[payee] += table.min(axis=0), table.max(axis=0)
        bounds = [(own.min(), own.max()) for own in ends]
        super().__init__(shape, action_names, bounds, list(players) if by_name else None)
        starts = np.cumsum([0] + [table.size for table in tables.values()])
        self._links = np.column_stack([list(tables), starts[:-1]]).astype(np.int64)
        self._rows = np.concatenate(
            [table.ravel() / self.units[payee].scale for (payee, _), table in tables.items()]
        )

    def make_payoffs(self, players: Sequence[Player]) -> Payoffs:
        return PolymatrixPayoffs(players, self)


def _players(edges: Any) -> tuple[dict[Any, int], bool]:
    """Each player's index, and whether the players have names."""
    if not isinstance(edges, Mapping) or not edges:
        raise InputError(
            f"edges is a dict from pairs of players to their games, not {brief(edges)}"
        )
    whole("the number of edges", len(edges), 1, limits.MAX_EDGES)
    for pair in edges:
        if not isinstance(pair, tuple) or len(pair) != 2 or pair[0] == pair[1]:
            raise InputError(f"an edge is a pair of different players, not {brief(pair)}")
    players = list(dict.fromkeys(player for pair in edges for player in pair))
    if all(isinstance(player, str) for player in players):
        return {player: index for index, player in enumerate(players)}, True
    if not all(isinstance(player, numbers.Integral) for player in players):
        raise InputError(f"players must be all numbers or all names, not {brief(players)}")
    for missing in sorted(set(range(len(players))) - set(players))[:1]:
        raise InputError(f"players are numbered from 0 up, but player {missing} has no edge")
    return {player: int(player) for player in players}, False


def _edge_game(pair: tuple[Any, Any], given: Any) -> Game:
    try:
        game = given if isinstance(given, Game) else Game(given)
    except InputError as error:
        raise InputError(f"edge {brief(pair)}: {error}") from None
    if len(game.shape) != 2:
        raise InputError(f"edge {brief(pair)} needs a game for 2 players, not {len(game.shape)}")
    return game


def _agreed(player: Any, known: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    """A player's action names on two edges, of which one may only number them."""
    if known == new or new == numbered(len(known)):
        return known
    if known == numbered(len(new)):
        return new
    raise InputError(
        f"player {brief(player)} has {len(known)} actions on one edge, {brief(known)}, "
        f"and {len(new)} on another, {brief(new)}: they must be the same, in the same order"
    )


class PolymatrixPayoffs(Payoffs):
    """u_i(a) is the sum, over i's neighbours j and their actions b, of p_j(b) payoff_ij[a, b]."""

    links: IntTable  # a payee, its neighbour, and where their table starts in `rows`
    rows: Floats  # the payee's payoffs over its scale, in a row for each action of the neighbour
    zeros: Floats  # each player's utility for a payoff of 0

    def __init__(self, players: Sequence[Player], game: Polymatrix) -> None:
        super().__init__(players)
        self.links, self.rows = game._links.copy(), game._rows.copy()
        self.zeros = np.array([-offset / scale for offset, scale in game.units])

    @kernel
    def pay(self) -> None:
        players, links = self.players, self.links
        for index in range(len(players)):
            players[index].utility[:] = self.zeros[index]
        for link in range(len(links)):
            payee, neighbour = players[links[link, 0]], players[links[link, 1]]
            add_expected(self.rows[links[link, 2] :], neighbour.ledger, payee.utility)


class RandomPolymatrix(BaseGame):
    """Players in a ring, each in a game with uniform payoffs on [-1/2, 1/2] with each neighbour."""

    default_size = 10, 5

    def __init__(self, shape: Sequence[int]) -> None:
        super().__init__(shape)
        count = whole("a polymatrix game's n_players", len(shape), 2)
        self._ring = [(index, (index + 1) % count) for index in range(count)]
        check_cells(sum(2 * self.shape[i] * self.shape[j] for i, j in self._ring))

    def draw(self, rng: np.random.Generator) -> Polymatrix:
        shape = self.shape
        return Polymatrix(
            {(i, j): rng.uniform(-0.5, 0.5, (2, shape[i], shape[j])) for i, j in self._ring}
        )
