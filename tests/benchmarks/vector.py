"""Native vector environments beside Gymnasium's native CartPole and `SyncVectorEnv`."""

import functools
import itertools

import gymnasium as gym

import rankfb_envs  # noqa: F401 (registers the ids)
from benchmarks.timing import Row, fastest

COPIES = 1024
DEFAULT = "RankFB-AvgBandit-v0"
NEVER_ENDS = 10**9


def native(env_id=DEFAULT, copies=COPIES, **options):
    return gym.make_vec(env_id, copies, "vector_entry_point", **options)


def sync(env_id=DEFAULT, copies=COPIES, **options):
    return gym.make_vec(env_id, copies, "sync", **options)


def stepper(envs, steps):
    """A job that steps `envs` with random actions, which are drawn beforehand."""
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = itertools.cycle([envs.action_space.sample() for _ in range(16)])

    def job():
        for action in itertools.islice(actions, steps):
            envs.step(action)

    return job


def step_row(case, ours, peer_name, peer, steps=200, peer_steps=200):
    own, other = fastest(stepper(ours, steps), stepper(peer, peer_steps))
    copies = ours.num_envs
    return Row(case, "copy's step", own / steps / copies, peer_name, other / peer_steps / copies)


def cartpole_rows():
    for name in ("InstBandit", "AvgBandit"):
        ours = native(f"RankFB-{name}-v0", k=3, schedule="stationary")
        case = f"{COPIES:,} copies of {name}, K = 3, stationary"
        yield step_row(case, ours, "native CartPole", native("CartPole-v1"))
    for copies in (COPIES, 4096):
        ours, peer = native(copies=copies), native("CartPole-v1", copies)
        yield step_row(f"{copies:,} copies of AvgBandit, defaults", ours, "native CartPole", peer)
    ours, peer = native(copies=16_384, threads=2), native(copies=16_384)
    yield step_row("16,384 copies on two threads", ours, "one thread", peer, 50, 50)


def sync_row(case, env_id=DEFAULT, copies=COPIES, steps=200, **options):
    ours, peer = native(env_id, copies, **options), sync(env_id, copies, **options)
    return step_row(case, ours, "SyncVectorEnv", peer, steps, max(4, 2048 // copies))


def rows():
    yield from cartpole_rows()
    for copies in (1, 16, 256, COPIES, 4096):
        yield sync_row(f"{copies:,} of AvgBandit, defaults", copies=copies)
    for name in ("InstFull", "Dueling", "PartialMonitoring"):
        yield sync_row(f"{COPIES:,} of {name}, defaults", f"RankFB-{name}-v0")
    yield sync_row(f"{COPIES:,} of AvgBandit, reveal=True", steps=10, reveal=True)
    yield sync_row(f"{COPIES:,} of AvgBandit, all ending or restarting", steps=10, horizon=1)
    own, other = fastest(native, sync, repeats=2)
    yield Row(f"Making {COPIES:,} copies", "copy", own / COPIES, "SyncVectorEnv", other / COPIES)
    both = native(), sync()
    for seed, case in [(0, "Reset with a seed"), (None, "Reset with no seed")]:
        own, other = fastest(*(functools.partial(envs.reset, seed=seed) for envs in both))
        yield Row(
            f"{case}, {COPIES:,} copies", "copy", own / COPIES, "SyncVectorEnv", other / COPIES
        )
