import math

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import rankfb_agents
import transcription
from rankfb_agents.paper import estimate, oracles, theorem_parameters
from rankfb_agents.paper.simplex import Projector
from rankfb_envs import InputError, Setting, play
from support import RANKING_IDS, Stepped

CASES = [(name, oracle, {}) for name in ("InstFull", "InstBandit") for oracle in oracles.ORACLES]
CASES += [(name, oracle, {}) for name in ("AvgFull", "AvgBandit") for oracle in ("ftrl", "mwu")]
CASES += [("AvgBandit", "ftrl", {"rank_all": True}), ("InstBandit", "pgd", {"tau": 0})]
CASES += [("InstFull", "pgd", {"tau": 0}), ("InstFull", "pgd", {"n_actions": 18})]


@pytest.mark.parametrize(("name", "oracle", "options"), CASES)
def test_it_matches_the_pseudo_code_round_by_round(name, oracle, options):
    options = {"n_actions": 4, "k": 5, "tau": 0.7, "schedule": "noisy"} | options
    env = gym.make(f"RankFB-{name}-v0", **options)
    given = {"oracle": oracle, "window": 9, "block": 4, "eta": 0.05, "clip": 1.5}
    agent = rankfb_agents.make("paper", env.setting, 0, gamma=0.2, **given)
    env.reset(seed=0)
    actions, rankings, strategies = [], [], []
    for _ in range(45):
        actions.append(agent.act())
        rankings.append(env.step(actions[-1])[0].tolist())
        agent.observe(rankings[-1])
        strategies.append(agent.strategy)
    expected = list(transcription.strategies(env.setting, rankings, actions, **given))
    assert np.array(strategies) == pytest.approx(np.array(expected), abs=1e-11)
    if not env.setting.bandit:
        assert np.array_equal(actions[1:], strategies[:-1])
        assert np.ptp(actions[0]) == 0


def test_proposals_are_independent_draws_from_the_mixture():
    agent = rankfb_agents.make("paper", Setting(n_actions=3, k=2), 0, gamma=0.3, eta=0.1)
    agent.observe([0, 2])
    mixture = 0.7 * agent.strategy + 0.1
    counts = np.bincount([agent.act() @ [3, 1] for _ in range(30_000)])
    assert stats.chisquare(counts, 30_000 * np.outer(mixture, mixture).ravel()).pvalue > 1e-3
    assert stats.chisquare(counts, 30_000 * np.outer(*[agent.strategy] * 2).ravel()).pvalue < 1e-3


def test_algorithm_1_by_hand():
    # Action 0 wins shares 1, 1/2 and 1/4 against action 3. Action 1 only loses; 2 never meets it.
    rankings = [[0, 3, 1], [0, 3, 0], [3, 0, 3, 0], [2, 1, 0]]
    assert estimate(rankings, 4, tau=2) == pytest.approx([2 * math.log(7 / 5), -2, 0, 0])


@pytest.mark.parametrize("seed", range(10))
def test_algorithm_1_on_random_rankings(seed):
    rng = np.random.default_rng(seed)
    rankings = [rng.integers(4, size=rng.integers(1, 30)).tolist() for _ in range(12)]
    expected = transcription.algorithm_1(rankings, 4, 1.3, 1.0)
    assert estimate(rankings, 4, 1.3, 1.0) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("rankings", [[[0, 3]], [[0, -1]], [[0.5, 1]], [[]], [0, 1], ["01"]])
def test_algorithm_1_refuses_a_bad_ranking(rankings):
    with pytest.raises(InputError, match="ranking 0"):
        estimate(rankings, 3)


def test_the_window_holds_exact_sums_after_a_long_run():
    env = gym.make("RankFB-InstBandit-v0", n_actions=3, k=20, horizon=200_000)
    agent = rankfb_agents.make("paper", env.setting, 0, window=50, gamma=0.9)
    play(env, agent)
    last = [[0] * 3 + [2] * 7 + [0] * 4 + [1] * 6] * 50
    for ranking in last:
        agent.observe(ranking)
    assert agent.estimate.tolist() == estimate(last, 3).tolist()


