"""What a ranking says about the values that were ranked."""

import numpy as np

from rankfb_envs.compiled import Floats, Ints, State, kernel


class Likelihood(State):
    """Sums the slope and curvature of Plackett-Luce log-likelihoods in each action's log-weight.

    A ranking is a series of choices, each of the best among what is left. An action with the share
    p of a choice adds (1 if chosen) - p to its slope, and p (1 - p) to its curvature. Its copies
    pool their shares, so repeats alone add nothing.

    A choice counts (the share of the ranking that is left)^`tilt`. A tilt of 0 gives the likelihood
    itself, and 1 gives Gehan's weights, which score equal actions by their Borda counts.
    """

    weights: Floats  # by action: the caller sets exp(log-weight), within 1e-130 to 1e130
    slope: Floats  # by action: `add` adds to these, and the caller clears them
    curvature: Floats
    emphasis: Floats  # by place
    inverses: Floats  # scratch, by place: 1 / (the weight of this place and all below it)
    repeats: Floats  # scratch, by place: the later copies of this place's action
    later: Floats  # scratch, by action: all zero between calls

    def __init__(self, n_actions: int, length: int, tilt: float = 0.0) -> None:
        self.weights = np.ones(n_actions)
        self.slope, self.curvature, self.later = (np.zeros(n_actions) for _ in range(3))
        self.emphasis = (np.arange(length, 0, -1) / length) ** tilt
        self.inverses, self.repeats = np.zeros(length), np.zeros(length)

    @kernel
    def add(self, ranking: Ints) -> None:
        """Add a ranking of at most `length` ids, best first, in time linear in its length."""
        below = 0.0
        for place in range(len(ranking) - 1, -1, -1):
            action = ranking[place]
            below += self.weights[action]
            self.inverses[place] = 1.0 / below
            self.repeats[place] = self.later[action]
            self.later[action] += 1.0
        shares = squares = 0.0  # summed over the choices so far, for a weight of 1
        for place in range(len(ranking)):
            action, inverse = ranking[place], self.inverses[place]
            weight, emphasis = self.weights[action], self.emphasis[place]
            shares += emphasis * inverse
            squares += emphasis * inverse * inverse
            pairs = 2.0 * self.repeats[place] + 1.0  # over m copies, these sum to m^2
            self.slope[action] += emphasis - weight * shares
            self.curvature[action] += weight * (shares - pairs * weight * squares)
            self.later[action] = 0.0
