"""The features and the dense reward, against worked cases and a plain reference."""

import numpy as np
import pytest

from rankfb_envs import InputError, Setting
from rankfb_envs.sb3 import Digests
from rankfb_envs.sb3.estimates import Estimates


def log_likelihood(utilities, ranking, tau):
    scores = utilities[ranking] / tau
    return sum(scores[i] - np.logaddexp.reduce(scores[i:]) for i in range(len(ranking)))


def groups(digests):
    """The first copy's estimates, doubts, leads and places."""
    return digests.features()[0, :-1].reshape(4, -1)


@pytest.mark.parametrize("k", [1, 2, 7])
def test_the_update_is_a_newton_step_on_the_likelihood(k):
    """The derivatives come from finite differences. Seven ids of four must repeat."""
    tau, horizon, step = 0.7, 50, 1e-4
    belief = Estimates(Setting(n_actions=4, k=k, tau=tau, horizon=horizon))
    means, variances = np.zeros(4), np.full(4, 1 / 3)
    for ranking in np.random.default_rng(k).integers(4, size=(20, k)):
        below, here, above = (
            np.array([log_likelihood(means + shift * unit, ranking, tau) for unit in np.eye(4)])
            for shift in (-step, 0, step)
        )
        variances += (1 / 3 - variances) / horizon
        variances = 1 / (1 / variances - (above - 2 * here + below) / step**2)
        means = means + variances * (above - below) / (2 * step)
        belief.update(ranking, ranking[:0], np.zeros(0))
        belief.predict(np.zeros(0))
        np.testing.assert_allclose(belief.means, means, atol=1e-5)
        np.testing.assert_allclose(belief.variances, variances, atol=1e-5)


def test_a_worked_round():
    """Action 2 beats 0 at even odds: g = ±1/2 and h = 1/4, so variance 4/13 and mean ±2/13."""
    digests = Digests(Setting(n_actions=3, k=2, horizon=4))
    assert digests.features().tolist() == [[0] * 3 + [1] * 3 + [0] * 7]
    assert digests.observe([[0, 2]], [[2, 0]]) == pytest.approx([0])
    doubt = np.sqrt(12 / 13)
    expected = [[-2 / 13, 0, 2 / 13], [doubt, 1, doubt], [0, 0, 1], [-1, 0, 1]]
    np.testing.assert_allclose(groups(digests), expected, rtol=1e-6)
    assert digests.features()[0, -1] == 0.25
    # An action ranked against itself teaches nothing, and earns its estimate.
    assert digests.observe([[2, 2]], [[2, 2]]) == pytest.approx([2 / 13])


def test_a_strategy_earns_its_normalised_share_of_the_estimates():
    digests = Digests(Setting(n_actions=3, bandit=False))
    reward = digests.observe([[0.6, -1.0, 0.2]], [[0, 1, 2]])
    assert reward == pytest.approx([groups(digests)[0] @ [0.75, 0, 0.25]])
    assert reward > 0


def test_actions_not_yet_proposed_are_struck_from_the_ranking():
    setting = Setting(n_actions=4, k=2, feedback="average", rank_all=True)
    first, second = Digests(setting), Digests(setting)
    first.observe([[1, 3]], [[0, 2, 3, 1]])
    second.observe([[1, 3]], [[3, 2, 1, 0]])
    assert np.array_equal(first.features(), second.features())
    assert groups(first)[3].tolist() == [0, -1, 0, 1]
    first.observe([[0, 0]], [[1, 2, 3, 0]])
    assert groups(first)[3].tolist() == [-1, 1, 0, 0]


@pytest.mark.parametrize("tau", [0, 1e-300, 1, 1e300])
@pytest.mark.parametrize("n_actions", [1, 2, 200])
def test_a_ranking_that_never_changes_is_learned_within_bounds(n_actions, tau):
    digests = Digests(Setting(n_actions=n_actions, bandit=False, tau=tau, horizon=1000))
    order = np.arange(n_actions)[None]
    rewards = [digests.observe(np.eye(1, n_actions), order)[0] for _ in range(1000)]
    assert np.all(np.abs(rewards) <= 1)
    assert digests.features()[0] in digests.space
    if n_actions > 1 and tau <= 1:
        assert np.all(np.diff(groups(digests)[0]) < 0)


