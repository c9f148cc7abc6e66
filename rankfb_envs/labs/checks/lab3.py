"""Lab 3: the three impossibility results."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.random import Generator

from rankfb_envs.labs.checks.marking import (
    CASES,
    NotYet,
    ask,
    check,
    compare,
    compare_strictly,
    numbers,
    require,
    show,
)
from rankfb_envs.schedules.hard import FIRST_PLACE_CHANCE, SECOND_MIXING

_ROUNDS = 1000
_LONGEST = 16_000  # the longest episode in the notebook


@check
def agent(answer: Callable[..., Any], rng: Generator) -> None:
    _learns(answer, tau=0.5)
    try:
        _learns(answer, tau=0.0)
    except (NotYet, ZeroDivisionError) as error:
        raise NotYet(
            f"Your agent learns at tau=0.5, but not at tau=0: {error}\n"
            "At tau=0 the better action always wins, so a win rate's logit is infinite. "
            "Do not multiply or divide by setting.tau."
        ) from None
    _lasts(answer)


def _lasts(answer: Callable[..., Any]) -> None:
    """Later cells run the agent for long, and under bandit feedback."""
    env = gym.make("RankFB-HardAvgBandit-v0", horizon=_LONGEST)
    own = answer(env.get_wrapper_attr("setting"), 1)
    for t in range(_LONGEST):
        advice = f"After a has won {t:,} times in a row, act() overflows. Keep your numbers small."
        try:
            strategy = own.act()
        except OverflowError:
            raise NotYet(advice) from None
        require(np.isfinite(strategy).all(), advice)
        own.observe(np.array([0, 1]))


def _learns(answer: Callable[..., Any], tau: float) -> None:
    for best, utility in enumerate([[0.3, -0.3], [-0.3, 0.3]]):
        env = gym.make("RankFB-InstFull-v0", schedule=utility, tau=tau, horizon=_ROUNDS)
        own, share = answer(env.get_wrapper_attr("setting"), 0), 0.0
        env.reset(seed=best)
        for t in range(1, _ROUNDS + 1):
            strategy = numbers(f"In round {t}, act()", own.act(), (2,))
            require(
                strategy.min() >= 0 and np.isclose(strategy.sum(), 1),
                f"In round {t}, act() is {show(strategy)}: not two probabilities that sum to 1.",
            )
            own.observe(env.step(strategy)[0])
            share += strategy[best] / _ROUNDS
        seen = f"With fixed utilities {utility}, your agent played the better one {share:.0%}"
        seen += f" of the time over {_ROUNDS} rounds; it needs 70%.\n"
        require(share > 0.4, seen + "Does it favour one action, or the loser? ranking[0] has won.")
        require(share >= 0.7, seen + "Let the rankings move it further, or sooner.")


@check
def mixing(answer: Callable[..., Any], rng: Generator) -> None:
    what = f"mixing({FIRST_PLACE_CHANCE:.5f}, low=-0.02, high=0.1, tau=0.1)"
    mistakes = {
        "That is the chance of the high value. Return that of the low one.": 1 - SECOND_MIXING,
        "Mix the two win rates. The win rate of the mean utility is something else.": (
            (0.1 - 0.1 * np.log(FIRST_PLACE_CHANCE / (1 - FIRST_PLACE_CHANCE))) / 0.12
        ),
    }
    hint = "Solve x sig(low / tau) + (1 - x) sig(high / tau) = win_rate for x."
    compare(what, answer(FIRST_PLACE_CHANCE, -0.02, 0.1, 0.1), SECOND_MIXING, hint, mistakes)
    value = answer(0.4, -2 * np.log(3), 2 * np.log(3), 2.0)
    hint = f"Use the given tau: the two win rates are now 0.25 and 0.75. {hint}"
    compare("mixing(0.4, low=-2 log(3), high=2 log(3), tau=2)", value, 0.7, hint)
    for _ in range(CASES):
        chance, low, high, tau = rng.uniform([0, -1, 0.1, 0.2], [1, -0.1, 1, 2])
        win_rate = np.average(1 / (1 + np.exp([-low / tau, -high / tau])), 0, [chance, 1 - chance])
        compare_strictly(*ask("mixing", answer, win_rate, low, high, tau), chance, hint)


@check
def regret_floor(answer: Callable[..., Any], rng: Generator) -> None:
    mistakes = {
        "That is for x = 1/2. Another x makes the worse instance less bad.": 0.15,
        "That is for always playing one action. Mixing does better.": 0.1,
        "That is the best x. Return the regret that it gives.": 0.25,
    }
    hint = "One regret rises with x and the other falls, so the larger is least where they meet."
    compare("regret_floor(0.3, 0.1)", answer(0.3, 0.1), 0.075, hint, mistakes)
    compare("regret_floor(0.2, 0.2)", answer(0.2, 0.2), 0.1, hint)
    for _ in range(CASES):
        floor, share = rng.uniform(0.05, 0.95, 2)
        asked = ask("regret_floor", answer, floor / share, floor / (1 - share))
        compare_strictly(*asked, floor, hint)


@check
def leader_paid(answer: Callable[..., Any], rng: Generator) -> None:
    mistakes = {
        "That is the chance of k > j. You know that k >= j: divide by the chance of that.": 0.125,
        "That is the chance of k >= j. Of those cases, how many have k > j?": 0.25,
    }
    hint = "The leader is paid if k > j. Find P(k > j) / P(k >= j)."
    compare("leader_paid(2)", answer(2), 0.5, hint, mistakes)
    for j in (0, 1, int(rng.integers(3, 12))):
        compare(f"leader_paid({j})", answer(j), 0.5, hint)


@check
def empirical_means(answer: Callable[..., Any], rng: Generator) -> None:
    proposals, utilities = [0, 0, 1, 0], [[0.2, 0.9], [0.4, 0.9], [0.8, 0.7], [0.9, 0.1]]
    mistakes = {
        "Use only the rounds in which the action was proposed.": [0.575, 0.65],
        "Divide by the action's own proposals, not by all the rounds.": [0.375, 0.175],
        "Those are sums. Divide by each action's number of proposals.": [1.5, 0.7],
    }
    hint = "Action 0 was proposed at 0.2, 0.4 and 0.9, and action 1 at 0.7."
    value = answer(np.array(proposals), np.array(utilities))
    compare(f"empirical_means({proposals}, {utilities})", value, [0.5, 0.7], hint, mistakes)
    value = answer(np.array([1]), np.array([[0.3, 0.7]]))
    hint = "An action that was never proposed has mean 0."
    compare("empirical_means([1], [[0.3, 0.7]])", value, [0, 0.7], hint)
    for _ in range(CASES):
        means, ids = (
            rng.uniform(0, 1, 2),
            np.repeat(rng.permutation([0, 1, *rng.integers(2, size=3)]), 2),
        )
        table = rng.uniform(0, 1, (len(ids), 2))
        table[np.arange(len(ids)), ids] = means[ids] + np.tile([-0.1, 0.1], len(ids) // 2)
        hint = "Allow any number of rounds."
        compare_strictly(*ask("empirical_means", answer, ids, table), means, hint)
    asked = ask("empirical_means", answer, np.array([0, 0]), np.array([[0.2, 0.7], [0.4, 0.7]]))
    compare_strictly(*asked, [0.3, 0], "An action that was never proposed has mean 0.")
