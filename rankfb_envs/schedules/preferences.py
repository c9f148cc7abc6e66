"""Duels from a preference matrix, whose entry P[a, b] is the chance that a beats b."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rankfb_envs import datasets, ratings, readers
from rankfb_envs.checks import InputError, brief, choice, known_options, whole
from rankfb_envs.limits import MAX_PAIRWISE_ARMS
from rankfb_envs.schedules.base import split_options
from rankfb_envs.schedules.recorded import Replay

_ROUNDING = 0.0101  # of two chances, each given to two decimals


class Preferences:
    """`matrix` is P, with a tie as half a win. `beats` has the chances of an outright win."""

    def __init__(self, matrix: Any, names: Sequence[str] | None = None, ties: Any = 0.0) -> None:
        given = readers.real_array("preferences", matrix, gaps=True)
        if given.ndim != 2 or given.shape[0] != given.shape[1]:
            raise InputError(f"preferences must be a square matrix, not of shape {given.shape}")
        whole("the number of arms", len(given), 2, MAX_PAIRWISE_ARMS)
        if fault := _first_fault(given, names):
            raise InputError(f"preferences: {fault}")
        self.matrix = 0.5 + (given - given.T) / 2
        np.fill_diagonal(self.matrix, 0.5)
        self.beats = self.matrix - ties / 2
        np.fill_diagonal(self.beats, 0.0)
        self.names, self.notes = names, list[str]()

    def gains(self, winner: str) -> Replay:
        """Each arm's score. The best score less the mean of a pair's is that pair's regret."""
        others = len(self.matrix) - 1
        copeland = (self.matrix > 0.5).sum(axis=1) / others
        if choice("winner", winner, ("condorcet", "copeland", "borda")) == "copeland":
            return Replay(copeland, self.names)
        if winner == "borda":
            return Replay((self.matrix.sum(axis=1) - 0.5) / others, self.names)
        if copeland.max() < 1:
            raise InputError(
                "no arm beats every other, so there is no Condorcet winner: measure regret by "
                'winner="copeland" (the share of arms beaten) or "borda" (the mean chance to win)'
            )
        return Replay(self.matrix[:, copeland.argmax()], self.names)


def holds_win_rates(table: np.ndarray) -> bool:
    """Whether a square table is a preference matrix, in shares or percent, and not by chance."""
    if table.min() == table.max() or (len(table) == 2 and not table.diagonal().any()):
        return False
    return any(not _first_fault(np.round(table / full, 12)) for full in (1, 100))


def _first_fault(matrix: np.ndarray, names: Sequence[str] | None = None) -> str:
    """Why a square matrix is no preference matrix, or "" if it is one."""
    diagonal, matrix = np.nan_to_num(matrix.diagonal(), nan=0.5), matrix.copy()
    np.fill_diagonal(matrix, diagonal if diagonal.any() else 0.5)

    def cell(a: int, b: int) -> str:
        place = f"{brief(names[a])}, {brief(names[b])}" if names else f"{a}, {b}"
        return f"P[{place}] = {matrix[a, b]:g}"

    for a, b in np.argwhere(~(abs(matrix - 0.5) <= 0.5))[:1]:
        return f"{cell(a, b)} is not a chance between 0 and 1"
    for a, b in np.argwhere(abs(matrix + matrix.T - 1) > _ROUNDING)[:1]:
        if a == b:
            return f"{cell(a, a)}, but an arm against itself must be 0.5, empty or always 0"
        return f"{cell(a, b)} and {cell(b, a)} must sum to 1, with a tie as half a win for each"
    return ""


def resolve_preferences(given: Any) -> Preferences:
    """For a matrix, `Votes`, a path, a frame or a data set's name. A mapping adds options."""
    source, options = split_options("preferences", given)
    is_text = isinstance(source, str | os.PathLike)
    if hasattr(source, "columns") or (is_text and Path(source).suffix):
        is_json = is_text and "json" in Path(source).suffix.lower()
        if is_json or "columns" in options or readers.is_vote_log(source, options.get("encoding")):
            known_options("option of a vote log", options, readers.read_votes)
            return _from_votes(ratings.Crosstable.of(readers.read_votes(source, **options)))
        known_options("option of a matrix", options, _from_file)
        return _from_file(source, **options)
    for option in options:
        raise InputError(f"preferences has the option {option!r} only with a file or a frame")
    if isinstance(source, readers.Votes):
        return _from_votes(ratings.Crosstable.of(source))
    if not is_text:
        return Preferences(source)
    name = choice("preferences", source, ("arxiv", "llmfao"))
    found = Preferences(datasets.arxiv()) if name == "arxiv" else _from_votes(datasets.llmfao())
    found.notes.insert(0, f"Data: {datasets.CREDITS[name]}.")
    return found


def _from_file(source: Any, header: bool | None = None, encoding: str | None = None) -> Preferences:
    try:
        table = readers.read_matrix(source, header=header, encoding=encoding, gaps=True)
    except InputError as error:
        hint = "for a log of votes, name its columns: [first, second, verdict]"
        raise InputError(f"{error} ({hint})" if "columns=" in str(error) else error) from None
    values, names, rows = table.values, table.names, table.row_names
    if names and rows and set(names) & set(rows) and len(names) == len(rows):
        for stray in set(rows) - set(names):
            raise InputError(f"preferences: the row {brief(stray)} has no column of its name")
        values = values[[rows.index(name) for name in names]]
    return Preferences(values, names or rows)


def _from_votes(table: ratings.Crosstable) -> Preferences:
    """Each pair's own frequencies, or a Bradley-Terry fit's chance if it never met."""
    if strangers := table.strangers():
        raise InputError(f"no chain of votes links {' to '.join(map(brief, strangers))}")
    met, meetings = table.meetings > 0, np.maximum(table.meetings, 1)
    fitted = ratings.win_chances(ratings.fit(table))
    matrix = np.where(met, (table.wins + table.ties / 2) / meetings, fitted)
    found = Preferences(matrix, table.names, table.ties / meetings)
    pairs = len(met) * (len(met) - 1) // 2
    if lacking := pairs - met.sum() // 2:
        found.notes.append(
            f"{lacking:,} of {pairs:,} pairs have no votes, and come from a Bradley-Terry fit."
        )
    return found
