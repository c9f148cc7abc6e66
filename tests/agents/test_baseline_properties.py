"""Seeded properties of the baselines' kernels. CI also runs these with bounds checks on."""

import numpy as np
import pytest

import rankfb_agents
from rankfb_envs import play, registry
from support import COPIERS, Stepped

AGENTS = ["thompson", "elo", "borda-exp3", "paper", "follow-the-leader"]


def random_options(rng):
    return {
        "n_actions": int(rng.choice([2, 3, 16, 17, 40])),
        "k": int(rng.choice([1, 2, 5, 17])),
        "tau": float(rng.choice([0, 0.05, 1, 1e300])),
        "horizon": int(rng.choice([1, 3, 120])),
        "top": [None, None, 1, 2][rng.integers(4)],
        "ties": float(rng.choice([0, 0, 0.3, 50])),
        "delay": int(rng.choice([0, 0, 1, 7])),
    }


def assert_steps_equal_compiled_play(env, agent, seed):
    twin = COPIERS["pickle"](agent)
    compiled = play(env, agent, seed)
    stepped = play(env, Stepped(twin), seed)
    assert (compiled.compiled, stepped.compiled) == (True, False)
    assert np.array_equal(compiled.regret_curve, stepped.regret_curve)
    assert not any(np.isnan(v).any() for v in vars(agent).values() if isinstance(v, np.ndarray))


@pytest.mark.parametrize("seed", range(120))
def test_a_random_episode(seed):
    rng = np.random.default_rng(seed)
    setting, name = registry.SETTINGS[seed % 4], AGENTS[seed // 4 % 5]
    rank_all = setting == "AvgBandit" and seed % 3 == 0
    env = registry.make(f"RankFB-{setting}-v0", rank_all=rank_all, **random_options(rng))
    options = {"window": 5, "block": 3} if name == "paper" else {}
    assert_steps_equal_compiled_play(
        env, rankfb_agents.make(name, env.setting, seed, **options), seed
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_random_contextual_episode(seed):
    env = registry.make("RankFB-Contextual-v0", **random_options(np.random.default_rng(seed)))
    agent = rankfb_agents.make("colstim", env.setting, seed, explore=seed % 3)
    assert_steps_equal_compiled_play(env, agent, seed)
