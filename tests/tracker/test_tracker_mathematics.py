"""The tracker's parts against numerical derivatives, enumeration and textbook matrix forms."""

import itertools

import numpy as np
import pytest

from rankfb_agents.tracker.alertness import Alertness
from rankfb_agents.tracker.averages import Averages
from rankfb_agents.tracker.bank import Bank
from rankfb_agents.tracker.evidence import Evidence
from rankfb_agents.tracker.kalman import Belief

POINT = np.array([0.3, -1.2, 0.8, 0.0])


def log_likelihood(point, ranking):
    values = point[list(ranking)]
    return sum(values[place] - np.logaddexp.reduce(values[place:]) for place in range(len(values)))


def evidence_of(*rankings, point=POINT, tilt=0.0, parted=True):
    evidence = Evidence(len(point), len(rankings[0]), tilt, repeatable=True)
    evidence.open(point)
    evidence.copies.together = -8.0 if parted else 0.0
    for ranking in rankings:
        evidence.observe(np.array(ranking))
    return evidence


def random_belief(seed):
    """A belief, with its means as (action, 2) and its covariances as (action, 2, 2)."""
    rng, belief = np.random.default_rng(seed), Belief(4, 1.0, True)
    roots = rng.normal(size=(4, 2, 2))
    covariance = roots @ roots.transpose(0, 2, 1)
    belief.u[:], belief.r[:] = rng.normal(size=(2, 4))
    belief.uu[:], belief.ur[:], _, belief.rr[:] = covariance.reshape(4, 4).T
    return belief, *moments(belief)


def moments(belief):
    covariance = np.stack([belief.uu, belief.ur, belief.ur, belief.rr], 1).reshape(-1, 2, 2)
    return np.stack([belief.u, belief.r], 1), covariance


@pytest.mark.parametrize("ranking", [(2, 0, 3, 1), (1, 3), (2, 1, 2, 2, 0, 1)])
def test_score_and_curvature_are_the_likelihoods_derivatives(ranking):
    evidence, step = evidence_of(ranking), 1e-4
    above, below = (
        np.array([log_likelihood(POINT + sign * step * axis, ranking) for axis in np.eye(4)])
        for sign in (1, -1)
    )
    bend = (2 * log_likelihood(POINT, ranking) - above - below) / step**2
    assert evidence.slope == pytest.approx((above - below) / (2 * step), abs=1e-6)
    assert evidence.curvature == pytest.approx(bend, abs=1e-6)


def test_repeats_alone_say_nothing():
    evidence = evidence_of((1, 1, 1, 1, 1))
    assert np.r_[evidence.slope, evidence.curvature] == pytest.approx(0, abs=1e-12)


def test_copies_count_as_one_at_first():
    evidence = evidence_of((2, 2, 2, 1), parted=False)
    assert evidence.slope == pytest.approx(evidence_of((2, 1)).slope)


@pytest.mark.parametrize(
    ("ranking", "together"),
    [((0, 0, 0), 0), ((0, 0, 1), 1 / 2), ((1, 0, 0), 0), ((0, 1, 0), -3), ((0, 0, 0, 1), 5 / 6)],
)
def test_copies_are_scored_by_the_chance_that_the_model_would_part_them(ranking, together):
    evidence = evidence_of(ranking, point=np.zeros(2), parted=False)
    assert evidence.copies.together == pytest.approx(together)


def test_plackett_luce_rankings_lower_the_score_for_keeping_copies_together():
    drift = sum(
        np.exp(log_likelihood(POINT, ranking)) * evidence_of(ranking, parted=False).copies.together
        for ranking in itertools.permutations((0, 1, 2, 2))
    )
    assert drift < 0


def test_centred_is_the_posterior_of_measurements_with_an_unknown_level():
    prior, precision = 0.25, np.array([90.0, 40.0, 2.0, 0.5])
    measured, belief = np.array([0.7, 0.5, -0.9, -2.0]), Belief(4, prior, False)
    belief.uu[:] = 1 / (1 / prior + precision)
    belief.u[:] = belief.uu * precision * measured
    information = np.diag(precision) - np.outer(precision, precision) / precision.sum()
    covariance, centre = np.linalg.inv(information + np.eye(4) / prior), np.eye(4) - 1 / 4
    mean, variance = belief.centred(prior)
    assert mean == pytest.approx(centre @ covariance @ information @ measured)
    assert variance == pytest.approx(np.diag(centre @ covariance @ centre))


def test_full_tilt_scores_equal_actions_by_borda_count():
    """An action's score is (those below it - those above it) * 3 / (2 length + 2)."""
    evidence = evidence_of((2, 0, 3, 1), point=np.zeros(4), tilt=1.0)
    assert evidence.slope == pytest.approx(np.array([1, -3, 3, -1]) * 0.3)


@pytest.mark.parametrize("tilt", [0.0, 0.4, 1.0])
def test_the_score_has_mean_zero_at_the_truth(tilt):
    mean = sum(
        np.exp(log_likelihood(POINT, ranking)) * evidence_of(ranking, tilt=tilt).slope
        for ranking in itertools.permutations((0, 1, 2, 2))
    )
    assert mean == pytest.approx(0, abs=1e-12)


def test_a_duel_gives_the_difference_its_whole_curvature():
    """Between equals p(1 - p) = 1/4, and two measurements of precision 1/2 give just that."""
    evidence = evidence_of((0, 1), point=np.zeros(2))
    evidence.close()
    assert evidence.precision == pytest.approx([0.5, 0.5])


