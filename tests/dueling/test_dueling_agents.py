"""The dueling agents, against plain transcriptions of their rules."""

import itertools
import math

import numpy as np
import pytest
from scipy import optimize, stats

import rankfb_agents
from rankfb_agents.dueling.beta import BetaSampler
from rankfb_envs import InputError, Setting, play, registry
from rankfb_envs.model.stream import Purpose, Stream
from support import COPIERS, Stepped

# Mean pseudo-regret of independent implementations, for means (0.2, 0.5, 0.8) and T = 20,000.
EXPECTED = {"dts": 37, "rucb": 62, "versatile-db": 125, "savage": 163, "rex3": 352}


def make(**options):
    return registry.make("RankFB-Dueling-v0", **options)


def results(env, name, seeds, **options):
    agents = [rankfb_agents.make(name, env.setting, seed, **options) for seed in range(seeds)]
    return [play(env, agent, seed) for seed, agent in enumerate(agents)]


def duels(agent, env):
    """Yield the round, the pair and its sign, just before the agent learns it."""
    env.reset(seed=0)
    for t in range(1, env.setting.horizon + 1):
        first, second = agent.act()
        result = env.step([first, second])[0]
        yield t, first, second, result - 1
        agent.observe(result)


@pytest.mark.parametrize("name", EXPECTED)
def test_regret_is_that_of_an_independent_implementation(name):
    runs = results(make(means=[0.2, 0.5, 0.8], horizon=20_000), name, 30)
    regret = np.mean([run.info["pseudo_regret"] for run in runs])
    assert regret == pytest.approx(EXPECTED[name], rel=0.15)


@pytest.mark.parametrize("name", EXPECTED)
def test_compiled_stepped_and_pickled_play_agree(name):
    env = make(n_actions=4, horizon=2_000, schedule="walk")
    agent = rankfb_agents.make(name, env.setting, 0)
    play(make(n_actions=4, horizon=101), agent, 1, reuse=True)
    twin = COPIERS["pickle"](agent)
    fast, slow = play(env, agent, reuse=True), play(env, Stepped(twin))
    assert (fast.compiled, slow.compiled) == (True, False)
    assert np.array_equal(fast.regret_curve, slow.regret_curve)


def rex3_bound(gains, gamma):
    arms, totals = gains.shape[1], gains.sum(axis=0)
    tau = math.e * totals.max() - (4 - math.e) * totals.min()
    return arms * math.log(arms) / gamma + gamma * tau


@pytest.mark.parametrize("gains", [(0, 1), (0.2, 0.7)])
def test_rex3_stays_under_its_bound_where_savage_is_fooled(gains):
    table = np.full((60_000, 5), gains[0], float)
    table[:15_000, 0] = table[15_000:, 1] = gains[1]
    env = make(schedule=table)
    bound = rex3_bound(table, rankfb_agents.make("rex3", env.setting).gamma)
    assert np.mean([run.regret for run in results(env, "rex3", 5)]) < bound
    assert results(env, "savage", 1)[0].regret > 5 * bound


@pytest.mark.parametrize("schedule", ["adversary", "alternate", "switch", "walk"])
def test_rex3_stays_under_its_worst_case_bound_on_every_schedule(schedule):
    env = make(schedule=schedule, n_actions=5, horizon=50_000)
    bound = rex3_bound(
        np.array([[50_000, 0, 0, 0, 0]]), rankfb_agents.make("rex3", env.setting).gamma
    )
    assert np.mean([run.regret for run in results(env, "rex3", 5)]) < 2 * bound  # gains span 2


@pytest.mark.parametrize("anytime", [False, True])
def test_rex3_follows_its_definition(anytime):
    env, weights = make(n_actions=4, horizon=300), np.zeros(4)
    agent = rankfb_agents.make("rex3", env.setting, 0, anytime=anytime)
    for t, a, b, sign in duels(agent, env):
        gamma = min(0.5, math.sqrt(4 * math.log(4) / (math.e * (t if anytime else 300) / 2)))
        chances = (1 - gamma) * np.exp(weights) / np.exp(weights).sum() + gamma / 4
        assert agent.chances == pytest.approx(chances)
        weights[a] += gamma * sign / (8 * chances[a])
        weights[b] -= gamma * sign / (8 * chances[b])