@pytest.mark.parametrize(
    ("actions", "rankings", "message"),
    [
        ([[0, 1], [0, 3]], [[0, 1], [0, 1]], "the actions has 3"),
        ([[0, 1], [0, 1]], [[0, 1], [3, 3]], "the rankings has 3"),
        ([0, 1], [0, 1], "shape"),
    ],
)
def test_bad_input_changes_nothing(actions, rankings, message):
    digests = Digests(Setting(n_actions=3, k=2), 2)
    before = digests.features()
    with pytest.raises(InputError, match=message):
        digests.observe(actions, rankings)
    assert np.array_equal(digests.features(), before)


def test_a_worked_winner():
    """One of three wins at even odds: g = 2/3 or -1/3 and h = 2/9, so the variance is 9/29."""
    digests = Digests(Setting(n_actions=4, k=3, top=1))
    digests.observe([[0, 1, 2]], [[2, 0, 1, 0, 1, 1]])
    estimates, doubts, _, places = groups(digests)
    np.testing.assert_allclose(estimates, [-3 / 29, -3 / 29, 6 / 29, 0], rtol=1e-6)
    np.testing.assert_allclose(doubts**2, [27 / 29] * 3 + [1], rtol=1e-6)
    assert places.tolist() == [-0.5, -0.5, 1, 0]


def test_a_tie_pulls_two_estimates_together_and_a_win_counts_for_more():
    strict, tying = (Digests(Setting(n_actions=2, k=2, ties=ties)) for ties in (0, 1))
    strict.observe([[0, 1]], [[1, 0]])
    tying.observe([[0, 1]], [[1, 0, 0, 1]])
    lead = groups(tying)[0, 1]
    assert lead > groups(strict)[0, 1]
    tying.observe([[0, 1]], [[0, 1, 0, 0]])
    assert 0 < groups(tying)[0, 1] < lead
    assert groups(tying)[3].tolist() == [0, 0]


def test_a_late_ranking_counts_the_actions_that_had_been_proposed_by_then():
    digests = Digests(Setting(n_actions=3, k=2, feedback="average", rank_all=True, delay=1))
    digests.observe([[0, 1]], [[3, 3, 3]])
    assert not groups(digests)[[0, 2, 3]].any()
    digests.observe([[2, 2]], [[2, 1, 0]])
    assert groups(digests)[3].tolist() == [-1, 1, 0]


def test_a_worked_contextual_round():
    """The inputs are (1/2, ±sqrt(3)/2): the same context repeats the plain step, and the opposite
    one has 1/4 - 3/4 of it. Action 1 is not available, so its place says nothing."""
    digests = Digests(Setting(n_actions=3, k=3, n_features=1))
    digests.show([[1]], [[1, 0, 1]])
    assert groups(digests)[:2].tolist() == [[0, -1, 0], [1, 0, 1]]
    assert digests.observe([[0, 1, 2]], [[2, 0, 1]]) == pytest.approx([-1 / 3])
    for context, share in [(1, 1), (-1, -0.5)]:
        digests.show([[context]])
        np.testing.assert_allclose(groups(digests)[0], share * np.array([-2, 0, 2]) / 13, rtol=1e-6)
        assert groups(digests)[2].argmax() == 1 + context


def test_a_late_ranking_is_read_in_its_own_context():
    prompt, late = (Digests(Setting(n_actions=3, k=3, n_features=2, delay=n)) for n in (0, 1))
    for digests, ranking in [(prompt, [2, 0, 1]), (late, [3, 3, 3])]:
        digests.show([[1, 0]], [[1, 0, 1]])
        digests.observe([[0, 1, 2]], [ranking])
        digests.show([[0, -1]], [[0, 1, 1]])
    late.observe([[1, 1, 1]], [[2, 0, 1]])
    for digests in (prompt, late):
        digests.show([[0.5, 0.5]])
    np.testing.assert_allclose(groups(late), groups(prompt), rtol=1e-6)
    assert groups(late)[0, 2] > 0


@pytest.mark.parametrize(
    ("options", "use", "message"),
    [
        ({}, lambda own: own.show([[1]]), "no context"),
        ({"n_features": 1}, lambda own: own.observe([[0, 1]], [[0, 1]]), "call show"),
        ({"n_features": 1}, lambda own: own.show([[np.nan]]), "within"),
        ({"n_features": 1}, lambda own: own.show([[1, 1]]), "shape"),
        ({"top": 1}, lambda own: own.observe([[0, 1]], [[0, 1, 0, 2]]), "places"),
        ({"n_features": 4_000, "delay": 10**7}, None, "GB"),
    ],
)
def test_refusals(options, use, message):
    with pytest.raises(InputError, match=message):
        use(Digests(Setting(n_actions=3, k=2, **options)))
