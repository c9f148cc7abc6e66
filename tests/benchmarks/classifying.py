"""Classifying a partial monitoring game at the size limit, 100 actions by 1,024 outcomes."""

import numpy as np

from benchmarks.timing import Row, fastest
from rankfb_envs.partial_monitoring import Game, Geometry, classify

SHAPE = 100, 1_024


def rows():
    rng = np.random.default_rng(0)
    line = np.linspace(0, SHAPE[1], SHAPE[0])[:, None]
    losses = {
        "random losses": rng.random(SHAPE),
        "distances on a line (a program for each pair)": abs(line - np.arange(SHAPE[1])),
    }
    for name, loss in losses.items():
        game = Game(loss, rng.integers(20, size=SHAPE))
        (seconds,) = fastest(lambda game=game: classify(Geometry(game)), repeats=1, warm_up=False)
        yield Row(f"Classify, {name}", "game", seconds)
