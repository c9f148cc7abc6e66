"""The tracker's parts against textbook matrix forms."""

import numpy as np
import pytest
from scipy import stats

from rankfb_agents.tracker import Tracker
from rankfb_agents.tracker.belief import Belief, Drift
from rankfb_agents.tracker.contexts import Regression
from rankfb_agents.tracker.evidence import Evidence
from rankfb_agents.tracker.exploring import expected_gain
from rankfb_agents.tracker.kalman import Filter
from rankfb_envs import Setting

POINT = np.array([0.3, -1.2, 0.8, 0.0])
STRICT = np.zeros(0, np.int64)


def evidence_of(*rankings, point=POINT):
    """The evidence, and the precision of its measurements."""
    evidence, precision = Evidence(len(point), len(rankings[0]), 0.0), np.zeros(len(point))
    evidence.open(point)
    for ranking in rankings:
        evidence.observe(np.array(ranking), STRICT, len(ranking))
    evidence.measure(precision)
    return evidence, precision


def blank_belief(n_actions=4, prior=0.25, averaged=False, slow=1.0):
    drift = Drift(spread=0.5, first=0.5, later=8.0, slow=slow)
    return Belief(Evidence(n_actions, 2, 0.0), prior, drift, averaged=averaged)


def random_belief(seed):
    """A belief, with its means as (action, 2) and its covariances as (action, 2, 2)."""
    rng, belief = np.random.default_rng(seed), Filter(4, 1.0, True)
    roots = rng.normal(size=(4, 2, 2))
    covariance = roots @ roots.transpose(0, 2, 1)
    belief.u[:], belief.r[:] = rng.normal(size=(2, 4))
    belief.uu[:], belief.ur[:], _, belief.rr[:] = covariance.reshape(4, 4).T
    return belief, *moments(belief)


def moments(belief):
    covariance = np.stack([belief.uu, belief.ur, belief.ur, belief.rr], 1).reshape(-1, 2, 2)
    return np.stack([belief.u, belief.r], 1), covariance


def test_blend_takes_the_mixtures_moments():
    (belief, *first), (other, *second) = random_belief(3), random_belief(4)
    squares = [spread + np.einsum("ai,aj->aij", mean, mean) for mean, spread in (first, second)]
    belief.blend(other, 0.3)
    mean, covariance = moments(belief)
    assert mean == pytest.approx(0.7 * first[0] + 0.3 * second[0])
    square = covariance + np.einsum("ai,aj->aij", mean, mean)
    assert square == pytest.approx(0.7 * squares[0] + 0.3 * squares[1])


def test_drift_through_an_average_is_the_linear_model():
    belief, mean, covariance = random_belief(1)
    keep, prior, noise, steps = 0.9, 2.0, 0.3, np.array([0.0, 0.25, 0.5, 1.0])
    belief.drift(keep, (1 - keep**2) * prior, steps, steps**2 * noise)
    for action, step in enumerate(steps):
        motion = np.array([[keep, 0], [step * keep, 1 - step]])
        shocks = np.array([[1, 0], [step, step]]) * np.sqrt([(1 - keep**2) * prior, noise])
        expected = motion @ covariance[action] @ motion.T + shocks @ shocks.T
        assert moments(belief)[0][action] == pytest.approx(motion @ mean[action])
        assert moments(belief)[1][action] == pytest.approx(expected)


def test_direct_drift_returns_to_the_prior_but_spares_the_unproposed():
    belief, mean, covariance = random_belief(2)
    for _ in range(100):
        belief.drift_directly(0.5, 1.5, np.array([0.0, 1.0, 1.0, 1.0]), np.zeros(4))
    new_mean, new_covariance = moments(belief)
    assert np.array_equal(new_mean[0], mean[0])
    assert np.array_equal(new_covariance[0], covariance[0])
    assert new_mean[1:] == pytest.approx(0)
    assert new_covariance[1:] == pytest.approx(2.0)


def test_correct_is_kalmans_update_with_an_unknown_offset():
    evidence, precision = evidence_of((2, 0, 3, 1), (0, 1, 2, 3))
    belief, mean, covariance = random_belief(0)
    measured = evidence.point + evidence.slope / precision
    inverse = np.linalg.inv(np.diag(covariance[:, 1, 1] + 1 / precision) + 1e7)  # a vague offset
    innovation, with_r = inverse @ (measured - mean[:, 1]), covariance[:, :, 1]
    belief.correct(evidence, precision)
    assert moments(belief)[0] == pytest.approx(mean + with_r * innovation[:, None], abs=1e-5)
    explained = np.einsum("ai,aj,a->aij", with_r, with_r, np.diag(inverse))
    assert moments(belief)[1] == pytest.approx(covariance - explained, abs=1e-5)


