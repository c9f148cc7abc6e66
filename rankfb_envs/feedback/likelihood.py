"""What a ranking says about the values that were ranked."""

import numpy as np

from rankfb_envs.compiled import Floats, Ints, State, inline, kernel


class Likelihood(State):
    """Sums the slope and curvature of Plackett-Luce log-likelihoods in each action's log-weight.

    A ranking is a series of choices, each of the best among what is left. An action with the share
    p of a choice adds (1 if chosen) - p to its slope, and p (1 - p) to its curvature. Its copies
    pool their shares, so repeats alone add nothing. An unordered rest is never chosen.

    With ties, each id is chosen over the others in its place and below, whose weights count
    `tie_odds` times. For a pair that is the likelihood of Rao and Kupper, with `tie_odds` =
    exp(d / tau). For more it is Breslow's approximation.

    With `borda`, a choice counts in proportion to the ids that are left (Gehan's weights). The
    slope still has mean 0 at the true weights, and among equal weights it is the Borda count. So
    two equal actions stay equal however their copies are correlated, which the likelihood's own
    slope does not ensure. The scale makes the curvature the variance of the slope.
    """

    borda: bool
    tie_odds: float
    weights: Floats  # by action: the caller sets exp(log-weight), within 1e-130 to 1e130
    slope: Floats  # by action: each ranking adds to these, and the caller clears them
    curvature: Floats
    inverses: Floats  # scratch, by position: 1 / (the weight that its choice was among)
    repeats: Floats  # scratch, by position: the later copies of its action
    left: Floats  # scratch, by action: its copies not yet placed; all zero between calls

    def __init__(self, n_actions: int, length: int, borda: bool = False) -> None:
        """No ranking may hold more than `length` ids."""
        self.borda, self.tie_odds = borda, 1.0
        self.weights = np.ones(n_actions)
        self.slope, self.curvature, self.left = (np.zeros(n_actions) for _ in range(3))
        self.inverses, self.repeats = np.zeros(length), np.zeros(length)

    @kernel
    def add(self, ranking: Ints) -> None:
        """Add a complete ranking without ties, best first."""
        self._add(ranking, ranking[:0], len(ranking), 1.0)

    @kernel
    def add_places(self, ids: Ints, places: Ints, top: int) -> None:
        """Add `ids` with their `places`, which rise from 0. Those at `top` are the rest."""
        self._add(ids, places, top, self.tie_odds)

    @inline
    def _add(self, ids: Ints, places: Ints, top: int, odds: float) -> None:
        """Two passes, so the time is linear in the ranking's length."""
        length, below, end = len(ids), 0.0, len(ids)
        while end > 0:
            start = end - 1
            while len(places) and start > 0 and places[start - 1] == places[start]:
                start -= 1
            for i in range(end - 1, start - 1, -1):
                below += self.weights[ids[i]]
                self.repeats[i] = self.left[ids[i]]
                self.left[ids[i]] += 1.0
            for i in range(start, end):
                weight = self.weights[ids[i]]
                self.inverses[i] = 1.0 / (below + (odds - 1.0) * (below - weight))
            end = start
        scale = _gehan_scale(length, min(top, length), odds) if self.borda else 1.0
        start, shares, squares = 0, 0.0, 0.0  # summed over the choices so far, for a weight of 1
        while start < length:
            end = start + 1
            while len(places) and end < length and places[end] == places[start]:
                end += 1
            emphasis = scale * (1.0 + odds * (length - start - 1)) if self.borda else 1.0
            if len(places) and places[start] >= top:
                emphasis = 0.0
            for i in range(start, end):
                shares += emphasis * self.inverses[i]
                squares += emphasis * self.inverses[i] ** 2
            for i in range(start, end):
                action = ids[i]
                weight = self.weights[action]
                share = odds * weight * shares
                pairs = 2.0 * self.repeats[i] + 1.0  # over m copies, these sum to m^2
                square = pairs * (odds * weight) ** 2 * squares
                if odds > 1.0:  # in its own choice, this copy's weight counts only once
                    spared = (odds - 1.0) * weight * self.inverses[i]
                    pooled = odds * self.left[action] * weight * self.inverses[i]
                    share -= emphasis * spared
                    square -= emphasis * spared * (2.0 * pooled - spared)
                self.slope[action] += emphasis - share
                self.curvature[action] += share - square
            for i in range(start, end):
                self.left[ids[i]] -= 1.0
            start = end


@inline
def _gehan_scale(length: int, told: int, odds: float) -> float:
    """Sum r / sum r (1 + odds r), over the numbers r of rivals in the first `told` choices."""
    mean = length - (told + 1.0) / 2.0
    mean_square = mean * mean + (told * told - 1.0) / 12.0
    return mean / (mean + odds * mean_square) if mean > 0.0 else 0.0
