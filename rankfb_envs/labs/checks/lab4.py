"""Lab 4: equilibria from rankings."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from rankfb_envs import games
from rankfb_envs.labs.checks.marking import (
    CASES,
    ask,
    check,
    compare,
    compare_strictly,
    numbers,
    require,
    show,
)

_PAYOFFS = [[[4, 0], [1, 2]], [[0, 5], [3, 1]]]
_SHAPLEY = [[[0, 0, 1], [1, 0, 0], [0, 1, 0]], [[0, 1, 0], [0, 0, 1], [1, 0, 0]]]
_ANY_SIZE = "Allow each player any number of actions, and any number of rounds."
_ROUNDING = 2e-3  # enough for probabilities typed to three decimals


@check
def utility_vectors(answer: Callable[..., Any], rng: Generator) -> None:
    value = answer(np.array(_PAYOFFS, float), np.array([0.5, 0.5]), np.array([0.25, 0.75]))
    require(
        hasattr(value, "__len__") and len(value) == 2, "Return two vectors, one for each player."
    )
    case = f"With payoffs {_PAYOFFS}, x = [0.5, 0.5] and y = [0.25, 0.75], player"
    own, axis = "A player's utilities depend on the other's strategy.", "Sum over the other's axis."
    hint = "Player 0 picks the row, and player 1 the column, of both payoffs[0] and payoffs[1]."
    mistakes = {own: [2, 1.5], f"{axis} {hint}": [1.75, 1.5]}
    compare(f"{case} 0's vector", value[0], [1, 1.75], hint, mistakes)
    mistakes = {own: [2.25, 2], f"{axis} {hint}": [2.5, 2], "Use payoffs[1] here.": [2.5, 1]}
    compare(f"{case} 1's vector", value[1], [1.5, 3], hint, mistakes)
    for _ in range(CASES):
        payoffs = _random_payoffs(rng)
        x, y = (rng.dirichlet(np.ones(size)) for size in payoffs.shape[1:])
        what, value = ask("utility_vectors", answer, payoffs, x, y)
        for player, other in enumerate([y, x]):
            expected = np.average(payoffs[player], axis=1 - player, weights=other)
            compare_strictly(f"{what}[{player}]", value[player], expected, _ANY_SIZE)


@check
def average_joint(answer: Callable[..., Any], rng: Generator) -> None:
    xs, ys = [[1, 0], [0, 1], [1, 0], [1, 0]], [[0, 1], [1, 0], [0, 1], [0.5, 0.5]]
    expected = np.array([[0.125, 0.625], [0.25, 0]])
    mistakes = {
        "That is the product of the averages. Multiply within each round, then average.": np.outer(
            expected.sum(axis=1), expected.sum(axis=0)
        ),
        "Divide by the number of rounds.": 4 * expected,
        "That is transposed: player 0 picks the row.": expected.T,
    }
    value, hint = answer(np.array(xs, float), np.array(ys)), "Average np.outer(x, y) over rounds."
    compare(f"average_joint({xs}, {ys})", value, expected, hint, mistakes)
    for _ in range(CASES):
        rounds, *sizes = rng.integers(2, 7, size=3)
        rows, columns = (rng.dirichlet(np.ones(size), rounds) for size in sizes)
        expected = np.mean([*map(np.outer, rows, columns)], axis=0)
        compare_strictly(*ask("average_joint", answer, rows, columns), expected, _ANY_SIZE)


@check
def cce_gap(answer: Callable[..., Any], rng: Generator) -> None:
    def worked(payoffs: Any, joint: Any) -> tuple[str, Any]:
        value = answer(np.array(payoffs, float), np.array(joint, float))
        return f"cce_gap({payoffs}, {joint})", value

    mistakes = {
        "Take the larger of the players' gains, not their sum.": 0.4,
        "That is the smaller gain. Take the larger, over both players.": 0.1,
        "What a player earns comes from the joint strategy, not from its marginals.": 0.24,
    }
    hint = "Player 0 earns 1.4 and could get 1.7. Player 1 earns 2.5 and could get 2.6."
    compare(*worked(_PAYOFFS, [[0.1, 0.3], [0.2, 0.4]]), 0.3, hint, mistakes)
    hint = "Here only player 1 can gain, by moving to column 1. Try both players."
    compare(*worked(_PAYOFFS, [[1, 0], [0, 0]]), 5, hint)
    hint = "Every fixed action does worse than following the advice here. Floor the gap at 0."
    compare(*worked([[[1, 0], [0, 1]]] * 2, [[0.5, 0], [0, 0.5]]), 0, hint)
    swapping = (
        "That is the gap to a correlated equilibrium, in which a player hears the advice and then "
        "swaps it for another action. In a CCE it commits to one action beforehand."
    )
    mistakes = {f"{swapping} You swapped one action.": 0.4, f"{swapping} You swapped each.": 0.7}
    hint = "Allow any number of actions. Each player earns 0.3, and could get 0.4 from action 1."
    compare(*worked(_SHAPLEY, [[0.4, 0, 0], [0, 0, 0.3], [0, 0.3, 0]]), 0.1, hint, mistakes)
    for _ in range(CASES):
        payoffs = _random_payoffs(rng)
        joint = rng.dirichlet(np.ones(payoffs[0].size)).reshape(payoffs[0].shape)
        expected = games.cce_gap(payoffs, joint)
        compare_strictly(*ask("cce_gap", answer, payoffs, joint), expected, _ANY_SIZE)


def _random_payoffs(rng: Generator) -> np.ndarray:
    return rng.uniform(-1, 1, (2, *rng.integers(2, 7, size=2))).round(2)


@check
def traffic_light(answer: Any, rng: Generator) -> None:
    joint, payoffs = numbers("light", answer, (2, 2)), games.resolve("chicken").payoffs
    require(joint.min() >= 0, f"A probability cannot be negative, but one is {joint.min():g}.")
    require(
        abs(joint.sum() - 1) < _ROUNDING,
        f"The four entries must sum to 1; yours sum to {joint.sum():g}.",
    )
    joint /= joint.sum()
    gap, total = games.cce_gap(payoffs, joint), np.sum(payoffs * joint)
    require(
        gap < _ROUNDING,
        f"That is not a CCE: a player gains {show(gap)} by ignoring the light. "
        "Too much (swerve, swerve) invites daring, and too much (dare, dare) invites swerving.",
    )
    require(
        total > 10 - _ROUNDING,
        f"That is a CCE, but the two players earn only {show(total)} together. "
        "Move some probability to the cell with the largest total.",
    )
