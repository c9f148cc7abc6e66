"""A round of each dueling agent, with 300 arms and with 3,000."""

import numpy as np

import rankfb_agents
from benchmarks.timing import Row, fastest
from rankfb_envs import play, registry

ROUNDS = 3_000


def rows():
    for name in ("dts", "rucb", "savage", "versatile-db", "rex3"):
        for arms in (300, 3_000):
            gains = np.linspace(0.1, 0.9, arms)
            env = registry.make("RankFB-Dueling-v0", schedule=gains, horizon=ROUNDS)
            agents = [rankfb_agents.make(name, env.setting, seed) for seed in range(2)]
            (seconds,) = fastest(lambda env=env, left=agents: play(env, left.pop()), repeats=1)
            yield Row(f"{name}, {arms:,} arms", "round", seconds / ROUNDS)
