"""Reading and rating a million votes, beside evalica with pandas.

Set RANKFB_EVALICA_PYTHON to an interpreter that has both. Each side runs in a process of its own,
and is timed after its imports.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import Row

OURS = """
from rankfb_envs import ratings, readers
def job(path):
    return ratings.rate(ratings.Crosstable.of(readers.read_votes(path)))
"""
PEER = """
import evalica, pandas as pd
def job(path):
    votes = pd.read_csv(path, usecols=["model_a", "model_b", "winner"])
    sides = {"model_a": evalica.Winner.X, "model_b": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    return evalica.bradley_terry(votes["model_a"], votes["model_b"], votes["winner"].map(sides))
"""
TIMER = """
import resource, sys, time
def seconds():
    started = time.process_time()
    job(sys.argv[1])
    return time.process_time() - started
print(min(seconds(), seconds()), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3)
"""


def write_log(path, count, n_names, quote):
    rng = np.random.default_rng(0)
    strengths = rng.normal(size=n_names)
    first = rng.integers(n_names, size=count)
    second = (first + rng.integers(1, n_names, count)) % n_names
    lead = strengths[first] - strengths[second] + rng.logistic(size=count)
    verdicts = np.array(["model_b", "tie", "model_a"])[np.digitize(lead, [-0.5, 0.5])]
    with path.open("w") as file:
        file.write("model_a,model_b,winner,tstamp\n")
        for t, (a, b, verdict) in enumerate(zip(first, second, verdicts, strict=True)):
            names = f"{quote}model-{a}{quote},{quote}model-{b}{quote}"
            file.write(f"{names},{verdict},{1_700_000_000 + t}\n")


def measure(python, job, path):
    """Seconds, and the peak memory in MB."""
    output = subprocess.run([python, "-c", job + TIMER, path], capture_output=True, check=True)
    return map(float, output.stdout.split())


def rows():
    peer = os.environ.get("RANKFB_EVALICA_PYTHON")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "votes.csv")
        for n_names, quote in [(60, ""), (60, '"'), (1_000, "")]:
            write_log(path, 10**6, n_names, quote)
            ours, memory = measure(sys.executable, OURS, path)
            theirs = next(measure(peer, PEER, path)) if peer else None
            names = f"{n_names:,} {'quoted names' if quote else 'names'}"
            case = f"1,000,000 votes among {names} ({memory:.0f} MB)"
            yield Row(case, "log", ours, "evalica with pandas", theirs)
