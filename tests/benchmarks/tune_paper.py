"""Fit the power laws behind `paper`'s defaults, by coordinate descent from the present ones.

    python tests/benchmarks/tune_paper.py [SETTING ...]

The loss is the mean over random cells of regret a round, floored at 0 and weighted by T^(1/4). A
cell draws T from 10^3 to 10^6, A from 3 to 30, K from 2 to 10, tau from 0.25 to 4, and a schedule
or a game.
"""

import sys

import numpy as np

import rankfb_agents
from rankfb_agents.paper.parameters import PRACTICAL_LAWS, practical_parameters
from rankfb_envs import play, registry

SCHEDULES = ["walk", "walk", "walk", "noisy", "switch", "adversary"]
GAMES = ["random", "random", "zero-sum"]


def draw_cells(name, count):
    rng = np.random.default_rng(2027)
    for index in range(count):
        kind, kinds = ("game", GAMES) if name.startswith("Game") else ("schedule", SCHEDULES)
        yield registry.make(
            f"RankFB-{name}-v0",
            horizon=int(10 ** (3 + 3 * (index / count) ** 2)),
            n_actions=round(3 * 10 ** rng.random()),
            k=int(rng.choice([2, 3, 5, 10])),
            tau=4 ** rng.uniform(-1, 1),
            **{kind: kinds[index % len(kinds)]},
        )


def loss(cells, laws):
    def agent(setting, seed):
        parameters = practical_parameters(setting, laws)
        return rankfb_agents.make("paper", setting, seed, parameters=parameters)

    costs = []
    for seed, env in enumerate(cells, 10_000):
        if hasattr(env, "settings"):
            agents = {p: agent(s, 2 * seed + i) for i, (p, s) in enumerate(env.settings.items())}
            horizon, regret = env.max_cycles, play(env, agents, seed).cce_gap
        else:
            horizon = env.setting.horizon
            regret = max(play(env, agent(env.setting, seed), seed).regret, 0) / horizon
        costs.append(regret * horizon**0.25)
    return np.log(np.mean(costs))


def nudged(law, field, size):
    if field == "factor":
        return law._replace(factor=float(f"{law.factor * 2**size:.2g}"))
    step = 0.1 if field == "horizon" else 0.4
    return law._replace(**{field: round(getattr(law, field) + step * size, 2)})


def fit(name):
    cells = list(draw_cells(name, 40 if name.startswith("Game") else 60))
    key = cells[0].averaged, cells[0].bandit, name.startswith("Game")
    laws = PRACTICAL_LAWS[key]
    best = loss(cells, laws)
    shape = ["horizon", "actions", "tau", *["k"] * cells[0].bandit]
    for fields, size in [(["factor"], 1), (shape, 1), (["factor", "horizon"], 0.5)]:
        for field, parameter in [(field, parameter) for field in fields for parameter in laws]:
            for direction in (size, -size):
                before = best
                while True:
                    trial = laws | {parameter: nudged(laws[parameter], field, direction)}
                    if (tried := loss(cells, trial)) > best - 0.02:
                        break
                    laws, best = trial, tried
                if best < before:
                    break
    print(f"{key}: {laws},  # {np.exp(best):.4f}", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or [game + own for game in ("", "Game") for own in registry.SETTINGS]:
        fit(name)
