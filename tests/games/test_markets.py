import functools
import itertools

import numpy as np
import pettingzoo
import pytest
from pettingzoo import test as conformance

from rankfb_envs import InputError, game_v0, games, limits, play, registry
from rankfb_envs.games import Congestion, Game, Matching, Polymatrix, ce_gap, nash_gap
from support import COPIERS, GAME_IDS, agents_for, plain, transcript

MARKETS = ["stable-matching", "ride-sharing", "polymatrix"]


def tensor(shape, payoff):
    """The payoffs of a game, from `payoff(player, profile)`."""
    cells = [payoff(i, profile) for i in range(len(shape)) for profile in np.ndindex(*shape)]
    return np.reshape(cells, (len(shape), *shape))


def small_matching(rng, n_players, n_receivers, low=0.0, high=1.0):
    values = rng.uniform(low, high, (n_players, n_receivers))
    priorities = rng.normal(size=(n_receivers, n_players))

    def payoff(i, asks):
        if asks[i] == n_receivers:  # nobody
            return 0.0
        rivals = [j for j in range(n_players) if asks[j] == asks[i]]
        return values[i, asks[i]] * (max(rivals, key=priorities[asks[i]].__getitem__) == i)

    game = Matching(values, priorities)
    return game, tensor(game.shape, payoff)


def small_congestion(rng, n_players, n_zones, size):
    values, crowding = rng.uniform(0, size, (n_players, n_zones)), rng.normal(0, size, n_zones)

    def payoff(i, zones):
        return values[i, zones[i]] - crowding[zones[i]] * (zones.count(zones[i]) - 1)

    return Congestion(values, crowding), tensor([n_zones] * n_players, payoff)


def small_polymatrix(rng, shape, pairs, size):
    edges = {(i, j): rng.uniform(-size, size, (2, shape[i], shape[j])) for i, j in pairs}

    def payoff(player, profile):
        mine = [(pair, own) for pair, own in edges.items() if player in pair]
        return sum(
            own[pair.index(player), profile[pair[0]], profile[pair[1]]] for pair, own in mine
        )

    return Polymatrix(edges), tensor(shape, payoff)


SMALL = {
    "matching": lambda rng: small_matching(rng, 3, 3),
    "more players": lambda rng: small_matching(rng, 4, 2),
    "more receivers": lambda rng: small_matching(rng, 2, 5),
    "worse than none": lambda rng: small_matching(rng, 3, 2, -4, 9),
    "congestion": lambda rng: small_congestion(rng, 4, 3, 0.1),
    "congestion in dollars": lambda rng: small_congestion(rng, 3, 4, 30),
    "path": lambda rng: small_polymatrix(rng, (2, 4, 3), [(1, 0), (1, 2)], 0.5),
    "twice joined": lambda rng: small_polymatrix(rng, (3, 2, 2), [(0, 1), (1, 0), (2, 0)], 50),
}


@pytest.mark.parametrize("setting", registry.SETTINGS)
@pytest.mark.parametrize("name", SMALL)
def test_a_small_game_equals_its_tensor_round_by_round(name, setting):
    game, payoffs = SMALL[name](np.random.default_rng(0))
    options = {"k": 3, "tau": 0.2, "reveal": True, "max_cycles": 40}
    env, dense = (game_v0.parallel_env(setting, game=own, **options) for own in (game, payoffs))
    env.reset(seed=1), dense.reset(seed=1)
    for index, player in enumerate(env.agents):
        env.action_space(player).seed(index)
    while env.agents:
        actions = {player: env.action_space(player).sample() for player in env.agents}
        ours, theirs = env.step(actions), dense.step(actions)
        assert plain(ours[0]) == plain(theirs[0])
        assert ours[1] == pytest.approx(theirs[1])
        for player in actions:
            assert ours[4][player]["utility"] == pytest.approx(theirs[4][player]["utility"])
    assert env.regret == pytest.approx(dense.regret)


@pytest.mark.parametrize("name", SMALL)
def test_the_gaps_without_a_tensor_are_the_tensors(name):
    game, payoffs = SMALL[name](np.random.default_rng(1))
    envs = [game_v0.parallel_env("InstBandit", game=own, horizon=300) for own in (game, payoffs)]
    ours, dense = (play(env, agents_for(env, "uniform")) for env in envs)
    assert ours.compiled
    assert (ours.joint_strategy, ours.ce_gap, envs[0].payoffs) == (None, None, None)
    assert ours.cce_gap == pytest.approx(games.cce_gap(payoffs, dense.joint_strategy))
    product = functools.reduce(np.multiply.outer, ours.late_play.values())
    assert ours.nash_gap == pytest.approx(games.cce_gap(payoffs, product))


def is_stable(game, partners):
    """The textbook's definition, pair by pair."""
    holders = {receiver: player for player, receiver in enumerate(partners)}
    gains = [0 if own == -1 else game.values[i, own] for i, own in enumerate(partners)]
    return min(gains) >= 0 and not any(
        game.values[i, a] > gains[i]
        and (a not in holders or game.priorities[a, i] > game.priorities[a, holders[a]])
        for i, a in np.ndindex(game.values.shape)
    )


