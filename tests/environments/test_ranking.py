"""One round of each of the four settings."""

import math

import gymnasium as gym
import numpy as np
import pytest

import rankfb_agents
from rankfb_envs import InputError, play
from support import RANKING_IDS, random_actions, transcript

TABLE = [[0.9, 0.1, -0.5], [-0.2, 0.3, 0.4], [-0.8, 0.0, 0.6]]


def worked(name, actions, **options):
    env = gym.make(f"RankFB-{name}-v0", schedule=TABLE, tau=0, reveal=True, **options)
    assert set(env.reset(seed=0)[0]) == {3}
    rankings, gains, _, _, infos = zip(*transcript(env, actions), strict=True)
    return list(rankings), gains, infos[-1]["regret"]


def test_instant_full_information_by_hand():
    rankings, gains, regret = worked("InstFull", [[1, 0, 0], [-1, 0.5, 0.5], [0, 0, 0]])
    assert rankings == [[0, 1, 2], [2, 1, 0], [2, 1, 0]]
    assert gains == pytest.approx([0.9, 0.35, -0.2 / 3])
    assert regret == pytest.approx(0.5 - sum(gains))  # negative: regret is signed


def test_average_full_information_by_hand():
    # The running sums are (0.9, 0.1, -0.5), (0.7, 0.4, -0.1) and (-0.1, 0.4, 0.5).
    assert worked("AvgFull", [[1, 1, 1]] * 3)[0] == [[0, 1, 2], [0, 1, 2], [2, 1, 0]]


def test_instant_bandit_by_hand():
    rankings, gains, _ = worked("InstBandit", [[2, 0, 2], [0, 1, 1], [0, 1, 2]], k=3)
    assert rankings == [[0, 2, 2], [1, 1, 0], [2, 1, 0]]
    assert gains == pytest.approx([-0.1 / 3, 0.4 / 3, -0.2 / 3])


def test_average_bandit_counts_each_repeat_of_earlier_proposals():
    # The means are (0.9, 0, 0), then (1.6 / 3, 0, 0.4), then (0.2, 0, 0.5).
    proposals = [[0, 0], [0, 2], [0, 2]]
    assert worked("AvgBandit", proposals, k=2)[0] == [[0, 0], [0, 2], [2, 0]]


def test_rank_all_puts_an_unproposed_action_at_zero():
    rankings, _, _ = worked("AvgBandit", [[0, 2], [2, 2], [1, 1]], k=2, rank_all=True)
    assert rankings == [[0, 1, 2], [0, 2, 1], [0, 2, 1]]


def test_float64_strategies_keep_their_precision():
    env = gym.make("RankFB-InstFull-v0", schedule=[1.0, 0.0], horizon=1)
    env.reset()
    assert env.step(np.array([0.1, 0.9]))[1] == pytest.approx(0.1, abs=1e-16)


@pytest.mark.parametrize("kind", [list, tuple, np.uint8, np.int32, np.uint64, float])
def test_proposals_of_any_whole_type_agree(kind):
    env = gym.make("RankFB-InstBandit-v0", schedule=[0.1, 0.3, 0.2], k=3, tau=0)
    env.reset()
    proposal = kind([2, 0, 1]) if kind in (list, tuple) else np.array([2, 0, 1], kind)
    assert env.step(proposal)[0].tolist() == [1, 2, 0]


@pytest.mark.parametrize("env_id", RANKING_IDS)
def test_results_come_in_the_users_units(env_id):
    unit = np.random.default_rng(0).uniform(-1, 1, (30, 4))
    unit[0, :2] = -1, 1
    small, large = (gym.make(env_id, schedule=s, reveal=True) for s in (unit, 300 + 50 * unit))
    actions = random_actions(small, 30)
    small.reset(seed=0), large.reset(seed=0)
    for ours, theirs in zip(transcript(small, actions), transcript(large, actions), strict=True):
        assert theirs[0] == ours[0]
        assert theirs[1] == pytest.approx(300 + 50 * ours[1])
        assert theirs[4]["regret"] == pytest.approx(50 * ours[4]["regret"])
        assert theirs[4]["utility"] == pytest.approx(300 + 50 * np.array(ours[4]["utility"]))
    assert large.unwrapped.variation == pytest.approx(50 * small.unwrapped.variation)


def test_a_constant_outside_the_unit_range_has_no_regret():
    env = gym.make("RankFB-InstFull-v0", schedule=[7, 7], horizon=2)
    env.reset()
    assert transcript(env, [[1, 0]] * 2)[-1][1::3] == [
        14.0,
        {"regret": 0.0, "dynamic_regret": 0.0, "variation": 0.0},
    ]


def test_long_sums_do_not_drift():
    horizon = 3_000_000
    env = gym.make("RankFB-InstFull-v0", schedule=[0.7, 0.1], horizon=horizon)
    regret = play(env, rankfb_agents.make("uniform", env.setting)).regret
    exact = math.fsum([0.7 * horizon, -(0.7 * 0.5 + 0.1 * 0.5) * horizon])
    assert regret == pytest.approx(exact, rel=1e-15)  # plain sums are out by 1e-11


def test_instance_seed_fixes_the_utilities_and_not_the_noise():
    def episode(env, seed):
        env.reset(seed=seed)
        steps = transcript(env, [np.ones(10)] * 5)
        return [step[4]["utility"] for step in steps], [step[0] for step in steps]

    pinned = gym.make("RankFB-InstFull-v0", instance_seed=4, reveal=True)
    free = gym.make("RankFB-InstFull-v0", reveal=True)
    first, second = episode(pinned, 1), episode(pinned, None)
    assert first[0] == second[0] == episode(free, 4)[0] != episode(free, None)[0]
    assert first[1] != second[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_actions": 0}, "n_actions must be at least 1"),
        ({"n_actions": 10**9}, "n_actions must be at most 100,000"),
        ({"k": 2.5}, "k must be a whole number"),
        ({"k": 10**9}, "k must be at most"),
        ({"tau": -1}, "tau must be at least 0"),
        ({"tau": math.nan}, "tau must be a finite number"),
        ({"tau": np.float32("inf")}, "tau must be a finite number"),
        ({"horizon": 10**5000}, "horizon must be at most"),
        ({"horizon": 0}, "horizon must be at least 1"),
        ({"horizon": 10**400}, "horizon must be at most"),
        ({"horizon": "ten"}, "horizon must be a whole number"),
        ({"reveal": "false"}, "reveal must be true or false"),
        ({"rank_all": True}, "rank_all applies only to average"),
        ({"instance_seed": -1}, "instance_seed must be at least 0"),
        ({"schedule": "wlak"}, "Did you mean 'walk'"),
        ({"schedule": {"name": "walk", "p": 1}}, "unknown option of walk 'p'"),
        ({"schedule": {"name": "walk", "q": 2}}, "q must be at most 1"),
        ({"schedule": "missing.csv"}, "missing.csv"),
        ({"schedule": "table.xlsx"}, "unknown type of schedule file '.xlsx'"),
        ({"schedule": [0.1, math.nan]}, "schedule"),
        ({"schedule": np.zeros((2, 2, 2))}, "must have shape"),
        ({"schedule": []}, "must have shape"),
        ({"schedule": [0.1, 0.2], "n_actions": 3}, "n_actions is 3, but the schedule has 2"),
        ({"schedule": lambda: 0}, "takes the round t"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, message):
    with pytest.raises(InputError, match=message):
        gym.make("RankFB-InstBandit-v0", **options)
