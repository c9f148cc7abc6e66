"""What every Gymnasium id promises."""

import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from rankfb_envs import InputError, registry
from support import COPIERS, plain, random_actions, transcript

pytestmark = pytest.mark.parametrize("env_id", registry.GYMNASIUM_IDS)


def test_both_checkers_pass_without_a_warning(env_id):
    check_with_sb3 = pytest.importorskip("stable_baselines3.common.env_checker").check_env
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(env_id).unwrapped)
        check_with_sb3(gym.make(env_id))


def test_nothing_numeric_arrives_before_the_end(env_id):
    hidden, shown = (gym.make(env_id, horizon=20, reveal=reveal) for reveal in (False, True))
    actions = random_actions(hidden, 20)
    assert hidden.reset(seed=3)[1] == shown.reset(seed=3)[1] == {}
    steps, revealed = transcript(hidden, actions), transcript(shown, actions)
    assert [step[1:] for step in steps[:-1]] == [[0.0, False, False, {}]] * 19
    assert [step[0] for step in steps] == [step[0] for step in revealed]
    _, total, terminated, truncated, info = steps[-1]
    assert (type(total), terminated, truncated) == (float, True, False)
    assert total == pytest.approx(sum(step[1] for step in revealed))
    best = np.sum([step[4]["utility"] for step in revealed], axis=0).max()
    assert info["regret"] == pytest.approx(best - total) == hidden.unwrapped.regret


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
def test_a_copy_continues_as_the_original(env_id, copier):
    env = gym.make(env_id, horizon=60, reveal=True)
    actions = random_actions(env, 60)
    env.reset()
    transcript(env, actions[:25])
    twin = copier(env)
    assert transcript(twin, actions[25:]) == transcript(env, actions[25:])
    assert plain(twin.reset()) == plain(env.reset())
    assert transcript(twin, actions) == transcript(env, actions)


def test_copies_made_before_a_reset_are_independent(env_id):
    env = gym.make(env_id, horizon=200, reveal=True)
    actions = random_actions(env, 200)
    twins = [COPIERS["pickle"](env) for _ in range(24)]
    for twin in twins:
        twin.reset()
    assert len({repr(transcript(twin, actions)) for twin in twins}) > 1


def bad_actions(good):
    good = np.asarray(good)

    def with_first(value):
        changed = good.astype(object)
        changed.flat[0] = value
        return changed.tolist()

    yield from [None, "0", {"a": 1}, [[0], [0, 1]], np.zeros(good.size + 1, good.dtype)]
    yield from [good[None, None], good.astype(complex), good.astype(str)]
    yield from map(with_first, [np.nan, np.inf, -np.inf, None, 10**30])
    if good.dtype.kind == "i":
        yield from map(with_first, [-1, 10_000, 0.5, 1e300])
        yield np.full(good.shape, 2**63, np.uint64)


def test_a_bad_action_changes_nothing(env_id):
    env, twin = (gym.make(env_id, horizon=10, reveal=True) for _ in range(2))
    actions = random_actions(env, 10)
    with pytest.raises(ResetNeeded, match="before reset"):
        env.step(actions[0])
    env.reset(seed=1), twin.reset(seed=1)
    for action in actions:
        for bad in bad_actions(action):
            with pytest.raises(InputError, match="the action"):
                env.step(bad)
        with pytest.raises(InputError, match="seed"):
            env.reset(seed=-1)
        assert transcript(env, [action]) == transcript(twin, [action])
    with pytest.raises(ResetNeeded, match="after the episode ended"):
        env.step(actions[0])
    assert env.unwrapped.regret == twin.unwrapped.regret


def test_a_misspelt_option_is_named(env_id):
    with pytest.raises(InputError, match=r"'horizn'\. Did you mean 'horizon'"):
        gym.make(env_id, horizn=5)
