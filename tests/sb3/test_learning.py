"""Short training runs that must learn: the manual's example, and self-play through SuperSuit."""

import importlib.util
from pathlib import Path

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
import supersuit
from stable_baselines3.common.utils import set_random_seed

from rankfb_envs import play
from rankfb_envs.sb3 import GameFromRankings, saved_agent


@pytest.fixture(scope="module")
def example():
    path = Path(__file__).parents[2] / "docs" / "examples" / "train_ppo.py"
    spec = importlib.util.spec_from_file_location("train_ppo", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize(
    ("name", "steps", "options"),
    [
        ("InstFull", 60_000, {"top": 1, "ties": 0.1, "delay": 2}),
        ("InstBandit", 160_000, {}),
        ("Contextual", 160_000, {"tau": 0.3, "schedule": {"name": "linear", "availability": 0.8}}),
    ],
)
def test_ppo_halves_uniform_plays_regret_on_unseen_instances(
    name, steps, options, example, tmp_path
):
    env_id, options = f"RankFB-{name}-v0", {"n_actions": 4, "k": 3, "horizon": 100} | options
    example.train(env_id, steps, **options).save(tmp_path / "model.zip")
    env = gym.make(env_id, **options)
    trained = example.regrets(env, saved_agent(tmp_path / "model.zip")).mean()
    uniform = example.regrets(env, example.uniform).mean()
    print(f"{trained / uniform:.2f} of uniform play's regret")
    assert trained < uniform / 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "steps", "share"), [("InstFull", 60_000, 0.5), ("InstBandit", 200_000, 0.8)]
)
def test_self_play_through_supersuit_narrows_the_gap(name, steps, share, example, tmp_path):
    game = pettingzoo.make("parallel", f"RankFB-Game{name}-v0", n_actions=3, k=3, max_cycles=100)
    players = supersuit.pettingzoo_env_to_vec_env_v1(GameFromRankings(game))
    envs = supersuit.concat_vec_envs_v1(players, 32, base_class="stable_baselines3")
    envs.venv.reset(seed=0)
    set_random_seed(0)
    model = example.make_model(envs, n_steps=32).learn(steps)
    model.save(tmp_path / "model.zip")

    def gap(build):
        def one(seed):
            settings = enumerate(game.settings.items())
            agents = {player: build(own, 2 * seed + index) for index, (player, own) in settings}
            return play(game, agents, seed).cce_gap

        return np.mean([one(seed) for seed in example.UNSEEN_SEEDS])

    trained, uniform = gap(saved_agent(tmp_path / "model.zip")), gap(example.uniform)
    print(f"{trained / uniform:.2f} of uniform play's gap")
    assert trained < share * uniform
