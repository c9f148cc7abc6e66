"""`tracker` against `paper` at its best grid point in each cell.

    python tests/benchmarks/leaderboard.py [--development] [--cache FOLDER]

A cell is a setting, a kind of utilities and a size. Its figure is regret a round, averaged over the
seeds; in a game every player is the same agent, and the largest regret counts. `paper`'s point is
chosen on the very seeds that are reported, which flatters it. Real ballots come from the folder in
RANKFB_TEST_DATA, and are left out when that is unset.
"""

import argparse
import functools
import itertools
import os
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np

import rankfb_agents
from rankfb_agents.paper import Paper, practical_parameters
from rankfb_envs import play, registry, schedules

FLOOR = 0.001
KINDS = [*schedules.NAMED, "ballots", "game"]


class Suite(NamedTuple):
    sizes: list  # (A, K, tau, T, the ballots that stand in for A actions)
    seeds: range


DEVELOPMENT = Suite(
    [
        (3, 2, 1.0, 20_000, "00024-00000001.soc"),
        (4, 2, 0.5, 5_000, "00002-00000001.toc"),
        (6, 4, 0.0, 5_000, "00005-00000002.toi"),
        (7, 3, 0.0, 10_000, "00035-00000002.soc"),
        (10, 5, 1.0, 50_000, "00035-00000002.soc"),
        (10, 5, 1.0, 100_000, "00001-00000002.soi"),
        (16, 3, 0.25, 30_000, "00005-00000002.toi"),
        (25, 8, 2.0, 10_000, "00009-00000001.soc"),
        (50, 10, 1.5, 15_000, "00001-00000002.soi"),
    ],
    range(32),
)
FIRST_REPORT = Suite(
    [
        (3, 3, 0.5, 12_000, "00002-00000001.toc"),
        (5, 2, 1.25, 40_000, "00005-00000002.toi"),
        (12, 6, 1.0, 80_000, "00024-00000001.soc"),
        (20, 4, 0.0, 8_000, "00001-00000002.soi"),
        (50, 8, 2.0, 25_000, "00035-00000002.soc"),
    ],
    range(2000, 2032),
)
SECOND_REPORT = Suite(
    [
        (4, 2, 1.0, 50_000, "00024-00000001.soc"),
        (8, 4, 0.5, 15_000, "00001-00000002.soi"),
        (10, 5, 0.0, 20_000, "00002-00000001.toc"),
        (15, 10, 2.0, 50_000, "00005-00000002.toi"),
        (40, 5, 1.0, 20_000, "00009-00000001.soc"),
    ],
    range(5000, 5024),
)


class Cell(NamedTuple):
    setting: str
    kind: str
    n_actions: int
    k: int
    tau: float
    horizon: int
    ballots: str = ""

    def __str__(self):
        actions = Path(self.ballots).stem or f"A = {self.n_actions}"
        k = f", K = {self.k}" if "Bandit" in self.setting else ""
        return (
            f"{self.setting}, {self.kind}, {actions}{k}, tau = {self.tau:g}, T = {self.horizon:,}"
        )


def cells(suite):
    data = os.environ.get("RANKFB_TEST_DATA")
    for setting, kind, (*size, file) in itertools.product(registry.SETTINGS, KINDS, suite.sizes):
        if kind != "ballots":
            yield Cell(setting, kind, *size)
        elif data:
            yield Cell(setting, kind, *size, str(Path(data, "preflib", file)))


@functools.cache
def environment(cell):
    shared = {"k": cell.k, "tau": cell.tau, "horizon": cell.horizon}
    if cell.kind == "game":
        return registry.make(f"RankFB-Game{cell.setting}-v0", n_actions=cell.n_actions, **shared)
    if cell.ballots:
        return registry.make(f"RankFB-{cell.setting}-v0", schedule=cell.ballots, **shared)
    shared |= {"schedule": cell.kind, "n_actions": cell.n_actions}
    return registry.make(f"RankFB-{cell.setting}-v0", **shared)


def regret(env, build, seed):
    """One episode's regret a round, for agents from `build(setting, seed)`."""
    if not hasattr(env, "settings"):
        return play(env, build(env.setting, seed), seed, reuse=True).regret / env.setting.horizon
    seats = enumerate(env.settings.items(), len(env.settings) * seed)
    agents = {player: build(setting, own_seed) for own_seed, (player, setting) in seats}
    return max(play(env, agents, seed).regret.values()) / env.max_cycles


