"""Reading the actions that a person types, by number or by name."""

import difflib
import itertools
from collections.abc import Sequence

from rankfb_envs.checks import InputError, brief
from rankfb_envs.envs.rendering.panel import told_apart
from rankfb_envs.text import printable


class Menu:
    """A learner's actions. Case is ignored, and spaces or commas separate the actions.

    Where a name is another action's number, as in a table with columns 1, 2 and 3, the bare numeral
    means the name and the numbers are written #0, #1 and #2.

    Attributes:
        labels: The names to show, with a number after any that two actions share.
        quit_words, help_words: The commands, less those that are an action's name.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names = [printable(name) for name in names]
        self._named: dict[tuple[str, ...], list[int]] = {}
        for action, name in enumerate(self.names):
            self._named.setdefault(_words(name), []).append(action)
        self._most_words = max(1, *map(len, self._named))
        clash = any(self._named.get((str(a),), [a]) != [a] for a in range(len(names)))
        self.numbers = [f"{'#' * clash}{action}" for action in range(len(names))]
        self._named |= {(number,): [action] for action, number in enumerate(self.numbers)}
        self.labels = told_apart(self.names, self.numbers)
        self.quit_words = [word for word in ("q", "quit", "exit") if (word,) not in self._named]
        self.help_words = [word for word in ("?", "help") if (word,) not in self._named]

    @property
    def span(self) -> str:
        return f"{self.numbers[0]} to {self.numbers[-1]}"

    def __str__(self) -> str:
        if self.names == self.numbers:
            return self.span
        return ", ".join(map("{} = {}".format, self.numbers, self.names))

    def read(self, line: str) -> list[int]:
        """The actions in `line`. A name of several words goes before any shorter reading.

        A comma ends a name, unless the name has one there.
        """
        words, actions, start = _words(line), [], 0
        while start < len(words):
            if words[start] == ",":
                start += 1
                continue
            ends = range(min(start + self._most_words, len(words)), start, -1)
            end = next((end for end in ends if words[start:end] in self._named), None)
            if end is None:
                raise InputError(self._unknown(words[start : start + self._most_words]))
            action, *twins = self._named[words[start:end]]
            if twins:
                raise InputError(
                    f"Several actions are named {brief(self.names[action])}: use a number."
                )
            actions.append(action)
            start = end
        return actions

    def _unknown(self, words: tuple[str, ...]) -> str:
        words = tuple(itertools.takewhile(lambda word: word != ",", words))
        known = {name.casefold(): name for name in self.names if not name.isdecimal()}
        for length in range(len(words), 0, -1):
            typed = " ".join(words[:length])
            if nearest := difflib.get_close_matches(typed[:100], known, n=1):
                return f"There is no action {brief(typed)}. Did you mean {known[nearest[0]]!r}?"
        listing = f" ({self.help_words[0]} lists them)" if self.help_words else ""
        hint = "" if self.names == self.numbers else f", or a name{listing}"
        return f"There is no action {brief(words[0])}. Type a number from {self.span}{hint}."


def _words(text: str) -> tuple[str, ...]:
    """The words of `text`, and the commas between them."""
    return tuple(text.casefold().strip(", ").replace(",", " , ").split())
