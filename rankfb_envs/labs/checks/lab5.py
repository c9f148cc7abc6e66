"""Lab 5: dueling bandits and partial monitoring."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from rankfb_envs import partial_monitoring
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


@check
def rex3_update(answer: Callable[..., Any], rng: Generator) -> None:
    def worked(first: int, second: int, sign: int) -> tuple[str, Any]:
        case = (
            f"rex3_update([1, 0, 0, 0], [0.5, 0.25, 0.125, 0.125], {first}, {second}, {sign}, 0.4)"
        )
        chances = np.array([0.5, 0.25, 0.125, 0.125])
        return case, answer(np.array([1.0, 0, 0, 0]), chances, first, second, sign, 0.4)

    mistakes = {
        "The first arm won, so its score must rise and the second's must fall.": [0.9, 0.2, 0, 0],
        "The second arm's score must move too, the other way.": [1.1, 0, 0, 0],
        "The second arm lost, so its score must fall.": [1.1, 0.2, 0, 0],
        "Divide each arm's step by its own chance of being drawn.": [1.05, -0.05, 0, 0],
        "The second arm's step uses the second arm's chance.": [1.1, -0.1, 0, 0],
        "Add the steps to the old scores.": [0.1, -0.2, 0, 0],
    }
    hint = "Here gamma / (2 K) is 0.05, where K is the number of arms."
    compare(*worked(0, 1, 1), [1.1, -0.2, 0, 0], hint, mistakes)
    compare(*worked(2, 0, -1), [1.1, 0, -0.4, 0], "A sign of -1 means that the first arm lost.")
    compare(*worked(1, 2, 0), [1, 0, 0, 0], "A tie changes nothing.")
    for _ in range(CASES):
        n_arms, sign, gamma = (
            int(rng.integers(2, 7)),
            int(rng.choice([-1, 1])),
            rng.integers(1, 9) / 8,
        )
        scores, chances = rng.normal(size=n_arms), rng.dirichlet(np.full(n_arms, 5))
        first, second = rng.choice(n_arms, 2, replace=False)
        moved = np.eye(n_arms)[first] - np.eye(n_arms)[second]
        expected = scores + moved / chances * sign * gamma / n_arms / 2
        what = f"rex3_update({show(scores)}, {show(chances)}, {first}, {second}, {sign}, {gamma})"
        value = answer(scores, chances, first, second, sign, gamma)  # it may update in place
        compare_strictly(what, value, expected, "Allow any number of arms, and any gamma.")


@check
def signal_matrix(answer: Callable[..., Any], rng: Generator) -> None:
    for symbols, rows in [
        ([0, -1, 1, 0], [[0, 1, 0, 0], [1, 0, 0, 1], [0, 0, 1, 0]]),
        ([7, 7], [[1, 1]]),
    ]:
        what, value = f"signal_matrix({symbols})", answer(np.array(symbols))
        require(
            np.array(value, object).shape != np.shape(rows)[::-1],
            f"{what} is transposed. It needs a row for each symbol, and a column for each outcome.",
        )
        matrix = numbers(f"{what}, with one row for each distinct symbol,", value, np.shape(rows))
        hint = "A row has a 1 for each outcome that shows its symbol, and 0 elsewhere."
        compare(f"{what}, with its rows sorted,", sorted(matrix.tolist()), sorted(rows), hint)
    for _ in range(CASES):
        kinds = int(rng.integers(1, 5))
        shown = np.eye(kinds)[:, rng.permutation([*range(kinds), *rng.integers(kinds, size=3)])]
        what, value = ask(
            "signal_matrix", answer, rng.choice(np.arange(-4, 5), kinds, False) @ shown
        )
        matrix = numbers(what, value, shown.shape)
        compare(
            f"{what}, with its rows sorted,", sorted(matrix.tolist()), sorted(shown.tolist()), hint
        )
        compare_strictly(what, value, matrix, hint)


@check
def observable(answer: Callable[..., Any], rng: Generator) -> None:
    duel, three = (partial_monitoring.resolve({"name": "dueling", "arms": n}) for n in (2, 3))
    labels = partial_monitoring.resolve("label-efficient")
    cases = [
        (
            duel,
            0,
            2,
            [1],
            True,
            "The difference is one signal row less another: allow any weights.",
        ),
        (duel, 0, 2, [0, 2], False, "These show only ties. Use just the signals of `using`."),
        (labels, 1, 2, [1, 2, 0], True, "Asking shows the label. Stack every action in `using`."),
        (labels, 1, 2, [0, 1, 2], True, "Asking shows the label. Stack every action in `using`."),
        (labels, 1, 2, [1, 2], False, "Guesses show nothing. Does the best fit match exactly?"),
        (
            three,
            three.index("11"),
            three.index("22"),
            [three.index("13"), three.index("23")],
            True,
            "Neither duel is enough alone. Combine the rows of all the actions in one matrix.",
        ),
    ]
    for game, i, j, using, expected, hint in cases:
        names = [game.actions[action] for action in using]
        what = f"For {game.actions[i]!r} and {game.actions[j]!r}, using {names}, observable"
        value = answer(game, i, j, using)
        require(isinstance(value, bool | np.bool_), f"{what} is {value!r:.60}, not True or False.")
        require(value == expected, f"{what} should be {expected}.\n{hint}")
    for expected in rng.permutation([True, False] * (CASES // 2)):
        game, using = _random_game(rng, expected)
        what = f"With loss {show(game.loss)} and feedback {game.feedback.tolist()}"
        require(
            answer(game, 0, 1, using) == expected,
            f"{what}, observable(game, 0, 1, {using}) should be {expected}.\nAllow any game.",
        )


def _random_game(rng: Generator, observable: bool) -> tuple[partial_monitoring.Game, list[int]]:
    """A game, and two actions that can or cannot observe the difference between actions 0 and 1."""
    feedback, using = rng.integers(3, size=(4, 5)), rng.choice(4, 2, replace=False).tolist()
    feedback[using, 0] = feedback[using, 1]  # so these cannot tell outcome 0 from outcome 1
    loss = rng.integers(5, size=(4, 5)).astype(float)
    loss[0] = loss[1] + sum(rng.integers(-2, 3, size=3)[feedback[action]] for action in using)
    loss[0, 0] += not observable
    return partial_monitoring.Game(loss=loss, feedback=feedback), using


@check
def highest_easy_cost(answer: Any, rng: Generator) -> None:
    cost = float(numbers("highest_easy_cost", answer, ()))
    require(0 < cost <= 1, "The cost is above 0, where asking is always best, and at most 1.")
    require(
        cost < 0.5 + 1e-6,
        f"At a cost of {cost:g} the game is hard: at even odds a guess loses less than asking.",
    )
    require(
        cost > 0.5 - 1e-6,
        f"At a cost of {cost:g} the game is easy, but it stays easy at a higher cost. "
        "What does a guess lose at even odds?",
    )
