"""Seeded properties of every feedback option at once, on random sizes."""

import gymnasium as gym
import numpy as np
import pytest

import rankfb_agents
from rankfb_envs import registry
from rankfb_envs.schedules import Linear
from support import plain, random_actions, transcript


def random_case(seed):
    rng = np.random.default_rng(seed)
    name = [*registry.SETTINGS, "Contextual"][seed % 5]

    def pick(*values):
        return values[rng.integers(len(values))]

    options = {
        "n_actions": pick(1, 2, 5, 16, 17, 60),
        "k": pick(1, 2, 6, 16, 17, 40),
        "tau": pick(0, 1e-300, 1, 1e300),
        "top": pick(None, 1, 3, 100),
        "ties": pick(0, 1e-9, 0.3, 1e100),
        "delay": pick(0, 1, 4),
        "noise": pick("gumbel", "normal"),
        "position_bias": 0 if "Full" in name else pick(0, -0.5, 1e100),
        "schedule": pick("stationary", "switch", Linear(pick(1, 4))),
    }
    if name == "Contextual":
        options["schedule"] = Linear(pick(1, 4), pick(0.1, 1))
    return f"RankFB-{name}-v0", options | {"horizon": 25}


@pytest.mark.parametrize("seed", range(120))
def test_every_observation_is_well_formed(seed):
    env_id, options = random_case(seed)
    env = gym.make(env_id, **options)
    setting, agent = env.setting, rankfb_agents.make("uniform", env.setting)
    env.reset(seed=seed)
    actions = random_actions(env, 25)
    for t, action in enumerate(actions):
        observation, *_, info = env.step(action)
        assert observation in env.observation_space
        agent.observe(observation)
        ranking = observation["ranking"] if setting.n_features else observation
        ids, places = np.split(ranking, [setting.ranking_length])
        if t >= setting.delay:
            ranked = actions[t - setting.delay] if setting.bandit else range(setting.n_actions)
            assert sorted(ids) == sorted(ranked)
            told = list(zip(places, ids, strict=False))
            assert told == sorted(told)
    assert info["dynamic_regret"] >= max(info["regret"], 0) - 1e-9


@pytest.mark.parametrize("seed", range(20))
def test_native_copies_equal_single_ones(seed):
    env_id, options = random_case(seed)
    native = gym.make_vec(env_id, 3, threads=1 + seed % 2, **options)
    sync = gym.make_vec(env_id, 3, "sync", **options)
    assert plain(native.reset(seed=seed)) == plain(sync.reset(seed=seed))
    actions = random_actions(native, 30)
    assert transcript(native, actions) == transcript(sync, actions)
