"""Games given by a dense tensor of payoffs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Floats, Ints, inline, kernel
from rankfb_envs.games.base import BaseGame
from rankfb_envs.games.tables import is_named, line_up, read_grid
from rankfb_envs.model.arithmetic import unsigned
from rankfb_envs.model.payoffs import Payoffs, Player, add_expected, add_row
from rankfb_envs.readers import real_array

_FOLD = 1 << 16  # rounds between folds of the recent joint play into its total


class Game(BaseGame):
    """A normal-form game with fixed payoffs.

    Args:
        payoffs: Indexed [player, action of player 0, action of player 1, ...], in any units. For
            two players it may be a nashpy game, an OpenSpiel matrix game, or a pair of paths or
            data frames, each with a row for each action of player 0.
        action_names: A list of names for each player.
    """

    def __init__(self, payoffs: Any, action_names: Sequence[Sequence[str]] | None = None) -> None:
        payoffs, own_names = _with_names(payoffs)
        self.payoffs = checked_payoffs(payoffs)
        bounds = [(own.min(), own.max()) for own in self.payoffs]
        super().__init__(
            self.payoffs.shape[1:], own_names if action_names is None else action_names, bounds
        )

    def make_payoffs(self, players: Sequence[Player]) -> Payoffs:
        return TensorPayoffs(players, self)


def _with_names(game: Any) -> tuple[Any, Any]:
    """The payoffs in a two-player game of another kind, and its action names if it has them."""
    if hasattr(game, "payoff_matrices"):  # nashpy
        return game.payoff_matrices, None
    if hasattr(game, "row_utilities"):  # OpenSpiel
        rows = [game.row_action_name(row) for row in range(game.num_rows())]
        columns = [game.col_action_name(column) for column in range(game.num_cols())]
        return [game.row_utilities(), game.col_utilities()], [rows, columns]
    if hasattr(game, "new_initial_state"):
        raise InputError("of OpenSpiel's games, give a matrix game: see pyspiel.load_matrix_game")
    if isinstance(game, list | tuple) and len(game) == 2 and any(map(is_named, game)):
        first, second = map(read_grid, ["the first table", "the second table"], game)
        layout = "the first's {} rows and {} columns".format(*first.values.shape)
        first, values = line_up(first, second, layout)
        return [first.values, values], [first.rows, first.columns]
    return game, None


def checked_payoffs(payoffs: Any) -> np.ndarray:
    """A user's payoffs as a new array, with an axis for the players and one for each of them."""
    array = real_array("game", payoffs)
    if array.ndim < 2 or len(array) != array.ndim - 1:
        raise InputError(
            f"payoffs are indexed [player, action of player 0, action of player 1, ...], so N "
            f"players need shape (N, A_0, ..., A_N-1), not {array.shape}"
        )
    if not array.size:
        raise InputError(f"every player needs an action, but payoffs have shape {array.shape}")
    return array


class TensorPayoffs(Payoffs):
    """Each player's u_t is its payoffs contracted with the others' play (Appendix B.2)."""

    rows: Floats  # for each player in turn, its payoffs in a row for each profile of the others
    profiles: Ints  # the other players' profiles that are in play, and their probabilities
    chances: Floats
    recent: Floats  # summed joint play
    earlier: Floats
    rounds: int

    def __init__(self, players: Sequence[Player], game: Game) -> None:
        super().__init__(players)
        self.shape, size = game.shape, math.prod(game.shape)
        self.rows = np.empty(game.payoffs.size)
        for index, own in enumerate(self.rows.reshape(len(players), size)):
            rotated = np.moveaxis(game.payoffs[index], index, -1)
            own.reshape(rotated.shape)[...] = rotated
            game.units[index].move_inward(own)
        most = size // min(game.shape)
        self.profiles, self.chances = np.zeros(most, np.int64), np.zeros(most)
        self.recent, self.earlier = np.zeros(size), np.zeros(size)

    def joint_strategy(self) -> np.ndarray:
        return ((self.earlier + self.recent) / max(self.rounds, 1)).reshape(self.shape)

    @kernel
    def pay(self) -> None:
        if len(self.players) == 2:
            self._pay_two()
        else:
            self._pay_many()
        self.rounds += 1
        if self.rounds % _FOLD == 0:
            add_row(self.recent, 0, 1.0, self.earlier)
            self.recent[:] = 0.0

    @inline
    def _pay_two(self) -> None:
        """The others' profiles are just the rival's actions, so none need be listed."""
        first, second = self.players[0], self.players[1]
        first.utility[:], second.utility[:] = 0.0, 0.0
        add_expected(self.rows, second.ledger, first.utility)
        add_expected(self.rows[len(self.recent) :], first.ledger, second.utility)
        for entry in range(first.ledger.n_support):
            action = unsigned(first.ledger.support[entry])
            self._add_joint_play(action, first.ledger.played[action], second.ledger.played)

    @inline
    def _pay_many(self) -> None:
        players, count = self.players, 0
        for index in range(len(players)):
            count, rows = self._list_profiles(index), self.rows[index * len(self.recent) :]
            players[index].utility[:] = 0.0
            for entry in range(count):
                add_row(rows, self.profiles[entry], self.chances[entry], players[index].utility)
        last = players[len(players) - 1].ledger.played
        for entry in range(count):
            self._add_joint_play(self.profiles[entry], self.chances[entry], last)

    @inline
    def _list_profiles(self, skipped: int) -> int:
        """List the profiles in play among all players but one, and return their number."""
        profiles, chances, count = self.profiles, self.chances, 1
        profiles[0], chances[0] = 0, 1.0
        for index in range(len(self.players)):
            if index == skipped:
                continue
            other = self.players[index].ledger
            played, width = other.played, other.n_support
            for old in range(count - 1, -1, -1):  # backwards, to expand in place
                profile, chance = profiles[old] * len(played), chances[old]
                for new in range(width):
                    action = other.support[new]
                    profiles[old * width + new] = profile + action
                    chances[old * width + new] = chance * played[action]
            count *= width
        return count

    @inline
    def _add_joint_play(self, profile: int, chance: float, last: Floats) -> None:
        """Add a profile of all the players but the last, times that player's distribution."""
        start = unsigned(profile * len(last))
        add_row(last, 0, chance, self.recent[start : start + len(last)])
