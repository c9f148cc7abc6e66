"""The three faces of the digest: what they emit, and what the ecosystem's checkers say of them."""

import subprocess
import sys

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import parallel_api_test
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecMonitor

from rankfb_envs import InputError
from rankfb_envs.sb3 import Digests, FromRankings, GameFromRankings, NativeVecEnv
from support import COPIERS, HARD_IDS, RANKING_IDS, plain, random_actions, transcript

pytestmark = pytest.mark.filterwarnings("error")

HORIZON, SHIFT = 12, 0.5
RNG = np.random.default_rng(0)
TABLE = RNG.integers(-32, 33, (HORIZON, 6)) / 64  # sums of these are exact, shifted or not
PAYOFFS = RNG.integers(-32, 33, (2, 6, 6)) / 64
SETTINGS = [
    ("InstFull", {}),
    ("InstBandit", {}),
    ("AvgFull", {}),
    ("AvgBandit", {}),
    ("AvgBandit", {"rank_all": True, "k": 1}),
    ("AvgBandit", {"rank_all": True, "k": 2, "tau": 0}),
    ("InstFull", {"top": 2, "ties": 0.25, "delay": 2}),
    ("AvgBandit", {"rank_all": True, "k": 3, "top": 2, "delay": 1}),
]
CONTEXTUAL = {"schedule": {"name": "linear", "availability": 0.7}, "top": 2, "delay": 1}
EVERY_SETTING = pytest.mark.parametrize(("name", "options"), SETTINGS)
REVEALED_OR_NOT = pytest.mark.parametrize("reveal", [False, True])


def rounded(value):
    """`plain`, with each regret rounded: a shift changes it by rounding alone."""
    if isinstance(value, dict):
        return {k: round(v, 9) if "regret" in k else rounded(v) for k, v in value.items()}
    return [*map(rounded, value)] if isinstance(value, list | tuple) else plain(value)


def vec_transcript(envs, steps):
    envs.seed(7)
    actions = np.array(random_actions(envs, steps * envs.num_envs))
    return [envs.reset(), *map(envs.step, np.split(actions, steps))]


def game_transcript(env):
    space = env.action_space("player_0")
    space.seed(0)
    emitted = [env.reset(seed=0)]
    while env.agents:
        emitted.append(env.step({player: space.sample() for player in env.agents}))
    return rounded(emitted)


@EVERY_SETTING
@REVEALED_OR_NOT
def test_a_shift_changes_nothing_in_one_environment(name, options, reveal):
    def emitted(shift, wrap):
        env = wrap(gym.make(f"RankFB-{name}-v0", schedule=TABLE + shift, reveal=reveal, **options))
        return rounded([env.reset(seed=0), transcript(env, random_actions(env, HORIZON))])

    assert emitted(0, FromRankings) == emitted(SHIFT, FromRankings)
    assert emitted(0, gym.Wrapper) != emitted(SHIFT, gym.Wrapper)


@EVERY_SETTING
@REVEALED_OR_NOT
@pytest.mark.parametrize("native", [True, False])
def test_a_shift_changes_nothing_in_a_vec_env(name, options, reveal, native):
    def emitted(shift):
        env_id, given = f"RankFB-{name}-v0", options | {"schedule": TABLE + shift, "reveal": reveal}
        if native:
            envs = NativeVecEnv(env_id, 3, **given)
        else:  # with a Monitor inside, which sums the true reward
            envs = make_vec_env(env_id, 3, wrapper_class=FromRankings, env_kwargs=given)
        return rounded(vec_transcript(envs, 2 * HORIZON))

    assert emitted(0) == emitted(SHIFT)


@EVERY_SETTING
@REVEALED_OR_NOT
def test_a_shift_changes_nothing_in_a_game(name, options, reveal):
    def emitted(shift, wrap):
        given = options | {"game": PAYOFFS + shift, "max_cycles": HORIZON, "reveal": reveal}
        return game_transcript(wrap(pettingzoo.make("parallel", f"RankFB-Game{name}-v0", **given)))

    assert emitted(0, GameFromRankings) == emitted(SHIFT, GameFromRankings)
    assert emitted(0, lambda env: env) != emitted(SHIFT, lambda env: env)


