"""Each feedback option beside the default, and a large catalogue beside a small one."""

import gymnasium as gym

from benchmarks.jobs import episode, gymnasium_steps
from benchmarks.timing import Row, fastest
from benchmarks.vector import COPIES, native, stepper

ID, STEPS, ROUNDS = "RankFB-InstBandit-v0", 2000, 200_000
OPTIONS = [{"top": 1}, {"ties": 0.3}, {"delay": 10}, {"noise": "normal"}, {"position_bias": 0.5}]


def interfaces(env_id, **options):
    """For each interface, a job and the rounds that it plays."""
    return {
        "step": (gymnasium_steps(gym.make(env_id, **options), STEPS), STEPS),
        "round of `play`": (episode(env_id, "uniform", horizon=ROUNDS, **options), ROUNDS),
    }


def compare(case, ours, name, theirs):
    for unit, (job, count) in ours.items():
        own, other = fastest(job, theirs[unit][0], repeats=9)
        yield Row(case, unit, own / count, name, other / count)


def rows():
    def with_copies(**options):
        return interfaces(ID, **options) | {
            "copy's step": (stepper(native(ID, **options), 20), 20 * COPIES)
        }

    default = with_copies()
    for options in OPTIONS:
        yield from compare(str(options), with_copies(**options), "the default", default)
    for env_id in (ID, "RankFB-AvgBandit-v0"):
        small, large = (
            interfaces(env_id, schedule="stationary", n_actions=n) for n in (10, 10_000)
        )
        yield from compare(f"{env_id}, stationary, A = 10,000", large, "A = 10", small)
