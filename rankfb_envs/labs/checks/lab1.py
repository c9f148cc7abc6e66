"""Lab 1: Plackett-Luce rankings."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from rankfb_envs.labs.checks.marking import (
    CASES,
    ask,
    check,
    close,
    compare,
    compare_strictly,
    numbers,
    rankings_with,
    require,
    show,
)

_RANKINGS = [[1, 2, 0], [0, 1, 2], [1, 0, 2], [2, 1, 0], [1, 2, 0]]  # 0 leads 2 twice, 1 four times
_OF_FOUR = [[0, 3, 1, 2], [2, 0, 1, 3], [3, 2, 1, 0]]
_ANY_CASE = "Allow any number of actions and of rankings, and any tau."
_ANY_NUMBER = "Allow any number of actions: here the last action is 3."


@check
def ranking_probability(answer: Callable[..., Any], rng: Generator) -> None:
    call = "ranking_probability([1, 2, 0], np.log([4, 2, 1]), tau={})".format
    mistakes = {
        "That is only the first place. Multiply in a factor for each later place.": 2 / 7,
        "An action that has been placed must leave the later denominators.": 8 / 7**3,
        "A ranking lists the best action first, and you read it from the worst.": 4 / 7 * 1 / 3,
        "ranking[k] is the action in place k, not the place of action k.": 1 / 7 * 4 / 6,
        "That is the chance of [0, 1, 2]. Put the utilities in the ranking's order.": 4 / 7 * 2 / 3,
    }
    hint = "The weights exp(u / tau) are 4, 2 and 1, so the product is 2/7 * 1/5 * 4/4."
    value = answer(np.array([1, 2, 0]), np.log([4, 2, 1]), 1.0)
    compare(call(1), value, 2 / 7 * 1 / 5, hint, mistakes)
    mistakes = {
        "Your answer ignores tau.": 2 / 7 * 1 / 5,
        "Divide the utilities by tau; you multiplied.": 2**0.5 / (3 + 2**0.5) / 3,
    }
    value = answer(np.array([1, 2, 0]), np.log([4, 2, 1]), 0.5)
    compare(call(0.5), value, 4 / 21 * 1 / 17, "The weights are now 16, 4 and 1.", mistakes)
    value = answer(np.array([3, 0, 2, 1]), np.zeros(4), 1.0)
    compare("With 4 equal utilities, a probability", value, 1 / 24, "Allow any number of actions.")
    for _ in range(CASES):  # choose each place's chance, and find utilities that give them
        size, tau = rng.integers(2, 7), rng.uniform(0.3, 3)
        chances = np.append(rng.uniform(0.3, 0.8, size - 1), 1)
        weights = chances * np.append(1, np.cumprod(1 - chances[:-1]))
        ranking = rng.permutation(size)
        utility = (tau * np.log(weights) + rng.normal())[ranking.argsort()]
        asked = ask("ranking_probability", answer, ranking, utility, tau)
        compare_strictly(*asked, chances.prod(), _ANY_CASE)


@check
def same_rankings(answer: Any, rng: Generator) -> None:
    twin = numbers("twin", answer, (4,))
    require(twin[-1] == 0, "The last utility must be 0. What can you add to all four for free?")
    gaps, unchanged = np.array([0.9, 0.4, -0.5, 0.0]), "Halving tau alone sharpens the rankings."
    require(not close(twin, gaps), f"{unchanged} Rescale the utilities to undo that.")
    require(not close(twin, 2 * gaps), "Rankings depend on u / tau: you scaled the wrong way.")
    require(
        close(twin, gaps / 2),
        f"Each difference to the last utility, over tau, must stay {show(gaps)}. "
        f"Yours are {show(twin / 0.5)}.",
    )


@check
def win_rates(answer: Callable[..., Any], rng: Generator) -> None:
    mistakes = {
        "Those are counts. Divide by the number of rankings.": [2, 4, 0],
        "Those are the losses. Ahead means a smaller place.": [0.6, 0.2, 0],
        "Count being anywhere ahead of the last action, not only first.": [0.2, 0.6, 0.2],
        "A row holds actions, not places: np.argsort gives each action's place.": [0.4, 0.4, 0],
        "The last action is never ahead of itself: compare with <, not <=.": [0.4, 0.8, 1],
    }
    hint = "Action 0 is ahead of action 2 in two of the five rankings, and action 1 in four."
    compare(f"win_rates({_RANKINGS})", answer(np.array(_RANKINGS)), [0.4, 0.8, 0], hint, mistakes)
    compare(
        f"win_rates({_OF_FOUR})", answer(np.array(_OF_FOUR)), [2 / 3, 1 / 3, 1 / 3, 0], _ANY_NUMBER
    )
    for _ in range(CASES):
        rankings, wins, _ = _random_rankings(rng)
        compare_strictly(*ask("win_rates", answer, rankings), wins / len(rankings), _ANY_CASE)


@check
def estimate(answer: Callable[..., Any], rng: Generator) -> None:
    logits = np.log([2 / 3, 4, 1])
    mistakes = {
        "Multiply the logit by tau.": logits,
        "Multiply the logit by tau; you divided.": np.clip(logits / 0.5, -2, 2),
        "The sign is reversed: logit(p) is log(p / (1 - p)).": -0.5 * logits,
        "The last action's estimate is 0 by definition.": [*0.5 * logits[:2], -2],
        "That is log(p). You need the logit, log(p / (1 - p)).": 0.5 * np.log([0.4, 0.8, 1]),
    }
    hint = "The win rates are 0.4 and 0.8. Solve p = sig(u / tau) for u."
    value = answer(np.array(_RANKINGS), 0.5)
    compare(f"estimate({_RANKINGS}, tau=0.5)", value, 0.5 * logits, hint, mistakes)
    value = answer(np.array(_OF_FOUR), 1.0)
    compare(f"estimate({_OF_FOUR}, tau=1)", value, np.log([2, 0.5, 0.5, 1]), _ANY_NUMBER)
    for tau in (0.5, 5.0):
        value = answer(np.array([[0, 2, 1]] * 3), tau)
        what = f"When 0 always wins and 1 always loses, the estimate at tau={tau}"
        compare(what, value, [2, -2, 0], "Clip to [-2, 2], after multiplying by tau.")
    for _ in range(CASES):
        (rankings, wins, losses), tau = _random_rankings(rng), rng.uniform(0.1, 0.7)
        expected = [*tau * np.log(wins[:-1] / losses[:-1]), 0]
        compare_strictly(*ask("estimate", answer, rankings, tau), expected, _ANY_CASE)


def _random_rankings(rng: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rankings, and each action's wins and losses against the last. Each has some of both."""
    ahead = rng.random((rng.integers(2, 12), rng.integers(2, 7))) < 0.5
    ahead[0], ahead[:, -1] = ~ahead[1], False
    return rankings_with(ahead, rng), ahead.sum(axis=0), (~ahead).sum(axis=0)
