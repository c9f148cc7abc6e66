import numpy as np
import pytest
import scipy.stats

from rankfb_envs.bench.report import statistics
from rankfb_envs.bench.report.statistics import interquartile_mean, stratified_iqm


@pytest.mark.parametrize("count", [1, 2, 3, 4, 7, 10, 41])
def test_interquartile_mean_is_scipys_trimmed_mean(count):
    values = np.random.default_rng(count).standard_cauchy((3, count))
    assert interquartile_mean(values) == pytest.approx(scipy.stats.trim_mean(values, 0.25, axis=1))


def test_the_interval_is_scipys_bootstrap_with_a_sample_for_each_task():
    table = np.random.default_rng(1).normal([[0], [1], [3]], 1, (3, 30))

    def pooled(*tasks, axis):
        return scipy.stats.trim_mean(np.concatenate(tasks, axis), 0.25, axis)

    theirs = scipy.stats.bootstrap(
        tuple(table), pooled, method="percentile", random_state=0
    ).confidence_interval
    assert stratified_iqm(table)[1:] == pytest.approx(theirs, abs=0.02)


def test_differences_between_tasks_add_no_uncertainty():
    table = np.repeat([[0.0], [1.0], [5.0], [9.0]], 6, axis=1)
    assert stratified_iqm(table) == (3, 3, 3)


def test_one_seed_has_no_interval():
    assert stratified_iqm(np.array([[1.0], [3.0]])) == (2, None, None)


def improvement(regrets, others):
    won = statistics.wins(regrets, others, 0.0)
    return statistics.improvements(won[None], np.ones((1, len(won)), bool))[0]


def test_improvement_pairs_runs_by_instance_and_halves_ties():
    others = np.array([[10.0, 20.0, 30.0, 40.0]])
    assert improvement(others - 1, others) == (1, 1, 1)  # unpaired, it would be 10/16
    assert improvement(np.array([[9.0, 19.0, 30.0, 41.0]]), others).value == 2.5 / 4


def test_each_pairs_interval_is_scipys_bootstrap_of_its_own_tasks():
    won = (np.random.default_rng(2).random((2, 3, 60)) < [[0.1], [0.5], [0.95]]).astype(np.float32)
    shared = np.array([[True, True, True], [True, False, True]])
    for ours, table, own in zip(statistics.improvements(won, shared), won, shared, strict=True):
        theirs = scipy.stats.bootstrap(
            tuple(table[own]),
            lambda *tasks, axis: np.concatenate(tasks, axis).mean(axis),
            method="percentile",
            random_state=0,
        ).confidence_interval
        assert ours == pytest.approx((table[own].mean(), *theirs), abs=0.009)


def test_the_profile_counts_runs_strictly_above_each_threshold():
    table = np.array([[0.0, 0.5, 0.5, 1.0], [1.0, 1.0, 1.0, 1.0]])
    share, low, high = statistics.profile(table, np.array([-1, 0, 0.5, 1]))
    assert share.tolist() == [1, 7 / 8, 5 / 8, 0]
    # Only the first task varies: its share above 0.5 is Binomial(4, 1/4) / 4, with weight 1/2.
    margin = 1.96 * scipy.stats.binom(4, 1 / 4).std() / 8
    assert (low[2], high[2]) == pytest.approx((5 / 8 - margin, 5 / 8 + margin))
    assert (low[0], high[0], high[1]) == (1, 1, 1)


def test_scores_need_a_positive_regret_of_uniform_play():
    scores = statistics.scores(np.array([0.0, 5.0, 8.0, -2.0]), np.array([3.0, 5.0, 4.0, 4.0]))
    assert scores.tolist() == [1, 0, -1, 1.5]
    assert statistics.scores(np.ones(2), np.array([3.0, 0.0])) is None


def test_the_exponent_is_fitted_after_the_start():
    rounds = np.arange(1, 1001)
    regret = np.where(rounds < 100, -1.0, 3 * rounds**0.6)
    assert statistics.growth_exponent(rounds, regret) == pytest.approx(0.6)
    assert statistics.growth_exponent(rounds, regret - 60) is None
    assert statistics.growth_exponent(rounds[:1], np.ones(1)) is None
