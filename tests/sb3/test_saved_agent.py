"""A saved model as an agent, beside SB3's own `predict`."""

import pickle
import zipfile

import gymnasium as gym
import numpy as np
import pytest
import torch
from scipy import stats
from stable_baselines3 import A2C, PPO, SAC, TD3

from rankfb_envs import InputError, Setting, Unsupported, play
from rankfb_envs.sb3 import FromRankings, saved_agent
from support import Stepped

OPTIONS = {"n_actions": 4, "k": 3, "horizon": 30}
MODELS = {
    "full": ("InstFull", PPO, {}),
    "bandit": ("AvgBandit", PPO, {}),
    "contextual": ("Contextual", PPO, {}),
    "contextual-elu": ("Contextual", PPO, {"policy_kwargs": {"activation_fn": torch.nn.ELU}}),
    "relu": ("InstBandit", A2C, {"policy_kwargs": {"activation_fn": torch.nn.ReLU}}),
    "linear": ("InstBandit", PPO, {"policy_kwargs": {"net_arch": []}}),
    "sde": ("AvgFull", PPO, {"use_sde": True}),
    "elu": ("InstBandit", PPO, {"policy_kwargs": {"activation_fn": torch.nn.ELU}}),
    "sac": ("InstFull", SAC, {"buffer_size": 10, "policy_kwargs": {"net_arch": [8]}}),
    "td3": ("InstFull", TD3, {"buffer_size": 10, "policy_kwargs": {"net_arch": [8]}}),
}


@pytest.fixture
def save(tmp_path):
    """Saves a model with large random weights, so that its play depends on every feature."""

    def saved(kind):
        name, algorithm, options = MODELS[kind]
        env = gym.make(f"RankFB-{name}-v0", **OPTIONS)
        model = algorithm("MlpPolicy", FromRankings(env), seed=0, device="cpu", **options)
        for parameter in model.policy.parameters():
            torch.nn.init.normal_(parameter, std=0.25)
        model.save(tmp_path / "model.zip")
        return env, model, tmp_path / "model.zip"

    return saved


@pytest.mark.parametrize("kind", MODELS)
def test_it_plays_as_predict_does_in_the_wrapper(kind, save):
    env, model, path = save(kind)
    build = pickle.loads(pickle.dumps(saved_agent(path, deterministic=True)))
    agent, wrapped = build(env.setting, 0), FromRankings(env)
    features, _ = wrapped.reset(seed=0)
    for _ in range(OPTIONS["horizon"]):
        shown = env.unwrapped.observation()
        contextual = isinstance(shown, dict)
        action = agent.act(shown["context"], shown["available"]) if contextual else agent.act()
        np.testing.assert_allclose(
            action, model.predict(features, deterministic=True)[0], atol=1e-5
        )
        features = wrapped.step(action)[0]
        agent.observe(env.episode.seat.observation)


@pytest.mark.parametrize("kind", ["bandit", "elu"])
def test_proposals_follow_the_policys_distribution(kind, save):
    env, model, path = save(kind)
    features = torch.from_numpy(FromRankings(env).reset()[0][None])
    agent = saved_agent(path)(env.setting, 0)
    draws = np.array([agent.act() for _ in range(5000)])
    for ids, slot in zip(
        draws.T, model.policy.get_distribution(features).distribution, strict=True
    ):
        chances = slot.probs[0].detach().double().numpy()
        counts = np.bincount(ids, minlength=4)
        assert stats.chisquare(counts, 5000 * chances / chances.sum()).pvalue > 1e-3
        assert stats.chisquare(counts).pvalue < 1e-6


@pytest.mark.parametrize("kind", ["bandit", "elu"])
def test_a_seed_fixes_the_run_compiled_or_stepped(kind, save):
    env, _, path = save(kind)
    build = saved_agent(path.with_suffix(""))
    path.unlink()
    first = play(env, build(env.setting, 1))
    assert first.compiled == (kind != "elu")
    assert play(env, Stepped(build(env.setting, 1))).regret == first.regret
    assert play(env, build(env.setting, 2)).regret != first.regret


def test_a_stock_policy_pickles_mid_run_and_without_torch(save):
    env, _, path = save("bandit")
    agent = saved_agent(path)(env.setting, 0)
    play(env, agent)
    pickled = pickle.dumps(agent)
    assert b"torch" not in pickled + pickle.dumps(saved_agent(path))
    again, original = (play(env, own, reuse=True) for own in (pickle.loads(pickled), agent))
    assert again.regret == original.regret


def test_loading_leaves_the_global_generators_alone(save):
    path = save("full")[2]
    before = torch.get_rng_state(), np.random.get_state()[1:3]
    saved_agent(path)
    assert torch.equal(torch.get_rng_state(), before[0])
    np.testing.assert_equal(np.random.get_state()[1:3], before[1])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        (Setting(n_actions=5, k=3), "plays proposals of 3 from 4 actions.* needs .* 3 from 5"),
        (Setting(n_actions=4, k=2), "needs proposals of 2 from 4"),
        (Setting(n_actions=4, bandit=False), "needs strategies over 4 actions"),
        (Setting(n_actions=4, feedback="duel"), "need rankings"),
        (None, "Setting"),
    ],
)
def test_a_setting_that_does_not_fit_is_refused(setting, message, save):
    with pytest.raises(Unsupported if setting else InputError, match=message):
        saved_agent(save("bandit")[2])(setting, 0)


def test_files_that_hold_no_usable_model_are_refused(save, tmp_path):
    env, model, path = save("bandit")
    torch.nn.init.constant_(model.policy.action_net.bias, np.nan)
    model.save(path)
    PPO("MlpPolicy", env).save(tmp_path / "raw.zip")
    (tmp_path / "text.zip").write_text("text")
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    for name, message in {
        "model": "not finite",
        "raw": "not trained on the features",
        "text": "not a model",
        "empty": "not a model",
        "absent": "no model file",
    }.items():
        with pytest.raises(InputError, match=message):
            saved_agent(tmp_path / name)
