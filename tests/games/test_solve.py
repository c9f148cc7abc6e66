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
    assert not errors


@pytest.mark.parametrize("game", ["chicken", "shapley", "matching-market", "random"])
def test_ordinary_noise_is_not_remarked_on(solve, game):
    assert not solve(f"{game} --set horizon=10")[1]
