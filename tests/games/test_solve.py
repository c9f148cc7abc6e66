import json
import re
import sys

import pytest

from rankfb_envs import cli

ONE_LARGE_PAYOFF = """NFG 1 R "One very bad cell" { "Row" "Col" } { 3 3 }
-2 -2  0 -2  -2 -2   -2 0  0 0  -2 0   -2 -2  0 -2  -10000 -10000"""


@pytest.fixture
def solve(monkeypatch, capsys, tmp_path):
    """Run `rankfb solve` in an empty folder. Returns its output and its errors."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["rankfb", "solve", *words[0].split(), *words[1:]])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        output, errors = capsys.readouterr()
        assert stop.value.code == status, errors
        return output, errors

    return run


def test_noise_that_swamps_a_game_is_named_with_a_tau_that_solves_it(solve, tmp_path):
    (tmp_path / "large.nfg").write_text(ONE_LARGE_PAYOFF)
    line = "large.nfg --agent tracker --set horizon=20000 --json"
    errors = solve(line)[1]
    assert "is 5,000 in the game's units, which swamps the typical difference of 2" in errors
    output, errors = solve(line + re.search(r" --set tau=\S+", errors)[0])
    assert json.loads(output)["joint_strategy"][1][1] > 0.95
    assert not errors.strip()


@pytest.mark.parametrize("game", ["chicken", "shapley", "matching-market", "random"])
def test_ordinary_noise_is_not_remarked_on(solve, game):
    assert not solve(f"{game} --set horizon=10")[1].strip()


@pytest.fixture
def schools(tmp_path):
    (tmp_path / "values.csv").write_text("student,North,South\nAnn,9,4\nBo,8,1\n$x$,2,3\n")
    (tmp_path / "priorities.csv").write_text("school,$x$,Ann,Bo\nSouth,1,2,3\nNorth,2,1,3\n")
    return "stable-matching values.csv priorities.csv --set horizon=5000"


def test_a_market_from_tables_is_matched_drawn_and_saved(solve, schools, tmp_path):
    lines = solve(f"{schools} --out market")[0].splitlines()
    pairs = [["Ann", "South", "4"], ["Bo", "North", "8"], ["$x$", "nobody", "0"]]
    assert [line.split()[:3] for line in lines[2:5]] == pairs
    assert lines[5] == "Blocking pairs: 0, so the matching is stable"
    assert "agrees for 3 of 3 players" in lines[6]
    saved = json.loads((tmp_path / "market/solution.json").read_text())
    assert saved == json.loads(solve(f"{schools} --json")[0])
    assert (
        saved["matching"] == saved["gale_shapley"] == {"Ann": "South", "Bo": "North", "$x$": None}
    )
    assert (tmp_path / "market/solution.png").read_bytes().startswith(b"\x89PNG")
    assert "already exists" in solve(f"{schools} --out market", status=1)[1]


def test_a_seat_has_its_own_agent_and_options(solve, schools, tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Stubborn:\n"
        "    def __init__(self, setting, seed, school=0): self.school = school\n"
        "    def act(self): return [1 - self.school, self.school]\n"
        "    def observe(self, ranking): pass\n"
    )
    output = solve(schools, "--seat", "Bo=mine.py:Stubborn school=1")[0]
    assert "Blocking pairs: 1\n  Bo and North\n" in output


@pytest.mark.parametrize(
    ("game", "heading"), [("ride-sharing", "Zone"), ("polymatrix", "Player"), ("chicken", "%")]
)
def test_every_kind_of_game_is_printed_and_drawn(solve, game, heading, tmp_path):
    output = solve(f"{game} --set horizon=30 --out drawn")[0]
    assert heading in output.splitlines()[1]
    gap = json.loads((tmp_path / "drawn/solution.json").read_text())["nash_gap"]
    assert f"Nash gap of late play: {gap:.3g}" in output


def test_two_payoff_tables_are_solved(solve, tmp_path):
    (tmp_path / "row.csv").write_text(",quiet,talk\nquiet,3,0\ntalk,5,1\n")
    (tmp_path / "column.csv").write_text(",talk,quiet\nquiet,5,3\ntalk,1,0\n")
    assert solve("row.csv column.csv --set horizon=3000")[0].splitlines()[1].endswith("talk, talk")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("chicken --seat player_2=paper", "unknown player 'player_2'"),
        ("chicken --seat paper", "PLAYER=AGENT"),
        ("chicken --agent paper --agent paper --seat player_0=paper", "give one --agent"),
        ("chicken shapley", "give one game"),
        ("stable-matching values.csv", "with two tables"),
    ],
)
def test_a_bad_line_is_refused(solve, line, message):
    assert message in solve(line, status=1)[1]