@pytest.mark.parametrize(("name", "options"), [*SETTINGS, ("Contextual", CONTEXTUAL)])
def test_the_native_vec_env_equals_a_dummy_one(name, options):
    env_id, options = f"RankFB-{name}-v0", options | {"horizon": 5}
    dummy = DummyVecEnv([lambda: FromRankings(gym.make(env_id, **options))] * 3)
    ours, theirs = vec_transcript(NativeVecEnv(env_id, 3, **options), 12), vec_transcript(dummy, 12)
    assert data_equivalence(ours, theirs, exact=True)


@pytest.mark.parametrize("reveal", [False, True])
def test_only_the_last_info_has_the_regret(reveal):
    env = FromRankings(gym.make("RankFB-InstBandit-v0", horizon=3, reveal=reveal))
    env.reset(seed=0)
    *early, last = (env.step(action)[4] for action in random_actions(env, 3))
    assert early == [{}, {}]
    assert last["regret"] == env.unwrapped.regret != 0
    assert last.keys() <= {"regret", "dynamic_regret"}
    game = pettingzoo.make("parallel", "RankFB-GameInstFull-v0", max_cycles=3, reveal=reveal)
    *_, early, last = (step[4] for step in game_transcript(GameFromRankings(game))[1:])
    assert early == {"player_0": {}, "player_1": {}}
    assert {player: info["regret"] for player, info in last.items()} == pytest.approx(game.regret)


def test_a_vec_monitor_logs_the_regret():
    envs = VecMonitor(NativeVecEnv(RANKING_IDS[0], 2, horizon=3), info_keywords=("regret",))
    assert all(info["episode"]["regret"] != 0 for info in vec_transcript(envs, 3)[-1][3])


@pytest.mark.parametrize("mode", list(gym.vector.AutoresetMode))
@pytest.mark.parametrize(
    ("name", "options"),
    [("AvgBandit", {}), ("InstFull", {"reveal": True}), ("Contextual", CONTEXTUAL)],
)
def test_the_wrapped_native_vector_equals_a_vector_of_wrappers(mode, name, options):
    env_id, options = f"RankFB-{name}-v0", options | {"horizon": 4}
    native = FromRankings(gym.make_vec(env_id, 3, autoreset_mode=mode, **options))
    singles = [lambda: FromRankings(gym.make(env_id, **options))] * 3

    def emitted(envs):
        steps = [envs.reset(seed=0)]
        for t, actions in enumerate(random_actions(envs, 14)):
            steps.append(envs.step(actions))
            ended = steps[-1][2]
            if t == 1 or (ended.any() and mode is gym.vector.AutoresetMode.DISABLED):
                steps.append(envs.reset(options={"reset_mask": ended | [t == 1, False, False]}))
        return steps

    theirs = gym.vector.SyncVectorEnv(singles, autoreset_mode=mode)
    assert native.observation_space == theirs.observation_space
    assert data_equivalence(emitted(native), emitted(theirs), exact=True)


def test_each_player_gets_the_digest_of_its_own_play():
    game = pettingzoo.make("parallel", "RankFB-GameAvgBandit-v0", n_actions=[3, 4], k=2)
    env = GameFromRankings(game)
    env.max_cycles = 6
    env.reset(seed=0)
    digests = {player: Digests(setting) for player, setting in game.settings.items()}
    while env.agents:
        actions = {player: env.action_space(player).sample() for player in env.agents}
        features, rewards, *_ = env.step(actions)
        for player, ranking in game.observations().items():
            assert rewards[player] == digests[player].observe([actions[player]], [ranking])[0]
            assert np.array_equal(features[player], digests[player].features()[0])
    assert features["player_1"][-1] == 1


@pytest.mark.parametrize("env_id", [*RANKING_IDS, *HARD_IDS, "RankFB-Contextual-v0"])
def test_sb3s_checker(env_id):
    check_env(FromRankings(gym.make(env_id, horizon=20)), skip_render_check=False)


@pytest.mark.parametrize("name", ["InstFull", "AvgBandit"])
def test_pettingzoos_checker(name):
    parallel_api_test(GameFromRankings(pettingzoo.make("parallel", f"RankFB-Game{name}-v0")), 20)


