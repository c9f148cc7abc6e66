"""The partial monitoring agents."""

import itertools
import math
import re

import numpy as np
import pytest

import rankfb_agents
from rankfb_envs import InputError, play, registry
from rankfb_envs.partial_monitoring import Game, classify, resolve
from support import COPIERS, Stepped

AGENTS = ["feedexp3", "balaton", "cbp", "neighborhood-watch", "global-exp3"]
MEANS = [0.2, 0.5, 0.8]
ARMS_LAW = [math.prod(own) for own in itertools.product(*[(1 - mean, mean) for mean in MEANS])]
CHEAP_LABELS = {"name": "label-efficient", "cost": 0.25}


def make(game, **options):
    return registry.make("RankFB-PartialMonitoring-v0", game=game, **options)


def duels(horizon, means=MEANS):
    return registry.make("RankFB-Dueling-v0", means=means, horizon=horizon)


def pseudo_regret(env, name, seeds=4, **options):
    agents = [rankfb_agents.make(name, env.setting, seed, **options) for seed in range(seeds)]
    return np.mean([play(env, own, seed).info["pseudo_regret"] for seed, own in enumerate(agents)])


@pytest.mark.parametrize(
    ("name", "horizon", "expected"),
    [
        ("cbp", 20_000, 32),
        ("neighborhood-watch", 20_000, 2_120),
        ("feedexp3", 20_000, 4_102),
        ("balaton", 20_000, 6_000),
        ("balaton", 200_000, 26_285),
    ],
)
def test_regret_on_duels_is_that_of_an_independent_implementation(name, horizon, expected):
    tolerance = 0.25 if name == "cbp" else 0.06
    assert pseudo_regret(duels(horizon), name, 12) == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize(
    ("name", "game", "law", "expected"),
    [
        ("global-exp3", "bandit", ARMS_LAW, 333),
        ("neighborhood-watch", "bandit", ARMS_LAW, 817),
        ("global-exp3", CHEAP_LABELS, [0.1, 0.9], 2_233),
    ],
)
def test_regret_on_games_is_that_of_an_independent_implementation(name, game, law, expected):
    env = make(game, law=law, horizon=20_000)
    assert pseudo_regret(env, name) == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("name", ["cbp", "feedexp3"])
@pytest.mark.parametrize("law", [[0.2, 0.8], [0.8, 0.2]])
def test_a_hard_game_is_learned_through_a_dominated_action(name, law):
    env = make("label-efficient", law=law, horizon=100_000)
    assert pseudo_regret(env, name, 1) < pseudo_regret(env, "uniform", 1) / 5


@pytest.mark.parametrize("name", ["feedexp3", "neighborhood-watch", "global-exp3"])
def test_adversarial_agents_recover_from_a_misleading_start(name):
    env = make(CHEAP_LABELS, outcomes=[0] * 20_000 + [1] * 180_000)
    assert play(env, rankfb_agents.make(name, env.setting, 0)).late_play[2] > 0.8


def test_on_random_games_each_agent_learns_or_names_one_that_applies():
    rng, played = np.random.default_rng(3), set()
    for _ in range(25):
        game = Game(rng.integers(0, 5, (4, 3)), rng.integers(0, 2, (4, 3)))
        env = make(game, law=np.roll([0.9, 0.06, 0.04], rng.integers(3)), horizon=50_000)
        for name in AGENTS:
            try:
                regret = pseudo_regret(env, name, 1)
            except InputError as error:
                rankfb_agents.make(re.search(r"; try ([\w-]+)", str(error))[1], env.setting, 0)
                continue
            share = 0.0 if classify(game).kind == "trivial" else 0.5
            assert regret <= share * pseudo_regret(env, "uniform", 1)
            played.add(name)
    assert played == set(AGENTS)


