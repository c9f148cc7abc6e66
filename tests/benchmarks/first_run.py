"""The README's command with an empty kernel cache, against the same with a full one."""

import os
import subprocess
import sys
import tempfile

from benchmarks.timing import Row, fastest

LINE = "run RankFB-AvgBandit-v0 --agent paper"


def run(cache):
    command = [sys.executable, "-m", "rankfb_envs", *LINE.split()]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.run(command, env=environment, capture_output=True, check=True)


def rows():
    with tempfile.TemporaryDirectory() as full:
        cold, warm = fastest(lambda: run(tempfile.mkdtemp(dir=full)), lambda: run(full), repeats=3)
    yield Row(f"`rankfb {LINE}`, warm", "process", warm, "the same, cold", cold)
