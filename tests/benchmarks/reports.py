"""Summaries and reports of made-up results. The target is 10,000 runs reported in under 5 s."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import Row, fastest
from rankfb_envs import bench

SAMPLE = Path(__file__).parents[1] / "bench" / "format-1"
ROUNDS = np.unique([*np.geomspace(1, 100_000, 70).astype(int), *range(1000, 100_001, 1000)])


def write_results(folder, tasks, agents, seeds):
    """A results folder in which later agents have more regret, and the last is uniform play."""
    manifest = json.loads((SAMPLE / "benchmark.json").read_text(encoding="utf-8"))
    suite, labels = manifest["suite"], [*(f"agent {a}" for a in range(agents - 1)), "uniform"]
    suite["tasks"] = [suite["tasks"][0] | {"name": f"task {t}"} for t in range(tasks)]
    suite["seeds"] = seeds
    manifest["agents"] = [manifest["agents"][0] | {"label": label} for label in labels]
    (folder / "runs").mkdir(parents=True)
    (folder / "benchmark.json").write_text(json.dumps(manifest), encoding="utf-8")
    rng = np.random.default_rng(0)
    for task, agent, seed in np.ndindex(tasks, agents, seeds):
        curve = rng.uniform(0.1, 0.5) * ROUNDS ** (0.7 + 0.3 * (agent + 1) / agents)
        run = {"task": f"task {task}", "agent": labels[agent], "seed": seed, "status": "ok"}
        run |= {"env_seed": 0, "agent_seed": 0, "seconds": 1.0, "compiled": True, "info": {}}
        run |= {"rounds": ROUNDS.tolist(), "curve": curve.tolist()}
        (folder / "runs" / f"{task}-{agent}-{seed}.json").write_text(json.dumps(run))
    return folder


def rows():
    with tempfile.TemporaryDirectory() as temporary:
        for tasks, agents in [(4, 5), (40, 6), (40, 25), (10, 100)]:
            folder = write_results(Path(temporary, f"{tasks}-{agents}"), tasks, agents, 10)
            yield from time_folder(folder, f"{tasks} tasks, {agents} agents, 10 seeds")


def time_folder(folder, case):
    results = bench.read_results(folder)
    command = [sys.executable, "-m", "rankfb_envs", "report", folder]
    summary, whole = fastest(
        lambda: bench.summarise(results),
        lambda: subprocess.run(command, check=True, capture_output=True),
        repeats=1,
        warm_up=False,
    )
    yield Row(f"`summarise`, {case}", "summary", summary)
    yield Row(f"`rankfb report`, {case}", "command", whole)
