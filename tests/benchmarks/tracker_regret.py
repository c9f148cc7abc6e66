"""The figures of docs/tracker.md, on seeds that the constants were not chosen on.

python tests/benchmarks/tracker_regret.py [scores] [contexts] [routing] [games] [long]
"""

import sys
import tomllib
from importlib import resources

import numpy as np

import rankfb_agents
from rankfb_envs import play, registry

FIRST_SEED = 40_000


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + count)


def results(env, count, name, **options):
    for seed in seeds(count):
        yield play(env, rankfb_agents.make(name, env.setting, seed, **options), seed)


def mean(values):
    values = np.array(list(values))
    return f"{values.mean():.4f} ± {values.std(ddof=1) / len(values) ** 0.5:.4f}"


def scores():
    """Regret a round among MMLU-Pro's models."""
    for setting in ("InstBandit", "AvgBandit"):
        for tau in (0.5, 1):
            sizes = {"k": 3, "tau": tau, "horizon": 50_000}
            env = registry.make(f"RankFB-{setting}-v0", schedule="mmlu-pro", **sizes)
            for name in ("tracker", "thompson"):
                print(setting, tau, name, mean(r.regret / 50_000 for r in results(env, 100, name)))


def contexts():
    """Dynamic regret a round on `linear`."""
    env = registry.make("RankFB-Contextual-v0", horizon=20_000)
    for name, options in [("tracker", {}), ("colstim", {"width": 4, "step": 8}), ("uniform", {})]:
        print(name, mean(r.dynamic_regret / 20_000 for r in results(env, 30, name, **options)))


def routing():
    """Accuracy among models of at most 9B parameters, when each question's subject is shown."""
    suite = resources.files("rankfb_envs.bench") / "suites" / "contextual.toml"
    (task,) = (task for task in tomllib.loads(suite.read_text())["task"] if "9B" in task["name"])
    for horizon in (20_000, 500_000):
        env = registry.make(task["env"], schedule=task["options"]["schedule"], horizon=horizon)
        for name in ("tracker", "colstim", "thompson", "elo", "paper"):
            gains = (env.episode.seat.ledger.totals[-1] for _ in results(env, 8, name))
            print(name, horizon, mean((1 + gain / horizon) / 2 for gain in gains), flush=True)


def gaps(horizon, count):
    env = registry.make("RankFB-GameAvgBandit-v0", horizon=horizon)
    for seed in seeds(count):
        agents = {p: rankfb_agents.make("tracker", own, seed) for p, own in env.settings.items()}
        yield play(env, agents, seed).cce_gap


def games():
    """The gap of self-play in random games."""
    found = list(gaps(10**6, 80))
    print(f"gap {mean(found)}, worst {max(found):.3f}, first eight {mean(found[:8])}")


def long():
    print("gap of the first eight at 10^7", mean(gaps(10**7, 8)))


if __name__ == "__main__":
    for section in (scores, contexts, routing, games, long):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
