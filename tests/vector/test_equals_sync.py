"""The native vector environment beside Gymnasium's `SyncVectorEnv`, step for step."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

from rankfb_envs import registry, schedules
from rankfb_envs.envs.vector import NativeVectorEnv

COPIES, HORIZON = 4, 5
EVERY_MODE = pytest.mark.parametrize("mode", AutoresetMode, ids=lambda mode: mode.value)
TABLE = np.random.default_rng(0).normal(size=(7, 4)) * 5


def reacting(t, rng, played):
    return rng.uniform(-0.5, 0.5, len(played)) - played / 2


def pair(env_id, mode=AutoresetMode.NEXT_STEP, **options):
    options = {"horizon": HORIZON} | options
    native = gym.make_vec(env_id, COPIES, autoreset_mode=mode, **options)
    assert isinstance(native, NativeVectorEnv)
    return native, gym.make_vec(env_id, COPIES, "sync", {"autoreset_mode": mode}, **options)


def same(both, call):
    """Make one call on each, and compare types, dtypes, keys and values exactly."""
    ours, theirs = map(call, both)
    assert data_equivalence(ours, theirs, exact=True), (ours, theirs)
    return ours


def reset_some(both, mask, seed=None):
    same(both, lambda envs: envs.reset(seed=seed, options={"reset_mask": np.array(mask, bool)}))


def play_staggered(both, mode):
    """Several episodes, with resets that put the copies out of step with each other."""
    same(both, lambda envs: envs.reset(seed=3))
    both[0].action_space.seed(0)
    endings = 0
    for step in range(5 * HORIZON):
        actions = both[0].action_space.sample()
        terminated = same(both, lambda envs, actions=actions: envs.step(actions))[2]
        endings += terminated.sum()
        if mode is AutoresetMode.DISABLED and terminated.any():
            reset_some(both, terminated)
        if step == HORIZON + 1:
            reset_some(both, [1, 0, 0, 1], seed=[11, 12, 13, None])
        if step == 2 * HORIZON + 1:
            reset_some(both, [0, 1, 0, 1], seed=40)
        same(both, lambda envs: envs.get_attr("regret"))
        assert tuple(both[0].regret) == both[1].get_attr("regret")
    assert endings >= 3 * COPIES


@EVERY_MODE
@pytest.mark.parametrize("reveal", [False, True])
@pytest.mark.parametrize("env_id", registry.GYMNASIUM_IDS)
def test_every_id(env_id, reveal, mode):
    both = native, sync = pair(env_id, mode, reveal=reveal)
    for name in ("action_space", "observation_space"):
        assert getattr(native, name) == getattr(sync, name)
        assert getattr(native, f"single_{name}") == getattr(sync, f"single_{name}")
    assert native.metadata == sync.metadata
    play_staggered(both, mode)


@EVERY_MODE
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[("AvgBandit", {"schedule": name}) for name in schedules.NAMED],
        ("AvgBandit", {"rank_all": True, "k": 2, "tau": 0}),
        ("AvgFull", {"n_actions": 40, "instance_seed": 5}),
        ("InstFull", {"schedule": TABLE}),
        ("InstFull", {"schedule": TABLE, "reveal": True}),
        ("InstFull", {"schedule": reacting}),
        ("InstBandit", {"schedule": reacting, "reveal": True}),
        ("InstBandit", {"schedule": schedules.Voters(TABLE, range(1, 8)), "k": 1}),
        ("InstBandit", {"horizon": 1}),
        ("Dueling", {"means": [0.2, 0.5, 0.9]}),
        ("Dueling", {"schedule": reacting}),
        ("PartialMonitoring", {"law": [0.3, 0.7]}),
        ("PartialMonitoring", {"outcomes": [0, 1, 1]}),
    ],
)
def test_options(name, options, mode):
    play_staggered(pair(f"RankFB-{name}-v0", mode, **options), mode)


def test_a_copy_that_is_restarting_ignores_its_action():
    both = pair("RankFB-InstBandit-v0", horizon=2)
    same(both, lambda envs: envs.reset(seed=0))
    actions = np.ones((COPIES, 5), int)
    same(both, lambda envs: envs.step(actions))
    reset_some(both, [1, 1, 1, 0])
    same(both, lambda envs: envs.step(actions))
    actions[3] = -1
    assert same(both, lambda envs: envs.step(actions))[0][3].tolist() == [10] * 5


@pytest.mark.parametrize("render_mode", ["ansi", "rgb_array"])
def test_frames(render_mode):
    both = pair("RankFB-InstBandit-v0", render_mode=render_mode, reveal=True)
    same(both, lambda envs: envs.reset(seed=0))
    same(both, lambda envs: envs.step(np.arange(COPIES * 5).reshape(COPIES, 5) % 10))
    frames = same(both, lambda envs: envs.render())
    assert not np.array_equal(frames[0], frames[1])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_gymnasium_records_the_same_episodes(mode):
    both = list(map(gym.wrappers.vector.RecordEpisodeStatistics, pair("RankFB-AvgFull-v0", mode)))
    for envs in both:
        envs.reset(seed=0)
        for _ in range(3 * HORIZON):
            envs.step(np.eye(COPIES, 10))
    assert len(same(both, lambda envs: list(envs.return_queue))) >= 2 * COPIES
