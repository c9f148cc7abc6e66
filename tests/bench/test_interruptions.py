"""A benchmark that is stopped, killed or short of a worker ends as an undisturbed one does."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from importlib import metadata

import pytest

from bench.helpers import ENTRANTS, numbers, tiny_suite, wait_for
from rankfb_envs import InputError, bench
from rankfb_envs.bench.running import cluster
from rankfb_envs.bench.running.job import Job
from rankfb_envs.bench.running.trial import Trial
from rankfb_envs.bench.suites import Task

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the tests send signals")

# A process that a shell starts in the background inherits an order to ignore Ctrl-C.
HEED = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
RANKFB = [sys.executable, "-c", f"{HEED}; from rankfb_envs.cli import main; main()"]
SUITE = """
seeds = 6
references = []
[[task]]
name = "Gains"
env = "RankFB-InstBandit-v0"
options = { schedule = "gains.csv", horizon = 60 }
"""
WORKER = """
import asyncio, sys, distributed
async def main():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
    async with distributed.Worker(sys.argv[1], nthreads=1, **local) as worker:
        await worker.finished()
asyncio.run(main())
"""
NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


class Project:
    """A user's folder. Until `release`, the agent stops at the start of its fourth run."""

    def __init__(self, folder):
        self.folder, self.gate = folder / "project", folder / "gate"
        self.folder.mkdir()
        self.gate.mkdir()
        shutil.copy(ENTRANTS, self.folder / "helper.py")
        (self.folder / "mine.py").write_text("from helper import gated\n")
        (self.folder / "gains.csv").write_text("a,b,c\n0.1,0.5,0.9\n0.3,0.2,0.1\n")
        (self.folder / "own.toml").write_text(SUITE)
        (task,) = bench.read_suite(self.folder / "own.toml").tasks
        options = {
            "gate": str(self.gate),
            "at": Job("", {}, [], origin=(0, task.name)).agent_seed(3),
        }
        self.entry = bench.Entry("mine.py:gated", options, "My agent")
        self.argument = f"mine.py:gated label=My agent gate={self.gate} at={options['at']}"
        self.processes = []

    def start(self, *command, **options):
        self.processes.append(subprocess.Popen(command, text=True, **options))
        return self.processes[-1]

    def command(self, *arguments):
        given = ["bench", "--agent", self.argument, "--suite", "own.toml", *arguments]
        return self.start(*RANKFB, *given, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def run(self, out, **options):
        return bench.run(self.entry, "own.toml", out=out, workers=1, report=False, **options)

    def held(self):
        """The ids of the process that waits at the gate, and of its parent."""
        (note,) = wait_for(lambda: [path for path in self.gate.iterdir() if path.read_text()])
        ids = int(note.read_text()), int(note.name)
        note.unlink()
        return ids

    def release(self):
        shutil.rmtree(self.gate)


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path)
    monkeypatch.chdir(project.folder)
    yield project
    for process in project.processes:
        process.kill()
        process.communicate()


def test_stopped_then_killed_then_resumed(project):
    first = project.command("--workers", "1")
    project.held()
    wait_for(lambda: len(bench.read_results("results").runs) == 3)
    first.send_signal(signal.SIGINT)
    assert first.communicate(timeout=120)[1].endswith("add --resume to continue.\n")
    assert first.returncode == 130
    assert [run.status for run in bench.read_results("results").runs] == ["ok"] * 3

    second = project.command("--workers", "2", "--resume")
    project.held()
    wait_for(lambda: len(bench.read_results("results").runs) > 3)
    second.kill()
    second.communicate(timeout=120)  # once the workers too have let go of the pipes
    kept = {path: path.read_bytes() for path in (project.folder / "results/runs").glob("*.json")}

    project.release()
    with pytest.raises(InputError, match="already holds results"):
        project.run("results")
    with pytest.raises(InputError, match="it has 6 seeds already"):
        project.run("results", resume=True, seeds=5)
    for name, old, new, message in [
        ("helper.py", "randint(5)", "randint(6)", r"helper\.py, which My agent reads, changed"),
        ("gains.csv", "0.9", "0.8", r"the suite's file gains\.csv differs"),
        ("own.toml", "60", "61", "option horizon of .* is 60 in one and 61"),
    ]:
        text = (project.folder / name).read_text()
        (project.folder / name).write_text(text.replace(old, new))
        with pytest.raises(InputError, match=message):
            project.run("results", resume=True)
        (project.folder / name).write_text(text)

    last = project.command("--workers", "1", "--resume")
    assert "My agent" in last.communicate(timeout=240)[0]
    assert last.returncode == 0
    assert kept == {path: path.read_bytes() for path in kept}
    assert numbers(bench.read_results("results")) == numbers(project.run("undisturbed"))


def local_cluster(**options):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": NO_DASHBOARD}
    return distributed.LocalCluster(**local, **options)


def test_a_run_that_kills_dask_workers_takes_no_other_with_it(tmp_path):
    pytest.importorskip("distributed")  # first, as it brings the defaults that are restored after
    impatient = sys.modules["dask"].config.set({"distributed.scheduler.allowed-failures": 0})
    agent, suite = (
        f"{ENTRANTS}:kills_its_dask_worker",
        tiny_suite("InstBandit", "InstFull", seeds=1),
    )
    with impatient, local_cluster(n_workers=1, threads_per_worker=1) as local:
        results = bench.run(agent, suite, out=tmp_path, cluster=local, report=False)
    assert [run.cause or run.status for run in results.runs] == ["crash", "ok", "ok", "ok"]


def test_a_bundle_serves_a_machine_of_another_kind_and_holds_no_path():
    source = b"from kit.parts import agent"
    parts = b"""
import json, types
def agent(setting, seed):
    return types.SimpleNamespace(act=lambda: json.load(open("../weights.json")), observe=len)
"""
    files = {"mine.py": source, "kit/parts.py": parts, "../weights.json": b"[0.75, 0.25]"}
    bundle = cluster.Bundle("C:/Users/me/project", files, [], metadata.version("rankfb"))
    task = Task("t", "RankFB-InstFull-v0", {"schedule": [1, 0], "horizon": 10})
    trial = Trial(bench.Suite("s", (task,)).job(task, bench.Entry("mine.py:agent")))
    assert b"pathlib" not in pickle.dumps((bundle, trial))
    try:
        outcome = cluster._run("test", bundle, trial)
    finally:
        cluster._close("test")
    assert outcome["curve"][-1] == 2.5
    assert {name for name, _ in outcome["read"]} == set(files)


def test_a_cluster_that_loses_a_worker_and_has_none_of_the_files(project, tmp_path):
    with local_cluster(n_workers=0) as local:
        command = project.command("--cluster", local.scheduler_address, "--out", tmp_path / "out")
        wait_for((tmp_path / "out/benchmark.json").exists)
        hidden = project.folder.rename(tmp_path / "hidden")
        worker = [sys.executable, "-c", WORKER, local.scheduler_address]
        workers = [project.start(*worker, cwd=tmp_path) for _ in range(2)]
        _, parent = project.held()
        next(worker for worker in workers if worker.pid == parent).kill()
        project.release()
        errors = command.communicate(timeout=240)[1]
        assert command.returncode == 0, errors
    hidden.rename(project.folder)
    assert numbers(bench.read_results(tmp_path / "out")) == numbers(project.run("undisturbed"))
