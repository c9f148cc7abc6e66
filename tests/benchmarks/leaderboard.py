"""`tracker` against the best of the reference agents, each tuned for each cell on other seeds.

    python tests/benchmarks/leaderboard.py [--development] [--cache FILE] [--only TEXT]

The real data come from the folder in RANKFB_TEST_DATA. The manual describes the method.
"""

import argparse
import functools
import itertools
import json
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import rankfb_agents
from benchmarks.cells import CELLS, SCORE_TABLES, environment
from rankfb_agents.paper import practical_parameters
from rankfb_envs import play, registry
from rankfb_envs.writing import atomically

FLOOR = 0.001
TOLERANCE = 1.25


class Seeds(NamedTuple):
    tuning: range
    reported: range


REPORT = Seeds(range(7000, 7012), range(8000, 8192))
DEVELOPMENT = Seeds(range(100, 106), range(24))


def regret(cell, seed, name, options):
    """One episode's regret a round: dynamic where utilities move, and in a game the largest."""
    env, build = environment(cell), functools.partial(rankfb_agents.make, name, **options)
    if cell.is_game:
        agents = {player: build(setting, seed) for player, setting in env.settings.items()}
        return play(env, agents, seed).cce_gap
    result = play(env, build(env.setting, seed), seed)
    return (result.dynamic_regret if cell.moves else result.regret) / cell.horizon


def grids(cell):
    """For each reference, each option's values and the value at which the search starts."""
    env, horizon, bandit = environment(cell), cell.horizon, "Bandit" in cell.setting
    paper = practical_parameters(env.settings["player_0"] if cell.is_game else env.setting)
    rounds = np.unique(np.geomspace(1, horizon, 12).round().astype(int)).tolist()
    rates = (3.0 ** np.arange(-3, 12) / horizon).tolist()
    gammas = (0.4 ** np.arange(10)).tolist()
    axes = {
        "thompson": {
            "drift": ([0, *(0.0001 * 2.5 ** np.arange(9)).tolist()], 0.004 * cell.moves),
            "width": ([0.05, 0.25, 0.5, 0.7, 1, 1.4, 2, 3, 5, 10], 1),
        },
        "elo": {
            "step": ((0.4 ** np.arange(12)).tolist(), 0.03),
            "temperature": ((0.4 ** np.arange(-1, 10)).tolist(), 0.1),
        },
        "borda-exp3": {"eta": (rates, horizon**-0.5), "gamma": (gammas, 0.03)},
        "paper": {"window": (rounds, paper.window), "eta": (rates, paper.eta)},
        "follow-the-leader": {},
    }
    if bandit:
        axes["paper"]["gamma"] = gammas, paper.gamma
    else:
        del axes["borda-exp3"]["gamma"]
    if cell.setting.endswith("AvgBandit"):
        axes["paper"]["block"] = rounds, paper.block
    return axes | ({"fictitious-play": {}} if cell.setting.endswith("AvgFull") else {})


def tune(cell, seeds, name, axes):
    """The options at which no step along one axis or two lowers the mean regret, nor a leap on one.

    A point that is half as bad again as the present one on the first seeds is not run on the rest.
    """
    values = [axis for axis, _ in axes.values()]

    def options(point):
        return {key: axis[index] for key, axis, index in zip(axes, values, point, strict=True)}

    @functools.cache
    def episode(point, seed):
        return regret(cell, seed, name, options(point))

    def loss(point, count=None):
        return max(np.mean([episode(point, seed) for seed in seeds[:count]]), FLOOR)

    def neighbours(point):
        for step in itertools.product((0, 1, -1, 3, -3), repeat=len(point)):
            other = tuple(np.add(point, step).tolist())
            inside = all(0 <= i < len(axis) for i, axis in zip(other, values, strict=True))
            if inside and np.abs(step).sum() <= 3 and np.count_nonzero(step) <= 2:
                yield other

    point = tuple(int(np.abs(np.subtract(*axis)).argmin()) for axis in axes.values())
    start, few = None, len(seeds) // 3
    while point != start and loss(point) > FLOOR:
        hopeful = [
            other for other in neighbours(point) if loss(other, few) < 1.5 * loss(point, few)
        ]
        start, point = (
            point,
            min([point, *sorted(hopeful, key=lambda p: loss(p, few))[:4]], key=loss),
        )
    return options(point)


