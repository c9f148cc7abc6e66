"""Random settings, which CI also runs with bounds checked."""

import numpy as np
import pytest

from rankfb_agents.tracker import Tracker
from rankfb_envs import play, registry

NAMES = [*registry.SETTINGS, "Contextual", "GameInstBandit", "GameAvgBandit"]


@pytest.mark.parametrize("seed", range(70))
def test_any_setting_leaves_a_sound_state_that_saves_and_loads(tmp_path, seed):
    rng, name = np.random.default_rng(seed), NAMES[seed % len(NAMES)]
    choices = {
        "n_actions": [1, 2, 5, 70],
        "k": [1, 2, 3, 9],
        "tau": [0, 0.05, 1, 1e300],
        "top": [None, 1, 1, 2, 100],
        "ties": [0, 0, 0.3, 50],
        "delay": [0, 0, 1, 9],
        "rank_all": [False, "AvgBandit" in name],
    }
    options = {key: values[rng.integers(len(values))] for key, values in choices.items()}
    options = {key: value for key, value in options.items() if value is not False}
    env = registry.make(f"RankFB-{name}-v0", horizon=400, **options)
    if name.startswith("Game"):
        agents = {player: Tracker(own, seed) for player, own in env.settings.items()}
        agent = agents["player_1"]
    else:
        agents = agent = Tracker(env.setting, seed)
    play(env, agents, seed)
    assert np.isfinite(np.r_[agent.estimate, agent.uncertainty]).all()
    assert agent.strategy.sum() == pytest.approx(1)
    agent.save(tmp_path / "tracker.json")
    assert np.array_equal(Tracker.load(tmp_path / "tracker.json").estimate, agent.estimate)
