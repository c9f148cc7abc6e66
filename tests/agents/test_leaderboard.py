"""The leaderboard's method."""

import numpy as np
import pytest

from benchmarks import leaderboard
from benchmarks.cells import CELLS


def test_the_cells_keep_their_shares_and_apart_from_development():
    assert 3 * sum(cell.is_real for cell in CELLS) >= len(CELLS)
    assert 4 * sum(bool(cell.options) for cell in CELLS) >= len(CELLS)
    assert len({*map(str, CELLS), *(str(cell.for_development()) for cell in CELLS)}) == 96
    report = leaderboard.REPORT
    seeds = [*report.tuning, *report.reported, *leaderboard.DEVELOPMENT.reported]
    assert len(set(seeds)) == len(seeds)


def test_tuning_follows_a_slanting_valley(monkeypatch):
    def regret(cell, seed, name, options):
        return 1 + 9 * (options["x"] - options["y"]) ** 2 + (options["x"] - 7) ** 2

    monkeypatch.setattr(leaderboard, "regret", regret)
    axes = {"x": (range(10), 1), "y": (range(10), 1)}
    assert leaderboard.tune(CELLS[0], range(6), "any", axes) == {"x": 7, "y": 7}


def test_one_unlucky_run_does_not_make_a_cell_worse():
    rivals = [["thompson", {}, [0.3] * 48], ["elo", {}, [0.1] * 48]]
    unlucky = leaderboard.score(CELLS[0], [0.1] * 47 + [4.9], rivals)
    assert unlucky == pytest.approx((0.5, 1.5, False))
    assert leaderboard.score(CELLS[0], np.linspace(0.13, 0.15, 48), rivals).worse
