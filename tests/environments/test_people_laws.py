"""Each feedback option against exact enumeration or its closed form."""

import collections
import itertools

import gymnasium as gym
import numpy as np
import pytest
from scipy import integrate, special, stats

import rankfb_envs  # noqa: F401
from support import RANKING_IDS, random_actions, transcript

UTILITIES = [0.5, -0.2, 0.1, 0.9]


def sample(proposal, utilities=UTILITIES, **options):
    """The observations of 20,000 rounds, counted. With no proposal, every action is ranked."""
    name, sizes = ("InstBandit", {"k": len(proposal)}) if proposal else ("InstFull", {})
    envs = gym.make_vec(f"RankFB-{name}-v0", 50, schedule=utilities, **sizes, **options)
    envs.reset(seed=1)
    actions = np.tile(proposal or np.ones(len(utilities)), (50, 1))
    seen = np.concatenate([envs.step(actions)[0] for _ in range(400)])
    return collections.Counter(map(tuple, seen.tolist()))


def p_value(counts, law):
    law = {outcome: chance for outcome, chance in law.items() if chance > 1e-12}
    assert counts.keys() <= law.keys()
    assert sum(law.values()) == pytest.approx(1, abs=1e-6)
    if len(law) == 1:
        return 1.0
    expected = np.array(list(law.values())) / sum(law.values()) * counts.total()
    return stats.chisquare([counts[outcome] for outcome in law], expected).pvalue


def enumerated(ids, scores, tau, top=None):
    """Eq. (PL) over every order of the slots, and then what `top` tells of each."""
    law = collections.Counter()
    for order in itertools.permutations(range(len(ids))):
        chance = 1.0
        for place in range(len(order)):
            left = np.array([scores[slot] for slot in order[place:]])
            weights = np.exp((left - left.max()) / tau) if tau else left == left.max()
            chance *= weights[0] / weights.sum()
        told = [ids[slot] for slot in order]
        if top:
            told = told[:top] + sorted(told[top:]) + [min(i, top) for i in range(len(ids))]
        law[tuple(told)] += chance
    return law


@pytest.mark.parametrize("top", [1, 2, 9])
@pytest.mark.parametrize("tau", [0.0, 0.7])
@pytest.mark.parametrize("proposal", [None, [3, 1, 2], [2, 0, 2, 1, 0]])
def test_top_tells_the_best_places_and_nothing_of_the_rest(proposal, tau, top):
    ids = proposal or range(4)
    law = enumerated(ids, [UTILITIES[a] for a in ids], tau, top)
    assert p_value(sample(proposal, tau=tau, top=top), law) > 1e-4


@pytest.mark.parametrize("pair", [[0, 1], [1, 0], [2, 2]])
def test_a_pair_ties_by_the_closed_form(pair):
    def law(d):
        (a, b), outcomes = pair, collections.Counter()
        outcomes[a, b, 0, 1] += special.expit((UTILITIES[a] - UTILITIES[b] - d) / 0.6)
        outcomes[b, a, 0, 1] += special.expit((UTILITIES[b] - UTILITIES[a] - d) / 0.6)
        outcomes[min(pair), max(pair), 0, 0] = 1 - outcomes.total()
        return outcomes

    counts = sample(pair, tau=0.6, ties=0.4)
    assert p_value(counts, law(0.4)) > 1e-4
    assert p_value(counts, law(0.4 * 0.6)) < 1e-4  # as if the width were in units of tau