def test_versatile_db_follows_its_definition():
    env, losses = make(n_actions=4, horizon=300), np.zeros(4)
    agent = rankfb_agents.make("versatile-db", env.setting, 0)

    def chances(x, t):
        return 4 / (2 / math.sqrt(t) * (losses - x)) ** 2

    for t, a, b, sign in duels(agent, env):
        x = optimize.brentq(lambda x, t: chances(x, t).sum() - 1, -1e6, losses.min() - 1e-6, (t,))
        assert agent.chances == pytest.approx(chances(x, t))
        losses[a] += (1 - sign) / (4 * agent.chances[a])
        losses[b] += (1 + sign) / (4 * agent.chances[b])


def upper_bounds(wins, t):
    counts = np.maximum(wins + wins.T, 1)
    upper = np.where(wins + wins.T > 0, wins / counts + np.sqrt(0.51 * math.log(t) / counts), 2.0)
    np.fill_diagonal(upper, 0.5)
    return upper


@pytest.mark.parametrize("name", ["rucb", "dts"])
def test_choices_respect_the_confidence_bounds(name):
    env, wins = make(means=[0.1, 0.4, 0.6, 0.9], horizon=2_000), np.zeros((4, 4))
    for t, a, b, sign in duels(rankfb_agents.make(name, env.setting, 0), env):
        upper = upper_bounds(wins, t)
        if name == "rucb":
            assert upper[a].min() >= 0.5 or upper.min(axis=1).max() < 0.5
            assert upper[b, a] == pytest.approx(upper[:, a].max())
        else:
            assert (upper[a] > 0.5).sum() == (upper > 0.5).sum(axis=1).max()
            assert upper[a, b] >= 0.5
        wins[a, b] += (a != b) * (1 + sign) / 2
        wins[b, a] += (a != b) * (1 - sign) / 2
    assert wins.sum() < 1_000  # the rest were self-duels


def test_thompson_draws_its_pair_from_the_posterior():
    agent = rankfb_agents.make("dts", Setting(n_actions=2, feedback="duel"), 0)
    for sign in (1, 1, 0):
        agent.__setstate__({"first": 0, "second": 1})
        agent.update(sign)
    agent.__setstate__({"t": 100})
    ahead = stats.beta(3.5, 1.5).sf(0.5)
    pairs = [2 * first + second for first, second in (agent.act() for _ in range(4_000))]
    expected = np.outer([ahead, 1 - ahead], [ahead, 1 - ahead]).ravel() * 4_000
    assert stats.chisquare(np.bincount(pairs), expected).pvalue > 0.001


def test_thompson_tracks_the_posterior_mass_above_a_half():
    env = make(means=[0.5, 0.5, 0.5, 0.5], horizon=20_000)
    agent = rankfb_agents.make("dts", env.setting, 0)
    play(env, agent)
    exact = stats.beta.sf(0.5, agent.tally.wins + 1, agent.tally.wins.T + 1)
    assert np.tril(agent.beliefs.chances) == pytest.approx(np.tril(exact), abs=1e-8)


@pytest.mark.parametrize(("a", "b"), [(1, 1), (1, 2), (1.5, 1), (40.5, 7), (1e6, 1e6)])
def test_beta_draws_have_the_right_law(a, b):
    sampler = BetaSampler(Stream().seed(0, Purpose.AGENT))
    draws = [sampler.draw(float(a), float(b)) for _ in range(20_000)]
    assert stats.kstest(draws, stats.beta(a, b).cdf).pvalue > 0.001


