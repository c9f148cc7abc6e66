"""Logs of votes: two names and a verdict in each row."""

import csv
import struct
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice, zip_longest
from operator import itemgetter
from typing import Any
from unicodedata import normalize

import numpy as np

from rankfb_envs import limits
from rankfb_envs.checks import InputError, brief, whole
from rankfb_envs.readers.cells import as_text, refuse_twins
from rankfb_envs.readers.logs import Log, open_log
from rankfb_envs.readers.verdicts import (
    BadVote,
    Coded,
    scores_from_numbers,
    scores_from_verdicts,
    spelling,
)
from rankfb_envs.text import printable

_BLOCK_ROWS = 200  # their cells fit in the processor's cache


@dataclass(frozen=True, eq=False)
class Votes:
    """Votes, in the log's order.

    `first` and `second` are places in the sorted `names`. The first's `score` is 1 for a win,
    1/2 for a tie and 0 for a loss.
    """

    names: tuple[str, ...]
    first: np.ndarray
    second: np.ndarray
    score: np.ndarray


def read_votes(
    path: Any, columns: Sequence[str] | None = None, *, encoding: str | None = None
) -> Votes:
    """Read a CSV, JSON Lines or JSON log of votes, or a data frame.

    Args:
        path: The file or the frame.
        columns: The two names' columns, then the verdict's, or two scores', or three flags'
            (first won, second won, tie). Two alone are the winner and the loser. By default the
            header must have `model_a` and `model_b`, or `left` and `right`, with `winner`; or
            `winner_model_a`, `winner_model_b` and `winner_tie`.
        encoding: The text's encoding, if it is not UTF-8.
    """
    if columns is not None and not (
        isinstance(columns, list | tuple)
        and 2 <= len(columns) == len(set(map(spelling, columns))) <= 5
    ):
        raise InputError(f"columns must list 2 to 5 different names, not {brief(columns)}")
    with open_log(path, columns, encoding) as log:
        try:
            return _decode(_encode(log), log.columns)
        except BadVote as error:
            problem, last = error.args
        except (InputError, csv.Error, LookupError, TypeError) as error:
            problem, last = error, limits.MAX_VOTES
    with open_log(path, columns, encoding) as log:
        raise _located(log, problem, last)


def is_vote_log(path: Any, encoding: str | None = None) -> bool:
    """Whether a file or a data frame has the header of a known layout."""
    with suppress(InputError), open_log(path, None, encoding):
        return True
    return False


def _encode(log: Log) -> list[Coded]:
    """Number each column's different cells, so that the rest of the work is on arrays."""
    pack = struct.Struct("i").pack  # joining bytes is the quickest way from a dict to an array
    numberings = [defaultdict[Any, bytes](map(pack, count()).__next__) for _ in log.columns]
    codes, votes = [bytearray() for _ in log.columns], 0
    while rows := list(islice(log.rows, _BLOCK_ROWS)):
        cells = list(zip_longest(*rows, fillvalue=""))
        cells += [("",) * len(rows)] * (log.width - len(cells))
        if any(map(any, cells[log.width :])):
            vote = next(vote for vote, row in enumerate(rows, votes) if any(row[log.width :]))
            raise BadVote("more cells than the header has: quote any that hold a separator", vote)
        for place, numbering, found in zip(log.places, numberings, codes, strict=True):
            block = itemgetter(*cells[place])(numbering)
            found += b"".join(block) if len(rows) > 1 else block
        votes = whole("the number of votes", votes + len(rows), 0, limits.MAX_VOTES)
        whole("the number of names", max(map(len, numberings[:2])), 0, limits.MAX_ACTIONS)
    if not votes:
        raise InputError("has no votes")
    texts = ([_text(cell) for cell in numbering] for numbering in numberings)
    return list(map(Coded, texts, (np.frombuffer(found, np.intc) for found in codes)))


def _text(cell: Any) -> str:
    return normalize("NFC", as_text(cell)).encode(errors="replace").decode()


def _decode(coded: list[Coded], columns: list[str]) -> Votes:
    sides, results = coded[:2], coded[2:]
    for side in sides:
        side.refuse(side.convert(len, bool) == 0, "a name is missing")
        side.refuse(side.convert(lambda name: "\0" in name, bool), "a name has a NUL byte")
    if not results:  # elsewhere, a second header fails as a verdict
        again = [side.convert(columns[at].__eq__, bool) for at, side in enumerate(sides)]
        sides[0].refuse(again[0] & again[1], "the header comes again: delete it")
    names = tuple(sorted({*sides[0].texts, *sides[1].texts}))
    refuse_twins(names)
    ids = {name: place for place, name in enumerate(names)}
    first, second = (side.convert(ids.__getitem__, int) for side in sides)
    if len(results) == 1:
        scores = scores_from_verdicts(results[0], columns, ids, first, second)
    else:
        scores = scores_from_numbers(results) if results else np.ones(len(first))
    return Votes(names, first, second, scores)


def _located(log: Log, problem: object, last: int) -> InputError:
    """The error with its place, which is found by reading again, row by row, up to vote `last`."""
    try:
        for vote, row in enumerate(log.rows):
            hash(tuple(row))  # a list or an object is no cell
            if vote == last:
                return InputError(f"{log.place()}: {problem}")
    except InputError as error:
        return InputError(f"{log.place()}: {error}")
    except csv.Error as error:
        return InputError(f"{log.place()}: a quote is stray or unclosed ({printable(str(error))})")
    except (LookupError, TypeError):
        return InputError(f"{log.place()} lacks a plain value for one of {brief(log.columns)}")
    return InputError(problem)
