import math

import numpy as np
import pytest
from scipy import stats

from rankfb_envs.compiled.simd import padded
from rankfb_envs.model.arithmetic import log
from rankfb_envs.model.move import normalise
from rankfb_envs.model.stream import Purpose, Stream, bit_generator


def stream(seed=0, purpose=Purpose.NOISE):
    return Stream().seed(seed, purpose)


def test_log_is_within_three_ulps():
    rng = np.random.default_rng(0)
    values = np.concatenate([10 ** rng.uniform(-300, 300, 3000), rng.uniform(0.5, 2, 6000), [1.0]])
    assert all(abs(log(x) - math.log(x)) <= 3 * math.ulp(math.log(x)) for x in values)


def test_a_stream_is_numpys_bit_for_bit():
    ours = stream(7)
    assert [ours.bits() for _ in range(500)] == bit_generator(7, Purpose.NOISE).random_raw(
        500
    ).tolist()


def test_one_seed_gives_each_purpose_its_own_stream():
    assert len({stream(7, purpose).bits() for purpose in Purpose}) == 3


@pytest.mark.parametrize(
    ("method", "law"),
    [
        ("fill_gumbel", stats.gumbel_r),
        ("fill_normal", stats.norm),
        ("fill_signed", stats.uniform(-1, 2)),
    ],
)
def test_draws_follow_their_law(method, law):
    draws = np.zeros(100_001)
    getattr(stream(), method)(draws)
    assert stats.kstest(draws, law.cdf).pvalue > 1e-3
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 0.015


@pytest.mark.parametrize("size", [1, 5, 16, 17, 200])
def test_samples_follow_their_weights_and_skip_zeros(size):
    weights = np.random.default_rng(size).uniform(0.2, 1, size)
    weights[1::3] = 0
    ids = np.zeros(60_000, np.int64)
    cumulative = padded(size, np.inf)
    cumulative[:size] = np.cumsum(weights)
    stream().fill_picks(cumulative, size, ids)
    counts = np.bincount(ids, minlength=size)
    assert not counts[weights == 0].any()
    expected = len(ids) * weights[weights > 0] / weights.sum()
    assert size == 1 or stats.chisquare(counts[weights > 0], expected).pvalue > 1e-3


@pytest.mark.parametrize(
    ("weights", "shares"),
    [
        ([0.2, 0.3, 0.5], [0.2, 0.3, 0.5]),
        ([-1, 0.5, 0.5], [0, 0.5, 0.5]),
        ([0, -0.2, 0], [1 / 3] * 3),
        ([1.7e308, 1.7e308, 0], [0.5, 0.5, 0]),
        ([5e-324, 0, 1.5e-323], [0.25, 0, 0.75]),
    ],
)
def test_a_strategy_is_normalised(weights, shares):
    result = np.zeros(3)
    normalise(np.array(weights, float), result)
    assert result == pytest.approx(shares, abs=1e-15)
