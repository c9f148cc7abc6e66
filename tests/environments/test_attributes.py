"""What is set on an environment from outside takes effect, or is refused."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

from rankfb_envs import InputError, registry
from support import random_actions, transcript

ID = "RankFB-InstBandit-v0"
MAKERS = {
    "make": gym.make,
    "native": lambda env_id, **options: gym.make_vec(env_id, 2, **options),
    "sync": lambda env_id, **options: gym.make_vec(env_id, 2, "sync", **options),
}


@pytest.mark.parametrize("maker", MAKERS)
@pytest.mark.parametrize("env_id", registry.GYMNASIUM_IDS)
def test_a_time_limit_that_would_hide_the_reward_is_refused(env_id, maker):
    with pytest.raises(InputError, match="use horizon=200"):
        MAKERS[maker](env_id, max_episode_steps=200)


@pytest.mark.parametrize("maker", MAKERS)
@pytest.mark.parametrize("steps", [-1, 3, 50])
def test_a_time_limit_that_cuts_nothing_still_pays(maker, steps):
    env = MAKERS[maker](ID, horizon=3, schedule=[0.5, 0.5], max_episode_steps=steps)
    env.reset(seed=0)
    assert np.ravel(transcript(env, random_actions(env, 3))[-1][1])[0] == pytest.approx(1.5)


@pytest.mark.parametrize("name", ["horizon", "tau", "k", "schedule", "reveal", "setting"])
def test_an_option_cannot_be_assigned(name):
    with pytest.raises(AttributeError, match=f"{name} cannot be changed"):
        setattr(gym.make(ID).unwrapped, name, 5)
    with pytest.raises(AttributeError, match=f"{name} cannot be changed"):
        gym.make_vec(ID, 2).set_attr(name, 5)
    with pytest.raises(AttributeError, match=f"{name} cannot be changed"):
        setattr(gym.make_vec(ID, 2).unwrapped, name, 5)


def test_the_render_mode_can_be_assigned():
    env = gym.make(ID)
    env.reset()
    env.render_mode = "ansi"
    assert "no feedback yet" in env.render()
    with pytest.raises(InputError, match="render_mode"):
        env.render_mode = "text"


def test_an_assigned_generator_seeds_the_episode():
    def episode(seed):
        env = gym.make(ID, horizon=20)
        env.np_random = np.random.default_rng(seed)
        env.reset()
        return transcript(env, random_actions(env, 20))

    assert episode(1) == episode(1) != episode(2)


@pytest.mark.parametrize("env_id", registry.GYMNASIUM_IDS)
def test_a_spec_goes_through_json(env_id):
    spec = EnvSpec.from_json(gym.make(env_id, horizon=7).spec.to_json())
    assert gym.make(spec).setting.horizon == gym.make_vec(spec, 2).setting.horizon == 7


def test_copies_have_their_own_seeds_and_attributes():
    native, sync = MAKERS["native"](ID), MAKERS["sync"](ID)
    for envs in (native, sync):
        envs.reset(seed=4)
        envs.set_attr("label", ["left", "right"])
    assert native.np_random_seed == sync.np_random_seed == (4, 5)
    assert [rng.random() for rng in native.np_random] == [rng.random() for rng in sync.np_random]
    assert native.get_attr("label") == ("left", "right")


def test_a_time_limit_in_the_spec_is_refused_too():
    spec = replace(gym.spec(ID), max_episode_steps=200)
    with pytest.raises(InputError, match="use horizon=200"):
        gym.make(spec)
    assert gym.make(spec, max_episode_steps=-1).setting.horizon == 10_000


def test_a_vector_environment_takes_a_render_mode_but_no_other_option():
    envs = gym.make_vec(ID, 2)
    envs.reset()
    envs.render_mode = "ansi"
    assert all("no feedback yet" in frame for frame in envs.render())
    for name in ("threads", "autoreset_mode", "num_envs"):
        with pytest.raises(AttributeError, match=f"{name} cannot be changed"):
            setattr(envs, name, 1)


def test_each_copy_has_a_running_dynamic_regret():
    envs = gym.make_vec(ID, 2, k=1, schedule=[[1, 0], [0, 0.5], [0, 0]])
    envs.reset(seed=0)
    for _ in range(2):
        envs.step([[0], [1]])
    assert (envs.regret.tolist(), envs.dynamic_regret.tolist()) == ([0, 0.5], [0.5, 1])
