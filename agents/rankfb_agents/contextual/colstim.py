"""CoLSTIM: Bengs, Saha and Hüllermeier, "Stochastic Contextual Dueling Bandits under Linear
Stochastic Transitivity Models" (ICML 2022), Algorithm 1."""

import math

import numpy as np

from rankfb_agents.exponential_weights import sigmoid
from rankfb_agents.ranking_agent import RankingAgent
from rankfb_agents.requirements import require, require_room_to_wait
from rankfb_envs import limits
from rankfb_envs.checks import positive, whole
from rankfb_envs.compiled import Floats, FloatTable, Ints, inline, kernel
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.move import Move
from rankfb_envs.setting import Setting


class Colstim(RankingAgent):
    """Duels a perturbed leader against its toughest rival, in a linear model of the utilities.

    Action a has features x_a and the log-weight x_a . theta. M is the identity plus the sum of z z'
    over the contrasts z = x_a - x_b that were compared, and |x| is the norm in its inverse.

    - The first arm maximises x_a . theta + e_a |x_a|, for Gumbel draws e_a clipped to +-`width`.
      With chance sqrt(d / t) ln(d T) they are independent, and otherwise all the same.
    - The second maximises (x_a - x_first) . theta + `width` |x_a - x_first|.

    Here x_a holds 1 and the context in a's own block of the d features, less the mean over actions,
    which no comparison shows. A proposal is a series of such duels, and every pair that a ranking
    tells is learned. In place of a full fit, theta takes the online Newton step
    `step` M^-1 z (result - sigmoid(z . theta)).

    Args:
        setting: What the learner may know. Without a context it has the constant feature alone.
        seed: The seed of its draws.
        width: The authors' c_1 and C_thresh. Their sqrt(d ln T) explores far more than the default.
        step: The factor on the Newton step. 4 is right between equal actions.
        explore: The rounds of uniform play at the start.
    """

    width: float
    step: float
    explore: int
    coupling: float
    t: int
    theta: Floats
    inverse: FloatTable  # of M
    contexts: FloatTable  # with their constant, for the rounds whose rankings are still to come
    scores: Floats  # by action: x . theta, or -inf if it is unavailable
    products: FloatTable  # x_a' M^-1 x_b, before the mean is taken away
    norms: Floats
    indices: Floats
    direction: Floats  # scratch, by feature

    def __init__(
        self,
        setting: Setting,
        seed: int | None = None,
        *,
        width: float = 4.0,
        step: float = 4.0,
        explore: int = 0,
    ) -> None:
        super().__init__("colstim", setting, seed)
        size, most = self.n_actions * (setting.n_features + 1), limits.MAX_COLSTIM
        applies = setting.bandit and not setting.averaged
        require("colstim", applies, "its proposal ranked by the round's utilities", "tracker")
        small = size <= most["weights"] and setting.k <= most["proposals"]
        needs = f"at most {most['weights']:,} weights and {most['proposals']} proposals"
        require("colstim", small, needs, "tracker")
        require_room_to_wait("colstim", setting, setting.n_features + 1)
        self.width, self.step = positive("width", width, 1e6), positive("step", step, 1e6)
        self.explore = whole("explore", explore, 0, limits.MAX_HORIZON)
        self.coupling = math.sqrt(size) * math.log(size * setting.horizon)
        self.theta, self.direction, self.inverse = np.zeros(size), np.zeros(size), np.eye(size)
        self.contexts = np.zeros((setting.delay + 1, setting.n_features + 1))
        self.scores, self.norms, self.indices = (np.zeros(self.n_actions) for _ in range(3))
        self.products = np.zeros((self.n_actions, self.n_actions))

    @kernel
    def choose(self, move: Move) -> None:
        context = self.contexts[self.t % len(self.contexts)]
        context[0] = 1.0
        self.pending += 1
        for feature in range(len(move.context)):
            context[feature + 1] = move.context[feature]
        self._evaluate(context)
        for action in range(len(move.available)):
            if not move.available[action]:
                self.scores[action] = -math.inf
        if self.scores[leader(self.scores)] == -math.inf:
            context[:] = 0.0  # nothing is available, so there is nothing to learn
        for slot in range(len(move.ids)):
            if self.t < self.explore:
                move.ids[slot] = self._any()
            else:
                move.ids[slot] = self._rival(move.ids[slot - 1]) if slot % 2 else self._first()

    @kernel
    def learn(self, observation: Ints) -> None:
        self.take_turn()
        self.t += 1
        for i in range(0 if self.is_blank(observation) else self.length):
            for j in range(i + 1, self.length):
                result = self.outcome(observation, i, j)
                if result >= 0.0 and observation[i] != observation[j]:
                    self._compare(observation[i], observation[j], result)

    @kernel
    def _evaluate(self, context: Floats) -> None:
        n_actions, row, total = self.n_actions, self.direction, 0.0
        for a in range(n_actions):
            row[:] = 0.0
            self._add_rows(a, context, 1.0)
            self.scores[a], mean = _block(self.theta, a, context), 0.0
            for b in range(n_actions):
                self.products[a, b] = _block(row, b, context)
                mean += self.products[a, b] / n_actions
            self.norms[a] = self.products[a, a] - 2.0 * mean
            total += mean / n_actions
        for a in range(n_actions):
            self.norms[a] = math.sqrt(max(self.norms[a] + total, 0.0))

    @kernel
    def _any(self) -> int:
        for a in range(self.n_actions):
            self.indices[a] = self.rng.uniform() - (self.scores[a] == -math.inf)
        return leader(self.indices)

    @kernel
    def _first(self) -> int:
        indices, chance = self.indices, self.coupling / math.sqrt(self.t - self.explore + 1)
        self.rng.fill_gumbel(indices)
        if self.rng.uniform() >= chance:
            indices[:] = indices[0]
        for a in range(len(indices)):
            clipped = min(max(indices[a], -self.width), self.width)
            indices[a] = self.scores[a] + clipped * self.norms[a]
        return leader(indices)

    @kernel
    def _rival(self, first: int) -> int:
        products = self.products
        for a in range(self.n_actions):
            square = products[a, a] - 2.0 * products[a, first] + products[first, first]
            self.indices[a] = self.scores[a] + self.width * math.sqrt(max(square, 0.0))
        return leader(self.indices)

    @kernel
    def _compare(self, a: int, b: int, result: float) -> None:
        """Add z z' to M by Sherman and Morrison's formula, and take the Newton step."""
        context, direction = self.contexts[self.t % len(self.contexts)], self.direction
        direction[:] = 0.0
        self._add_rows(a, context, 1.0)
        self._add_rows(b, context, -1.0)
        shrink = 1.0 / (1.0 + _block(direction, a, context) - _block(direction, b, context))
        gap = _block(self.theta, a, context) - _block(self.theta, b, context)
        surprise = result - sigmoid(gap)
        for i in range(len(direction)):
            row, share = self.inverse[i], shrink * direction[i]
            self.theta[i] += self.step * surprise * share
            for j in range(len(direction) if share else 0):
                row[j] -= share * direction[j]

    @inline
    def _add_rows(self, action: int, context: Floats, sign: float) -> None:
        """Add `sign` M^-1 x to `direction`, where x is `context` in the block of `action`."""
        direction = self.direction
        for feature in range(len(context)):
            row, value = self.inverse[action * len(context) + feature], sign * context[feature]
            for j in range(len(direction) if value else 0):
                direction[j] += value * row[j]


@inline
def _block(vector: Floats, action: int, context: Floats) -> float:
    """The product of `context` with the block of `action` in `vector`."""
    total = 0.0
    for feature in range(len(context)):
        total += vector[action * len(context) + feature] * context[feature]
    return total
