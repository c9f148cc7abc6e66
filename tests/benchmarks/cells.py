"""The cells of the leaderboard: a setting, a kind of utilities, sizes and feedback options."""

import functools
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rankfb_envs import registry, schedules


class Cell(NamedTuple):
    setting: str
    utilities: str
    n_actions: int  # of a table, a sample of its columns; 0 for a ballot file
    k: int
    tau: float
    horizon: int
    options: tuple = ()

    def __str__(self):
        sizes = [f"A = {self.n_actions}"] * bool(self.n_actions)
        sizes += [f"K = {self.k}"] * ("Bandit" in self.setting)
        sizes += [f"tau = {self.tau:g}", f"T = {self.horizon:,}"]
        options = [f"{name} = {value}" for name, value in self.options]
        return ", ".join([self.setting, self.utilities, *sizes, *options])

    @property
    def is_game(self):
        return self.setting.startswith("Game")

    @property
    def is_real(self):
        return self.utilities in (*SCORE_TABLES, *BALLOTS, "football")

    @property
    def moves(self):
        return self.utilities in ("walk", "switch", "adversary", "football")

    def for_development(self):
        """The same kind of cell, with other sizes and so other columns."""
        tau = {0: 0.1, 0.25: 0.5, 0.5: 1, 1: 0.5, 2: 1.5}[self.tau]
        n_actions, horizon = self.n_actions and self.n_actions - 1, self.horizon * 3 // 4
        return self._replace(n_actions=n_actions, k=self.k + 1, tau=tau, horizon=horizon)


def _cell(*sizes, **options):
    return Cell(*sizes, tuple(options.items()))


CELLS = [
    _cell("InstBandit", "mmlu-pro", 20, 3, 0.5, 20_000),
    _cell("AvgBandit", "mmlu-pro", 14, 4, 1, 20_000),
    _cell("InstFull", "mmlu-pro", 24, 0, 2, 4_000),
    _cell("InstBandit", "mmlu-pro", 10, 4, 1, 20_000, top=1),
    _cell("InstBandit", "mmlu-pro", 8, 2, 0.25, 20_000, ties=0.3),
    _cell("InstBandit", "llmfao", 25, 5, 1, 15_000),
    _cell("AvgBandit", "llmfao", 12, 2, 0.5, 20_000),
    _cell("AvgBandit", "llmfao", 16, 4, 0.5, 15_000, top=2),
    _cell("InstBandit", "f1", 10, 3, 0, 20_000),
    _cell("AvgFull", "f1", 12, 0, 1, 5_000),
    _cell("InstBandit", "football", 12, 4, 0.5, 20_000),
    _cell("InstFull", "football", 16, 0, 1, 10_000),
    _cell("InstBandit", "dublin", 0, 3, 0, 20_000),
    _cell("AvgBandit", "breakfast", 0, 5, 1, 20_000),
    _cell("InstFull", "dots", 0, 0, 1, 4_000),
    _cell("InstBandit", "burlington", 0, 3, 0.5, 20_000, position_bias=0.5),
    _cell("InstBandit", "stationary", 30, 5, 0.5, 15_000),
    _cell("AvgBandit", "stationary", 12, 3, 1, 30_000),
    _cell("InstFull", "stationary", 12, 0, 2, 3_000),
    _cell("InstBandit", "stationary", 10, 5, 1, 20_000, top=1),
    _cell("InstBandit", "stationary", 8, 3, 1, 20_000, noise="normal"),
    _cell("AvgBandit", "stationary", 8, 3, 0.5, 20_000, delay=100),
    _cell("InstBandit", "noisy", 6, 2, 0.25, 30_000),
    _cell("AvgFull", "noisy", 10, 0, 1, 4_000),
    _cell("InstBandit", "noisy", 10, 4, 1, 20_000, ties=0.5),
    _cell("InstFull", "walk", 10, 0, 1, 15_000),
    _cell("InstBandit", "walk", 10, 5, 1, 30_000),
    _cell("AvgFull", "walk", 6, 0, 0.5, 15_000),
    _cell("AvgBandit", "walk", 8, 4, 0.5, 30_000),
    _cell("InstBandit", "walk", 8, 3, 0.5, 20_000, position_bias=0.5),
    _cell("InstFull", "switch", 12, 0, 2, 10_000),
    _cell("InstBandit", "switch", 15, 4, 1, 20_000),
    _cell("AvgFull", "switch", 8, 0, 1, 20_000),
    _cell("AvgBandit", "switch", 5, 3, 0.25, 30_000),
    _cell("InstBandit", "switch", 8, 4, 0.5, 20_000, delay=50),
    _cell("InstFull", "switch", 8, 0, 1, 10_000, top=2),
    _cell("InstBandit", "adversary", 8, 3, 1, 20_000),
    _cell("AvgFull", "adversary", 6, 0, 0.5, 15_000),
    _cell("AvgBandit", "adversary", 10, 5, 1, 20_000),
    _cell("InstFull", "alternate", 5, 0, 0, 5_000),
    _cell("GameInstFull", "random", 8, 0, 1, 10_000),
    _cell("GameInstBandit", "random", 10, 5, 1, 15_000),
    _cell("GameAvgFull", "random", 6, 0, 0.5, 15_000),
    _cell("GameAvgBandit", "random", 8, 4, 1, 20_000),
    _cell("GameInstBandit", "zero-sum", 5, 3, 0.5, 15_000),
    _cell("GameAvgFull", "zero-sum", 8, 0, 1, 10_000),
    _cell("GameInstBandit", "random", 6, 3, 1, 15_000, top=1),
    _cell("GameInstFull", "zero-sum", 5, 0, 1, 10_000, ties=0.5),
]


