"""Rankings against exact enumeration of eq. (PL)."""

import collections
import itertools

import numpy as np
import pytest
from scipy import special, stats

from rankfb_envs.feedback.plackett_luce import Ranker
from rankfb_envs.feedback.sorting import BucketSorter, Sorter
from rankfb_envs.model.stream import Purpose, Stream


def draw(scores, items, tau, count=20_000):
    ranker = Ranker(len(items), tau, Stream().seed(1, Purpose.NOISE))
    scores, items = np.array(scores, float), np.array(items)
    rankings = np.zeros((count, len(items)), np.int64)
    for ranking in rankings:
        ranker.rank(scores, items, ranking)
    return rankings


def exact_law(scores, items, tau):
    """Each ranking's probability. At tau = 0, each choice is uniform among the best left."""
    law = collections.Counter()
    for order in itertools.permutations(items):
        chance = 1.0
        for place in range(len(order)):
            left = np.array([scores[item] for item in order[place:]], float)
            weights = np.exp((left - left.max()) / tau) if tau else left == left.max()
            chance *= weights[0] / weights.sum()
        law[order] += chance
    return {order: chance for order, chance in law.items() if chance}


def p_value(rankings, law):
    counts = collections.Counter(map(tuple, rankings.tolist()))
    assert counts.keys() <= law.keys()
    expected = [len(rankings) * chance for chance in law.values()]
    return stats.chisquare([counts[order] for order in law], expected).pvalue


@pytest.mark.parametrize(
    ("scores", "items", "tau"),
    [
        ([0.5, -0.2, 0.1, 0.9], [0, 1, 2, 3], 1.0),
        ([0.5, 0.2, 0.1, 0.6], [0, 1, 2, 3], 0.3),
        ([0.5, -0.2, 0.1], [0, 2, 0, 1, 2], 1.0),
        ([0.5, 0.5, -1, -1], [0, 1, 2, 3], 0.0),
        ([0.3, 0.3, 0.7], [0, 1, 1, 2, 0], 0.0),
        ([0.5, 0.5, 0.5, -1], [0, 1, 2, 3], 1e-300),
        ([0.5, 0.5, 0.5, -1], [0, 1, 2, 3], 1e-16),
        ([0.0, 0.0, 0.0, -1], [0, 1, 2, 3], 1e-17),
        ([1, 0, -1, 0.5], [0, 1, 2, 3], 1.7e308),
    ],
)
def test_rankings_match_exact_enumeration(scores, items, tau):
    assert p_value(draw(scores, items, tau), exact_law(scores, items, tau)) > 1e-3


def test_that_comparison_rejects_a_temperature_off_by_a_tenth():
    scores, items = [0.5, -0.2, 0.1, 0.9], [0, 1, 2, 3]
    assert p_value(draw(scores, items, 1.1), exact_law(scores, items, 1.0)) < 1e-3


@pytest.mark.parametrize("tau", [0.0, 0.7])
@pytest.mark.parametrize("length", [9, 16, 17, 70])
def test_three_items_of_a_long_ranking_have_their_own_law(length, tau):
    scores = np.random.default_rng(length).choice([-0.5, 0.0, 0.5], length)
    watched = [0, length // 2, length - 1]
    scores[watched] = 0.5, 0.0, 0.5
    rankings = draw(scores, range(length), tau, 8000)
    restricted = rankings[np.isin(rankings, watched)].reshape(-1, 3)
    assert p_value(restricted, exact_law(scores, watched, tau)) > 1e-3


@pytest.mark.parametrize("length", [1, 2, 15, 16, 17, 33, 1000, 10_000])
def test_zero_temperature_sorts_exactly(length):
    scores = np.random.default_rng(length).uniform(-1, 1, length)
    scores[-1] = np.nextafter(scores[0], 2)
    assert draw(scores, range(length), 0.0, 1)[0].tolist() == np.argsort(-scores).tolist()


def test_lemma_e1_holds_exactly_and_in_samples():
    scores, items, tau = [0.6, -0.3, 0.1], [0, 0, 1, 1, 1, 2], 0.8

    def share(order):
        return sum(pair == (0, 1) for pair in itertools.combinations(order, 2)) / (2 * 3)

    target = special.expit((scores[0] - scores[1]) / tau)
    law = exact_law(scores, items, tau)
    assert sum(chance * share(order) for order, chance in law.items()) == pytest.approx(target)
    sampled = np.mean([share(order) for order in draw(scores, items, tau).tolist()])
    assert sampled == pytest.approx(target, abs=0.006)


@pytest.mark.parametrize("length", [1, 12, 13, 200, 3000])
@pytest.mark.parametrize("kind", ["even", "few values", "clusters", "geometric", "denormal"])
def test_the_sorter_agrees_with_numpy_however_the_keys_bunch(kind, length):
    rng = np.random.default_rng(length)
    keys = {
        "even": rng.normal(size=length),
        "few values": rng.integers(3, size=length) * 1.0,
        "clusters": rng.integers(3, size=length) + 1e-14 * rng.normal(size=length),
        "geometric": 2.0 ** -rng.permutation(length),
        "denormal": 5e-324 * rng.integers(40, size=length),
    }[kind]
    ties = rng.normal(size=length)
    for sorter in Sorter(length), BucketSorter(length):
        sorter.sort(keys, ties)
        assert sorter.order.tolist() == np.lexsort((-ties, -keys)).tolist()


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("place", [0, 50])
def test_the_sorter_stays_in_bounds_on_keys_that_are_not_finite(bad, place):
    keys, sorter = np.linspace(0, 1, 100), BucketSorter(100)
    keys[place] = bad
    sorter.sort(keys, np.zeros(100))
    assert sorted(sorter.order) == list(range(100))
