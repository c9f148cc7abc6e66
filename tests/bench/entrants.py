"""Agents for the benchmark's tests, well and badly behaved."""

import ctypes
import os
import random
import signal
import sys
import time
from pathlib import Path

import numpy as np

BUILT = []


class Careless:
    """Draws from every shared source of chance, and keeps state outside itself."""

    def __init__(self, setting, seed):
        self.setting = setting
        BUILT.append(seed)
        print("{a line that is not for the benchmark}")

    def act(self):
        action = self.setting.action_space.sample()
        shift = np.random.randint(5) + random.randrange(5) + hash("text") % 5 + len(BUILT)
        return (action + shift) % self.setting.n_actions if self.setting.bandit else action

    def observe(self, ranking):
        pass


class First:
    """Always the first action."""

    def __init__(self, setting, seed):
        self.action = np.zeros(setting.k, int) if setting.bandit else np.eye(setting.n_actions)[0]

    def act(self):
        return self.action

    def observe(self, ranking):
        pass


def fork_and_exit():
    if os.fork() == 0:
        time.sleep(600)
    os._exit(0)


MISDEEDS = {
    2: lambda: 1 / 0,
    3: lambda: [7] * 5,
    4: lambda: sys.exit(4),
    5: fork_and_exit,
    6: lambda: ctypes.string_at(0),
    7: lambda: ctypes.PyDLL(None).sleep(600),  # native code that holds the GIL
    8: lambda: os.kill(os.getpid(), signal.SIGKILL),
}


def faulty(setting, seed):
    """The number of actions picks what goes wrong."""
    agent = First(setting, seed)
    agent.act = MISDEEDS.get(setting.n_actions, agent.act)
    return agent


def kills_its_dask_worker(setting, seed):
    agent = First(setting, seed)
    if setting.bandit:
        agent.act = lambda: os.kill(os.getppid(), signal.SIGKILL)
    return agent


def gated(setting, seed, gate, at):
    """With the seed `at`, leaves its process's parent's id in `gate`, and waits for that to go."""
    gate = Path(gate)
    if seed == at and gate.exists():
        (gate / str(os.getppid())).write_text(str(os.getpid()))
        while gate.exists():
            time.sleep(0.02)
    return Careless(setting, seed)