def references(cell, seeds):
    """Each reference's options, and its regret on each reported seed."""
    chosen = [(name, tune(cell, seeds.tuning, name, axes)) for name, axes in grids(cell).items()]
    return [
        [name, options, [regret(cell, seed, name, options) for seed in seeds.reported]]
        for name, options in [("thompson", {}), *chosen]
    ]


def cached_references(cell, seeds, path):
    def read():
        return json.loads(path.read_text()) if path and path.exists() else {}

    key = f"{cell}; {seeds}"
    if found := read().get(key):
        return found
    found = references(cell, seeds)
    if path:
        with atomically(path) as file:
            json.dump(read() | {key: found}, file)
    return found


class Score(NamedTuple):
    ratio: float  # the best reference's regret over the agent's
    untuned: float  # the same for `thompson` with its defaults
    worse: bool  # by more than TOLERANCE, beyond two standard errors


def score(cell, ours, rivals):
    """Print a cell's row, and return its score."""

    def mean(regrets):
        return max(np.mean(regrets), FLOOR)

    name, options, best = min(rivals, key=lambda rival: mean(rival[2]))
    excess = np.subtract(ours, TOLERANCE * np.array(best))
    error = excess.std(ddof=1) / len(excess) ** 0.5
    worse = mean(ours) - TOLERANCE * mean(best) > 2 * error
    result = Score(mean(best) / mean(ours), mean(rivals[0][2]) / mean(ours), worse)
    point = " ".join([name, *(f"{key}={value:.3g}" for key, value in options.items())])
    figures = f"{mean(ours):.4f} | {mean(best):.4f} | {result.ratio:.2f}x{' (worse)' * int(worse)}"
    print(f"| {cell} | {figures} | {result.untuned:.2f}x | {point} |", flush=True)
    return result


def summarise(scores):
    groups = {name: lambda cell, name=name: cell.setting == name for name in registry.SETTINGS} | {
        "Games": lambda cell: cell.is_game,
        "Steady utilities": lambda cell: not (cell.is_game or cell.moves),
        "Moving utilities": lambda cell: cell.moves,
        "Feedback options": lambda cell: cell.options,
        "Real data": lambda cell: cell.is_real,
        "Real score tables": lambda cell: cell.utilities in SCORE_TABLES,
        "**All**": lambda cell: True,
    }
    print(f"\n| Cells | Count | Ratio | Lowest | Over {TOLERANCE}x worse | Untuned `thompson` |")
    print("|---|--:|--:|--:|--:|--:|")
    for label, holds in groups.items():
        if group := [entry for cell, entry in scores.items() if holds(cell)]:
            ratios, untuned, worse = zip(*group, strict=True)
            ratio, plain = np.exp(np.log([ratios, untuned]).mean(axis=1))
            figures = f"{ratio:.2f}x | {min(ratios):.2f}x | {sum(worse)} | {plain:.2f}x"
            print(f"| {label} | {len(group)} | {figures} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--development", action="store_true", help="cells and seeds to design on")
    parser.add_argument("--cache", type=Path, help="keeps the references; delete it if they change")
    parser.add_argument("--only", default="", help="only the cells whose name has this text")
    parser.add_argument("--agent", default="tracker")
    arguments = parser.parse_args()
    seeds = DEVELOPMENT if arguments.development else REPORT
    cells = [cell.for_development() if arguments.development else cell for cell in CELLS]
    print(f"| Cell | `{arguments.agent}` | Best reference | Ratio | Untuned `thompson` | Which |")
    print("|---|--:|--:|--:|--:|---|")
    scores = {}
    for cell in [cell for cell in cells if arguments.only in str(cell)]:
        ours = [regret(cell, seed, arguments.agent, {}) for seed in seeds.reported]
        scores[cell] = score(cell, ours, cached_references(cell, seeds, arguments.cache))
    summarise(scores)


if __name__ == "__main__":
    main()
