"""`RankFB-PartialMonitoring-v0`. What every id promises is tested with the other environments."""

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rankfb_envs import InputError
from support import transcript


def make(**options):
    return gym.make("RankFB-PartialMonitoring-v0", **options)


def test_a_worked_episode_of_pricing():
    env = make(game="pricing", outcomes=["value 3", "value 1", "value 2", "value 2"], reveal=True)
    assert env.reset(seed=0) == (2, {})
    steps = transcript(env, [2, 1, 0, 2])
    assert [step[0] for step in steps] == [1, 0, 1, 0]
    assert [step[1] for step in steps] == pytest.approx([3, 0, 1, 0])
    assert [step[2] for step in steps] == [False, False, False, True]
    assert steps[-1][4]["regret"] == pytest.approx(6 - 4)  # price 2 sells three times
    assert "pseudo_regret" not in steps[-1][4]


def test_a_sequence_from_a_file_starts_again(tmp_path):
    (tmp_path / "outcomes.csv").write_text("outcome\n0\n1\n2\n")
    env = make(game="full-information", outcomes=tmp_path / "outcomes.csv", horizon=5)
    env.reset()
    steps = transcript(env, [0] * 5)
    assert [step[0] for step in steps] == [0, 1, 2, 0, 1]
    assert steps[-1][1] == -3


@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
def test_a_sequence_may_be_longer_than_the_limit_on_actions(tmp_path, shape):
    np.save(tmp_path / "outcomes.npy", np.ones(200_001, int).reshape(shape))
    assert make(outcomes=tmp_path / "outcomes.npy").unwrapped.setting.horizon == 200_001


@pytest.mark.parametrize("kind", [tuple, np.array, pd.Series])
def test_names_may_come_in_any_kind_of_list(kind):
    env = make(outcomes=kind(["good", "rotten", "good"]))
    env.reset()
    assert [step[0] for step in transcript(env, [1] * 3)] == [2, 1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [("a,b\n0,1\n1,1\n", "x.csv: must hold one row or"), ("round\n0\n1\n", "no column of")],
)
def test_a_file_that_is_not_one_list_is_refused(tmp_path, text, message):
    (tmp_path / "x.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        make(outcomes=tmp_path / "x.csv")


def test_outcomes_follow_the_law():
    env = make(game={"name": "full-information", "size": 4}, law=[0.2, 0, 0.5, 0.3], horizon=5_000)
    env.reset(seed=0)
    steps = transcript(env, [0] * 5_000)
    counts = np.bincount([step[0] for step in steps])
    assert counts[1] == 0
    assert stats.chisquare(counts[[0, 2, 3]], [1_000, 2_500, 1_500]).pvalue > 0.001
    assert steps[-1][4]["pseudo_regret"] == pytest.approx(0.3 * 5_000)


def test_the_default_law_is_uniform_on_the_simplex():
    env, gaps = make(horizon=1), []
    for seed in range(600):
        env.reset(seed=seed)
        gaps.append(env.step(0)[4]["pseudo_regret"])  # max(0, 2 q - 1)
    assert stats.kstest([gap for gap in gaps if gap > 0], "uniform").pvalue > 0.001


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"law": [0.5, 0.6]}, "sum to 1"),
        ({"law": [1.5, -0.5]}, "probabilities"),
        ({"law": [1]}, "2 outcomes"),
        ({"law": [1, 0], "outcomes": [0]}, "give one"),
        ({"outcomes": [0.1, 0.9]}, "use law"),
        ({"outcomes": [0, 2]}, "0 to 1, not 2"),
        ({"outcomes": [-1]}, "not -1"),
        ({"outcomes": []}, "one list"),
        ({"outcomes": 1}, "one list"),
        ({"outcomes": ["god"]}, "Did you mean 'good'"),
        ({"n_actions": 3}, "the game has 2"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        make(**options)
