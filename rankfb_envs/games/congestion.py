"""Congestion games, such as drivers who choose where to wait for riders."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Floats, FloatTable, kernel
from rankfb_envs.games.base import BaseGame, RandomMarket, numbered
from rankfb_envs.games.tables import Grid, is_named, positions, read_grid
from rankfb_envs.model.payoffs import Payoffs, Player
from rankfb_envs.readers import real_array


class Congestion(BaseGame):
    """Each player picks a zone, and gains its value less a cost for each other player there.

    Args:
        values: Indexed [player, zone]: an array, or a path or data frame with names.
        crowding: Each zone's cost for one other player: a number for all, a list, a dict by name,
            or a table with a row for each zone.
    """

    def __init__(self, values: Any, crowding: Any) -> None:
        table = read_grid("values", values)
        self.values, self.crowding = table.values, _by_zone(crowding, table)
        n_players, n_zones = self.values.shape
        with np.errstate(over="ignore"):  # the bounds are checked next
            packed = self.values - self.crowding * (n_players - 1)
        ends = np.hstack([self.values, packed])
        super().__init__(
            [n_zones] * n_players,
            [table.columns or numbered(n_zones, RandomCongestion.prefix)] * n_players,
            zip(ends.min(axis=1), ends.max(axis=1), strict=True),
            table.rows,
        )

    def make_payoffs(self, players: Sequence[Player]) -> Payoffs:
        return CongestionPayoffs(players, self)


def _by_zone(crowding: Any, values: Grid) -> np.ndarray:
    n_zones, names = values.values.shape[1], None
    if is_named(crowding):
        table = read_grid("crowding", crowding, confirmed=bool(values.columns))
        if table.values.shape[1] != 1:
            raise InputError("crowding needs a row for each zone, with its name and one number")
        crowding, names = table.values[:, 0], table.rows
    elif hasattr(crowding, "items"):  # a dict or a series
        names = tuple(str(name) for name, _ in crowding.items())
        crowding = [cost for _, cost in crowding.items()]
    costs = real_array("crowding", crowding)
    zones = values.columns or numbered(n_zones)
    if names is not None and (values.columns or set(names) == set(zones)):
        costs = costs[positions(zones, names, "values", "crowding")]
    if costs.shape not in [(), (n_zones,)]:
        raise InputError(f"crowding needs a number for each of {n_zones} zones, not {costs.shape}")
    return np.full(n_zones, costs)


class CongestionPayoffs(Payoffs):
    """u_i(a) = values[i, a] - crowding[a] times the sum of p_j(a) over the other players j."""

    values: FloatTable  # on [-1, 1]
    crowding: Floats
    inverse_scales: Floats
    loads: Floats  # the players expected in each zone

    def __init__(self, players: Sequence[Player], game: Congestion) -> None:
        super().__init__(players)
        offsets, scales = np.transpose(game.units)
        self.values = np.ascontiguousarray((game.values - offsets[:, None]) / scales[:, None])
        self.crowding, self.inverse_scales = game.crowding.copy(), 1 / scales
        self.loads = np.zeros(len(self.crowding))

    @kernel
    def pay(self) -> None:
        players, loads, crowding = self.players, self.loads, self.crowding
        loads[:] = 0.0
        for index in range(len(players)):
            ledger = players[index].ledger
            for zone in ledger.support[: ledger.n_support]:
                loads[zone] += ledger.played[zone]
        for index in range(len(players)):
            utility, played = players[index].utility, players[index].ledger.played
            values, unit = self.values[index], self.inverse_scales[index]
            for zone in range(len(loads)):
                utility[zone] = values[zone] - unit * crowding[zone] * (loads[zone] - played[zone])


class RandomCongestion(RandomMarket):
    """Drivers who choose among zones, where each earns less the more drivers come.

    A zone's value is 0.5, plus up to 0.25 for its demand and 0.25 for the driver's own taste.
    Sharing it with all the other drivers costs between 1 and 1.5.
    """

    default_size, prefix = (20, 5), "zone_"

    def draw(self, rng: np.random.Generator) -> Congestion:
        n_players, n_zones = self.size
        values = 0.5 + (rng.random(n_zones) + rng.random(self.size)) / 4
        return Congestion(values, rng.uniform(1, 1.5, n_zones) / max(n_players - 1, 1))
