import os

import numpy as np
import pytest

import rankfb_agents
from bench.helpers import ENTRANTS, numbers, tiny_suite
from rankfb_envs import InputError, bench, play, registry
from rankfb_envs.bench import Entry, Suite
from rankfb_envs.bench.suites import Task


def test_results_follow_from_the_seeds_on_any_number_of_workers(tmp_path):
    suite = tiny_suite("InstBandit", "AvgFull", seeds=3, references=("fictitious-play",))
    one, two = (
        bench.run(f"{ENTRANTS}:Careless", suite, out=tmp_path / str(n), workers=n, report=False)
        for n in (1, 2)
    )
    assert numbers(one) == numbers(two)
    assert len({(run.task, run.seed, run.env_seed) for run in one.runs}) == 6
    assert len({run.env_seed for run in one.runs} | {run.agent_seed for run in one.runs}) == 12
    declined = {(run.task, run.agent) for run in one.runs if run.status != "ok"}
    assert declined == {("InstBandit", "fictitious-play")}
    for run in (run for run in one.runs if run.agent == "uniform"):
        env = registry.make(f"RankFB-{run.task}-v0", horizon=60)
        replayed = play(
            env, rankfb_agents.make("uniform", env.setting, run.agent_seed), run.env_seed
        )
        assert replayed.regret_curve.tolist() == run.curve.tolist()


@pytest.mark.skipif(os.name != "posix", reason="the agent forks and signals")
def test_each_misdeed_fails_its_own_run_alone(tmp_path):
    options = [{"n_actions": count, "horizon": 10} for count in range(2, 10)]
    tasks = tuple(Task(str(own["n_actions"]), "RankFB-InstBandit-v0", own) for own in options)
    suite = Suite("faults", tasks, seeds=1, time_limit=2)
    results = bench.run(f"{ENTRANTS}:faulty", suite, out=tmp_path, workers=2)
    *failed, last = (run for run in results.runs if run.agent == "faulty")
    expected = [
        ("error", "ZeroDivisionError: division by zero (entrants.py, line"),
        ("action", "the action has 7, which is out of range"),
        ("error", "SystemExit: 4"),
        ("crash", "exit status 0"),
        ("crash", "SIGSEGV"),
        ("timeout", "time limit of 2 s"),
        ("crash", "SIGKILL"),
    ]
    for run, (cause, message) in zip(failed, expected, strict=True):
        assert (run.status, run.cause, run.regret) == ("failed", cause, None)
        assert message in run.message
    assert all("entrants.py" in failed[index].detail for index in (0, 4, 5))
    assert [run.round for run in failed] == [1] * 7
    assert last.status == "ok"
    assert [run.status for run in results.runs if run.agent == "uniform"] == ["ok"] * 8
    assert "7 of 8 runs failed" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_compiling_counts_toward_neither_the_limit_nor_the_time(tmp_path):
    class Compiles:
        """A class with no file of its own, which spends longer than its limit on compiling."""

        def __init__(self, setting, seed):
            self.left = [1.5]

        def act(self):
            import time

            from numba.core.compiler_lock import global_compiler_lock

            with global_compiler_lock:
                time.sleep(self.left.pop() if self.left else 0)
            return np.ones(10)

        def observe(self, ranking):
            pass

    suite = tiny_suite("InstFull", seeds=1, time_limit=1)
    own, uniform = bench.run(Compiles, suite, out=tmp_path, workers=1, report=False).runs
    assert (own.agent, own.status) == ("Compiles", "ok")
    assert own.seconds < suite.time_limit
    assert own.regret == pytest.approx(uniform.regret)


def test_in_a_game_the_agent_takes_the_first_seat_or_all(tmp_path):
    # The second action dominates, by 2 against the first and by 1 against itself.
    options = {"game": "prisoners-dilemma", "horizon": 40}
    lopsided = {"game": [[[0, 0], [0.25, 0.25]], [[0, 1], [0, 1]]], "horizon": 40}
    tasks = (
        Task("together", "RankFB-GameInstFull-v0", options, "self"),
        Task("against", "RankFB-GameInstFull-v0", options, "uniform"),
        Task("both seats", "RankFB-GameInstFull-v0", lopsided, "self"),
        Task("first seat", "RankFB-GameInstFull-v0", lopsided, "uniform"),
    )
    results = bench.run(
        f"{ENTRANTS}:First", Suite("games", tasks, seeds=1), out=tmp_path, workers=1, report=False
    )
    regrets = [run.regret for run in results.runs if run.agent == "First"]
    assert regrets == pytest.approx([2 * 40, 1.5 * 40, 1 * 40, 0.25 * 40])


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (f"{ENTRANTS}:Frist", "Did you mean 'First'"),
        (Entry("paper", {"windw": 3}), "Did you mean 'window'"),
        (f"{ENTRANTS}:fork_and_exit", r"must take \(setting, seed\)"),
        ("absent.py:Agent", "no such agent file"),
        (str(ENTRANTS), "say which callable"),
        (Entry("paper", label="uniform"), "two agents are named 'uniform'"),
        (Entry("paper", {"oracle": object()}), "can hold only"),
        (3, "class or function"),
        (Entry("paper", {"oracle": "mwuu"}), "Did you mean 'mwu'"),
    ],
)
def test_an_agent_that_cannot_run_is_refused_before_anything_is_written(tmp_path, agent, message):
    with pytest.raises(InputError, match=message):
        bench.run([agent], tiny_suite("InstFull"), out=tmp_path / "out", workers=1)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (Task("t", "RankFB-InstFull-v0", {"tau": -1}), "tau must be at least 0"),
        (Task("t", "RankFB-InstFull-v0", {"schedule": "absent.csv"}), "no such file"),
        (Task("t", "RankFB-GameInstFull-v0", {}, "fictitious-play"), "fictitious-play needs"),
    ],
)
def test_a_task_that_cannot_run_is_refused(tmp_path, task, message):
    with pytest.raises(InputError, match=f"task 't': .*{message}"):
        bench.run([], Suite("bad", (task,)), out=tmp_path / "out", workers=1)


def test_an_agent_file_that_starts_a_benchmark_as_it_loads_is_stopped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = "from rankfb_envs import bench\nbench.run('mine.py:agent', out='inner')"
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match="only if __name__"):
        bench.run("mine.py:agent", tiny_suite("InstFull"), out="outer", workers=1)


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    for out in (tmp_path, tmp_path / "thesis.tex"):
        with pytest.raises(InputError, match="choose"):
            bench.run([], tiny_suite("InstFull"), out=out, resume=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(("option", "text"), [("law", "1,0\n"), ("outcomes", "outcome\n0\n")])
def test_outcome_files_are_found_beside_the_suite_and_tracked(tmp_path, option, text):
    suite, data = tmp_path / "suite.toml", tmp_path / "data.csv"
    suite.write_text(
        'seeds = 1\nreferences = []\n[[task]]\nenv = "RankFB-PartialMonitoring-v0"\n'
        f'options = {{ {option} = "data.csv", horizon = 20 }}'
    )
    data.write_text(text)
    results = bench.run([], suite, out=tmp_path / "out", workers=1, report=False)
    assert [run.status for run in results.runs] == ["ok"]
    data.write_text(text.replace("0", "0.0"))
    with pytest.raises(InputError, match=r"file data\.csv differs"):
        bench.run([], suite, out=tmp_path / "out", resume=True)
