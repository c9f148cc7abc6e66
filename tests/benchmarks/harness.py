"""What `rankfb bench` costs beyond its agents: a round, a second worker, `quick` and a report."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.timing import Row, fastest, show
from rankfb_envs import Setting, bench, registry
from rankfb_envs.bench.suites import Task
from rankfb_envs.playing.recording import checkpoints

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
STANDARD_SEEDS = int(os.environ.get("RANKFB_STANDARD_SEEDS", "2"))  # the suite's own number is 10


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


def quick(folder):
    (folder / "mine.py").write_text(GREEDY)
    command = [sys.executable, "-c", "from rankfb_envs.cli import main; main()", "bench"]
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    for cache in ("cold", "warm"):
        arguments = [*command, "--agent", "mine.py:Greedy", "--out", cache]
        options = {"cwd": folder, "env": variables, "check": True, "capture_output": True}
        took = seconds(subprocess.run, arguments, **options)
        yield Row(f"`quick` with a Python agent, {cache} cache", "command", took)


def two_workers(folder):
    options = {"suite": "standard", "seeds": STANDARD_SEEDS, "report": False}
    two, one = (seconds(bench.run, out=folder / f"w{n}", workers=n, **options) for n in (2, 1))
    yield Row(f"`standard`, {STANDARD_SEEDS} seeds, two workers", "suite", two, "one worker", one)


def large_report(folder, seeds=50):
    """The manifest of `standard`, with made-up runs on more seeds."""
    manifest = json.loads((folder / "w1/benchmark.json").read_text())
    manifest["suite"]["seeds"] = seeds
    runs = folder / "large/runs"
    runs.mkdir(parents=True)
    (runs.parent / "benchmark.json").write_text(json.dumps(manifest))
    rng, rounds = np.random.default_rng(0), checkpoints(100_000)
    tasks, agents = manifest["suite"]["tasks"], manifest["agents"]
    shared = {"env_seed": 0, "agent_seed": 0, "status": "ok", "rounds": rounds, "info": {}}
    for t, a, seed in np.ndindex(len(tasks), len(agents), seeds):
        names = {"task": tasks[t]["name"], "agent": agents[a]["label"], "seed": seed}
        play = {"curve": rng.random(len(rounds)).cumsum().tolist(), "seconds": 1, "compiled": True}
        (runs / f"{t}-{a}-{seed}.json").write_text(json.dumps(shared | names | play))
    case = f"Report and CSV of {len(tasks) * len(agents) * seeds:,} runs"
    yield Row(case, "report", seconds(bench.write_report, runs.parent))


def rows():
    with tempfile.TemporaryDirectory() as folder:
        for case in (overhead, quick, two_workers, large_report):
            yield from case(Path(folder))


if __name__ == "__main__":
    show(rows())
