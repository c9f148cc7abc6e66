"""Seeded properties of the features, on random settings. CI also runs these with bounds checks."""

import numpy as np
import pytest

from rankfb_envs import play, registry
from rankfb_envs.sb3 import FromRankings
from rankfb_envs.sb3.policy_agent import Dense, PolicyAgent
from support import Stepped, random_actions


@pytest.mark.parametrize("seed", range(100))
def test_a_random_episode(seed):
    rng = np.random.default_rng(seed)
    name = [*registry.SETTINGS, "Contextual"][seed % 5]
    choices = {
        "n_actions": [1, 2, 5, 20],
        "k": [1, 2, 18],
        "tau": [0, 0.5, 1e300],
        "top": [None, 1, 3],
        "ties": [0, 0.3, 1e6],
        "delay": [0, 1, 7, 99],
        "rank_all": [False, name == "AvgBandit"],
    }
    if name == "Contextual":
        linear = [{"name": "linear", "n_features": n, "availability": 0.5} for n in (1, 9)]
        choices["schedule"] = [*linear, "walk"]
    options = {key: values[rng.integers(len(values))] for key, values in choices.items()}
    env = registry.make(f"RankFB-{name}-v0", horizon=40, **options)
    wrapped = FromRankings(env)
    assert wrapped.reset(seed=seed)[0] in wrapped.observation_space
    for action in random_actions(env, 40, seed):
        features, reward, *_ = wrapped.step(action)
        assert features in wrapped.observation_space
        assert abs(reward) <= 1 + 1e-9

    outputs = options["n_actions"] * (options["k"] if env.setting.bandit else 1)
    network = [Dense(rng.normal(size=(len(features), outputs)), np.zeros(outputs))]
    first, second = (PolicyAgent(env.setting, seed, network, False) for _ in range(2))
    compiled, stepped = play(env, first, seed), play(env, Stepped(second), seed)
    assert np.array_equal(compiled.regret_curve, stepped.regret_curve)
