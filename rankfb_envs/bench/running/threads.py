"""Playing a job on several seeds in this process."""

import dataclasses
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from rankfb_envs.bench.running.job import Job


def repeat(job: Job, seeds: Sequence[int], progress: Callable[[int], object]) -> list[Any]:
    """Each seed's result, less any joint strategy. `progress` gets each new stretch's rounds.

    Compiled agents run on every core, in threads. Ctrl-C, or an error on any seed, stops them all.
    """
    from joblib import cpu_count

    from rankfb_envs.playing import play
    from rankfb_envs.playing.shortcut import is_compiled

    stopping = threading.Event()
    env, players = job.set_up(seeds[0])
    idle_envs = [env]  # reused, so that a data file is read once for each thread

    def play_seed(seed: int) -> Any:
        reported = 0

        def report(rounds: int) -> None:
            nonlocal reported
            if stopping.is_set():
                raise InterruptedError
            progress(rounds - reported)
            reported = rounds

        try:
            env = idle_envs.pop()
        except IndexError:
            env = job.make_env()
        result: Any = play(
            env, job.players(env, seed), job.env_seed(seed), progress=report, reuse=True
        )
        idle_envs.append(env)
        return dataclasses.replace(result, joint_strategy=None) if job.is_game else result

    if not all(map(is_compiled, players.values() if job.is_game else [players])):
        return [play_seed(seed) for seed in seeds]
    pool = ThreadPoolExecutor(cpu_count())
    try:
        return list(pool.map(play_seed, seeds))
    finally:
        stopping.set()
        pool.shutdown(wait=False, cancel_futures=True)
