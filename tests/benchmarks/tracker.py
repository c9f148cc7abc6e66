"""A round of `tracker` beside `paper`'s, and among many actions, environment included."""

import functools

import rankfb_agents
from benchmarks.timing import Row, fastest, show
from rankfb_envs import play, registry

SIZES = [(10, 300_000), (100, 50_000), (1_000, 5_000), (10_000, 1_000)]  # actions, rounds
LONG = 300_000


def episode(env, name):
    play(env, rankfb_agents.make(name, env.setting, seed=0))


def rows():
    for n_actions, horizon in SIZES:
        for setting in registry.SETTINGS if n_actions == 10 else ("InstFull",):
            env = registry.make(f"RankFB-{setting}-v0", n_actions=n_actions, horizon=horizon)
            jobs = [functools.partial(episode, env, name) for name in ("tracker", "paper")]
            ours, theirs = (seconds / horizon for seconds in fastest(*jobs, repeats=3))
            yield Row(f"tracker, {setting}, A = {n_actions:,}", "round", ours, "paper", theirs)
    for setting in ("InstBandit", "AvgBandit"):
        make = functools.partial(registry.make, f"RankFB-{setting}-v0", schedule="stationary")
        envs = [make(n_actions=n_actions, horizon=LONG) for n_actions in (10_000, 10)]
        jobs = [functools.partial(episode, env, "tracker") for env in envs]
        many, few = (seconds / LONG for seconds in fastest(*jobs, repeats=3))
        yield Row(f"tracker, {setting}, steady, A = 10,000", "round", many, "A = 10", few)


if __name__ == "__main__":
    show(rows())
