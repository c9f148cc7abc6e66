"""What the benchmark's tests share."""

import time
from pathlib import Path

from rankfb_envs.bench import Suite
from rankfb_envs.bench.suites import Task

ENTRANTS = Path(__file__).with_name("entrants.py")
SAMPLE = Path(__file__).with_name("format-1")


def tiny_suite(*names, seeds=2, **settings):
    tasks = tuple(Task(name, f"RankFB-{name}-v0", {"horizon": 60}) for name in names)
    return Suite("tiny", tasks, seeds=seeds, **settings)


def numbers(results):
    """Everything about each run but its time."""
    return [
        (r.task, r.agent, r.seed, r.env_seed, r.agent_seed, r.status, r.curve.tolist(), r.info)
        for r in results.runs
    ]


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
