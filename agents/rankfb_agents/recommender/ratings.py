"""A Gaussian rating for each item, under several guesses at how fast ratings move."""

import functools
import math
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rankfb_agents.exponential_weights import sigmoid
from rankfb_envs import limits
from rankfb_envs.compiled import Floats, FloatTable, Ints, State, inline, kernel
from rankfb_envs.model.arithmetic import leader

PRIOR = 1.0  # the variance of a new item's log-weight

# For each filter, the variance that an item gains each time that it is ranked, and that it gains
# while the average item is ranked once.
_DRIFTS = ((0.0, 0.0), (0.001, 0.0), (0.01, 0.0), (0.1, 0.0), (0.0, 0.003), (0.0, 0.03))
_MEMORY = 0.999  # the share of a filter's record that is kept after each ranking
_SHARPNESS_PRECISION = 10.0  # of the prior belief that the sharpness is 1
_BLUNTEST, SHARPEST = 0.5, 4.0
_CURIOSITY = 1.0  # scales the doubt that proposals have about an item that is long unseen


class Ratings(State):
    """A bank of Kalman filters, weighted by how well each has lately predicted rankings.

    A ranking counts as all the pairs that it orders, each by Bradley and Terry's model, with a tie
    as half a win. That is consistent for Plackett-Luce rankings, but one freak last place does not
    sink a good item. Each filter also learns where newcomers start, and its sharpness: the factor
    on a gap that best predicts decisive pairs.

    With `chronological` false there is one filter, and nothing moves.
    """

    chronological: bool
    t: int  # appearances of items in rankings so far
    n_seen: int  # items that have appeared
    counts: Ints  # by item
    last_seen: Ints
    means: FloatTable  # by item and filter
    variances: FloatTable
    drifts: FloatTable  # by filter
    fits: Floats  # the discounted log-likelihood
    weights: Floats
    sharpness: Floats
    sharpness_precision: Floats
    newcomer: Floats  # the mean of an item that was never ranked
    ranking: Ints  # how many ids are ranked, shown and have places; those ids; their places
    strengths: Floats  # scratch, by position in the ranking: exp(mean)
    slopes: Floats
    curvatures: Floats

    BY_ITEM = ("means", "variances", "last_seen", "counts")
    BY_FILTER = ("fits", "weights", "sharpness", "sharpness_precision", "newcomer")

    def __init__(self, chronological: bool) -> None:
        self.chronological = chronological
        self._shortcuts: Any = None  # looking these up would cost as much as learning a pair
        self.drifts = np.array(_DRIFTS if chronological else _DRIFTS[:1])
        size = len(self.drifts)
        self.counts, self.last_seen = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self.means, self.variances = np.zeros((0, size)), np.zeros((0, size))
        self.fits, self.newcomer = np.zeros(size), np.zeros(size)
        self.weights, self.sharpness = np.full(size, 1 / size), np.ones(size)
        self.sharpness_precision = np.full(size, _SHARPNESS_PRECISION)
        self.ranking = np.zeros(3 + 2 * limits.MAX_RANKED, np.int64)
        self.strengths, self.slopes, self.curvatures = (
            np.zeros(limits.MAX_RANKED) for _ in range(3)
        )

    def reserve(self, n_items: int) -> None:
        """Make room for this many items."""
        if n_items > len(self.counts):
            for name in self.BY_ITEM:
                old = getattr(self, name)
                new = np.zeros((n_items + n_items // 2, *old.shape[1:]), old.dtype)
                new[: len(old)] = old
                setattr(self, name, new)

    def summary(self, items: np.ndarray, curious: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the standard deviation of each of `items`."""
        means, deviations = np.empty(len(items)), np.empty(len(items))
        self._summarise(items, curious, means, deviations)
        return means, deviations

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_shortcuts": None}

    def learn(self, ids: Sequence[int], told: int, places: Sequence[int]) -> None:
        """Take in `ids`, the first `told` of them ranked. Without ties, `places` may be empty."""
        if self._shortcuts is None:
            self._shortcuts = self.ranking.data, self._learn
        buffer, learn = self._shortcuts
        numbers = told, len(ids), len(places), *ids, *places
        _packer(len(numbers))(buffer, 0, *numbers)
        learn()

    @kernel
    def _learn(self) -> None:
        told, length, n_places = self.ranking[0], self.ranking[1], self.ranking[2]
        ids, places = self.ranking[3 : 3 + length], self.ranking[3 + length : 3 + length + told]
        for i in range(n_places, told):
            places[i] = i
        weight = pair_weight(told, length)
        for item in ids:
            self.n_seen += self.counts[item] == 0
        for item in ids:
            for speed in range(len(self.weights)):
                self.means[item, speed] = self._mean(item, speed)
                self.variances[item, speed] = self._variance(item, speed)
        for speed in range(len(self.weights)):
            self._compare(ids, places, speed, weight)
            self._correct(ids, speed)
        self.t += length
        for item in ids:
            self.counts[item] += 1
            self.last_seen[item] = self.t
        best, total = self.fits[leader(self.fits)], 0.0
        for speed in range(len(self.weights)):
            self.weights[speed] = math.exp(self.fits[speed] - best)
            total += self.weights[speed]
        for speed in range(len(self.weights)):
            self.weights[speed] /= total

    @kernel
    def chance(self, first: int, second: int) -> float:
        """The chance that `first` is preferred to `second`, given no tie."""
        total = 0.0
        for speed in range(len(self.weights)):
            gap = self._mean(first, speed) - self._mean(second, speed)
            doubt = self._variance(first, speed) + self._variance(second, speed)
            total += self.weights[speed] * sigmoid(self.sharpness[speed] * _blurred(gap, doubt))
        return total

    @kernel
    def mean(self, item: int) -> float:
        total = 0.0
        for speed in range(len(self.weights)):
            total += self.weights[speed] * self._mean(item, speed)
        return total

    @kernel
    def deviation(self, item: int, curious: bool) -> float:
        """If `curious`, it grows while an item is unseen, so that a change in it is noticed."""
        mean, total = self.mean(item), 0.0
        for speed in range(len(self.weights)):
            gap = self._mean(item, speed) - mean
            total += self.weights[speed] * (self._variance(item, speed) + gap * gap)
        if curious and self.chronological and self.counts[item]:
            total += _CURIOSITY * self._absence(item) / math.sqrt(self.t + 100.0 * self.n_seen)
        return math.sqrt(total)

    @kernel
    def _summarise(self, items: Ints, curious: bool, means: Floats, deviations: Floats) -> None:
        for index in range(len(items)):
            means[index] = self.mean(items[index])
            deviations[index] = self.deviation(items[index], curious)

    @kernel
    def _compare(self, ids: Ints, places: Ints, speed: int, weight: float) -> None:
        """Sum one filter's slopes and curvatures over the pairs, and score its predictions."""
        means, variances = self.means[:, speed], self.variances[:, speed]
        strengths, slopes, curvatures = self.strengths, self.slopes, self.curvatures
        for i in range(len(ids)):
            strengths[i] = math.exp(min(max(means[ids[i]] - means[ids[0]], -300.0), 300.0))
            slopes[i] = curvatures[i] = 0.0
        sharpness, likelihood = self.sharpness[speed], 1.0
        fit = pull = stiffness = 0.0
        for i in range(len(places)):
            for j in range(i + 1, len(ids)):
                tied = j < len(places) and places[i] == places[j]
                expected = strengths[i] / (strengths[i] + strengths[j])
                surprise = weight * ((0.5 if tied else 1.0) - expected)
                slopes[i] += surprise
                slopes[j] -= surprise
                curvatures[i] += weight * expected * (1.0 - expected)
                curvatures[j] += weight * expected * (1.0 - expected)
                if tied:
                    continue
                gap, doubt = means[ids[i]] - means[ids[j]], variances[ids[i]] + variances[ids[j]]
                logit = _blurred(gap, doubt)
                chance = sigmoid(sharpness * logit)
                pull += logit * (1.0 - chance)
                stiffness += logit * logit * chance * (1.0 - chance)
                likelihood *= chance
                if likelihood < 1e-30:  # take its logarithm before it underflows
                    fit, likelihood = fit + math.log(likelihood), 1.0
        fit += math.log(likelihood)
        if self.chronological:
            self.fits[speed] = _MEMORY * self.fits[speed] + weight * fit
            precision = self.sharpness_precision[speed]
            precision += (1.0 - _MEMORY) * (_SHARPNESS_PRECISION - precision) + weight * stiffness
            sharpness += weight * pull / precision
            self.sharpness[speed] = min(max(sharpness, _BLUNTEST), SHARPEST)
            self.sharpness_precision[speed] = precision

    @kernel
    def _correct(self, ids: Ints, speed: int) -> None:
        """One Newton step for each item. Newcomers' steps move the start of later ones."""
        steps, newcomers = 0.0, 0
        for i, item in enumerate(ids):
            self.variances[item, speed] /= 1.0 + self.variances[item, speed] * self.curvatures[i]
            step = self.variances[item, speed] * self.slopes[i]
            self.means[item, speed] += step
            if self.chronological and self.counts[item] == 0:
                steps, newcomers = steps + step, newcomers + 1
        self.newcomer[speed] += steps / (newcomers + 9)

    @inline
    def _absence(self, item: int) -> float:
        """How often the average item has been ranked since this one was."""
        return (self.t - self.last_seen[item]) / self.n_seen

    @inline
    def _mean(self, item: int, speed: int) -> float:
        return self.means[item, speed] if self.counts[item] else self.newcomer[speed]

    @inline
    def _variance(self, item: int, speed: int) -> float:
        if self.counts[item] == 0:
            return PRIOR
        gained = self.drifts[speed, 0] + self.drifts[speed, 1] * self._absence(item)
        return min(self.variances[item, speed] + gained, 4.0 * PRIOR)


@functools.cache
def _packer(count: int) -> Callable[..., None]:
    """Writes so many integers to an array, several times as fast as NumPy takes a short list."""
    return struct.Struct(f"{count}q").pack_into


@kernel
def pair_weight(told: int, length: int) -> float:
    """What a pair counts for, when the best `told` of `length` items are ranked.

    The pairs of one ranking are not independent. At this weight, the curvature among equal items is
    the variance of the slope: 3 / (length + 1) for a whole ranking, and 2 / length for a winner.
    """
    pairs, squares = 0.0, float((length - told) * told * told)
    for place in range(told):
        pairs += length - 1 - place
        squares += (length - 1 - 2 * place) ** 2
    return 2.0 * pairs / max(squares, 1.0)


@inline
def _blurred(gap: float, variance: float) -> float:
    """The logit of the mean of sigmoid(x) for a Gaussian x, by MacKay's approximation."""
    return gap / math.sqrt(1.0 + math.pi / 8.0 * variance)
