import copy
import csv
import dataclasses
import os
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from typer.testing import CliRunner

from bench.helpers import SAMPLE
from rankfb_envs import InputError, bench
from rankfb_envs.bench.entries import parse_entry
from rankfb_envs.cli import app

NAME = '=1+1;@A1 </title><script>document.write("<hr>")</script><img src=x> [red]&amp;'


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(source)

    def handle_starttag(self, name, attributes):
        self.tags.append(name)
        self.links += [value for key, value in attributes if key == "href"]

    def handle_data(self, text):
        self.texts.append(text)


def rows(file):
    with file.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


@pytest.fixture(scope="module")
def results():
    return bench.read_results(SAMPLE)


@pytest.fixture
def awkward(results, tmp_path):
    """The folder of a report in which everything that a user can name is named NAME."""
    manifest = copy.deepcopy(results.manifest)
    suite, agent = manifest["suite"], manifest["agents"][0]
    suite["name"] = suite["description"] = suite["tasks"][0]["name"] = NAME
    agent.update(label=NAME, spec=NAME, options={NAME: NAME})
    names = {"Constant": NAME, "First": NAME}
    runs = [
        dataclasses.replace(
            run,
            task=names.get(run.task, run.task),
            agent=names.get(run.agent, run.agent),
            message=NAME,
            detail=NAME,
        )
        for run in results.runs
    ]
    return bench.write_report(bench.Results(tmp_path, manifest, runs)).parent


def test_figures_of_the_sample(results):
    # First has no regret on Constant. In the dilemma it loses 2 a round, and uniform play 0.75.
    summary = bench.summarise(results)
    first = next(standing for standing in summary.standings if standing.agent == "First")
    assert first.score.value == pytest.approx((1 + (1 - 2 / 0.75)) / 2)
    assert first.weakest == "Dilemma self-play"
    assert summary.improvement["First", "uniform"] == (0.5, 0.5, 0.5)
    assert summary.cells["Constant", "uniform"].exponent == pytest.approx(1)


def test_no_figure_is_taken_from_the_surviving_runs(results):
    summary = bench.summarise(results)
    assert {own.agent: own.note for own in summary.standings if own.score is None} == {
        "Unlucky": "1 of 4 runs failed",
        "fictitious-play": "1 run not yet played; applies to 1 of 2 tasks",
    }
    for agent in ("Unlucky", "fictitious-play"):
        cell = summary.cells["Constant", agent]
        assert cell.runs[0].status == "ok"
        assert (cell.regret, cell.score, cell.exponent, len(cell.curve)) == (None, None, None, 0)
    assert set(summary.improvement) == {("First", "uniform"), ("uniform", "First")}
    assert summary.cells["Dilemma self-play", "Unlucky"].score is not None


def test_declining_one_seed_is_failing_it(results):
    runs = [dataclasses.replace(results.runs[0], status="declined"), *results.runs[1:]]
    cell = bench.summarise(dataclasses.replace(results, runs=runs)).cells["Constant", "First"]
    assert (cell.failed, cell.declined, cell.regret) == (1, None, None)


@pytest.mark.parametrize(("info", "worst"), [({"phase_regret": 9}, 6), ({}, 3)])
def test_the_worst_case_is_the_largest_mean_that_the_theorem_bounds(results, info, worst):
    """Rounds 1, 2 and 4 end the phases. The means are (5, 6, 20, 1) and (0, 0, 0, 3)."""
    manifest = copy.deepcopy(results.manifest)
    for instance, task in enumerate(manifest["suite"]["tasks"], 1):
        task.update(env="RankFB-HardAvgBandit-v0", options={"instance": instance})
    curves = {"C": [[9, 3, 20, 0], [1, 9, 20, 2]], "D": [[0, 0, 0, 2], [0, 0, 0, 4]]}
    runs = [
        dataclasses.replace(run, curve=np.array(curves[run.task[0]][run.seed], float), info=info)
        for run in results.runs
    ]
    found = bench.summarise(bench.Results(SAMPLE, manifest, runs)).worst_cases
    assert found == {(tuple(results.tasks), agent): worst for agent in ("First", "uniform")}


def test_an_unfinished_baseline_is_not_said_to_lack_regret(results):
    runs = [run for run in results.runs if run.agent != "uniform"]
    summary = bench.summarise(dataclasses.replace(results, runs=runs))
    assert summary.unscored == []
    notes = {standing.agent: standing.note for standing in summary.standings}
    assert notes["First"] == "uniform play has not finished"


