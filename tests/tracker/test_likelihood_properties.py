"""The ranking likelihood against numerical derivatives and enumeration."""

import itertools

import numpy as np
import pytest

from rankfb_envs.feedback.likelihood import Likelihood

POINT = np.array([0.3, -1.2, 0.8, 0.0])


def log_likelihood(point, ids, places=None, top=99, odds=1.0):
    """Each told id is chosen over the others in its place and below."""
    weights, total = np.exp(point[list(ids)]), 0.0
    places = np.arange(len(ids)) if places is None else np.array(places)
    for weight, place in zip(weights[places < top], places, strict=False):
        total += np.log(weight / (weight + odds * (weights[places >= place].sum() - weight)))
    return total


def likelihood_of(ids, places=(), top=99, odds=1.0, point=POINT, borda=False):
    likelihood = Likelihood(len(point), len(ids), borda)
    likelihood.weights[:], likelihood.tie_odds = np.exp(point), odds
    likelihood.add_places(np.array(ids), np.array(places, np.int64), top)
    assert not likelihood.left.any()
    return likelihood


@pytest.mark.parametrize("seed", range(40))
def test_slope_and_curvature_are_the_derivatives(seed):
    rng, step = np.random.default_rng(seed), 1e-4
    ids, top, odds = rng.integers(4, size=rng.integers(1, 8)), rng.integers(1, 6), 1.0 + seed % 3
    places = np.minimum(np.cumsum([0, *(rng.random(len(ids) - 1) < 0.7)]), top)
    above, middle, below = (
        np.array(
            [log_likelihood(POINT + shift * axis, ids, places, top, odds) for axis in np.eye(4)]
        )
        for shift in (step, 0, -step)
    )
    likelihood = likelihood_of(ids, places, top, odds)
    assert likelihood.slope == pytest.approx((above - below) / (2 * step), abs=1e-6)
    assert likelihood.curvature == pytest.approx((2 * middle - above - below) / step**2, abs=1e-5)


def test_a_strict_ranking_needs_no_places():
    likelihood = Likelihood(4, 5)
    likelihood.weights[:] = np.exp(POINT)
    likelihood.add(np.array([2, 1, 2, 0]))
    assert likelihood.slope == pytest.approx(likelihood_of([2, 1, 2, 0], range(4)).slope)


@pytest.mark.parametrize("borda", [False, True])
def test_repeats_alone_say_nothing(borda):
    likelihood = likelihood_of((1, 1, 1, 1, 1), borda=borda)
    assert np.r_[likelihood.slope, likelihood.curvature] == pytest.approx(0, abs=1e-12)


def test_a_pair_follows_rao_and_kupper():
    """With P(a beats b) = sigmoid(gap - d), the slope has mean 0 and the curvature's variance."""
    gap, d = POINT[0] - POINT[1], 0.7
    wins, loses = 1 / (1 + np.exp(d - gap)), 1 / (1 + np.exp(d + gap))
    outcomes = [((0, 1), (0, 1)), ((1, 0), (0, 1)), ((0, 1), (0, 0))]
    seen = [likelihood_of(*outcome, odds=np.exp(d), borda=True) for outcome in outcomes]
    chances = [wins, loses, 1 - wins - loses]
    assert np.dot(chances, [each.slope[0] for each in seen]) == pytest.approx(0)
    information = np.dot(chances, [each.slope[0] ** 2 for each in seen])
    assert np.dot(chances, [each.curvature[0] for each in seen]) == pytest.approx(information)


@pytest.mark.parametrize("borda", [False, True])
@pytest.mark.parametrize("top", [1, 2, 4])
def test_the_slope_has_mean_zero_at_the_truth(borda, top):
    places = np.minimum(range(4), top)
    mean = sum(
        np.exp(log_likelihood(POINT, ids)) * likelihood_of(ids, places, top, borda=borda).slope
        for ids in itertools.permutations((0, 1, 2, 2))
    )
    assert mean == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("top", [1, 2, 4])
def test_among_equals_the_borda_curvature_is_the_slopes_variance(top):
    places, orders = np.minimum(range(4), top), itertools.permutations(range(4))
    seen = [likelihood_of(ids, places, top, point=np.zeros(4), borda=True) for ids in orders]
    variance = np.mean([each.slope[0] ** 2 for each in seen])
    assert np.mean([each.curvature[0] for each in seen]) == pytest.approx(variance)


@pytest.mark.parametrize(("borda", "bias"), [(True, 0), (False, 1 / 12)])
def test_copies_that_stay_together_favour_no_one_under_borda_weights(borda, bias):
    slopes = [
        likelihood_of(ids, point=np.zeros(2), borda=borda).slope[0]
        for ids in [(0, 0, 1), (1, 0, 0)]
    ]
    assert np.mean(slopes) == pytest.approx(bias)