def test_a_duel_with_a_known_leader_counts_once():
    """Between equals a duel has the information p (1 - p) = 1/4."""
    belief = Filter(2, 1.0, False)
    belief.uu[0] = belief.ur[0] = belief.rr[0] = 1e-12
    belief.correct(*evidence_of((0, 1), point=np.zeros(2)))
    assert 1 / belief.uu[1] == pytest.approx(1 + 1 / 4)


def test_fit_approximates_the_likelihood_ratio_and_ignores_a_common_shift():
    duels, belief = [(2, 0), (0, 1), (3, 2), (1, 3), (0, 3), (2, 1)], Filter(4, 1.0, False)
    belief.r[:] = POINT + np.array([0.1, 0.05, -0.1, 0.0]) + 7
    ratio = sum(
        np.logaddexp(0, POINT[b] - POINT[a]) - np.logaddexp(0, belief.r[b] - belief.r[a])
        for a, b in duels
    )
    assert belief.fit(*evidence_of(*duels)) == pytest.approx(ratio, abs=0.002)


@pytest.mark.parametrize("prior", [0.25, 0.07])
def test_centred_is_the_posterior_of_measurements_with_an_unknown_level(prior):
    precision, measured = np.array([90.0, 40.0, 2.0, 0.5]), np.array([0.7, 0.5, -0.9, -2.0])
    belief = blank_belief(prior=prior)
    belief.chances[:] = np.eye(8)[-1]
    belief.mixture.uu[:] = 1 / (1 / prior + precision)
    belief.mixture.u[:] = belief.mixture.uu * precision * measured
    information = np.diag(precision) - np.outer(precision, precision) / precision.sum()
    covariance, centre = np.linalg.inv(information + np.eye(4) / 0.25), np.eye(4) - 1 / 4
    mean, variance = belief.centred()
    assert mean == pytest.approx(centre @ covariance @ information @ measured)
    assert variance == pytest.approx(np.diag(centre @ covariance @ centre))


def test_an_averages_jitter_is_its_variance_from_the_batchs_luck():
    """In 4 rounds: an action with two copies in each, one that is proposed once, and one never."""
    belief = blank_belief(3, averaged=True)
    belief.counts[:], belief.recent[:] = [12, 4, 7], [8, 1, 0]
    belief.update(4)
    assert belief.counts.tolist() == [20, 5, 7]
    assert belief.steps == pytest.approx([8 / 20, 1 / 5, 0])
    assert belief.jitter == pytest.approx([4 * (2 / 20) ** 2 / 4, (1 / 5) ** 2 / 4, 0])


def test_speeds_follow_a_markov_chain_that_never_returns_to_steadiness():
    belief, leaving = blank_belief(slow=2), np.append(np.full(7, 0.8 / 1.8), 0.05 / 1.05)
    chain = np.diag(1 - leaving) + np.outer(leaving, [1, 2, 4, 8, 16, 32, 1, 0]) / 64
    expected = belief.chances @ chain
    belief._allow_change_of_speed(0.1)
    assert belief.chances == pytest.approx(expected)


def test_a_belief_alone_follows_a_reversal():
    belief = blank_belief(2)
    for ranking in 300 * [[0, 1]] + 60 * [[1, 0]]:
        belief.evidence.observe(np.array(ranking), STRICT, 2)
        belief.update(1)
        belief.evidence.open(belief.mixture.r)
    assert belief.centred()[0].argmax() == 1
    assert belief.moved() > 0.99


def test_a_regression_takes_newtons_step_and_can_exchange_its_prior():
    regression, features = Regression(2, 2, 0.5), np.array([0.6, -0.8, 1.0])
    evidence, ids = Evidence(2, 2, 0.0), np.array([1, 0])
    regression.prepare(evidence, features, ids)
    evidence.observe(ids, STRICT, 2)
    regression.correct(evidence, features, ids)
    for refit in (False, True):
        regression.prior, regression.first_guess = 0.5, 0.01
        if refit:
            regression.refit_prior()
            assert regression.prior < 0.5
        priors = np.array([regression.prior, regression.prior, 0.5])
        covariance = np.linalg.inv(np.diag(1 / priors) + np.outer(features, features) / 4)
        assert regression.covariances[1] == pytest.approx(covariance.ravel())
        assert regression.weights == pytest.approx(np.outer([-0.5, 0.5], covariance @ features))