def test_correct_is_kalmans_update_with_an_unknown_offset():
    evidence = evidence_of((2, 0, 3, 1), (0, 1, 2, 3))
    evidence.close()
    belief, mean, covariance = random_belief(0)
    measured = evidence.point + evidence.slope / evidence.precision
    own = covariance[:, 1, 1] + 1 / evidence.precision
    innovation = np.linalg.solve(np.diag(own) + 1e7, measured - mean[:, 1])  # a vague offset
    with_r = covariance[:, :, 1]
    belief.correct(evidence)
    assert moments(belief)[0] == pytest.approx(mean + with_r * innovation[:, None], abs=1e-5)
    explained = np.einsum("ai,aj,a->aij", with_r, with_r, 1 / own)
    assert moments(belief)[1] == pytest.approx(covariance - explained)


def test_fit_approximates_the_likelihood_ratio_and_ignores_a_common_shift():
    rankings = [(2, 0, 3, 1), (0, 1, 2, 3), (2, 3, 0, 1)]
    evidence, belief = evidence_of(*rankings), Belief(4, 1.0, False)
    evidence.close()
    belief.r[:] = POINT + np.array([0.1, 0.05, -0.1, 0.0]) + 7
    ratio = sum(log_likelihood(belief.r, r) - log_likelihood(POINT, r) for r in rankings)
    assert belief.fit(evidence) == pytest.approx(ratio, abs=0.005)


def test_drift_through_an_average_is_the_linear_model():
    belief, mean, covariance = random_belief(1)
    keep, prior, noise, steps = 0.9, 2.0, 0.3, np.array([0.0, 0.25, 0.5, 1.0])
    belief.drift_through_average(keep, prior, steps, steps**2 * noise)
    for action, step in enumerate(steps):
        motion = np.array([[keep, 0], [step * keep, 1 - step]])
        shocks = np.array([[1, 0], [step, step]]) * np.sqrt([(1 - keep**2) * prior, noise])
        expected = motion @ covariance[action] @ motion.T + shocks @ shocks.T
        assert moments(belief)[0][action] == pytest.approx(motion @ mean[action])
        assert moments(belief)[1][action] == pytest.approx(expected)


def test_direct_drift_returns_to_the_prior_but_spares_the_unproposed():
    belief, mean, covariance = random_belief(2)
    for _ in range(100):
        belief.drift_directly(0.5, 2.0, np.array([0.0, 1.0, 1.0, 1.0]), np.zeros(4))
    new_mean, new_covariance = moments(belief)
    assert np.array_equal(new_mean[0], mean[0])
    assert np.array_equal(new_covariance[0], covariance[0])
    assert new_mean[1:] == pytest.approx(0)
    assert new_covariance[1:] == pytest.approx(2.0)


def test_blend_takes_the_mixtures_moments():
    (belief, *first), (other, *second) = random_belief(3), random_belief(4)
    squares = [spread + np.einsum("ai,aj->aij", mean, mean) for mean, spread in (first, second)]
    belief.blend(other, 0.3)
    mean, covariance = moments(belief)
    assert mean == pytest.approx(0.7 * first[0] + 0.3 * second[0])
    square = covariance + np.einsum("ai,aj->aij", mean, mean)
    assert square == pytest.approx(0.7 * squares[0] + 0.3 * squares[1])


def test_an_averages_jitter_is_its_variance_from_the_batchs_luck():
    """In 4 rounds: an action with two copies in each, one that is proposed once, and one never."""
    averages = Averages(3, 0.5)
    averages.counts[:], averages.recent[:] = [12, 4, 7], [8, 1, 0]
    averages.close(4)
    assert averages.counts.tolist() == [20, 5, 7]
    assert averages.steps == pytest.approx([8 / 20, 1 / 5, 0])
    assert averages.jitter == pytest.approx([4 * (2 / 20) ** 2 * 0.5, (1 / 5) ** 2 * 0.5, 0])


def test_disappointment_adds_the_likelihood_ratio_for_an_overrated_action():
    rankings, belief = [(0, 1, 2, 3), (3, 0, 1, 2)], Belief(4, 0.01, False)
    alertness, played = Alertness(0.01, 30.0), np.eye(4)[2]
    alertness.judge_play(played, belief, evidence_of(*rankings))
    lower = POINT - 0.7 * 0.1 * played
    ratio = sum(log_likelihood(lower, r) - log_likelihood(POINT, r) for r in rankings)
    assert ratio > 0.1
    assert alertness.disappointment == pytest.approx(ratio, abs=1e-4)


def test_speeds_follow_a_markov_chain_that_leaves_stillness_only_at_the_calm_rate():
    bank = Bank(4, 1.0, False, Alertness(calm=0.5, wary=8.0))
    bank.alertness.restlessness = 1.0  # with even odds, half wary: 4.5 changes
    calm, alert = 0.05 / 1.05, 0.45 / 1.45
    leaving, settling = np.append(np.full(10, alert), calm), calm * bank.arrivals[-1]
    speeds = bank.arrivals[:-1] / bank.arrivals[:-1].sum()
    moves = np.c_[np.outer(leaving - settling, speeds), np.full(11, settling)]
    chain = np.diag(1 - leaving) + moves
    assert chain.sum(axis=1) == pytest.approx(1)
    expected = bank.chances @ chain
    bank._allow_change_of_speed(0.1)
    assert bank.chances == pytest.approx(expected)
