"""The report's statistics. The aggregates are those of Agarwal et al. (2021) and rliable."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from rankfb_envs.intervals import Estimate

RESAMPLES = 2_000
_BATCH_CELLS = 2_000_000


def interquartile_mean(values: np.ndarray) -> np.ndarray:
    """The mean along the last axis, without the lowest and the highest quarter (rounded down)."""
    count = values.shape[-1]
    return np.sort(values)[..., count // 4 : count - count // 4].mean(axis=-1)


def stratified_iqm(table: np.ndarray) -> Estimate:
    """The interquartile mean of all of `table[task, seed]`, with its bootstrap interval."""
    value = float(interquartile_mean(table.ravel()))
    if table.shape[1] == 1:
        return Estimate(value)
    resampled = [interquartile_mean(table.take(picks)) for picks in _resamples(*table.shape)]
    return Estimate(value, *_percentiles(resampled).tolist())


def wins(regrets: np.ndarray, others: np.ndarray, rounding: np.ndarray | float) -> np.ndarray:
    """1 where regret is below the other's on the same instance, 0 where above, and 0.5 if tied."""
    return np.where(np.abs(regrets - others) <= rounding, 0.5, regrets < others).astype(np.float32)


def improvements(won: np.ndarray, shared: np.ndarray) -> list[Estimate]:
    """Each pair of agents' mean of `won[pair, task, seed]` over the tasks in `shared[pair, task]`.

    A resample's sum is the runs' wins weighted by how often it picked them, so one matrix
    product resamples every pair.
    """
    pairs, tasks, seeds = won.shape
    flat = np.where(shared[..., None], won, 0).reshape(pairs, -1)
    sizes = seeds * shared.sum(axis=1)
    values = (flat.sum(axis=1) / sizes).tolist()
    if seeds == 1:
        return list(map(Estimate, values))
    resampled = []
    for picks in _resamples(tasks, seeds):
        apart = picks + np.arange(0, picks.size, tasks * seeds)[:, None]
        counts = np.bincount(apart.ravel(), minlength=picks.size).reshape(picks.shape)
        resampled.append(counts.astype(flat.dtype) @ flat.T / sizes)
    return list(map(Estimate, values, *_percentiles(resampled).tolist()))


def profile(table: np.ndarray, thresholds: np.ndarray) -> tuple[np.ndarray, ...]:
    """The share of `table[task, seed]` above each threshold, and the two ends of its band.

    The band is normal, with the variance that resampling seeds within each task would give.
    """
    tasks, seeds = table.shape
    at_most = np.array([np.searchsorted(np.sort(row), thresholds, "right") for row in table])
    shares = 1 - at_most / seeds
    margin = 1.96 * np.sqrt((shares * (1 - shares)).sum(axis=0) / seeds) / tasks
    share = shares.mean(axis=0)
    return share, (share - margin).clip(0, 1), (share + margin).clip(0, 1)


def _resamples(tasks: int, seeds: int) -> Iterator[np.ndarray]:
    """Batches of resamples, each a row of places in a flattened [task, seed] table.

    Seeds are resampled within each task: the tasks are fixed, and only the runs are random.
    """
    rng, starts = np.random.default_rng(0), seeds * np.arange(tasks)[:, None]
    batch = max(1, _BATCH_CELLS // (tasks * seeds))
    for done in range(0, RESAMPLES, batch):
        picks = starts + rng.integers(seeds, size=(min(batch, RESAMPLES - done), tasks, seeds))
        yield picks.reshape(len(picks), -1)


def _percentiles(batches: list[np.ndarray]) -> np.ndarray:
    """The lowest and highest of each column's resamples, once 2.5% are cut from each end."""
    ordered, cut = np.sort(np.concatenate(batches).T), RESAMPLES // 40
    return ordered.T[[cut, -1 - cut]]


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