@pytest.mark.parametrize("low", [0, -0.5])
@pytest.mark.parametrize("sides", [(3, 3), (4, 2), (2, 4), (1, 1)])
def test_the_pure_equilibria_are_the_stable_matchings(sides, low):
    for seed in range(8):
        game = small_matching(np.random.default_rng(seed), *sides, low)[0]
        everyone = itertools.product(range(-1, sides[1]), repeat=sides[0])
        matchings = [m for m in everyone if len(set(m) - {-1}) == len(m) - m.count(-1)]
        stable = {matching for matching in matchings if is_stable(game, matching)}
        assert {m for m in matchings if not game.blocking_pairs(m).size} == stable
        pure = np.eye(game.shape[0])
        equilibria = [asks for asks in np.ndindex(game.shape) if not nash_gap(game, pure[[*asks]])]
        assert {tuple(game.partners(asks)) for asks in equilibria} == stable
        assert tuple(game.gale_shapley()) in stable
        assert all(np.all(game.gains(game.gale_shapley()) >= game.gains(m)) for m in stable)


def test_blocking_pairs_by_hand():
    game = Matching([[0.9, 0.5, 0.1], [0.8, 0.7, 0.2]], [[1, 1.1], [2, 1], [1, 2]])
    assert game.partners([0, 0]).tolist() == [-1, 0]
    assert game.blocking_pairs([0, 0]).tolist() == [[0, 1], [0, 2]]  # both receivers are free
    assert game.blocking_pairs([0, 2]).tolist() == [[1, 0], [1, 1]]
    assert game.blocking_pairs([0, 2], margin=0.2).tolist() == [[1, 1]]  # receiver 0 gains 0.1
    assert game.gale_shapley().tolist() == [1, 0]
    with pytest.raises(InputError, match="asks must hold"):
        game.partners([0, 3])


def test_the_correlated_gap_by_hand():
    scissors = games.resolve("rock-paper-scissors").payoffs
    no_draws = (1 - np.eye(3)) / 6  # told rock, the rival has paper or scissors: play scissors
    assert games.cce_gap(scissors, no_draws) == 0
    assert ce_gap(scissors, no_draws) == pytest.approx(1 / 2)
    assert ce_gap(games.resolve("chicken").payoffs, [[1 / 3, 1 / 3], [1 / 3, 0]]) == 0


@pytest.mark.parametrize("shape", [(3, 2), (2, 3, 2), (3,)])
def test_the_correlated_gap_is_the_best_swap(shape):
    rng = np.random.default_rng(0)
    payoffs = rng.normal(size=(len(shape), *shape))
    joint = rng.dirichlet(np.full(np.prod(shape), 0.3)).reshape(shape)
    gains = [
        np.vdot(np.take(own, swap, axis=player) - own, joint)
        for player, own in enumerate(payoffs)
        for swap in itertools.product(range(shape[player]), repeat=shape[player])
    ]
    assert ce_gap(payoffs, joint) == pytest.approx(max(gains))


def test_a_cycle_shows_in_the_other_measures():
    env = game_v0.parallel_env(game="rock-paper-scissors", max_cycles=200_000)
    agents = agents_for(env)
    result = play(env, agents)
    assert result.cce_gap < 0.02
    assert result.ce_gap == ce_gap(env.payoffs, result.joint_strategy) > 0.1
    assert nash_gap(env.game, result.last_strategy) > 0.1
    for player, agent in agents.items():
        assert result.last_strategy[player] == pytest.approx(agent.strategy, abs=0.02)
    assert result.blocking_pairs is None


def test_a_game_too_wide_for_the_correlated_gap_still_plays():
    env = game_v0.parallel_env(n_actions=[limits.MAX_SWAPPED_ACTIONS + 1, 1], max_cycles=2)
    assert play(env, agents_for(env, "uniform")).ce_gap is None


@pytest.mark.parametrize("bad", [[[1, 0]], {"player_0": [1, 0]}, [[1, 0], [1, 1]], [[1], [1]], 3])
def test_the_nash_gap_needs_a_distribution_for_each_player(bad):
    with pytest.raises(InputError, match="strategy"):
        nash_gap(games.resolve("chicken"), bad)


@pytest.mark.parametrize("sides", [(6, 6), (7, 4), (4, 7)])
def test_tracker_finds_a_stable_matching_and_uniform_play_does_not(sides):
    options = {"n_players": sides[0], "n_actions": sides[1], "k": 3, "tau": 0.1, "horizon": 30_000}
    env = game_v0.parallel_env("InstBandit", game="stable-matching", **options)
    assert play(env, agents_for(env, "tracker")).blocking_pairs == 0
    assert play(env, agents_for(env, "uniform")).blocking_pairs > 0


@pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo's advice on spaces
@pytest.mark.parametrize("env_id", GAME_IDS)
@pytest.mark.parametrize("name", MARKETS)
def test_a_market_conforms_and_copies(name, env_id):
    options = {"game": name, "n_players": 4, "n_actions": 3, "max_cycles": 8}
    make = functools.partial(pettingzoo.make, "parallel", env_id, **options)
    conformance.api_test(pettingzoo.make("aec", env_id, **options), num_cycles=20)
    conformance.parallel_api_test(make(), num_cycles=8)
    conformance.parallel_seed_test(make, num_cycles=5)
    env = make()
    env.reset(seed=0)
    actions = [{p: env.action_space(p).sample() for p in env.agents} for _ in range(8)]
    transcript(env, actions[:3])
    twins = [transcript(copier(env), actions[3:]) for copier in COPIERS.values()]
    assert twins == [transcript(env, actions[3:])] * 2


@pytest.mark.parametrize("name", MARKETS)
def test_a_thousand_players_play(name):
    env = game_v0.parallel_env("InstBandit", game=name, n_players=1000, n_actions=3, horizon=2)
    result = play(env, agents_for(env, "uniform"))
    assert result.compiled
    assert len(result.last_strategy) == 1000


@pytest.mark.parametrize("reveal", [False, True])
def test_many_players_get_a_line_each_and_one_picture(reveal):
    options = {"game": "stable-matching", "n_players": 100, "k": 1, "reveal": reveal}
    env = game_v0.parallel_env("InstBandit", render_mode="ansi", **options)
    env.reset(seed=0)
    env.step({player: [99 - index] for index, player in enumerate(env.agents)})
    heading, *lines = env.render().splitlines()
    assert lines[2].split()[:3] == ["player_2", "100%", "receiver_97"]
    assert (len(lines), "regret" in heading, "utility" in lines[0]) == (100, reveal, reveal)
    env.render_mode = "rgb_array"
    assert env.render().shape == (768, 1280, 3)


TWO = np.zeros((2, 2, 2))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Matching([[1, 2, 3]] * 2, [[1, 2, 3]] * 2), "a row for each of 3 receivers"),
        (lambda: Matching([[1], [2]], [[5, 5]]), "'player_0' and 'player_1' the same priority"),
        (lambda: Matching([1, 2], [1, 2]), "values must be a table"),
        (lambda: Matching([[np.nan]], [[1]]), "values must be finite"),
        (lambda: Matching(np.ones((1001, 1)), [range(1001)]), "at most 1,000"),
        (lambda: Congestion([[1, 2]], [1, 2, 3]), "each of 2 zones"),
        (lambda: Congestion([[1], [1], [1]], 1e308), "must be within"),
        (lambda: Polymatrix({}), "edges is a dict"),
        (lambda: Polymatrix({(0, 0): TWO}), "different players"),
        (lambda: Polymatrix({(0, 2): TWO}), "player 1 has no edge"),
        (lambda: Polymatrix({(0, "Bo"): TWO}), "all numbers or all names"),
        (lambda: Polymatrix({(0, 1): np.eye(3)}), r"edge \(0, 1\): payoffs are indexed"),
        (lambda: Polymatrix({(0, 1): [[1, 2]]}), "for 2 players"),
        (lambda: Polymatrix({(0, 1): TWO, (1, 2): np.zeros((2, 3, 2))}), "player 1 has 2 actions"),
        (lambda: games.resolve("stable-matching", 2, [2, 3]), "one number"),
        (lambda: games.resolve("stable-matching", 1000, 10**5), "in all must be at most"),
        (lambda: games.resolve("polymatrix", 1000, 1000), "the limit is"),
        (lambda: games.resolve("polymatrix", 1), "at least 2"),
        (lambda: games.resolve("random", 40, 1), "at most 16"),
        (lambda: games.resolve({"name": "ride-sharing", "values": [[1]]}), "values and crowding"),
        (lambda: games.resolve("values.csv"), "needs two"),
        (lambda: nash_gap(games.resolve("random", 1, 1), [[1]]), "draws them at reset"),
    ],
)
def test_a_bad_game_is_refused_with_the_cause(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_a_polymatrix_game_takes_names_from_its_edges():
    chicken = Game([[[6, 2], [7, 0]], [[6, 7], [2, 0]]], [["swerve", "dare"]] * 2)
    env = game_v0.parallel_env(game=Polymatrix({("Bo", "Ann"): TWO, ("Ann", "Cy"): chicken}))
    assert env.action_names == {
        "Bo": ("0", "1"),
        "Ann": ("swerve", "dare"),
        "Cy": ("swerve", "dare"),
    }


@pytest.mark.parametrize("name", MARKETS)
def test_a_market_takes_the_feedback_options(name):
    options = {"top": 1, "ties": 0.1, "delay": 2, "noise": "normal", "position_bias": 0.1, "k": 3}
    env = game_v0.env("InstBandit", game=name, max_cycles=20, **options)
    result = play(env, agents_for(env, "uniform"))
    assert result.compiled
    assert env.observe("player_0").reshape(2, 3)[1].max() <= 1
    assert all(env.dynamic_regret[player] >= own for player, own in result.regret.items())
