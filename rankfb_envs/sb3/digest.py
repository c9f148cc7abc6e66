"""The features and dense reward that a learner can compute from its own actions and rankings."""

import math

import numpy as np
from gymnasium import spaces

from rankfb_envs.checks import InputError, Unsupported
from rankfb_envs.compiled import Floats, FloatTable, Ints, IntTable, State, inline, kernel
from rankfb_envs.limits import MAX_VECTOR_BYTES
from rankfb_envs.model.move import Move, normalise
from rankfb_envs.sb3.estimates import PRIOR_VARIANCE, Estimates
from rankfb_envs.setting import Setting

_GROUPS = 4
_NEVER = 2**62


def feature_space(setting: Setting) -> spaces.Box:
    """The space of a `Digest`'s features."""
    if not setting.ranked:
        raise Unsupported(f"features need rankings, not {setting.kind.plural}")
    return spaces.Box(-1.0, 1.0, (_GROUPS * setting.n_actions + 1,), np.float32)


def check_memory(setting: Setting, copies: int) -> None:
    """Refuse digests whose weights and delayed contexts would be too large."""
    numbers = setting.n_actions * (2 * setting.n_features + 16)
    if setting.n_features:
        numbers += (setting.delay + 1) * (setting.n_features + setting.n_actions)
    if (size := 8 * numbers * copies) > MAX_VECTOR_BYTES:
        raise InputError(
            f"the features need {size / 1e9:,.1f} GB, and the limit is {MAX_VECTOR_BYTES / 1e9:g}"
            " GB: use fewer copies, actions or features, or a shorter delay"
        )


class Digest(State):
    """One learner's history, as 4 A + 1 features in [-1, 1] and a reward for each round.

    The features are four groups with an entry for each action, and then t / T:

    - estimate: its mean in `Estimates`, with all scaled down together if any leaves [-1, 1];
    - doubt: its standard deviation, as a share of the prior's;
    - lead: 1 for the first action of highest estimate, once the estimates differ;
    - place: in the last ranking, from 1 (first) to -1 (last); its best if repeated, 0 if absent,
      and the middle of the positions that share it.

    The first three are for the context last shown, in which an unavailable action has -1, 0 and 0.
    The reward is the round's gain with the new estimates in place of the utilities.

    Ids whose place says nothing of their own utility are struck from a ranking: those that were
    unavailable and, under `rank_all`, those not yet proposed, which are ranked at exactly 0. With
    `top` or `ties` the latter also move the others' places, so that whole ranking is dropped.
    """

    t: int
    horizon: int
    delay: int
    rank_all: bool
    estimates: Estimates
    first_played: Ints  # the round, from 0, in which each action was first proposed
    contexts: FloatTable  # rings, of this round and those whose ranking is still to come
    available: IntTable
    ids: Ints  # what is kept of the last ranking
    places: Ints
    shares: Floats
    features: Floats

    def __init__(self, setting: Setting) -> None:
        check_memory(setting, 1)
        self.features = np.zeros(feature_space(setting).shape)
        self.horizon, self.delay = setting.horizon, min(setting.delay, _NEVER)
        self.rank_all, self.estimates = setting.rank_all, Estimates(setting)
        self.first_played = np.zeros(setting.n_actions, np.int64)
        rounds = setting.delay + 1 if setting.n_features else 1
        self.contexts = np.zeros((rounds, setting.n_features))
        self.available = np.ones((rounds, setting.n_actions), np.int64)
        self.ids = np.zeros(setting.ranking_length, np.int64)
        self.places = np.zeros(setting.ranking_length * setting.has_places, np.int64)
        self.shares = np.zeros(0 if setting.bandit else setting.n_actions)
        self.clear()

    @kernel
    def clear(self) -> None:
        self.t = 0
        self.first_played[:] = _NEVER if self.rank_all else -_NEVER
        self.contexts[0][:], self.available[0][:] = 0.0, 1
        self.features[:] = 0.0
        self.estimates.clear()
        self._describe(0)

    @kernel
    def show(self, context: Floats, available: Ints) -> None:
        """Take in the context of the round to play."""
        now = self._slot(self.t)
        for feature in range(len(context)):
            self.contexts[now, feature] = context[feature]
        for action in range(len(available)):
            self.available[now, action] = available[action]
        self._describe(now)

    @kernel
    def take(self, move: Move, observation: Ints) -> float:
        """Take in a round's legal move and well-formed observation, and return its reward."""
        for action in move.ids:
            self.first_played[action] = min(self.first_played[action], self.t)
        then = self._slot(max(self.t - self.delay, 0))
        length = self._keep(observation, self.available[then])
        self.estimates.update(self.ids[:length], self.places[:length], self.contexts[then])
        self._describe(self._slot(self.t))
        self._describe_places(length)
        self.t += 1
        self.features[-1] = min(self.t / self.horizon, 1.0)
        gain = 0.0
        for action in move.ids:
            gain += self.features[action]
        gain /= max(len(move.ids), 1)
        if len(self.shares):
            normalise(move.weights, self.shares)
        for action in range(len(self.shares)):
            gain += self.shares[action] * self.features[action]
        return gain

    @inline
    def _slot(self, t: int) -> int:
        return t % len(self.contexts) if len(self.contexts) > 1 else 0

    @inline
    def _keep(self, observation: Ints, available: Ints) -> int:
        """Copy the ids that count, with their places, and return their number."""
        length, total = 0, len(self.ids)
        if observation[0] == len(available):  # the blank of a delay
            return 0
        for position in range(total):
            action = self.ids[length] = observation[position]
            proposed = self.first_played[action] <= self.t - self.delay
            if len(self.places):
                if not proposed:
                    return 0
                self.places[length] = observation[total + position]
            length += proposed and available[action] != 0
        return length

    @kernel
    def _describe(self, slot: int) -> None:
        self.estimates.predict(self.contexts[slot])
        means, variances = self.estimates.means, self.estimates.variances
        available, features, count = self.available[slot], self.features, len(means)
        best, highest, lowest = 0, -math.inf, math.inf
        for action in range(count):
            if available[action]:
                best = action if means[action] > highest else best
                highest, lowest = max(highest, means[action]), min(lowest, means[action])
        scale = max(1.0, max(highest, -lowest))
        for action in range(count):
            doubt = min(math.sqrt(max(variances[action], 0.0) * (1 / PRIOR_VARIANCE)), 1.0)
            features[action] = means[action] / scale if available[action] else -1.0
            features[count + action] = doubt if available[action] else 0.0
            features[2 * count + action] = 0.0
        features[2 * count + best] = highest - lowest > 1e-9

    @inline
    def _describe_places(self, length: int) -> None:
        count, last = len(self.first_played), length - 1
        features = self.features[3 * count : 4 * count]
        features[:] = 0.0
        while length:
            start = length - 1
            while len(self.places) and start and self.places[start - 1] == self.places[start]:
                start -= 1
            for position in range(start, length):
                features[self.ids[position]] = (last - (start + length - 1)) / max(last, 1)
            length = start