def mean_regret(cell, seeds, name, **options):
    build = functools.partial(rankfb_agents.make, name, **options)
    return np.mean([regret(environment(cell), build, seed) for seed in seeds])


def grid(cell):
    """Each option's values. They run to its natural limits: one round to T, uniform to greedy."""
    rounds = np.unique(np.geomspace(1, cell.horizon, 15).round().astype(int)).tolist()
    axes = {"window": rounds, "eta": (3.0 ** np.arange(-3, 12) / cell.horizon).tolist()}
    if "Bandit" in cell.setting:
        axes["gamma"] = (0.5 ** np.arange(11)).tolist()
    if cell.setting == "AvgBandit":
        axes["block"] = rounds
    return axes


def best_of_paper(cell, seeds):
    """The lowest regret of `paper` on the grid, and the options that give it.

    The search starts twice: at the best of every fourth value of each axis, and beside the default.
    It moves along each axis in turn until no step of one or two values helps. A point that is half
    as bad again as the present one on the first three seeds is not run on the rest.
    """
    axes, env = grid(cell), environment(cell)

    def options(point):
        return {name: axes[name][index] for name, index in zip(axes, point, strict=True)}

    @functools.cache
    def episode(point, seed):
        return regret(env, functools.partial(Paper, **options(point)), seed)

    def loss(point, count=None):
        return max(np.mean([episode(point, seed) for seed in seeds[:count]]), FLOOR)

    def descend(point):
        start = None
        while point != start and loss(point) > FLOOR:
            start = point
            for axis, values in enumerate(axes.values()):
                near = range(max(point[axis] - 2, 0), min(point[axis] + 3, len(values)))
                line = [(*point[:axis], index, *point[axis + 1 :]) for index in near]
                hopeful = [other for other in line if loss(other, 3) < 1.5 * loss(point, 3)]
                point = min([point, *hopeful], key=loss)
        return point

    setting = env.settings["player_0"] if cell.kind == "game" else env.setting
    default = practical_parameters(setting)._asdict()
    best = descend(tuple(np.abs(np.log(np.divide(axes[n], default[n]))).argmin() for n in axes))
    if loss(best) > FLOOR:
        coarse = itertools.product(*(range(2, len(values), 4) for values in axes.values()))
        screened = sorted(coarse, key=lambda point: loss(point, 2))
        best = min(best, descend(min(screened[:4], key=loss)), key=loss)
    return loss(best), options(best)


def summary(label, ratios):
    ratios = np.array(ratios)
    mean, twice = np.exp(np.log(ratios).mean()), np.mean(ratios >= 2)
    return f"| {label} | {len(ratios)} | {mean:.1f}x | {twice:.0%} | {ratios.min():.2f}x |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--development", action="store_true", help="the cells it was designed on")
    parser.add_argument("--cache", help="keep paper's results here; empty it if paper changes")
    arguments = parser.parse_args()
    suites = [DEVELOPMENT] if arguments.development else [FIRST_REPORT, SECOND_REPORT]
    search = joblib.Memory(arguments.cache, verbose=0).cache(best_of_paper)
    ratios = {}
    print("| Cell | paper | tracker | Ratio | paper's point |\n|---|--:|--:|--:|---|")
    for cell, seeds in [(cell, suite.seeds) for suite in suites for cell in cells(suite)]:
        default = max(mean_regret(cell, seeds, "paper"), FLOOR), {}
        theirs, point = min(search(cell, seeds), default, key=lambda entry: entry[0])
        ours = max(mean_regret(cell, seeds, "tracker"), FLOOR)
        if max(theirs, ours) > FLOOR:
            ratios[cell] = theirs / ours
        shown = ", ".join(f"{name} {value:.6g}" for name, value in point.items()) or "default"
        print(
            f"| {cell} | {theirs:.4f} | {ours:.4f} | {theirs / ours:.2f}x | {shown} |", flush=True
        )
    print("\n| Cells | Count | Geometric mean | At least 2x | Worst |\n|---|--:|--:|--:|--:|")
    for label in [*registry.SETTINGS, *KINDS]:
        if group := [ratio for cell, ratio in ratios.items() if label in cell[:2]]:
            print(summary(label, group))
    for suite in suites:
        group = [ratios[cell] for cell in cells(suite) if cell in ratios]
        print(summary(f"seeds {suite.seeds[0]} to {suite.seeds[-1]}", group))
    print(summary("**All**", list(ratios.values())))


if __name__ == "__main__":
    main()
