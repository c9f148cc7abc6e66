"""Lab 6: choosing a language model from votes."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import log_expit

from rankfb_envs.labs.checks.marking import CASES, ask, check, compare, compare_strictly, require

_ANY_SIZE = "Allow any number of models."


@check
def count_points(answer: Callable[..., Any], rng: Generator) -> None:
    first, second, score = np.array([0, 0, 1, 2]), np.array([1, 1, 2, 0]), np.array([1, 1, 0.5, 0])
    expected = np.array([[0, 2, 1], [0, 0, 0.5], [0, 0.5, 0]])
    mistakes = {
        "That is transposed: the row takes the points.": expected.T,
        "The second model gets the rest of the point.": [[0, 2, 0], [0, 0, 0.5], [0, 0, 0]],
        "A tie is half a point each, so keep the table in floats.": expected.astype(int),
        "`points[first, second] += ...` counts a repeated pair once. Loop, or use np.add.at.": (
            expected.clip(0, 1)
        ),
    }
    hint = "Model 0 beat model 1 twice and model 2 once, and models 1 and 2 tied."
    compare(*ask("count_points", answer, first, second, score, 3), expected, hint, mistakes)
    for _ in range(CASES):  # choose the table, and write out a log that gives it
        wins = _random_counts(rng)
        ties = np.triu(rng.integers(2, size=wins.shape), 1)
        votes = [(a, b, 0.5) for a, b in np.argwhere(ties)]
        for a, b in np.argwhere(wins).repeat(wins[wins > 0], axis=0):
            votes.append((a, b, 1) if rng.random() < 0.5 else (b, a, 0))
        log = rng.permutation(np.array(votes, float))
        first, second = log[:, :2].T.astype(int)
        asked = ask("count_points", answer, first, second, log[:, 2], len(wins))
        compare_strictly(*asked, wins + (ties + ties.T) / 2, _ANY_SIZE)


@check
def gradient(answer: Callable[..., Any], rng: Generator) -> None:
    mistakes = {
        "A sign is reversed: of the whole, or of r[a] - r[b].": [1, -1],
        "Expect points from all of a pair's meetings: points[a, b] + points[b, a].": [0.5, 1.5],
    }
    hint = "Model 0 has chance 3/4, so it should take 3 of the 4 points. It took 2."
    asked = ask("gradient", answer, np.log([3, 1]), np.array([[0, 2.0], [2, 0]]))
    compare(*asked, [-1, 1], hint, mistakes)
    for _ in range(CASES):  # the slope of the log-likelihood, by finite differences
        points = _random_counts(rng) / 2
        rating, steps = rng.normal(size=len(points)), 1e-5 * np.eye(len(points))
        rises = [_fit(rating + step, points) - _fit(rating - step, points) for step in steps]
        compare_strictly(
            *ask("gradient", answer, rating, points), np.divide(rises, 2e-5), _ANY_SIZE
        )


@check
def copeland(answer: Callable[..., Any], rng: Generator) -> None:
    points = np.array([[0, 3, 2, 0], [1, 0, 2, 0], [1, 2, 0, 9], [0, 0, 0, 0]], float)
    mistakes = {
        "Those are the defeats. The row takes the points.": [0, 1, 1, 1],
        "Equal points, or no meeting, is no win.": [4, 3, 3, 3],
        "Count the models beaten, not the points.": points.sum(axis=1),
    }
    hint = "Model 0 beats models 1 and 2, and model 2 beats model 3. Models 1 and 2 are level."
    compare(*ask("copeland", answer, points), [2, 0, 1, 0], hint, mistakes)
    for _ in range(CASES):
        level = _random_counts(rng)
        beats = np.triu(rng.integers(-1, 2, size=level.shape), 1)
        beats = beats - beats.T == 1
        asked = ask("copeland", answer, level + level.T + beats / 2)
        compare_strictly(*asked, beats.sum(axis=1), _ANY_SIZE)


@check
def challenger(answer: Callable[..., Any], rng: Generator) -> None:
    for taken, met, t, expected, hint in [
        ([0, 45, 1], [0, 100, 4], 100, 2, "Model 2 has the lower share, but the larger bonus."),
        ([0, 45, 20], [0, 100, 100], 100, 1, "Use the share that each took from the champion."),
        (
            [0, 10, 20],
            [0, 100, 100],
            100,
            0,
            "No model is a threat, so the champion's 1/2 is best.",
        ),
        ([0, 1, 0], [0, 1, 0], 100, 2, "A model that never met the champion comes first."),
        ([0, 0], [0, 0], 1, 1, "In round 1 the logarithm is 0, and 0 / 0 is not infinite."),
        ([9, 45], [18, 100], 100, 1, "The champion's chance is 1/2, even if it has met itself."),
    ]:
        _challenges(answer, np.array(taken), np.array(met), 0, t, expected, hint)
    for _ in range(4 * CASES):  # choose the optimistic chances, and find records that give them
        size, t = rng.integers(2, 7), int(rng.integers(2, 5000))
        hopes, meetings = rng.uniform(0.4, 0.6, size), rng.integers(30, 300, size)
        champion = int(rng.integers(size))
        hopes[champion] = 0.5
        record = hopes * meetings - np.sqrt(meetings * np.log(t) / 2)
        hint = "Allow any champion and any round, and check the bonus against the formula."
        _challenges(answer, record, meetings, champion, t, int(hopes.argmax()), hint)


def _challenges(
    answer: Callable[..., Any],
    taken: np.ndarray,
    met: np.ndarray,
    champion: int,
    t: int,
    expected: int,
    hint: str,
) -> None:
    """Ask when each model has `taken` points in `met` duels with the champion."""
    points = np.zeros((len(met), len(met)))
    points[champion], points[:, champion] = met - taken, taken
    what, value = ask("challenger", answer, points, champion, t)
    require(isinstance(value, Integral), f"{what} should be a model's id, not {value!r:.60}.")
    require(value == expected, f"{what} should be {expected}, but is {value}.\n{hint}")


def _random_counts(rng: Generator) -> np.ndarray:
    size = rng.integers(3, 7)
    counts = rng.integers(4, size=(size, size))
    counts[0, 1] += 1  # so that there is a vote
    np.fill_diagonal(counts, 0)
    return counts


def _fit(rating: np.ndarray, points: np.ndarray) -> float:
    return np.sum(points * log_expit(np.subtract.outer(rating, rating)))
