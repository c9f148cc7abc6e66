"""A folder that grows, is merged, tuned or replayed holds what one that was run whole does."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from bench.helpers import SAMPLE, numbers
from rankfb_envs import InputError, bench, cli
from rankfb_envs.bench import Suite, manifests
from rankfb_envs.bench.suites import Task

MINE = """
import os

class Mixed:
    def __init__(self, setting, seed, first=1.0, fail_in=""):
        first -= float(os.getenv("LIBRARY_BIAS", 0))  # a change that no audit sees
        self.weights, self.fail_in, self.rounds = [first, 1 - first], fail_in, 0
        with open("built.log", "a") as log:
            print(seed, file=log)

    def act(self):
        self.rounds += 1
        assert (self.fail_in, self.rounds) != ("act", 7)
        return self.weights

    def observe(self, ranking):
        assert (self.fail_in, self.rounds) != ("observe", 7)
"""
# Against a weight w on the first action, the regrets are 10 (1 - w) and 10 w.
LEFT = Task("left", "RankFB-InstFull-v0", {"schedule": [1, 0], "horizon": 10})
RIGHT = Task("right", "RankFB-InstFull-v0", {"schedule": [0, 1], "horizon": 10})
WALK = Task("walk", "RankFB-InstFull-v0", {"n_actions": 2, "horizon": 10})
ONE, TWO = "mine.py:Mixed label=One", "mine.py:Mixed first=0.25 label=Two"


def run(agents, tasks, out, seeds=2, references=(), **options):
    suite = tasks and Suite("s", tasks, seeds=seeds, references=references, tuning_seeds=2)
    options |= {"seeds": None if tasks else seeds, "workers": 1, "report": False}
    return bench.run(agents, suite, out=out, resume=True, **options)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*.json")}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Path("mine.py").write_text(MINE)
        run([ONE, TWO], (LEFT, WALK), "whole", seeds=3)
        run(ONE, (WALK,), "small")
        Path("built.log").unlink()
    return folder


@pytest.fixture(autouse=True)
def project(played, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(played, tmp_path / "project"))


def test_a_grown_folder_equals_one_that_was_run_whole():
    before = contents("small/runs")
    run(TWO, None, "small", seeds=3)
    grown = run([], (LEFT, WALK), "small")
    whole = bench.read_results("whole")
    assert numbers(grown) == numbers(whole)
    assert grown.manifest["agents"] == whole.manifest["agents"]
    assert len(Path("built.log").read_text().split()) == 12 - 2
    assert before.items() <= contents("small/runs").items()


def test_a_changed_agent_is_refused_until_it_is_replaced():
    Path("mine.py").write_text(MINE.replace("first=1.0", "first=0.5"))
    before = contents("whole")
    for agents, seeds, remedy in [(ONE, 3, "under a new label"), ([], 4, "would gain runs")]:
        with pytest.raises(InputError, match=rf"mine\.py, which One reads, changed.*{remedy}"):
            run(agents, None, "whole", seeds)
    with pytest.raises(InputError, match="cannot enter One"):
        run("mine.py:Mixd label=One", None, "whole", 3, replace="One")
    assert contents("whole") == before
    runs = run([], None, "whole", 3, replace="One").runs
    assert [own.regret for own in runs[:6]] == [5] * 3 + [7.5] * 3


def test_a_released_folder_grows_if_its_runs_can_be_repeated(monkeypatch):
    """format-1-project is frozen, as format-1 is."""
    monkeypatch.chdir(shutil.copytree(SAMPLE.with_name("format-1-project"), "released"))
    file = shutil.copytree("stored", Path("altered")) / "runs/0-2-1.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"curve": [9] * 10}))
    with pytest.raises(InputError, match=r"paper plays differently.*--replace 'paper'"):
        run([], None, "altered", seeds=3)
    before = contents("stored/runs")
    Path("mine.py").write_text(Path("mine.py").read_text() + "# no fingerprint matches now")
    results = run("follow-the-leader", None, "stored", seeds=3)
    assert results.agents == ["First", "follow-the-leader", "uniform", "paper"]
    assert [own.status for own in results.runs] == ["ok"] * 12
    assert before.items() <= contents("stored/runs").items()


def test_after_an_upgrade_an_agent_gains_runs_only_if_it_repeats_its_own(monkeypatch):
    monkeypatch.setattr(manifests, "libraries", lambda: {"numpy": "another"})
    monkeypatch.setenv("LIBRARY_BIAS", "0.5")
    before = contents("small")
    with pytest.raises(InputError, match=r"One plays differently since an upgrade.*--replace"):
        run([], None, "small", seeds=3)
    assert contents("small") == before
    assert len(Path("built.log").read_text().split()) == 1  # of its two runs on the task


def test_an_edit_between_the_parts_of_a_sweep_names_the_tuned_agent():
    Path("mine.py").write_text(MINE.replace("[first, 1", "[first * int(open('k').read()), 1"))
    Path("k").write_text("1")

    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run("mine.py:Mixed tune.first=[0.1,0.8]", (LEFT,), "out", progress=stop)
    Path("k").write_text("2")
    with pytest.raises(InputError, match=r"k, which .* changed.*--replace 'Mixed tuned'$"):
        run([], None, "out")


def test_parts_merge_into_the_whole():
    bench.merge(["whole"], "one", agents=["One"])
    bench.merge(["whole"], "two", agents=["Second"], labels={"Two": "Second"})
    assert bench.read_results("two").agents == ["Second", "uniform"]
    both = bench.merge(["one", "two"], "both", labels={"two:Second": "Two"})
    assert numbers(both) == numbers(bench.read_results("whole"))
    common = bench.merge(["small", "two"], "common", tasks=["walk"], seeds=2)
    assert numbers(common)[:2] == numbers(bench.read_results("small"))[:2]
    assert not common.missing


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("benchmark.json", '"seed": 0', '"seed": 1', "seed is 0 in one and 1"),
        ("benchmark.json", "Full-v0", "Full-v1", "environment of 'left' is .*v0' in one and .*v1"),
        ("benchmark.json", '"horizon": 10', '"horizon": 11', "option horizon of 'left'"),
        ("benchmark.json", '"first": 0.25', '"first": 0.3', "different agents named 'Two'"),
        ("runs/0-0-0.json", '"curve":[0.0', '"curve":[0.5', "results on 'left' differ"),
        ("runs/0-2-0.json", '"curve":[0.5', '"curve":[0.6', "uniform play differs"),
    ],
)
def test_folders_that_cannot_be_compared_say_why(file, old, new, message):
    path = shutil.copytree("whole", Path("other")) / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        bench.merge(["whole", "other"], "both")
    assert not Path("both").exists()


def test_a_merge_never_leaves_holes():
    labels = {"small:One": "Early"}
    with pytest.raises(InputError, match="Early in small lacks the task 'left'"):
        bench.merge(["whole", "small"], "both", labels=labels)
    with pytest.raises(InputError, match="Early in small has 2 seeds of 3"):
        bench.merge(["whole", "small"], "both", labels=labels, tasks=["walk"])


def test_tuning_chooses_on_its_own_seeds_for_the_suite_or_each_task():
    grid = "mine.py:Mixed tune.first=[0.5,0.1,0.8]"
    also_left = Task("also left", LEFT.env, LEFT.options)
    results = run(grid, (LEFT, RIGHT, also_left), "out", 1, [f"{grid} tune_by=task"])
    once, _, each = results.manifest["agents"]
    assert (once["label"], each["label"]) == ("Mixed tuned", "Mixed tuned by task")
    assert once["tuning"]["chosen"] == {"left": 2, "right": 2, "also left": 2}
    assert each["tuning"]["chosen"] == {"left": 2, "right": 1, "also left": 2}
    scores = [point["score"] for point in once["tuning"]["points"]]
    assert scores == pytest.approx([0, (-0.8 + 0.8 - 0.8) / 3, (0.6 - 0.6 + 0.6) / 3])
    assert [own.regret for own in results.runs] == pytest.approx([2, 5, 2, 8, 5, 1, 2, 5, 2])
    sweeps = [own for path in Path("out/tuning").iterdir() for own in bench.read_results(path).runs]
    assert not {own.env_seed for own in sweeps} & {own.env_seed for own in results.runs}
    assert bench.replay("out", "Mixed tuned by task", "right").regret == pytest.approx(1)
    assert "first=0.8" in bench.write_report(results).read_text(encoding="utf-8")


def test_new_tasks_never_mix_two_choices():
    run("mine.py:Mixed tune.first=[0.1,0.8]", (LEFT,), "out", 1)
    with pytest.raises(InputError, match="change the best options"):
        run([], (LEFT, RIGHT, Task("also right", RIGHT.env, RIGHT.options)), "out", 1)


def test_a_failure_names_its_round_and_replays():
    agents = [f"mine.py:Mixed fail_in={method} label={method}" for method in ("act", "observe")]
    failed = run(agents, (LEFT,), "out", 1).runs[:2]
    assert [(own.round, own.message[-12:]) for own in failed] == [(7, ", in round 7")] * 2
    shown = CliRunner().invoke(cli.app, ["replay", "out"])
    assert shown.exit_code == 3
    assert "in act" in shown.output
    assert "raised in round 7" in shown.output
    stored = bench.read_results("whole").runs[-5]
    again = bench.replay("whole", stored.agent, stored.task, stored.seed)
    assert again.regret_curve.tolist() == stored.curve.tolist()


def test_a_suite_has_its_own_opponents_and_measures():
    Path("suite").mkdir()
    Path("suite/rival.py").write_text(MINE)
    Path("suite/turns.csv").write_text("a,b\n1,0\n0,1\n")
    Path("suite/own.toml").write_text("""
        seeds = 1
        references = []
        options.horizon = 40
        [[task]]
        env = "RankFB-GameInstFull-v0"
        opponent = "rival.py:Mixed first=0 label=Defector"
        options.game = "prisoners-dilemma"
        [[task]]
        env = "RankFB-InstFull-v0"
        options.schedule = { name = "turns.csv" }
        measure = "dynamic_regret"
    """)
    results = bench.run(ONE, "suite/own.toml", out="out", workers=1, report=False)
    game, _, turns, _ = results.runs
    assert game.task.endswith("against Defector")
    assert game.regret == pytest.approx(40)  # defecting gains 1 against defection
    assert (turns.regret, turns.info["static_regret"]) == pytest.approx((20, 0))
    assert np.all(np.diff(turns.curve) >= 0)
    assert results.manifest["version"] == 2
    Path("suite/rival.py").write_text(MINE + "# edited")
    with pytest.raises(InputError, match=r"rival\.py, which the suite reads, changed"):
        run(TWO, None, "out", 1)
