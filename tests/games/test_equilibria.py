import itertools

import numpy as np
import pytest
from pettingzoo.utils import BaseParallelWrapper, BaseWrapper
from scipy.optimize import linprog

import rankfb_agents
from rankfb_envs import InputError, cce_gap, game_v0, games, play, registry
from support import Stepped, agents_for, outside_file


def definition_b1(payoffs, joint):
    """The gap, by a loop over every player, deviation and profile."""
    gains = [0.0]
    for player, own in enumerate(payoffs):
        for deviation in range(joint.shape[player]):
            gains.append(0.0)
            for profile in np.ndindex(joint.shape):
                deviated = (*profile[:player], deviation, *profile[player + 1 :])
                gains[-1] += joint[profile] * (own[deviated] - own[profile])
    return max(gains)


def value(matrix):
    """The row player's value of a zero-sum game, by linear programming."""
    rows, columns = matrix.shape
    below = np.hstack([-matrix.T, np.ones((columns, 1))])
    bounds = [(0, None)] * rows + [(None, None)]
    return -linprog([0] * rows + [-1], below, [0] * columns, [[1] * rows + [0]], [1], bounds).fun


def test_the_gap_by_hand():
    chicken = games.resolve("chicken").payoffs
    assert cce_gap(chicken, [[1 / 3, 1 / 3], [1 / 3, 0]]) == 0  # Aumann's correlated equilibrium
    assert cce_gap(chicken, [[1, 0], [0, 0]]) == 1
    assert cce_gap(chicken, [[0, 0], [0, 1]]) == 2


@pytest.mark.parametrize(
    "joint", [[[1, 0]], [[1, 1], [0, 0]], [[2, -1], [0, 0]], [[np.nan] * 2] * 2]
)
def test_the_gap_needs_a_distribution(joint):
    with pytest.raises(InputError, match="joint_strategy"):
        cce_gap(np.zeros((2, 2, 2)), joint)


@pytest.mark.parametrize("shape", [(3, 5), (2, 4, 3), (3, 1, 2, 2), (4,)])
@pytest.mark.parametrize("setting", registry.SETTINGS)
def test_the_gap_is_the_largest_regret_over_t(setting, shape):
    rng = np.random.default_rng(0)
    payoffs = [rng.uniform(-player, 3 * player + 1, shape) for player in range(len(shape))]
    env = game_v0.parallel_env(setting, game=payoffs, max_cycles=70_000 if len(shape) == 2 else 900)
    result = play(env, agents_for(env))
    largest = max(*result.regret.values(), 0) / env.max_cycles
    assert result.cce_gap == largest == result.cce_gap_curve[-1]
    assert definition_b1(payoffs, result.joint_strategy) == pytest.approx(largest, abs=1e-11)
    assert cce_gap(payoffs, result.joint_strategy) == pytest.approx(largest, abs=1e-11)


def test_bandit_utilities_use_every_pairing_of_proposals():
    payoffs = np.random.default_rng(0).uniform(-1, 1, (3, 2, 3, 4))
    env = game_v0.parallel_env("InstBandit", game=payoffs, k=3, reveal=True)
    env.reset()
    proposals = [[0, 1, 1], [2, 0, 2], [3, 1, 0]]
    infos = env.step(dict(zip(env.agents, proposals, strict=True)))[4]
    pairings = [payoffs[1, a, :, c] for a, c in itertools.product(proposals[0], proposals[2])]
    assert infos["player_1"]["utility"] == pytest.approx(np.mean(pairings, axis=0))


@pytest.mark.parametrize("setting", registry.SETTINGS)
def test_every_way_of_playing_gives_the_same_numbers(setting):
    options = {"n_actions": (3, 5, 2), "max_cycles": 400}
    parallel, aec = game_v0.parallel_env(setting, **options), game_v0.env(setting, **options)
    mixed = agents_for(parallel)
    mixed["player_1"] = Stepped(mixed["player_1"])
    envs = [parallel, aec, BaseParallelWrapper(parallel), BaseWrapper(aec)]
    results = [play(env, agents_for(env)) for env in envs] + [play(parallel, mixed)]
    assert [result.compiled for result in results] == [True, True, False, False, False]
    assert parallel.agents == []
    for result in results:
        assert result.regret == results[0].regret
        assert np.array_equal(result.joint_strategy, results[0].joint_strategy)
        assert np.array_equal(result.cce_gap_curve, results[0].cce_gap_curve)


