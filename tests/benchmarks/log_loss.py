"""`Recommender`'s log loss on real logs, each decisive pair predicted before it is seen.

    python tests/benchmarks/log_loss.py

The logs are in the folder that RANKFB_TEST_DATA names. A ranking is a list of groups that tie.
"""

import importlib.util
import itertools
import math
import os
from collections import defaultdict
from pathlib import Path

import pandas as pd

from rankfb_agents import Recommender

K_FACTORS = [0.05 * 1.25**power for power in range(16)]  # in log-weights


def duels(firsts, seconds, signs):
    pairs = zip(firsts, seconds, signs, strict=True)
    return [[(a,), (b,)] if s > 0 else [(b,), (a,)] if s < 0 else [(a, b)] for a, b, s in pairs]


def read(name):
    table = pd.read_csv(Path(os.environ["RANKFB_TEST_DATA"], "real", f"{name.split(',')[0]}.csv"))
    if name == "llmfao":
        return duels(table.left, table.right, table.winner.map({"left": 1, "tie": 0, "right": -1}))
    if name == "football":
        return duels(table.home_team, table.away_team, table.home_score - table.away_score)
    table = table.drop_duplicates(["race", "driver"])
    if name == "f1, finishers":
        table = table[table.position.astype(str).str.isdigit()]
    return [list(zip(race.driver)) for _, race in table.groupby("race")]


def decisive(ranking):
    for better, worse in itertools.combinations(ranking, 2):
        yield from itertools.product(better, worse)


def log_loss(model, rankings):
    total = count = 0
    for ranking in rankings:
        for pair in decisive(ranking):
            total, count = total - math.log(max(model.chance(*pair), 1e-12)), count + 1
        model.record(ranking)
    return total / count


def recommender(rankings):
    return Recommender(
        sorted({name for ranking in rankings for group in ranking for name in group})
    )


class Elo:
    """A ranking is a round robin, and a tie is half a win."""

    def __init__(self, factor):
        self.factor, self.ratings = factor, defaultdict(float)

    def chance(self, first, second):
        return 1 / (1 + math.exp(self.ratings[second] - self.ratings[first]))

    def record(self, ranking):
        results = [(pair, 1) for pair in decisive(ranking)]
        results += [(pair, 0.5) for group in ranking for pair in itertools.combinations(group, 2)]
        step = self.factor / max(sum(map(len, ranking)) - 1, 1)
        for (first, second), surprise in [(p, won - self.chance(*p)) for p, won in results]:
            self.ratings[first] += step * surprise
            self.ratings[second] -= step * surprise


class OpenSkill:
    def __init__(self):
        self.model = importlib.import_module("openskill.models").PlackettLuce()
        self.teams = defaultdict(lambda: [self.model.rating()])

    def chance(self, first, second):
        return self.model.predict_win([self.teams[first], self.teams[second]])[0]

    def record(self, ranking):
        places = {name: place for place, group in enumerate(ranking) for name in group}
        teams = self.model.rate([self.teams[name] for name in places], list(places.values()))
        self.teams.update(zip(places, teams, strict=True))


if __name__ == "__main__":
    print("| Log | `Recommender` | Elo at its best K | openskill |\n|---|--:|--:|--:|")
    for name in ("llmfao", "football", "f1", "f1, finishers"):
        log = read(name)
        losses = [log_loss(recommender(log), log), min(log_loss(Elo(k), log) for k in K_FACTORS)]
        losses += [log_loss(OpenSkill(), log)] if importlib.util.find_spec("openskill") else []
        print(f"| {name} | {' | '.join(f'{loss:.4f}' for loss in losses)} |", flush=True)
