"""`RankFB-Dueling-v0`. What every id promises is tested with the other environments."""

import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import rankfb_agents
from rankfb_envs import InputError, play, schedules
from rankfb_envs.partial_monitoring import resolve
from support import transcript


def make(**options):
    return gym.make("RankFB-Dueling-v0", **options)


def test_binary_gains_give_the_papers_matrices():
    game = resolve("dueling")
    env = make(schedule=[list(map(int, name)) for name in game.outcomes], reveal=True)
    for name, codes, gains in zip(game.actions, game.codes, game.gain, strict=True):
        pair = [int(arm) - 1 for arm in name]
        for action, results in [(pair, codes), (pair[::-1], 2 - codes)]:
            assert env.reset() == (3, {})
            steps = transcript(env, [action] * 16)
            assert [step[0] for step in steps] == results.tolist()
            assert [step[1] for step in steps] == gains.tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"means": [0.75, 0.25, 0.5]},
        {"schedule": [0.75, 0.25, 0.5]},
        {"schedule": [0.5, -0.5, 0.0]},
        {"schedule": [4, 2, 1, 5]},
        {"schedule": schedules.Function(lambda t: [0.75, 0.25], 0, 1), "n_actions": 2},
    ],
)
def test_arms_score_independently(options):
    env = make(horizon=3_200, **options)
    env.reset(seed=0)
    counts = np.bincount([step[0] for step in transcript(env, [[0, 1]] * 3_200)])
    assert stats.chisquare(counts, [200, 1_200, 1_800]).pvalue > 0.001


def test_an_arm_ties_with_itself():
    env = make(schedule=[0.5, 0.5])
    env.reset(seed=0)
    assert {step[0] for step in transcript(env, [[1, 1]] * 50)} == {1}


def test_means_give_realised_gains_and_a_pseudo_regret():
    env = make(means=[0.2, 0.5, 0.8], horizon=100, reveal=True)
    env.reset(seed=0)
    for observation, reward, _, _, info in transcript(env, [[0, 1]] * 100):
        first, second, _ = info["utility"]
        assert {first, second} <= {0, 1}
        assert (observation - 1, reward) == (first - second, (first + second) / 2)
    assert info["pseudo_regret"] == pytest.approx(45)


def test_a_thousand_arms_are_learned():
    env = make(means=[0.1] * 999 + [0.9], horizon=30_000)
    agent = rankfb_agents.make("versatile-db", env.unwrapped.setting, 0)
    assert play(env, agent).late_play[-1] > 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"means": [0.5, 1.5]}, r"in \[0, 1\]"),
        ({"means": [[0.5, 0.5]]}, "for each arm"),
        ({"means": [0.5]}, "at least 2"),
        ({"means": [0.5, 0.5], "n_actions": 3}, "has 2"),
        ({"means": [0.5, 0.5], "schedule": "walk"}, "give one"),
        ({"mean": [0.5, 0.5]}, "Did you mean 'means'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        make(**options)


def test_the_environments_load_no_solver():
    code = (
        "import sys, rankfb_envs.envs.dueling, rankfb_envs.envs.monitoring;"
        "sys.exit('scipy.optimize' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
