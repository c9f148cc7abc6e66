"""What `rankfb bench` costs beyond its agents: a round, starting, `quick` and one more agent."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import joblib
import numpy as np

from benchmarks.timing import Row, fastest, show
from rankfb_envs import Setting, bench, registry
from rankfb_envs.bench.suites import Task

GREEDY = """
import numpy as np

class Greedy:
    def __init__(self, setting, seed):
        self.setting, self.rng = setting, np.random.default_rng(seed)
        self.wins = np.zeros(setting.n_actions)

    def act(self):
        n, k, best = self.setting.n_actions, self.setting.k, self.wins.argmax()
        if not self.setting.bandit:
            return np.eye(n)[best]
        return np.where(self.rng.random(k) < 0.1, self.rng.integers(n, size=k), best)

    def observe(self, ranking):
        self.wins[ranking[0]] += 1
        self.wins[ranking[-1]] -= 1
"""
TINY = """
seeds = 1
references = []
[[task]]
env = "RankFB-InstBandit-v0"
options.horizon = 10
"""


class Idle:
    """An agent that does nothing, so that all the time is the harness's and the environment's."""

    def __init__(self, setting: Setting, seed):
        self.action = np.arange(setting.k)

    def act(self):
        return self.action

    def observe(self, ranking):
        pass


def seconds(job, *arguments, **options):
    started = time.perf_counter()
    job(*arguments, **options)
    return time.perf_counter() - started


def overhead(folder):
    """Wall time from one run's end to the next, so with messages, set-up and saving."""
    for horizon, seeds in [(5_000, 40), (100_000, 5)]:
        task = Task("AvgBandit", "RankFB-AvgBandit-v0", {"horizon": horizon})
        ends = []
        bench.run(
            Idle,
            bench.Suite("idle", (task,), seeds=seeds),
            out=folder / f"idle-{horizon}",
            workers=1,
            report=False,
            progress=lambda *_, ends=ends: ends.append(time.perf_counter()),
        )
        ours = float(np.median(np.diff(ends[:seeds]))) / horizon
        (bare,) = fastest(bare_loop(task), repeats=3)
        case = f"An idle Python agent, {horizon:,} rounds a run"
        yield Row(case, "round", ours, "a bare `env.step` loop", bare / horizon)


def bare_loop(task):
    env = registry.make(task.env, **task.options)
    agent = Idle(env.setting, 0)

    def loop():
        env.reset(seed=0)
        for _ in range(env.setting.horizon):
            agent.observe(env.step(agent.act())[0])

    return loop


def command(folder, *arguments):
    line = [sys.executable, "-m", "rankfb_envs", "bench", *arguments]
    return seconds(subprocess.run, line, cwd=folder, check=True, capture_output=True)


def commands(folder):
    (folder / "mine.py").write_text(GREEDY)
    (folder / "tiny.toml").write_text(TINY)
    tiny = ["--agent", "mine.py:Greedy", "--suite", "tiny.toml", "--out"]
    fixed = min(command(folder, *tiny, f"tiny-{attempt}") for attempt in range(3))
    yield Row("The fixed cost: two runs of 10 rounds, and their report", "command", fixed)
    whole = command(folder, "--agent", "mine.py:Greedy")
    yield Row("`quick` with a Python agent", "command", whole)
    added = command(folder, "--resume", "--agent", "mine.py:Greedy label=Added")
    runs = [run for run in bench.read_results(folder / "results").runs if run.agent == "Added"]
    playing = sum(run.seconds for run in runs) / joblib.cpu_count()
    yield Row(
        "Adding an agent to that, less its runs' share of the cores", "command", added - playing
    )


def two_workers(folder):
    options = {"suite": "standard", "seeds": 1, "report": False}
    two, one = (seconds(bench.run, out=folder / f"w{n}", workers=n, **options) for n in (2, 1))
    yield Row("`standard`, one seed, two workers", "suite", two, "one worker", one)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        yield from overhead(Path(folder))
        yield from commands(Path(folder))
        if "RANKFB_STANDARD" in os.environ:  # it takes minutes
            yield from two_workers(Path(folder))


if __name__ == "__main__":
    show(rows())
