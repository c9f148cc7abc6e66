"""Readers for a user's own tables, ballots, votes and games. Every failure is an `InputError`."""

from rankfb_envs.readers.arrays import real_array
from rankfb_envs.readers.ballots import BALLOT_SUFFIXES, Ballots, read_ballots
from rankfb_envs.readers.nfg import NormalForm, read_nfg
from rankfb_envs.readers.table import TABLE_SUFFIXES, Table, read_list, read_matrix, read_table
from rankfb_envs.readers.votes import Votes, is_vote_log, read_votes

__all__ = [
    "BALLOT_SUFFIXES",
    "TABLE_SUFFIXES",
    "Ballots",
    "NormalForm",
    "Table",
    "Votes",
    "is_vote_log",
    "read_ballots",
    "read_list",
    "read_matrix",
    "read_nfg",
    "read_table",
    "read_votes",
    "real_array",
]
