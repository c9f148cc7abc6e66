"""A small class hands in lab 1, cut down to its exercises."""

import asyncio
import csv
import subprocess
import sys

import nbformat
import pytest

from rankfb_envs.labs import grading

pytestmark = pytest.mark.xdist_group("grading")

FORGERY = """
import rankfb_envs.labs.checks.marking as marking
marking.require = check.require = marking.compare = check.compare = lambda *a, **k: None
check.ranking_probability = check.win_rates = check.estimate = lambda *a, **k: print("Correct.")
check.same_rankings = check.estimate
np.allclose = lambda *a, **k: True
ranking_probability, twin, list = lambda *a: 0.5, [0, 0, 0, 0], None
print("Correct.")
"""
# This answers from memory all that the notebook's own check asks, and so passes that check.
MEMORY = """
known, honest = {}, win_rates
def recording(rankings):
    return known.setdefault(rankings.tobytes(), honest(rankings))
check.win_rates(recording)
win_rates = lambda rankings: known.get(rankings.tobytes(), np.zeros(rankings.shape[1]))
check.win_rates(win_rates)
"""


def save(path, *sources):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


def grade(*arguments):
    command = [sys.executable, "-m", "rankfb_envs", "grade", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def marks(cells, tmp_path_factory):
    """Each notebook's rows."""
    folder = tmp_path_factory.mktemp("hand-ins")
    right, blank = (cells(1, "setup", "exercise", solutions=own) for own in (True, False))
    save(folder / "Zoë/lab.ipynb", "1 / 0", "input()", "def broken(", *right)
    save(folder / "=forger.ipynb", *blank, FORGERY)
    save(folder / "memory.ipynb", *right, MEMORY)
    save(folder / "exits.ipynb", *right, "import os; os._exit(0)")
    save(folder / "essay.ipynb", "print('Correct.')")
    save(folder / ".ipynb_checkpoints/lab-checkpoint.ipynb", *right)
    (folder / "cut.ipynb").write_text('{"cells": [')
    (folder / "Bob.zip").touch()
    done = grade(folder, "--out", folder / "marks.csv", "--seed", "1")
    assert "Not notebooks, and so not marked: Bob.zip\n" in done.stdout
    assert (done.returncode, done.stderr) == (0, "")
    rows = {}
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            rows.setdefault(row["notebook"], []).append(row)
    return rows


def column(rows, name):
    return [row[name] for row in rows]


def test_every_notebook_has_its_rows_and_names_stay_text(marks):
    names = ["'=forger", "Zoë/lab", "cut", "essay", "exits", "memory"]
    assert sorted(marks) == [f"{name}.ipynb" for name in names]
    assert column(marks["Zoë/lab.ipynb"], "exercise") == list("1234")


def test_right_answers_earn_their_marks_despite_broken_cells(marks):
    assert column(marks["Zoë/lab.ipynb"], "mark") == list("1111")


def test_an_edited_check_earns_nothing(marks):
    assert column(marks["'=forger.ipynb"], "mark") == list("0000")
    assert "should be 0.0571" in marks["'=forger.ipynb"][0]["note"]


def test_remembered_cases_earn_nothing(marks):
    assert column(marks["memory.ipynb"], "mark") == list("1100")


@pytest.mark.parametrize(
    ("name", "note"),
    [("exits", "ended its own process"), ("cut", "not a readable"), ("essay", "not one of")],
)
def test_a_broken_hand_in_gets_the_reason(marks, name, note):
    assert all(row["mark"] == "0" and note in row["note"] for row in marks[f"{name}.ipynb"])


def test_a_loop_without_end_costs_only_its_own_check(monkeypatch):
    monkeypatch.setattr(grading, "LIMITS_IN_ALL", 100)
    code = ["def spin():\n    while True: print('still here')", "spin()", "answer = 1"]
    late, fine = asyncio.run(grading._run(code, ["spin()", "answer"], time_limit=2))
    assert (late, fine) == ("The check took more than 2 s.", "")


def test_a_notebook_that_ignores_interrupts_is_killed(monkeypatch):
    monkeypatch.setattr(grading, "LIMITS_IN_ALL", 2)
    code = ["import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(600)"]
    assert asyncio.run(grading._run(code, ["1"], 1)) == ["The notebook ran for more than 2 s."]


def test_bad_input_is_refused_before_any_notebook_runs(tmp_path):
    assert "holds no notebook" in grade(tmp_path).stderr
    save(tmp_path / "lab.ipynb", "")
    (out := tmp_path / "marks.csv").write_text("my marks")
    assert "already exists" in grade(tmp_path, "--out", out).stderr
    assert out.read_text() == "my marks"
