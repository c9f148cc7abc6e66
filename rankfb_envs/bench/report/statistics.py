"""The report's statistics. The aggregates are those of Agarwal et al. (2021) and rliable."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from rankfb_envs.intervals import Estimate

RESAMPLES = 2_000
_BATCH_CELLS = 2_000_000


def interquartile_mean(values: np.ndarray) -> np.ndarray:
    """The mean along the last axis, without the lowest and the highest quarter (rounded down)."""
    count = values.shape[-1]
    return np.sort(values)[..., count // 4 : count - count // 4].mean(axis=-1)


def stratified(statistic: Callable[[np.ndarray], np.ndarray], table: np.ndarray) -> Estimate:
    """A statistic of all of `table[task, seed]`, with a percentile bootstrap interval.

    Seeds are resampled within each task: the tasks are fixed, and only the runs are random.
    """
    value, seeds = float(statistic(table.ravel())), table.shape[1]
    if seeds == 1:
        return Estimate(value)
    rng, starts = np.random.default_rng(0), np.arange(0, table.size, seeds)[:, None]
    batch, resampled = max(1, _BATCH_CELLS // table.size), []
    for done in range(0, RESAMPLES, batch):
        picks = starts + rng.integers(seeds, size=(min(batch, RESAMPLES - done), *table.shape))
        resampled.append(statistic(table.take(picks.reshape(-1, table.size))))
    return Estimate(value, *np.quantile(np.concatenate(resampled), [0.025, 0.975]).tolist())


def improvement(regrets: np.ndarray, others: np.ndarray, rounding: ArrayLike = 0) -> Estimate:
    """The chance of lower regret than the other agent's on the same instance. A tie counts half."""
    tied = np.isclose(regrets, others, rtol=0, atol=rounding)
    return stratified(lambda wins: wins.mean(axis=-1), np.where(tied, 0.5, regrets < others))


def scores(regrets: np.ndarray, uniform: np.ndarray) -> np.ndarray | None:
    """1 - regret / uniform play's regret on the same instance; None if that is ever 0 or less."""
    return 1 - regrets / uniform if np.all(uniform > 0) else None


def growth_exponent(rounds: np.ndarray, regret: np.ndarray) -> float | None:
    """The least-squares slope of log regret on log rounds, from a tenth of the horizon on.

    It is None if regret is not positive throughout those rounds.
    """
    late = rounds >= rounds[-1] / 10
    x = np.log(rounds[late])
    if np.ptp(x) == 0 or not np.all(regret[late] > 0):
        return None
    x -= x.mean()
    return float(x @ np.log(regret[late]) / (x @ x))


def largest_at_phase_ends(rounds: np.ndarray, curves: ArrayLike) -> float:
    """The largest mean of `curves` at the ends of Theorem 4.4's three phases."""
    ends = np.isin(rounds, [rounds[-1] // 4, rounds[-1] // 2, rounds[-1]])
    return float(np.mean(np.asarray(curves), axis=0)[ends].max())