def test_a_task_on_which_uniform_play_has_no_regret_is_left_unscored(results):
    runs = [
        dataclasses.replace(run, curve=np.zeros(4)) if run.task != "Constant" else run
        for run in results.runs
    ]
    summary = bench.summarise(dataclasses.replace(results, runs=runs))
    assert summary.unscored == ["Dilemma self-play"]
    assert summary.standings[0].score == (1, 1, 1)


def test_the_command_writes_the_page_and_tidy_tables(tmp_path):
    answer = CliRunner().invoke(app, ["report", str(SAMPLE), "--out", str(tmp_path)])
    assert "No overall score for Unlucky: 1 of 4 runs failed." in answer.output
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "ValueError: no <luck> (mine.py, line 4)" in page.texts
    assert page.tags.count("figure") == 2 + 2
    made = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")}
    assert set(page.links) == made - {"report.html"} | {"#failures"}
    scores = {row["agent"]: row for row in rows(tmp_path / "scores.csv")}
    assert float(scores["First"]["score"]) == pytest.approx(-1 / 3)
    assert scores["First"]["weakest_task"] == "Dilemma self-play"
    assert (scores["Unlucky"]["score"], scores["Unlucky"]["note"]) == ("", "1 of 4 runs failed")
    runs = rows(tmp_path / "runs.csv")
    assert [(run["status"], run["regret"], run["score"]) for run in runs[1:5]] == [
        ("ok", "0.0", "1.0"),
        ("ok", "0.0", ""),
        ("failed", "", ""),
        ("ok", "2.0", "0.0"),
    ]
    assert len(rows(tmp_path / "curves.csv")) == 12 * 4
    assert [cell["failed"] for cell in rows(tmp_path / "summary.csv")] == list("01000000")
    with pytest.raises(InputError, match="not empty"):
        bench.write_report(SAMPLE, tmp_path)


def test_the_command_merges_chooses_and_relabels(tmp_path):
    def report(*arguments):
        answer = CliRunner().invoke(app, ["report", *map(str, arguments)], catch_exceptions=False)
        return answer.output

    one, two, both = (tmp_path / name for name in ("one", "two", "both"))
    report(SAMPLE, "--agent", "First", "--label", "First:=a=1", "--out", one)
    report(SAMPLE, "--agent", "Unlucky", "--out", two)
    report(one, two, "--task", "Dilemma self-play", "--seeds", 1, "--out", both)
    assert {row["seed"] for row in rows(both / "runs.csv")} == {"0"}
    cells = {(row["task"], row["agent"]) for row in rows(both / "summary.csv")}
    assert cells == {("Dilemma self-play", agent) for agent in ("a=1", "Unlucky", "uniform")}
    with pytest.raises(InputError, match="give --out"):
        report(one, two)
    with pytest.raises(InputError, match="OLD:=NEW"):
        report(one, "--label", "a=b", "--out", tmp_path / "new")


def test_names_stay_text_in_the_tables(awkward):
    for name in ("runs", "curves", "summary"):
        row = rows(awkward / f"{name}.csv")[0]
        assert row["task"] == row["agent"] == "'" + NAME.replace(";@", ";'@")


def test_curves_are_written_exactly(results, tmp_path):
    curve = np.array([-1e-300, 0.1 + 0.2, 1e22, 5])
    runs = [dataclasses.replace(results.runs[0], curve=curve, agent='a],[b"')]
    manifest = copy.deepcopy(results.manifest)
    manifest["agents"][0]["label"] = 'a],[b"'
    bench.write_report(bench.Results(tmp_path, manifest, runs))
    found = [
        (r["agent"], int(r["round"]), float(r["regret"])) for r in rows(tmp_path / "curves.csv")
    ]
    assert found == [('a],[b"', *point) for point in enumerate(curve, 1)]


def check_text(source):
    page = Page(source)
    assert NAME in page.texts
    assert not {"script", "img", "hr", "link"} & set(page.tags)


def test_names_stay_text_in_the_page(awkward):
    check_text((awkward / "report.html").read_text(encoding="utf-8"))


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_names_stay_text_in_a_browser(awkward):
    off = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--headless", "--no-first-run", *(f"--disable-{feature}" for feature in off)]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    flags += [f"--user-data-dir={awkward / 'profile'}", "--dump-dom"]
    command = ["chromium", *flags, (awkward / "report.html").as_uri()]
    check_text(
        subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    )


def test_an_agent_argument_carries_options_and_a_label():
    entry = parse_entry("my agents/a.py:A label=1e3 is best rates=[1, 2] oracle=mwu")
    assert entry == bench.Entry(
        "my agents/a.py:A", {"rates": [1, 2], "oracle": "mwu"}, "1e3 is best"
    )
