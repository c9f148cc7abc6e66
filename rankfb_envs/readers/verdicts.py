"""Which columns of a vote log hold the names and the verdict, and what a verdict means."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rankfb_envs.checks import InputError, brief
from rankfb_envs.readers.cells import to_number

LAYOUTS = (
    ("model_a", "model_b", "winner"),
    ("left", "right", "winner"),
    ("model_a", "model_b", "winner_model_a", "winner_model_b", "winner_tie"),
)
_TIES = ("tie", "draw", "tie (bothbad)", "tie (both bad)", "bothbad", "both bad", "both good")


def spelling(text: Any) -> str:
    """One spelling of "Model A", "model-a" and "model_a"."""
    return " ".join(str(text).casefold().replace("_", " ").replace("-", " ").split())


def find_layout(header: Sequence[Any], columns: Sequence[str] | None) -> list[int] | None:
    """The places in `header` of `columns`, or of a known layout's; None if some are missing."""
    names = list(map(spelling, header))
    for layout in LAYOUTS if columns is None else [columns]:
        wanted = list(map(spelling, layout))
        if all(name in names for name in wanted):
            for name in wanted:
                if names.count(name) > 1:
                    raise InputError(f"has more than one column named {brief(name)}")
            return [names.index(name) for name in wanted]
    return None


class Coded(NamedTuple):
    """A column's different `texts`, and for each vote its text's place among them."""

    texts: list[str]
    codes: np.ndarray

    def convert(self, rule: Callable[[str], float], kind: type = float) -> np.ndarray:
        """The rule's value for each vote."""
        return np.array([rule(text) for text in self.texts], kind)[self.codes]

    def refuse(self, wrong: np.ndarray, problem: str) -> None:
        """Raise for the first `wrong` vote, with its text in place of the problem's braces."""
        if wrong.any():
            vote = int(wrong.argmax())
            raise BadVote(problem.format(brief(self.texts[self.codes[vote]])), vote)


class BadVote(Exception):
    """Its arguments are the problem, and the vote's number from 0."""


def scores_from_verdicts(
    verdicts: Coded, columns: list[str], ids: dict[str, int], first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """A verdict is the winner's name, a word for its side, its column's name, or a tie."""
    words = dict.fromkeys(_TIES, 0.5)
    words |= dict.fromkeys(["model a", "a", "left", "first"], 1.0)
    words |= dict.fromkeys(["model b", "b", "right", "second"], 0.0)
    words |= {spelling(columns[0]): 1.0, spelling(columns[1]): 0.0}
    scores = verdicts.convert(lambda text: words.get(spelling(text), math.nan))
    if ids.keys() & verdicts.texts:
        named = verdicts.convert(lambda text: ids.get(text, -1), int)
        by_name = np.where(named == first, 1.0, np.where(named == second, 0.0, scores))
        verdicts.refuse(abs(by_name - scores) > 0, "the verdict {} is both a name and a side")
        scores = by_name
    hint = "write the winner's name, its column's name, or tie"
    verdicts.refuse(np.isnan(scores), f"unknown verdict {{}}: {hint}")
    return scores


def scores_from_numbers(results: list[Coded]) -> np.ndarray:
    """From each side's points, or from three flags: the first won, the second won, a tie."""
    numbers = [result.convert(_number) for result in results]
    for result, values in zip(results, numbers, strict=True):
        result.refuse(np.isnan(values), "{} is not a plain number")
    if len(numbers) == 3:
        one_hot = (np.sort(numbers, axis=0).T == [0, 0, 1]).all(axis=1)
        results[0].refuse(~one_hot, "one of the three flags must be 1, and the others 0")
    return 0.5 + 0.5 * (numbers[0] > numbers[1]) - 0.5 * (numbers[0] < numbers[1])


def _number(text: str) -> float:
    try:
        return to_number(text, decimal_comma=False)
    except InputError:
        return math.nan
