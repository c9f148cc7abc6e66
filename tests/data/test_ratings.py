"""Bradley-Terry standings, and `rankfb rate`."""

import csv
import json
import math

import choix
import numpy as np
import pytest
from typer.testing import CliRunner

from rankfb_envs import InputError, datasets, limits
from rankfb_envs.cli import app
from rankfb_envs.ratings import Crosstable, fit, rate
from rankfb_envs.readers import Votes


def crosstable(wins, ties=0):
    wins = np.array(wins)
    return Crosstable(tuple(map(str, range(len(wins)))), wins, ties * (1 - np.eye(len(wins))))


def test_two_names_have_the_log_odds_and_their_textbook_interval():
    best, other = rate(crosstable([[0, 100], [300, 0]]))
    assert (best.name, best.wins, best.losses) == ("1", 300, 100)
    assert best.rating - other.rating == pytest.approx(math.log(3), abs=1e-3)
    assert 2 * (best.high - best.rating) == pytest.approx(1.96 * (1 / 100 + 1 / 300) ** 0.5, 1e-3)


def test_llmfaos_ratings_are_choixs():
    table = datasets.llmfao()
    theirs = choix.ilsr_pairwise_dense(table.wins + table.ties / 2)
    assert fit(table) == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize("margin", [0, 1])
def test_intervals_cover_the_truth_95_times_in_100(margin):
    """A margin of 1 makes 40% ties. The truth is the fit to the expected counts."""
    rng, leads = np.random.default_rng(0), np.subtract.outer(*[np.linspace(-1, 1, 6)] * 2)
    beats = 1 / (1 + np.exp(margin - leads))
    chances = np.stack([beats, 1 - beats - beats.T, beats.T], axis=-1).clip(0)
    truth, covered = fit(crosstable(1e6 * beats * (1 - np.eye(6)), 1e6 * chances[..., 1])), []
    for _ in range(400):
        won, tied, lost = np.triu(np.moveaxis(rng.multinomial(30, chances), -1, 0), 1)
        standings = rate(crosstable(won + lost.T, tied + tied.T))
        covered += [row.low < truth[int(row.name)] < row.high for row in standings]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize("seed", range(20))
def test_lopsided_sparse_logs_have_finite_ratings_at_the_optimum(seed):
    rng = np.random.default_rng(seed)
    wins = np.triu(10 ** rng.integers(7, size=(8, 8)) * (rng.random((8, 8)) < 0.3), 1)
    table = crosstable(wins + wins.T // 10**5)
    ratings = fit(table)
    expected = table.meetings / (1 + np.exp(-np.subtract.outer(ratings, ratings)))
    assert (table.wins - expected).sum(axis=1) == pytest.approx(0.01 * ratings, abs=1e-5)
    assert all(row.low < row.rating < row.high for row in rate(table))


def test_a_vote_between_a_name_and_itself_is_left_out(monkeypatch):
    votes = Votes(("a", "b", "c"), np.array([0, 0, 1]), np.array([0, 1, 0]), np.array([1, 0, 0.5]))
    table = Crosstable.of(votes)
    assert (table.wins.sum(), table.wins[1, 0], table.ties[0, 1], table.ties[1, 0]) == (1, 1, 1, 1)
    assert table.strangers() == ("a", "c")
    monkeypatch.setattr(limits, "MAX_RATED_NAMES", 2)
    with pytest.raises(InputError, match="names must be at most 2"):
        Crosstable.of(votes)


def test_the_command_prints_and_saves_the_same_standings(tmp_path):
    log, out = tmp_path / "log.csv", tmp_path / "out"
    log.write_text("p,q,won\n" + "=1+1,[b]$\\x$,p\n" * 3 + "=1+1,[b]$\\x$,tie\nu,v,tie\n")
    command = ["rate", str(log), "--column", "p", "--column", "q", "--column", "won"]
    shown = CliRunner().invoke(app, [*command, "--out", str(out)], catch_exceptions=False).output
    assert "5 votes, 2 of them ties, among 4 names" in shown
    assert "[b]$\\x$" in shown
    assert "No chain of votes links '=1+1' to 'u'" in shown
    saved = json.loads((out / "standings.json").read_text())
    assert saved == json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout.splitlines()[0])
    assert CliRunner().invoke(app, [*command, "--csv"]).stdout.startswith("name,rating,low,high")
    best = next(csv.DictReader((out / "standings.csv").read_text().splitlines()))
    assert (best["name"], float(best["rating"])) == ("'=1+1", saved["standings"][0]["rating"])
    assert (out / "standings.png").read_bytes().startswith(b"\x89PNG")
    again = CliRunner().invoke(app, [*command, "--out", str(out)])
    assert "already exists" in str(again.exception)