def test_play_leaves_a_turn_based_game_ended():
    env = game_v0.env(max_cycles=5)
    env.reset()
    play(env, agents_for(env))
    assert env.agents == []
    assert sorted(env.observe("player_0")) == list(range(10))


def test_players_that_share_a_seed_propose_independently():
    env = game_v0.parallel_env("InstBandit", game="matching-pennies", k=1)
    agents = {p: rankfb_agents.make("uniform", own, seed=0) for p, own in env.settings.items()}
    assert play(env, agents).joint_strategy == pytest.approx(np.full((2, 2), 0.25), abs=0.02)


def test_play_needs_an_agent_of_its_own_for_each_player():
    env = game_v0.parallel_env()
    agent = agents_for(env)["player_0"]
    for agents in [agent, {"player_0": agent}, dict.fromkeys(env.possible_agents, agent)]:
        with pytest.raises(InputError, match="for each"):
            play(env, agents)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("setting", "name", "tau", "within"),
    [("InstFull", "paper", 1, 0.05), ("AvgFull", "fictitious-play", 0, 0.01)],
)
def test_zero_sum_marginals_approach_the_value(setting, name, tau, within, seed):
    env = game_v0.parallel_env(setting, game="zero-sum", tau=tau, max_cycles=400_000)
    joint = play(env, agents_for(env, name), seed).joint_strategy
    matrix = env.payoffs[0]
    secured, conceded = (joint.sum(axis=1) @ matrix).min(), (matrix @ joint.sum(axis=0)).max()
    assert value(matrix) - within < secured <= conceded < value(matrix) + within


def test_fictitious_play_cycles_in_shapleys_game():
    def marginal(horizon):
        env = game_v0.parallel_env("AvgFull", game="shapley", tau=0, max_cycles=horizon)
        return play(env, agents_for(env, "fictitious-play", 1)).joint_strategy.sum(axis=1)

    marginals = np.array([marginal(int(20_000 * 1.4**step)) for step in range(8)])
    assert np.abs(marginals - 1 / 3).max(axis=1).min() > 0.1  # never near the only equilibrium
    assert set(marginals.argmax(axis=1)) == {0, 1, 2}


def test_fictitious_play_says_where_it_applies():
    with pytest.raises(InputError, match="GameAvgFull"):
        agents_for(game_v0.parallel_env("InstFull"), "fictitious-play")


@pytest.mark.parametrize("setting", registry.SETTINGS)
def test_the_gap_falls_with_the_horizon(setting):
    def gap(horizon):
        env = game_v0.parallel_env(setting, max_cycles=horizon)
        return np.mean([play(env, agents_for(env, seed=s), s).cce_gap for s in range(8)])

    assert gap(300_000) < 0.75 * gap(1000)


@pytest.mark.parametrize("shape", [(3, 4), (2, 3, 2)])
def test_the_random_families(shape):
    rng = np.random.default_rng(0)
    names = ["random", "zero-sum", "identical-interest"]
    drawn = {name: games.resolve(name, n_actions=shape).draw(rng).payoffs for name in names}
    assert all(own.shape == (len(shape), *shape) and abs(own).max() <= 1 for own in drawn.values())
    assert drawn["zero-sum"].sum(axis=0) == pytest.approx(0, abs=1e-15)
    assert not np.ptp(drawn["identical-interest"], axis=0).any()


@pytest.mark.parametrize(
    ("name", "equilibria"),
    [
        ("prisoners-dilemma", [(1, 1)]),
        ("chicken", [(0, 1), (1, 0)]),
        ("matching-pennies", []),
        ("rock-paper-scissors", []),
        ("shapley", []),
        ("matching-market", [(0, 1, 0, 1), (1, 0, 1, 0)]),
    ],
)
def test_the_named_games_pure_equilibria(name, equilibria):
    game = games.resolve(name)
    pure = np.eye(np.prod(game.shape)).reshape(*game.shape, *game.shape)
    assert [p for p in np.ndindex(game.shape) if cce_gap(game.payoffs, pure[p]) == 0] == equilibria


def test_a_three_player_file_is_solved_in_its_own_units():
    env = game_v0.parallel_env(game=outside_file("nfg/5x4x3.nfg"), max_cycles=100_000)
    result = play(env, agents_for(env))
    assert result.cce_gap == pytest.approx(cce_gap(env.payoffs, result.joint_strategy), abs=1e-10)
    assert result.cce_gap < 0.1 * np.ptp(env.payoffs)
