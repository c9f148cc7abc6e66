"""A short seeded episode of each id. If one changes, raise its version and pin the new one."""

import hashlib

import numpy as np
import pytest

from rankfb_envs import registry
from support import plain

PINNED = {
    "RankFB-InstFull-v0": ("2af052c763ff", 30.53896308),
    "RankFB-InstBandit-v0": ("bac5672b937b", 31.26509716),
    "RankFB-AvgFull-v0": ("a419dbdf0989", 30.53896308),
    "RankFB-AvgBandit-v0": ("9c003d7d3af7", 31.26509716),
    "RankFB-HardInstFull-v0": ("8084da900b0c", 0.95333333),
    "RankFB-HardInstBandit-v0": ("7f14a2f3cf15", 0.575),
    "RankFB-HardAvgFull-v0": ("161d9a7e1d43", 0.9),
    "RankFB-HardAvgBandit-v0": ("a179639bc86d", 10.5),
    "RankFB-Contextual-v0": ("5289ae699000", 1.8164258),
    "RankFB-Dueling-v0": ("0bc8380cf2eb", 39.03957561),
    "RankFB-PartialMonitoring-v0": ("baa1cf4f7112", 0.0),
    "RankFB-GameInstFull-v0": ("3d40778ab5c9", 8.43967404),
    "RankFB-GameInstBandit-v0": ("2dc2eb4e92cc", 8.11058685),
    "RankFB-GameAvgFull-v0": ("e7a90b3e6724", 8.43967404),
    "RankFB-GameAvgBandit-v0": ("49d02112d982", 8.11058685),
}


def action(setting, t):
    """A fixed pattern, so that nothing here depends on another library's sampling."""
    if not setting.bandit:
        return np.arange(t, t + setting.n_actions) % 4
    ids = (7 * t + np.arange(setting.k) ** 2) % setting.n_actions
    return ids.reshape(setting.action_space.shape)


def trajectory(env_id):
    """A digest of 40 observations, and the regret."""
    env = registry.make(env_id, horizon=40)
    env.reset(seed=2027)
    if env_id in registry.GAME_IDS:
        settings = list(enumerate(env.settings.items()))
        steps = [env.step({p: action(s, t + i) for i, (p, s) in settings}) for t in range(40)]
        regret = env.regret["player_1"]
    else:
        steps, regret = [env.step(action(env.setting, t)) for t in range(40)], env.regret
    seen = [plain(step[0] if isinstance(step[0], dict) else np.asarray(step[0])) for step in steps]
    return hashlib.sha256(repr(seen).encode()).hexdigest()[:12], round(regret, 8)


@pytest.mark.parametrize("env_id", registry.IDS)
def test_the_trajectory_is_that_of_this_version(env_id):
    digest, regret = PINNED[env_id]
    assert trajectory(env_id) == (digest, pytest.approx(regret, abs=1e-7))
