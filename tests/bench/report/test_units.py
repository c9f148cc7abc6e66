"""Rounding error is never taken for regret, nor regret for rounding error, in any units."""

import copy
import csv
import dataclasses

import numpy as np
import pytest

from bench.helpers import SAMPLE
from rankfb_envs import bench

ROUNDS = np.array([1, 10, 2000])


def task_with(first, uniform, options=None, **info):
    """The sample's first task, on which two agents have these regrets a round on both seeds."""
    sample = bench.read_results(SAMPLE)
    manifest = copy.deepcopy(sample.manifest)
    manifest["suite"]["tasks"][1:] = []
    manifest["suite"]["tasks"][0]["options"] = options or {}
    rates = {"First": first, "uniform": uniform}
    runs = [
        dataclasses.replace(run, rounds=ROUNDS, curve=rates[run.agent] * ROUNDS, info=info)
        for run in sample.runs
        if run.task == "Constant" and run.agent in rates
    ]
    return dataclasses.replace(sample, manifest=manifest, runs=runs)


def test_uniform_plays_rounding_error_in_a_cyclic_game_gives_no_score():
    summary = bench.summarise(task_with(11333.1, 5.68e-12))  # as payoffs up to 700,000 gave
    assert summary.unscored == ["Constant"]
    assert summary.cells["Constant", "uniform"].regret == (0, 0, 0)
    assert summary.cells["Constant", "uniform"].exponent is None
    assert summary.improvement["uniform", "First"].value == 1


@pytest.mark.parametrize(
    ("error", "evidence"),
    [
        (1.4e-16, {}),
        (3.4e-12, {"variation": 1.5e8}),
        (3.4e-12, {"options": {"game": [[[3e5, 7e5], [3e5, 7e5]], [[3e5, 3e5], [7e5, 7e5]]]}}),
        (1e-4, {"scale": 1e12}),
    ],
)
def test_agents_tie_where_every_action_pays_the_same(error, evidence):
    summary = bench.summarise(task_with(-error, error, **evidence))
    assert summary.improvement["First", "uniform"] == (0.5, 0.5, 0.5)
    assert summary.unscored == ["Constant"]


@pytest.mark.parametrize("unit", [1e-10, 1e-3, 1, 1e6, 1e100])
def test_scores_and_ties_do_not_depend_on_the_units(unit):
    close = bench.summarise(task_with(0.2999 * unit, 0.3 * unit))
    assert close.improvement["First", "uniform"].value == 1
    assert close.cells["Constant", "First"].score.value == pytest.approx(1 / 3000)
    equal = bench.summarise(task_with(0.3 * unit, (0.1 + 0.2) * unit))
    assert equal.improvement["First", "uniform"].value == 0.5


def test_a_run_names_all_the_options_of_its_task(tmp_path):
    bench.write_report(task_with(0.1, 0.2, {"tau": 0.5, "k": 3}), tmp_path)
    with (tmp_path / "runs.csv").open(encoding="utf-8") as file:
        assert {row["options"] for row in csv.DictReader(file)} == {"k=3 tau=0.5"}