@pytest.mark.parametrize("env_id", ["RankFB-InstFull-v0", "RankFB-AvgBandit-v0"])
def test_sb3_evaluates_the_dense_reward_through_either_vec_env(env_id):
    monitored = make_vec_env(env_id, 2, wrapper_class=FromRankings, env_kwargs={"horizon": 8})
    model = PPO("MlpPolicy", monitored, n_steps=8, batch_size=16, seed=0).learn(16)
    assert [episode["l"] for episode in model.ep_info_buffer] == [8, 8]
    returns = []
    for envs in (monitored, VecMonitor(NativeVecEnv(env_id, 2, horizon=8))):
        envs.seed(1)
        returns.append(evaluate_policy(model, envs, 4, return_episode_rewards=True)[0])
    assert returns[0] == pytest.approx(returns[1], abs=1e-5)


def test_the_vec_env_stacks_frames_renders_and_reports():
    envs = NativeVecEnv("RankFB-InstFull-v0", 2, seed=0, horizon=3, render_mode="rgb_array")
    stacked = VecFrameStack(envs, 2)
    last = vec_transcript(stacked, 3)[-1]
    assert last[3][0]["terminal_observation"].shape == last[0][0].shape == (82,)
    assert envs.render().size == 2 * envs.get_images()[0].size
    assert envs.get_attr("regret", 1) == [0.0]
    assert not envs.has_attr("missing")


@pytest.mark.parametrize("copier", COPIERS)
def test_a_wrapped_environment_is_copied_mid_episode(copier):
    env = FromRankings(gym.make("RankFB-AvgBandit-v0", horizon=10))
    env.reset(seed=0)
    actions = random_actions(env, 10)
    transcript(env, actions[:4])
    twin = COPIERS[copier](env)
    assert transcript(twin, actions[4:]) == transcript(env, actions[4:])


def test_a_wrapped_environment_is_remade_from_its_spec():
    assert type(gym.make(FromRankings(gym.make("RankFB-InstFull-v0")).spec)) is FromRankings


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: FromRankings(gym.make("CartPole-v1")), "RankFB Gymnasium environment"),
        (lambda: FromRankings(gym.make("RankFB-Dueling-v0")), "need rankings"),
        (lambda: FromRankings(FromRankings(gym.make(RANKING_IDS[0]))), "apply it outside"),
        (lambda: GameFromRankings(pettingzoo.make("aec", "RankFB-GameInstFull-v0")), "parallel"),
        (lambda: NativeVecEnv("RankFB-PartialMonitoring-v0"), "need rankings"),
        (lambda: NativeVecEnv("RankFB-GameInstFull-v0"), "unknown environment"),
        (lambda: NativeVecEnv(RANKING_IDS[0], autoreset_mode="NextStep"), "same step"),
        (lambda: NativeVecEnv(RANKING_IDS[0]).env_method("reset"), "together"),
        (lambda: NativeVecEnv(RANKING_IDS[0]).set_attr("tau", 2), "cannot set tau"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_without_the_extra_only_what_needs_it_is_missing():
    script = """
import sys
sys.modules["torch"] = sys.modules["stable_baselines3"] = None
import gymnasium as gym, pytest
from rankfb_envs import sb3
assert sb3.FromRankings(gym.make("RankFB-InstFull-v0")).reset()[0].shape == (41,)
for name in ("NativeVecEnv", "saved_agent"):
    with pytest.raises(ImportError, match=name + r" needs .*pip install .*sb3"):
        getattr(sb3, name)
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize(
    ("name", "expected"),
    [("InstFull", [1005.665264, 38.334949]), ("AvgBandit", [2114.705338, 17.809825])],
)
def test_saved_policies_get_the_features_that_they_were_trained_on(name, expected):
    """The sums of the features and rewards in round 501 are those of version 0.1.0."""
    envs = NativeVecEnv(f"RankFB-{name}-v0", 256, seed=0)
    envs.reset()
    actions = np.array(random_actions(envs, 256))
    for _ in range(501):
        features, rewards, *_ = envs.step(actions)
    assert [features.sum(dtype=float), rewards.sum(dtype=float)] == pytest.approx(expected)