@pytest.mark.parametrize("copeland", [False, True])
def test_savage_follows_its_definition(copeland):
    env = make(means=[0.3, 0.0, 1.0, 0.6], horizon=1_500)
    agent = rankfb_agents.make("savage", env.setting, copeland=copeland)
    active, level = list(itertools.combinations(range(4), 2)), math.log(2 * 6 * 1_500**2)
    scores, counts, upper = np.zeros((4, 4)), np.zeros((4, 4)), np.ones((4, 4))
    for _, a, b, sign in duels(agent, env):
        beaten = upper < 0.5
        possible = 3 - beaten.sum(axis=1)
        if not active:
            assert a == b == np.argmax(possible) == 2
            continue
        assert (a, b) == min(active, key=lambda pair: counts[pair])
        for pair, score in [((a, b), (1 + sign) / 2), ((b, a), (1 - sign) / 2)]:
            scores[pair] += score
            counts[pair] += 1
            bound = scores[pair] / counts[pair] + math.sqrt(level / (2 * counts[pair]))
            upper[pair] = min(upper[pair], bound)
        beaten = upper < 0.5
        possible, certain = 3 - beaten.sum(axis=1), beaten.sum(axis=0).max()
        active = [pair for pair in active if not (beaten | beaten.T)[pair]]
        if copeland:
            active = [pair for pair in active if possible[list(pair)].max() >= certain]
        else:
            active = [pair for pair in active if possible[list(pair)].min() == 3]
    assert not active


@pytest.mark.parametrize("name", EXPECTED)
def test_an_observation_needs_a_duel(name):
    agent = rankfb_agents.make(name, Setting(feedback="duel"), 0)
    agent.act()
    with pytest.raises(InputError, match="out of range"):
        agent.observe(3)
    agent.observe(1)
    with pytest.raises(InputError, match="call act"):
        agent.observe(1)


@pytest.mark.parametrize(
    ("name", "setting", "options", "message"),
    [
        ("dts", Setting(), {}, "needs duels.*try tracker"),
        ("rucb", Setting(feedback="duel", n_actions=50_000), {}, "3,000 arms.*try versatile-db"),
        ("cbp", Setting(feedback="duel", n_actions=1_000), {}, "40 arms.*try rex3"),
        ("rex3", Setting(feedback="duel"), {"gamma": 0}, "above 0"),
        ("savage", Setting(feedback="duel"), {"copeland": "no"}, "true or false"),
    ],
)
def test_what_does_not_apply_is_refused(name, setting, options, message):
    with pytest.raises(InputError, match=message):
        rankfb_agents.make(name, setting, 0, **options)


@pytest.mark.parametrize("name", EXPECTED)
def test_late_results_are_credited_to_their_own_duels(name):
    env = make(means=[0.1, 0.5, 0.9], horizon=4_000)
    agent, late = rankfb_agents.make(name, env.setting, 0), []
    env.reset(seed=0)
    for _ in range(4_000):
        pair = agent.act()
        late.append((env.step(pair)[0], pair))
        if len(late) > 1:
            agent.observe(*late.pop(0))
    assert np.mean([agent.act() == 2 for _ in range(200)]) > 0.85


def test_a_late_result_is_weighed_by_the_chances_of_its_own_round():
    agent = rankfb_agents.make("versatile-db", Setting(feedback="duel", n_actions=50), 0)
    first, second = agent.act(), agent.act()
    agent.observe(2, second)
    agent.act()
    before = agent.losses.copy()
    agent.observe(2, pair=first)
    assert (agent.losses - before)[first[1]] == pytest.approx(2 / (4 / 50), rel=1e-6)


def test_an_ambiguous_result_is_refused_and_loses_no_duel():
    agent = rankfb_agents.make("dts", Setting(feedback="duel", n_actions=50), 0)
    (a, b), (c, d) = agent.act(), agent.act()
    for call, cause in [((2,), "several duels"), ((2, (b, a)), "no duel"), ((7, (a, b)), "range")]:
        with pytest.raises(InputError, match=cause):
            agent.observe(*call)
    agent.observe(2, (c, d))
    agent.observe(0)
    assert (agent.tally.wins[c, d], agent.tally.wins[b, a], agent.tally.wins.sum()) == (1, 1, 2)
    with pytest.raises(InputError, match="no duel"):
        agent.observe(2, (c, d))


def test_an_unplayed_pairs_bound_is_the_papers():
    tally = rankfb_agents.make("rucb", Setting(feedback="duel", n_actions=3), 0).tally
    tally.add(1, 0, 0)
    assert tally.upper(1, 0, 1.0) == pytest.approx(0.5 + math.sqrt(0.51))
    assert tally.upper(2, 0, 1.0) == 2  # 0/0 + sqrt(x/0), with x/0 = 1