@pytest.mark.parametrize("size", [1, 2, 10, 300])
@pytest.mark.parametrize("spread", [1e-3, 1, 1e3])
def test_the_projection_matches_the_sorting_one(size, spread):
    rng = np.random.default_rng(size)
    strategy, projector = np.full(size, 1 / size), Projector(size)
    for step in range(60):
        point = projector.point
        point += (spread * rng.normal(size=size) / 100 ** (step % 2)).round(4)
        if not projector.project_on_support(strategy):
            projector.project(strategy)
        assert strategy == pytest.approx(transcription.project(point), abs=1e-11)


@pytest.mark.parametrize(("clip", "low", "high"), [(1, 0.2, 0.3), (2, 0, 0.01)])
def test_the_printed_clip_ties_the_top_actions(clip, low, high):
    env = gym.make("RankFB-AvgFull-v0", schedule=[1, 0.5, -1], horizon=100_000)
    agent = rankfb_agents.make("paper", env.setting, 0, clip=clip, window=2000, eta=0.003)
    assert low < play(env, agent).regret / 100_000 < high


@pytest.mark.parametrize("env_id", RANKING_IDS)
def test_with_its_defaults_regret_a_round_falls(env_id):
    def rate(horizon):
        env = gym.make(env_id, horizon=horizon)
        runs = [play(env, rankfb_agents.make("paper", env.setting, s), s) for s in range(6)]
        return np.mean([run.regret for run in runs]) / horizon

    assert rate(300_000) < 0.6 * rate(3000)


class Softmax:
    total = 0

    def respond(self, total):
        weights = np.exp(0.02 * (total - total.max()))
        return weights / weights.sum()

    def update(self, utility):
        self.total = self.total + utility
        return self.respond(self.total)


@pytest.mark.parametrize("stepped", [False, True])
@pytest.mark.parametrize("env_id", RANKING_IDS)
def test_a_users_oracle_equals_the_built_in_one(env_id, stepped):
    env = gym.make(env_id, horizon=300)
    own, ours = (
        rankfb_agents.make("paper", env.setting, 0, oracle=oracle, eta=0.02, block=40)
        for oracle in (Softmax(), "mwu")
    )
    assert play(env, Stepped(own) if stepped else own).regret == pytest.approx(
        play(env, ours).regret
    )


def test_a_users_oracle_must_return_a_strategy():
    broken = type("Broken", (), {"update": lambda self, utility: utility})()
    env = gym.make("RankFB-InstFull-v0")
    with pytest.raises(InputError, match="10 probabilities"):
        play(env, rankfb_agents.make("paper", env.setting, oracle=broken))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"oracle": "pgd"}, "Assumption 6.1"),
        ({"oracle": "regret-matching"}, "Assumption 6.1"),
        ({"oracle": object()}, "Assumption 6.1"),
        ({"oracle": oracles.Ftrl(3, 0.1)}, "a name or your own object"),
        ({"oracle": "ftlr"}, "Did you mean 'ftrl'"),
        ({"windw": 5}, "Did you mean 'window'"),
        ({"window": 0}, "window must be at least 1"),
        ({"window": 10**9}, "the limit is"),
        ({"gamma": 1.5}, "gamma must be at most 1"),
        ({"eta": 0}, "eta must be above 0"),
        ({"block": 0.5}, "block must be a whole number"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        rankfb_agents.make("paper", Setting(feedback="average", horizon=10**10), **options)


def test_the_theorems_formulas():
    def values(**setting):
        return theorem_parameters(Setting(horizon=10**6, **setting), variation=1000, delta=0.1)

    confidence = math.log(2e7)
    assert values(bandit=False).window == math.ceil(100 * confidence ** (1 / 3))  # F.1
    assert values().window == math.ceil(32 * 16 * 1000**0.8 * confidence)  # G.1
    assert values().gamma == pytest.approx(1000**-0.2)
    assert values(bandit=False, feedback="average").window == math.ceil(2e4 * confidence)  # H.1
    last = values(feedback="average")  # J.1
    assert last.window == pytest.approx(2e8 * math.log(60), abs=1)
    assert last.block == pytest.approx(4e9 / 1000**0.5 * math.log(6e8), abs=1)


def test_the_theorems_values_can_be_asked_for():
    setting = Setting(feedback="average", horizon=1000)
    agent = rankfb_agents.make("paper", setting, parameters="theorem", gamma=0.5)
    assert agent.parameters == theorem_parameters(setting)._replace(gamma=0.5)
