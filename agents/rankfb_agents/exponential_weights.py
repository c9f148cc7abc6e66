"""Exponential weights, plain or with uniform exploration, and a draw from them."""

import math

from rankfb_envs.compiled import Floats, inline, kernel
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.move import normalise
from rankfb_envs.model.stream import Stream


@inline
def sigmoid(logit: float) -> float:
    """The share of the first of two, when its log-weight leads by `logit`."""
    return 1.0 / (1.0 + math.exp(min(-logit, 600.0)))


@inline
def softmax(values: Floats, rate: float, shares: Floats) -> None:
    """Overwrite `shares` in proportion to exp(`rate` * `values`)."""
    top = values[leader(values)]
    for action in range(len(values)):
        shares[action] = math.exp(rate * (values[action] - top))
    normalise(shares, shares)


@kernel
def exponential_weights(losses: Floats, eta: float, gamma: float, chances: Floats) -> None:
    """Overwrite `chances` with (1 - gamma) softmax(-eta losses) + gamma uniform.

    An infinite loss leaves its action out of both parts.
    """
    least, count, total = math.inf, 0, 0.0
    for loss in losses:
        least = min(least, loss)
        count += loss < math.inf
    for action in range(len(losses)):
        taking_part = losses[action] < math.inf
        chances[action] = math.exp(eta * (least - losses[action])) if taking_part else 0.0
        total += chances[action]
    keep, explore = (1.0 - gamma) / total, gamma / count
    for action in range(len(losses)):
        if losses[action] < math.inf:
            chances[action] = keep * chances[action] + explore


@kernel
def draw(rng: Stream, chances: Floats) -> int:
    """An index drawn from a distribution. Rounding never picks one whose chance is 0."""
    left, last = rng.uniform(), 0
    for index in range(len(chances)):
        if chances[index] > 0.0:
            left, last = left - chances[index], index
            if left < 0.0:
                break
    return last
