"""Gambit's .nfg format for strategic games, in its payoff and outcome versions."""

import math
import re
from array import array
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn, TypeVar

import numpy as np

from rankfb_envs.checks import InputError, brief
from rankfb_envs.limits import MAX_ACTIONS, MAX_CELLS, MAX_TENSOR_PLAYERS
from rankfb_envs.readers.files import FilePath, open_text, reading

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{},"]|[^\s{},"]++', re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\])')
_COUNT = re.compile(r"[0-9]{1,18}")
_DECIMAL = re.compile(r"[-+]?([0-9]++\.?[0-9]*+|\.[0-9]++)([eE][-+]?[0-9]++)?")
_FRACTION = re.compile(r"([-+]?[0-9]{1,600}+)/([0-9]{1,600}+)")

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class NormalForm:
    """A game with `payoffs` indexed [player, action of player 0, action of player 1, ...]."""

    payoffs: np.ndarray
    title: str
    player_names: tuple[str, ...]
    action_names: tuple[tuple[str, ...], ...]


def read_nfg(path: FilePath) -> NormalForm:
    """Read a Gambit .nfg file. Actions that it only counts are named "1", "2", ..."""
    with reading(path, (".nfg",)) as file, open_text(file) as text:
        tokens = _Tokens(text.read())
        for allowed in (["NFG"], ["1"], ["R", "D"]):
            if not any(map(tokens.skip, allowed)):
                tokens.expected("the file to start with 'NFG 1 R'")
        title = tokens.text()
        players = tokens.braced(tokens.text, "players", MAX_TENSOR_PLAYERS)
        actions = tokens.braced(lambda: _read_actions(tokens), "players", MAX_TENSOR_PLAYERS)
        if len(actions) != len(players):
            tokens.fail(f"there are {len(players)} players, but actions for {len(actions)}")
        shape = (len(players), *map(len, actions))
        if math.prod(shape) > MAX_CELLS:
            tokens.fail(f"the game is too large: the limit is {MAX_CELLS:,} payoffs")
        if tokens.next.startswith('"'):
            tokens.text()  # The comment.
        read_body = _read_outcomes if tokens.next == "{" else _read_payoffs
        flat = read_body(tokens, len(players), math.prod(shape[1:]))
        if tokens.next:
            tokens.expected("the end of the file after the last action profile")
        # The file lists a profile's payoffs together, and player 0's action changes fastest.
        return NormalForm(flat.reshape(shape, order="F").copy(), title, players, actions)


class _Tokens:
    """A cursor over the file's tokens. `next` is the coming one, or "" at the end."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._matches = _TOKEN.finditer(source)
        self._offset = 0
        self.next = ""
        self._advance()

    def _advance(self) -> None:
        match = next(self._matches, None)
        self.next, self._offset = (match[0], match.start()) if match else ("", self._offset)
        if self.next == '"':
            self.fail("a quote is never closed")

    def fail(self, cause: str) -> NoReturn:
        line = self._source.count("\n", 0, self._offset) + 1
        raise InputError(f"line {line}: {cause}")

    def expected(self, what: str) -> NoReturn:
        self.fail(
            f"expected {what}, not {brief(self.next) if self.next else 'the end of the file'}"
        )

    def skip(self, token: str) -> bool:
        found = self.next == token
        if found:
            self._advance()
        return found

    def require(self, token: str) -> None:
        if not self.skip(token):
            self.expected(repr(token))

    def text(self) -> str:
        if not self.next.startswith('"'):
            self.expected("text in double quotes")
        text = _ESCAPE.sub(r"\1", self.next[1:-1])
        self._advance()
        return text

    def count(self, what: str, low: int, high: int) -> int:
        if not _COUNT.fullmatch(self.next) or not low <= (count := int(self.next)) <= high:
            self.expected(f"{what} from {low} to {high:,}")
        self._advance()
        return count

    def payoff(self) -> float:
        value = math.nan
        if _DECIMAL.fullmatch(self.next):
            value = float(self.next)
        elif fraction := _FRACTION.fullmatch(self.next):
            with suppress(ZeroDivisionError, OverflowError):
                value = int(fraction[1]) / int(fraction[2])
        if not math.isfinite(value):
            self.expected("a finite payoff such as 2, -0.5 or 1/3")
        self._advance()
        return value

    def braced(self, read: Callable[[], Item], what: str, limit: int) -> tuple[Item, ...]:
        """Read a list of at least one item in braces."""
        self.require("{")
        items = [read()]
        while not self.skip("}"):
            items.append(read())
            if len(items) > limit:
                self.fail(f"too many {what}: the limit is {limit:,}")
        return tuple(items)


def _read_actions(tokens: _Tokens) -> tuple[str, ...]:
    if tokens.next == "{":
        return tokens.braced(tokens.text, "actions", MAX_ACTIONS)
    return tuple(map(str, range(1, tokens.count("a number of actions", 1, MAX_ACTIONS) + 1)))


def _read_payoffs(tokens: _Tokens, n_players: int, n_profiles: int) -> np.ndarray:
    return np.frombuffer(array("d", (tokens.payoff() for _ in range(n_players * n_profiles))))


def _read_outcomes(tokens: _Tokens, n_players: int, n_profiles: int) -> np.ndarray:
    payoffs = array("d", [0.0] * n_players)  # Outcome 0 pays nothing.
    tokens.require("{")
    while not tokens.skip("}"):
        if len(payoffs) > MAX_CELLS:
            tokens.fail(f"too many outcomes: the limit is {MAX_CELLS:,} payoffs")
        tokens.require("{")
        tokens.text()
        for _ in range(n_players):
            payoffs.append(tokens.payoff())
            tokens.skip(",")
        tokens.require("}")
    outcomes = np.frombuffer(payoffs).reshape(-1, n_players)
    chosen = array(
        "i", (tokens.count("an outcome", 0, len(outcomes) - 1) for _ in range(n_profiles))
    )
    return outcomes[np.frombuffer(chosen, np.intc)].ravel()