def _outside(*parts):
    return Path(os.environ["RANKFB_TEST_DATA"], *parts)


def _mmlu_pro():
    """Questions by models: whether the answer was right."""
    return pd.read_csv(_outside("real", "mmlu_pro_correct.csv")).iloc[:, 3:]


def _llmfao():
    """Prompts by models: the share of votes won."""
    votes = pd.read_csv(_outside("real", "llmfao.csv"))
    left = votes.winner.map({"left": 1, "tie": 0.5, "right": 0})
    sides = [
        votes.assign(model=votes.left, won=left),
        votes.assign(model=votes.right, won=1 - left),
    ]
    return pd.concat(sides).pivot_table("won", "prompt", "model").fillna(0.5)


def _f1():
    """Races since 2014 by the 20 drivers with the most starts: the finishing order, negated."""
    races = pd.read_csv(_outside("real", "f1.csv")).query("date >= '2014'")
    order = races.pivot_table("order", "race", "driver")
    return -order[order.count().nlargest(20).index].fillna(order.max().max())


def _football():
    """Five-year spans since 1950 by the 40 busiest teams: the mean of 1, 0 or -1 for a match."""
    games = pd.read_csv(_outside("real", "football.csv")).query("'1950' <= date < '2025'")
    games["span"] = games.date.str[:4].astype(int) // 5
    home = np.sign(games.home_score - games.away_score)
    sides = [games.assign(team=games.home_team, won=home)]
    sides = pd.concat([*sides, games.assign(team=games.away_team, won=-home)])
    busiest = sides.team.value_counts().sort_index().nlargest(40).index
    return sides.pivot_table("won", "span", "team")[busiest].fillna(0)


SCORE_TABLES = {"mmlu-pro": _mmlu_pro, "llmfao": _llmfao, "f1": _f1}
BALLOTS = {
    "dublin": "00001-00000002.soi",
    "burlington": "00005-00000002.toi",
    "dots": "00024-00000001.soc",
    "breakfast": "00035-00000002.soc",
}


def _columns(table, count):
    """A sample of `count` columns, with the table's range mapped to [-1, 1]."""
    values = table.to_numpy(float)
    values = 2 * (values - values.min()) / np.ptp(values) - 1
    return values[:, np.random.default_rng(count).permutation(values.shape[1])[:count]]


def _source(cell):
    name, count = cell.utilities, cell.n_actions
    if name in SCORE_TABLES:
        return {"schedule": schedules.Voters(_columns(SCORE_TABLES[name](), count))}
    if name in BALLOTS:
        return {"schedule": _outside("preflib", BALLOTS[name])}
    if name == "football":
        spans = _columns(_football(), count)
        return {"schedule": spans[np.arange(cell.horizon) * len(spans) // cell.horizon]}
    if name in ("walk", "adversary"):  # paths long enough to change the best action
        return {"schedule": {"name": name, "q": 0.6 if name == "walk" else 0.3}, "n_actions": count}
    return {"game" if cell.is_game else "schedule": name, "n_actions": count}


@functools.cache
def environment(cell):
    sizes = {"k": max(cell.k, 1), "tau": cell.tau, "horizon": cell.horizon}
    return registry.make(
        f"RankFB-{cell.setting}-v0", **_source(cell), **sizes, **dict(cell.options)
    )
