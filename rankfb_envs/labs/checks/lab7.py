"""Lab 7: stable matchings."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from rankfb_envs.games import Matching
from rankfb_envs.labs.checks.marking import (
    CASES,
    ask,
    check,
    compare,
    compare_strictly,
    numbers,
    require,
)

_ANY_SIZE = "Allow any numbers of students and of supervisors, and priorities of either sign."


@check
def accepted(answer: Callable[..., Any], rng: Generator) -> None:
    asks, priorities = np.array([1, 1, 0]), np.array([[3, 2, 1], [1, 2, 3]])
    mistakes = {
        "A higher priority is better.": [1, -1, 0],
        "A supervisor takes only one student. The others get -1.": asks,
        "A supervisor chooses among those who apply to it, not among all.": [-1, -1, -1],
    }
    hint = "Students 0 and 1 apply to supervisor 1, which prefers student 1."
    compare(*ask("accepted", answer, asks, priorities), [-1, 1, 0], hint, mistakes)
    for _ in range(CASES):
        market, asks = _random_market(rng)
        _compare_matchings(*ask("accepted", answer, asks, market.priorities), market.partners(asks))


@check
def blocking_pairs(answer: Callable[..., Any], rng: Generator) -> None:
    values, priorities = np.array([[0.9, 0.2], [0.8, 0.4]]), np.array([[2, 1], [2, 1]])
    for matching, expected, hint in [
        ([0, 1], 0, "Student 1 prefers supervisor 0, but both of a pair must gain."),
        ([1, 0], 1, "Student 0 and supervisor 0 prefer each other."),
        ([0, -1], 1, "Student 1 has no supervisor: -1 does not mean the last one."),
        ([-1, -1], 4, "Count pairs, not students. Anyone is better than no one."),
    ]:
        asked = ask("blocking_pairs", answer, np.array(matching), values, priorities)
        compare(*asked, expected, hint)
    for _ in range(CASES):
        market, asks = _random_market(rng)
        partners = market.partners(asks)
        asked = ask("blocking_pairs", answer, partners, market.values, market.priorities)
        compare_strictly(*asked, len(market.blocking_pairs(asks)), _ANY_SIZE)


@check
def deferred_acceptance(answer: Callable[..., Any], rng: Generator) -> None:
    values = np.array([[0.9, 0.5, 0.1], [0.9, 0.5, 0.1], [0.5, 0.9, 0.1]])
    priorities = np.array([[1, 2, 3], [3, 2, 1], [1, 2, 3]])
    mistakes = {
        "A supervisor must let its student go when a better one applies.": [2, 0, 1],
        "A student who is turned away applies to the next best.": [-1, 0, 1],
    }
    hint = "Student 0 loses supervisor 0 and displaces student 2, who then displaces student 1."
    compare(*ask("deferred_acceptance", answer, values, priorities), [1, 2, 0], hint, mistakes)
    asked = ask("deferred_acceptance", answer, np.eye(2) + 1, 2 - np.eye(2))
    compare(*asked, [0, 1], "The students apply, and start with their favourites.")
    for _ in range(CASES):
        market, _ = _random_market(rng)
        asked = ask("deferred_acceptance", answer, market.values, market.priorities)
        _compare_matchings(*asked, market.gale_shapley())


@check
def two_ways(answer: Any, rng: Generator) -> None:
    priorities = numbers("two_ways", answer, (2, 2))
    require(np.diff(priorities).all(), "A supervisor may not like two students equally.")
    blocking = Matching(np.eye(2) + 1, priorities).blocking_pairs([1, 0]).tolist()
    require(
        not blocking,
        f"When both students have their second choices, these [student, supervisor] pairs block: "
        f"{blocking}. Whom must each supervisor prefer?",
    )


def _random_market(rng: Generator) -> tuple[Matching, np.ndarray]:
    """A market, and an application from each student."""
    students, supervisors = rng.integers(2, 7, size=2)
    values = rng.uniform(0.1, 1, (students, supervisors))
    market = Matching(values, rng.normal(size=(supervisors, students)))
    return market, rng.integers(supervisors, size=students)


def _compare_matchings(what: str, value: Any, expected: np.ndarray) -> None:
    compare_strictly(what, value, expected, _ANY_SIZE)
    require(value.dtype.kind == "i", f"{what} holds floats, which cannot index. Use dtype=int.")
