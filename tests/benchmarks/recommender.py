"""`Recommender` in memory against openskill's `rate`, at large sizes, and with a file."""

import importlib.util
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import Row, fastest
from rankfb_agents import Recommender
from rankfb_agents.recommender.journal import Journal

ROUNDS = 2_000
STORED = 1_000_000


def names(count):
    return [f"item {index}" for index in range(count)]


def recording(length):
    items, rng = names(100), np.random.default_rng(0)
    rankings = [[items[i] for i in rng.permutation(100)[:length]] for _ in range(ROUNDS)]
    menu = Recommender(items)
    jobs = [lambda: [menu.record(ranking) for ranking in rankings]]
    if importlib.util.find_spec("openskill"):
        model = importlib.import_module("openskill.models").PlackettLuce()
        teams = {name: [model.rating()] for name in items}
        matches = [[teams[name] for name in ranking] for ranking in rankings]
        jobs.append(lambda: [model.rate(match) for match in matches])
    ours, *theirs = (seconds / ROUNDS for seconds in fastest(*jobs, repeats=3))
    return Row(f"`record`, {length} names", "ranking", ours, "openskill", *theirs)


def serving(menu, rounds):
    def job():
        for _ in range(rounds):
            menu.record(sorted(menu.propose(5)))

    return job


def filled(path, items):
    """A file of `STORED` pairs, written in one transaction."""
    Recommender(items, path).close()
    journal = Journal(path, None)
    pairs = np.random.default_rng(0).integers(len(items) // 2, size=(STORED, 2)).tolist()
    with journal.writing():
        for position, (first, second) in enumerate(pairs, 3):
            ranking = [[items[2 * first]], [items[2 * second + 1]]]
            journal.append(position, {"ranking": ranking, "rest": []})
    journal.close()
    return Recommender(path=path, seed=0)


def rows():
    yield from map(recording, (2, 10))
    rounds = 20_000
    jobs = [serving(Recommender(names(count), seed=0), rounds) for count in (100_000, 10)]
    large, small = (seconds / rounds for seconds in fastest(*jobs, repeats=2))
    yield Row("`propose` and `record`, 100,000 items", "round", large, "10 items", small)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "menu.db")
        with filled(path, names(10_000)) as menu:
            case = "a file of 10,000 items and a million rankings"
            seconds = fastest(serving(menu, 300), repeats=2)[0] / 300
            yield Row(f"`propose` and `record`, {case}", "round", seconds)
        opening = fastest(lambda: Recommender(path=path).close(), repeats=2)[0]
        yield Row("Opening that file", "call", opening)