@pytest.mark.parametrize("top", [None, 1])
def test_longer_ties_match_the_gaps_between_gumbel_order_statistics(top):
    """Lifting all below a gap by d turns "that gap is at least d" into an ordinary order."""
    ids, tau, d = [3, 0, 0, 1], 0.8, 0.5
    weights, law = np.exp(np.array(UTILITIES)[ids] / tau), collections.Counter()

    def all_apart(order, gaps):  # P(the order, and each of `gaps` is at least d)
        chance = 1.0
        for i in range(len(order)):
            lifts = [sum(i <= gap < j for gap in gaps) for j in range(i, len(order))]
            chance *= weights[order[i]] / (
                weights[list(order[i:])] @ np.exp(np.array(lifts) * d / tau)
            )
        return chance

    for order in itertools.permutations(range(4)):
        for apart in itertools.product([0, 1], repeat=3):
            wide, narrow = np.flatnonzero(apart), np.flatnonzero(1 - np.array(apart))
            subsets = (c for n in range(4) for c in itertools.combinations(narrow, n))
            chance = sum((-1) ** len(c) * all_apart(order, [*wide, *c]) for c in subsets)
            places = np.minimum(np.cumsum([0, *apart]), top or 4).tolist()
            told = [a for _, a in sorted(zip(places, (ids[slot] for slot in order), strict=True))]
            law[tuple(told + places)] += chance
    assert p_value(sample(ids, tau=tau, ties=d, top=top), law) > 1e-4


def test_ties_chain_at_zero_temperature():
    counts = sample(None, [0.0, 0.25, 0.5, 1.0, -0.375], tau=0, ties=0.375)
    assert list(counts) == [(3, 0, 1, 2, 4, 0, 1, 1, 1, 2)]


@pytest.mark.parametrize("length", [17, 300])
def test_a_long_rest_is_in_ascending_order(length):
    proposal = np.random.default_rng(0).integers(40, size=length)
    env = gym.make("RankFB-InstBandit-v0", n_actions=40, k=length, top=3)
    env.reset(seed=0)
    ids, places = env.step(proposal)[0].reshape(2, length)
    assert sorted(ids) == sorted(proposal)
    assert ids[3:].tolist() == sorted(ids[3:])
    assert places.tolist() == [0, 1, 2] + [3] * (length - 3)


def test_normal_noise_is_thurstones_model_with_the_gumbels_variance():
    scores, tau = UTILITIES[:3], 0.3

    def chance(first, second, third):
        scale = tau * np.pi / np.sqrt(6)
        above, middle, below = (stats.norm(scores[a], scale) for a in (first, second, third))
        return integrate.quad(lambda x: above.sf(x) * middle.pdf(x) * below.cdf(x), -6, 6)[0]

    counts = sample(None, scores, tau=tau, noise="normal")
    assert p_value(counts, {o: chance(*o) for o in itertools.permutations(range(3))}) > 1e-4
    assert p_value(counts, enumerated(range(3), scores, tau)) < 1e-4


@pytest.mark.parametrize("noise", ["gumbel", "normal"])
def test_equal_scores_rank_uniformly_at_zero_temperature(noise):
    scores = [0.5, 0.5, 0.5, -1]
    assert p_value(sample(None, scores, tau=0, noise=noise), enumerated(range(4), scores, 0)) > 1e-4


@pytest.mark.parametrize("tau", [0.0, 0.7])
@pytest.mark.parametrize("proposal", [[1, 2, 3], [2, 0, 2]])
def test_position_bias_falls_evenly_to_zero(proposal, tau):
    scores = np.array(UTILITIES)[proposal] + [0.9, 0.45, 0]
    counts = sample(proposal, tau=tau, position_bias=0.9)
    assert p_value(counts, enumerated(proposal, scores, tau)) > 1e-4


@pytest.mark.parametrize("options", [{}, {"top": 2, "ties": 0.2}])
@pytest.mark.parametrize("delay", [1, 3, 20])
@pytest.mark.parametrize("env_id", RANKING_IDS)
def test_a_delay_only_shifts_the_observations(env_id, delay, options):
    prompt, late = (gym.make(env_id, horizon=12, delay=n, **options) for n in (0, delay))
    for seed in (0, 1):  # nothing of one episode may arrive in the next
        blank = prompt.reset(seed=seed)[0].tolist()
        late.reset(seed=seed)
        actions = random_actions(prompt, 12)
        now, then = transcript(prompt, actions), transcript(late, actions)
        assert [step[0] for step in then] == ([blank] * delay + [step[0] for step in now])[:12]
        assert [step[1:] for step in then] == [step[1:] for step in now]