@pytest.mark.parametrize(
    ("name", "game", "options", "message"),
    [
        *[(name, "hopeless", {}, "not globally observable; try uniform") for name in AGENTS],
        ("balaton", "label-efficient", {}, "easy game.*; try cbp"),
        ("cbp", "label-efficient", {"vanilla": True}, "easy game.*vanilla=False"),
        ("neighborhood-watch", "bartok-pricing", {}, "'price 1' and 'price 3'.*; try feedexp3"),
        ("neighborhood-watch", None, {"repair": False}, "'12' is degenerate.*repair=True"),
        ("feedexp3", None, {"general": False}, "B H = L.*general=True"),
        ("global-exp3", None, {}, "'12' is degenerate; try rex3"),
        ("rex3", "bandit", {}, "needs duels.*; try cbp"),
    ],
)
def test_a_failed_precondition_is_named(name, game, options, message):
    env = duels(10) if game is None else make(game)
    with pytest.raises(InputError, match=message):
        rankfb_agents.make(name, env.setting, 0, **options)


@pytest.mark.parametrize("name", AGENTS)
def test_late_feedback_is_refused(name):
    agent = rankfb_agents.make(name, make("bandit").setting, 0)
    agent.act(), agent.act()
    with pytest.raises(InputError, match="more than once"):
        agent.observe(0)
    agent.act()
    agent.observe(0)
    assert agent.t == 2


def test_defaults_pick_the_version_that_applies():
    for setting, needed in [(make("bandit").setting, False), (duels(10).setting, True)]:
        assert rankfb_agents.make("feedexp3", setting).general == needed
        assert rankfb_agents.make("neighborhood-watch", setting).repair == needed


@pytest.mark.parametrize("name", AGENTS[:4])
def test_duels_are_played_as_the_full_game_is(name):
    horizon = 30_000 if name == "balaton" else 2_000
    env, pairs = duels(horizon, [0.0, 0.9, 1.0]), np.column_stack(np.triu_indices(3)).tolist()
    direct = rankfb_agents.make(name, env.setting, 0)
    full = make(resolve("dueling", arms=3), horizon=horizon)
    through_matrices = rankfb_agents.make(name, full.setting, 0)
    env.reset(seed=0)
    for _ in range(horizon):
        pair = direct.act()
        assert pair.tolist() == pairs[through_matrices.act()]
        result = env.step(pair)[0]
        direct.observe(result)
        through_matrices.observe(result)


@pytest.mark.parametrize("name", AGENTS)
def test_compiled_stepped_and_pickled_play_agree(name):
    env = make(CHEAP_LABELS, law=[0.02, 0.98], horizon=4_000)
    agent = rankfb_agents.make(name, env.setting, 0)
    play(make(CHEAP_LABELS, law=[0.02, 0.98], horizon=1_000), agent, 1, reuse=True)
    twin = COPIERS["pickle"](agent)
    fast, slow = play(env, agent, reuse=True), play(env, Stepped(twin))
    assert (fast.compiled, slow.compiled) == (True, False)
    assert np.array_equal(fast.regret_curve, slow.regret_curve)


def test_an_impossible_observation_is_not_learned():
    agent = rankfb_agents.make("cbp", duels(10).setting)
    with pytest.raises(InputError, match="call act"):
        agent.observe(1)
    assert agent.act().tolist() == [0, 0]
    with pytest.raises(InputError, match="cannot show"):
        agent.observe(2)
    agent.observe(1)
    assert agent.act().tolist() == [0, 1]


@pytest.mark.parametrize("name", ["cbp", "balaton", "global-exp3"])
def test_an_ordinary_round_solves_no_program(name, monkeypatch):
    from scipy import optimize

    calls, solve = [], optimize.linprog
    monkeypatch.setattr(optimize, "linprog", lambda *a, **k: calls.append(1) or solve(*a, **k))
    pseudo_regret(make(CHEAP_LABELS, law=[0.3, 0.7], horizon=300_000), name, 1)
    assert len(calls) < 300
