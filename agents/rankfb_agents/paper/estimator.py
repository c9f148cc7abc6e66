"""Algorithm 1: utilities from rankings, by comparing each action with the last."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rankfb_envs import limits
from rankfb_envs.checks import InputError, brief, positive, real, whole
from rankfb_envs.compiled import Floats, Ints, State, inline, kernel, virtual
from rankfb_envs.envs.buffer import InputBuffer
from rankfb_envs.model.arithmetic import log, unsigned
from rankfb_envs.model.move import Move

_DENOMINATORS = 3_603_600  # a multiple of every share's denominator, up to K = 10


class Estimator(State):
    """Algorithm 1 over a set of rankings that can grow and shrink, at O(K) a ranking.

    Each ranking with both a and the last action gives the share of their pairs that a wins
    (Lemma E.1). The estimate for a is tau * logit(the mean share), clipped to +-`clip`. It is 0
    for the last action, and for any that never met it.

    Pairs within an unordered rest are left out, which biases nothing. With ties the estimate is
    tau (logit(the share won) - logit(the share lost)) / 2, in which the width of a tie cancels.
    """

    tau: float
    clip: float
    eager: bool
    one: int  # shares are whole multiples of 1 / `one`, so their sums are exact
    utility: Floats
    wins: Ints  # summed shares
    meetings: Ints  # in the same unit
    ties: Ints
    pairs_won: Ints  # scratch, all zero between calls
    pairs_tied: Ints
    pairs_told: Ints
    copies: Ints

    def __init__(self, n_actions: int, tau: float, clip: float, most: int = 0) -> None:
        """`most` bounds the rankings held at once, if that may pass 10^9."""
        self.one = _DENOMINATORS * (2**62 // _DENOMINATORS // max(most, 10**9))
        self.tau, self.clip, self.utility = tau, clip, np.zeros(n_actions)
        self.wins, self.meetings, self.pairs_won, self.copies = (
            np.zeros(n_actions, np.int64) for _ in range(4)
        )
        self.ties, self.pairs_tied, self.pairs_told = (
            np.zeros(n_actions, np.int64) for _ in range(3)
        )

    @inline
    def is_informative(self, ranking: Ints) -> bool:
        """Whether the ranking has the last action."""
        last, found = len(self.utility) - 1, False
        for place in range(len(ranking)):
            found |= ranking[place] == last
        return found

    @virtual
    def count(self, ranking: Ints, sign: int) -> None:
        """Add an informative ranking (`sign` = 1) or take one away (-1)."""
        last, copies, pairs_won = len(self.utility) - 1, self.copies, self.pairs_won
        behind = 0
        for place in range(len(ranking) - 1, -1, -1):
            action = unsigned(ranking[unsigned(place)])
            copies[action] += 1
            pairs_won[action] += behind
            behind += action == last
        for place in range(len(ranking)):
            action = unsigned(ranking[place])
            if copies[action] and action != last:
                share = pairs_won[action] / (copies[action] * behind)
                self.wins[action] += sign * int(share * self.one + 0.5)
                self.meetings[action] += sign * self.one
                if self.eager:
                    self._refresh(action)
            pairs_won[action] = copies[action] = 0

    @kernel
    def refresh(self) -> None:
        """Bring `utility` up to date, as `count` does by itself when `eager`."""
        for action in range(len(self.utility)):
            self._refresh(action)

    @inline
    def _refresh(self, action: int) -> None:
        wins, ties = self.wins[action], self.ties[action]
        losses = self.meetings[action] - wins - ties
        if ties and wins and losses:
            odds = wins / (losses + ties) * ((wins + ties) / losses)
            self.utility[action] = min(max(self.tau * log(odds) / 2.0, -self.clip), self.clip)
        else:
            self.utility[action] = self.utility_of(wins, losses)

    @inline
    def utility_of(self, wins: int, losses: int) -> float:
        value = min(max(self.tau * log(max(wins, 1) / max(losses, 1)), -self.clip), self.clip)
        one_sided = self.clip * (min(wins, 1) - min(losses, 1))
        return value if (wins > 0) & (losses > 0) else one_sided


class PlacesEstimator(Estimator):
    """The same for rankings that hold their ids and then their places."""

    top: int  # the place of the unordered rest

    def __init__(self, n_actions: int, tau: float, clip: float, most: int, top: int) -> None:
        super().__init__(n_actions, tau, clip, most)
        self.top = top

    @kernel
    def count(self, ranking: Ints, sign: int) -> None:
        ids, places = ranking[: len(ranking) // 2], ranking[len(ranking) // 2 :]
        last, start = len(self.utility) - 1, 0
        for action in ids:
            self.copies[action] += 1
        behind = anchors = self.copies[last]
        while start < len(ids):
            end, level = start, 0  # the anchor's copies in this place
            while end < len(ids) and places[end] == places[start]:
                level, end = level + (ids[end] == last), end + 1
            behind -= level
            tied = level if places[start] < self.top else 0
            for action in ids[start:end]:
                self.pairs_won[action] += behind
                self.pairs_tied[action] += tied
                self.pairs_told[action] += anchors - level + tied
            start = end
        for action in ids:
            if self.copies[action] and action != last:
                pair = self.one // (self.copies[action] * anchors)
                self.wins[action] += sign * pair * self.pairs_won[action]
                self.ties[action] += sign * pair * self.pairs_tied[action]
                self.meetings[action] += sign * pair * self.pairs_told[action]
                if self.eager:
                    self._refresh(action)
            self.pairs_won[action] = self.pairs_tied[action] = self.pairs_told[action] = 0
            self.copies[action] = 0


def estimate(
    rankings: Iterable[Any], n_actions: int, tau: float = 1.0, clip: float = 2.0
) -> np.ndarray:
    """Algorithm 1: each action's utility less the last action's.

    Args:
        rankings: Lists of ids, best first. They may differ in length and repeat ids.
        n_actions: The number of actions.
        tau: The temperature at which the rankings were drawn.
        clip: The bound on an estimate. Differences span [-2, 2]; the paper prints 1.
    """
    n_actions = whole("n_actions", n_actions, 1, limits.MAX_ACTIONS)
    estimator = Estimator(n_actions, real("tau", tau, 0), positive("clip", clip))
    if not np.iterable(rankings):
        raise InputError(f"rankings must be a list of rankings, not {brief(rankings)}")
    buffers: dict[int, InputBuffer] = {}
    for index, ranking in enumerate(rankings):
        length = len(ranking) if hasattr(ranking, "__len__") else 0
        if length == 0:
            raise InputError(f"ranking {index} must be a list of ids, with at least one")
        if length not in buffers:
            buffers[length] = InputBuffer("", Move(n_actions, length), (length,), InputError)
        buffer = buffers[length]
        buffer.name = f"ranking {index}"
        buffer.put(ranking)
        if not buffer.move.is_legal():
            raise buffer.refusal(ranking)
        if estimator.is_informative(buffer.values):
            estimator.count(buffer.values, 1)
    estimator.refresh()
    return estimator.utility
