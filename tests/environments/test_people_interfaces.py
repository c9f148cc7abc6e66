"""The feedback options and dynamic regret, through each interface."""

import warnings

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test

import rankfb_agents
from rankfb_envs import InputError, Setting, play
from support import GAME_IDS, RANKING_IDS, Stepped, agents_for, plain, random_actions, transcript

OPTIONS = [{"top": 1}, {"ties": 0.4}, {"delay": 2}, {"noise": "normal"}, {"position_bias": 0.5}]
OPTIONS += [{"top": 2, "ties": 0.3, "delay": 1, "noise": "normal"}]


def cases(ids):
    pairs = [(env_id, options) for env_id in ids for options in OPTIONS]
    legal = [pair for pair in pairs if not ("Full" in pair[0] and "position_bias" in pair[1])]
    return pytest.mark.parametrize(("env_id", "options"), legal, ids=str)


@cases([*RANKING_IDS, "RankFB-Contextual-v0"])
def test_gymnasium_interfaces_agree(env_id, options):
    options = options | {"horizon": 6, "n_actions": 3, "k": 6}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(env_id, **options).unwrapped, skip_render_check=True)
    native, sync = gym.make_vec(env_id, 3, **options), gym.make_vec(env_id, 3, "sync", **options)
    assert plain(native.reset(seed=0)) == plain(sync.reset(seed=0))
    actions = random_actions(native, 15)
    assert transcript(native, actions) == transcript(sync, actions)
    env = gym.make(env_id, **options)
    agents = [rankfb_agents.make("uniform", env.setting, 0) for _ in range(2)]
    compiled, stepped = play(env, agents[0]), play(env, Stepped(agents[1]))
    assert (compiled.compiled, compiled.info) == (True, stepped.info)


@cases(GAME_IDS)
@pytest.mark.filterwarnings("ignore")
def test_pettingzoo_interfaces_agree(env_id, options):
    options = options | {"horizon": 6, "n_actions": [3, 4]}
    parallel, aec = (pettingzoo.make(kind, env_id, **options) for kind in ("parallel", "aec"))
    compiled = play(parallel, agents_for(parallel, "uniform"))
    stepped = play(aec, {p: Stepped(own) for p, own in agents_for(aec, "uniform").items()})
    assert (compiled.compiled, compiled.info) == (True, stepped.info)
    assert compiled.dynamic_regret["player_1"] == compiled.info["player_1"]["dynamic_regret"]
    parallel_api_test(parallel, 10)
    api_test(aec, 10)


def test_noise_and_position_bias_are_hidden_from_the_agent():
    env = gym.make("RankFB-InstBandit-v0", noise="normal", position_bias=1)
    assert vars(env.setting).keys() == vars(gym.make("RankFB-InstBandit-v0").setting).keys()
    assert env.setting == Setting()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("InstBandit", {"top": 0}, "top must be at least 1"),
        ("InstBandit", {"ties": -0.1}, "ties must be at least 0"),
        ("InstBandit", {"ties": True}, "ties must be a finite number"),
        ("InstBandit", {"delay": 1.5}, "delay must be a whole number"),
        ("InstBandit", {"delay": 10**9}, "delay must be at most 10,000,000"),
        ("InstBandit", {"noise": "gauss"}, "Choose from: gumbel, normal"),
        ("InstBandit", {"position_bias": np.nan}, "position_bias must be a finite"),
        ("AvgFull", {"position_bias": 1}, "needs a ranked proposal"),
        ("AvgBandit", {"position_bias": 1, "rank_all": True}, "needs a ranked proposal"),
        ("Dueling", {"top": 1}, "unknown option 'top'"),
    ],
)
def test_bad_options(name, options, message):
    with pytest.raises(InputError, match=message):
        gym.make(f"RankFB-{name}-v0", **options)


@pytest.mark.parametrize(
    ("options", "observation", "message"),
    [
        ({"top": 1}, [0, 1, 2], "shape"),
        ({"top": 1}, [0, 1, 2, 0, 1, 2], "up to 1"),
        ({"top": 2}, [0, 1, 2, 0, 0, 1], "no other ties"),
        ({"ties": 1}, [0, 1, 2, 0, 2, 2], "without gaps"),
        ({"ties": 1}, [0, 1, 2, 1, 1, 2], "without gaps"),
        ({"ties": 1}, [0, 1, 2, -1, 0, 1], "without gaps"),
        ({"ties": 1}, [0, 1, 2, 0, 1, 0], "without gaps"),
        ({"ties": 1, "bandit": False}, [0, 1, 1, 0, 1, 2], "every action once"),
        ({"ties": 1}, [3] * 6, "has 3, which is out of range"),
        ({"delay": 1}, [3, 3, 0], "has 3, which is out of range"),
    ],
)
def test_an_agent_refuses_a_malformed_ranking(options, observation, message):
    agent = rankfb_agents.make("uniform", Setting(n_actions=3, k=3, **options))
    with pytest.raises(InputError, match=message):
        agent.observe(observation)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"top": 1}, "ranking: 2 > (0, 1, 3)"),
        ({"ties": 0.2}, "ranking: 2 > 1 = 3 > 0"),
        ({"delay": 1}, "ranking of 1 round ago: 2 > 3 > 1 > 0"),
        ({"delay": 2}, "no feedback yet"),
    ],
)
def test_rendering_says_what_was_told(options, words):
    options |= {"schedule": [-1, 0, 1, 0.1], "tau": 0, "render_mode": "ansi"}
    env = gym.make("RankFB-InstFull-v0", **options)
    env.reset()
    transcript(env, random_actions(env, 2))
    assert words in env.render().splitlines()


def test_dynamic_regret_by_hand():
    env = gym.make("RankFB-InstBandit-v0", schedule=[[4, 0], [0, 3], [2, 2]], k=1)
    env.reset()
    info = transcript(env, [[0], [0], [1]])[-1][-1]
    assert (info["regret"], info["dynamic_regret"]) == (0, 3)


@pytest.mark.parametrize("schedule", ["stationary", "switch", "walk", "adversary"])
@pytest.mark.parametrize("env_id", RANKING_IDS)
def test_both_regrets_equal_their_sums_in_every_round(env_id, schedule):
    env = gym.make(env_id, schedule=schedule, horizon=30, reveal=True)
    for seed in (0, 1):
        env.reset(seed=seed)
        totals, best, gain = 0, 0, 0
        for action in random_actions(env, 30):
            _, reward, _, _, info = env.step(action)
            totals, best, gain = (
                totals + info["utility"],
                best + max(info["utility"]),
                gain + reward,
            )
            assert info["regret"] == pytest.approx(max(totals) - gain)
            assert env.dynamic_regret == pytest.approx(best - gain)
        assert info["dynamic_regret"] == env.dynamic_regret


def test_uniform_play_has_linear_dynamic_regret_where_its_regret_looks_small():
    env = gym.make("RankFB-InstBandit-v0", schedule={"name": "switch", "switches": 999})
    result = play(env, rankfb_agents.make("uniform", env.setting, 0))
    assert result.regret < 0.1 * env.setting.horizon
    per_round = result.dynamic_regret_curve[-30:] / result.rounds[-30:]
    assert per_round == pytest.approx(9 / 11, abs=0.03)  # the mean of the best of ten draws
