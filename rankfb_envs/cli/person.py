"""A person at the terminal, as an agent."""

import contextlib
import importlib
import io
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.table import Table

from rankfb_envs.checks import InputError
from rankfb_envs.cli.answers import Menu
from rankfb_envs.cli.common import console, say
from rankfb_envs.envs.rendering.panel import MOST_ROWS, describe_context, describe_feedback
from rankfb_envs.setting import Setting
from rankfb_envs.text import printable


class Stopped(Exception):
    """The person has ended the episode early."""


class Person:
    """Asks for each action and prints each observation. It knows only what an agent may know.

    Attributes:
        rounds: The rounds played.
        plays: The sum of the distributions played.
    """

    def __init__(
        self, setting: Setting, names: Sequence[str], features: Sequence[str] | None = None
    ) -> None:
        self.setting, self.menu, self.features = setting, Menu(names), features
        self.rounds, self.plays = 0, np.zeros(setting.n_actions)
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")  # a stray byte is one more typo
        if sys.stdin is not None and sys.stdin.isatty():
            with contextlib.suppress(ImportError):
                importlib.import_module("readline")  # gives `input` the arrow keys

    def explain(self) -> None:
        """Print the rules."""
        screen = console()
        screen.print(f"Actions: {self.menu}")
        screen.print(f"Each round, {self._request()}")
        screen.print(self.setting.kind.explain())
        if self.setting.game is not None:
            _show_game(self.setting.game, self.menu.labels)
        repeat = [f"{word} repeats this" for word in self.menu.help_words[:1]]
        leave = " or ".join([*self.menu.quit_words[:1], _end_of_input()])
        screen.print("; ".join([*repeat, f"{leave} ends early."]))

    def act(self, context: Any = None, available: Any = None) -> Any:
        if context is not None:
            say("  " + describe_context(context, available, self.menu.labels, self.features))
        actions = self._ask()
        shares = np.bincount(actions, minlength=self.setting.n_actions) / len(actions)
        self.plays += shares
        if not self.setting.bandit:
            return shares
        return np.reshape(actions, self.setting.action_space.shape or ())

    def observe(self, observation: Any) -> None:
        self.rounds += 1
        say("  " + describe_feedback(self.setting, self.menu.labels, np.atleast_1d(observation)))

    def _ask(self) -> list[int]:
        if sys.stdin is None:  # it was closed before we started
            raise Stopped
        while True:
            try:
                line = input(f"Round {self.rounds + 1} of {self.setting.horizon}> ").strip()
            except EOFError:
                say()
                raise Stopped from None
            except KeyboardInterrupt:
                say()  # so that the shell's prompt starts a line
                raise
            if not sys.stdin.isatty():
                say(line)  # a terminal would have echoed it
            if line.casefold() in self.menu.quit_words:
                raise Stopped
            if line.casefold() in self.menu.help_words:
                self.explain()
                continue
            try:
                return self._counted(self.menu.read(line))
            except InputError as error:
                say(f"  {error}")

    def _counted(self, actions: list[int]) -> list[int]:
        if not actions or (self.setting.bandit and len(actions) != self.setting.k):
            count = f"{len(actions)} action{'s' * (len(actions) != 1)}"
            raise InputError(f"That is {count}: {self._request()}")
        return actions

    def _request(self) -> str:
        k, numbers = self.setting.k, self.menu.numbers
        if not self.setting.bandit:
            mix = " ".join([numbers[0], numbers[0], numbers[-1]])
            return f"type an action, or several to split your play, as in: {mix}"
        if k == 1:
            return "type one action."
        example = " ".join(numbers[slot % len(numbers)] for slot in range(k))
        return f"type {k} actions (repeats are allowed), as in: {example}"


def _end_of_input() -> str:
    return "Ctrl-Z then Enter" if sys.platform == "win32" else "Ctrl-D"


def _show_game(game: Any, labels: Sequence[str]) -> None:
    """A partial monitoring game's two matrices, which are its public rules."""
    if max(game.n_actions, game.n_outcomes) > MOST_ROWS:
        say("The game's table of gains and signals is too large to show.")
        return
    say("Gain (signal) under each outcome:")
    table = Table("", *map(printable, game.outcomes), box=None)
    for column in table.columns:
        column.overflow = "fold"
    for name, gains, signals in zip(labels, game.gain, game.feedback, strict=True):
        cells = map("{:g} ({})".format, gains, signals)
        table.add_row(*map(printable, [name, *cells]))
    console().print(table)