def test_with_contexts_the_estimate_is_the_utility_that_is_played_on():
    agent, rng = Tracker(Setting(n_actions=4, k=3, n_features=2), 0), np.random.default_rng(0)
    for _ in range(300):
        context = rng.uniform(-1, 1, 2)
        shown, utilities = agent.act(context), np.append(context, -context)
        played_on = agent.explorer.means
        assert agent.estimate == pytest.approx(played_on - played_on.mean())
        agent.observe(shown[np.argsort(-utilities[shown] - rng.gumbel(size=3))])


@pytest.mark.parametrize("z", [-6, -3, -2, -1, -0.3, 0, 0.5, 2, 6])
def test_the_expected_gain_follows_the_normal_loss_function(z):
    exact = 0.3 * (stats.norm.pdf(z) + z * stats.norm.cdf(z))
    assert expected_gain(0.3 * z, 0.3) == pytest.approx(exact, rel=0.32, abs=1e-9)


@pytest.mark.parametrize(("k", "top"), [(2, None), (5, None), (2, 1), (5, 1)])
def test_a_trials_information_is_the_variance_of_its_slope(k, top):
    """One challenger among copies of an equal leader takes each place equally often."""
    slopes = []
    for place in range(k):
        evidence, ids = Evidence(2, k, 0.0), np.eye(k, dtype=np.int64)[place]
        evidence.observe(ids, np.minimum(np.arange(k), 1) if top else STRICT, top or k)
        slopes.append(evidence.slope[1])
    policy = Tracker(Setting(n_actions=2, k=k, top=top)).policy
    assert policy.information == pytest.approx(np.mean(np.square(slopes)))


def slots_for(means, deviations, t=100, speed=-1, counts=0, averages=0, **sizes):
    """The slots that each action gets from a belief that is sure of one speed: by default, none."""
    agent = Tracker(Setting(n_actions=len(means), **sizes))
    belief = agent.belief
    belief.t, belief.chances[:], belief.counts[:] = t, np.eye(8)[speed], counts
    for one in (belief.mixture, *belief.filters):
        one.u[:], one.r[:], one.uu[:] = means, averages, np.square(deviations)
    agent.policy.revise(belief, 1)
    return agent.setting.k * agent.strategy


@pytest.mark.parametrize(("k", "place"), [(4, 1), (60, 10)])
def test_a_close_challenger_gets_one_place_and_a_hopeless_one_a_trickle(k, place):
    assert slots_for([0.5, 0.499], [0.1] * 2, k=k) == pytest.approx([k - place, place])
    assert slots_for([0.5, -1], [0.1] * 2, t=9999, k=k)[1] == pytest.approx(0.08 / 2 / 100)


def test_the_leader_keeps_a_slot_among_many_challengers():
    slots = slots_for(np.linspace(0.1, 0, 30), [0.3] * 30, k=3)
    assert slots[0] == pytest.approx(1)
    assert np.all(np.diff(slots) < 0)


def test_a_challenger_is_tried_more_when_more_is_to_be_gained():
    def slot(gap=0.3, deviation=0.12, **sizes):
        return slots_for([0, -gap], [0.02, deviation], **sizes)[1]

    assert slot(horizon=1000) < slot() < slot(horizon=100_000)
    assert slot(gap=0.4) < slot() < slot(deviation=0.15)
    assert slot(delay=1000) < slot()
    assert slot(t=50_000, horizon=1) == slot(t=50_000, horizon=100_000)


def test_a_change_in_a_long_average_is_less_worth_looking_for():
    slots = slots_for([0, -0.3, -0.3], [0.2] * 3, speed=5, counts=[9, 9, 900], feedback="average")
    assert slots[1] > 5 * slots[2]


def test_in_a_game_by_empirical_means_shares_lean_on_counts_and_none_goes_unwatched():
    counts, game = np.array([40_000, 5000, 5000]), {"feedback": "average", "n_players": 2}
    sizes = {"t": 10_000, "counts": counts, **game}
    level = slots_for([0, 0, 0], [0.1] * 3, **sizes)
    assert level[0] / level[1] == pytest.approx(8**0.6, rel=0.001)
    hopeless = slots_for([0, 0, -1e4], [0.1] * 3, averages=[0, 0, -1e4], **sizes)[2]
    assert hopeless * 10_000 == pytest.approx(1.7 * 5000**0.6, rel=0.05)


def test_in_a_game_by_empirical_means_a_rare_actions_rise_counts_for_more():
    """Action 1 has 16 times the frequency, so its rise of 0.2 is worth action 2's of 0.1."""
    counts = np.array([16_000, 32_000, 2000])
    slots = slots_for([1, 0.2, 0.1], [0.1] * 3, 10_000, -1, counts, feedback="average", n_players=2)
    assert slots[1] / slots[2] == pytest.approx(16**0.6, rel=0.005)
