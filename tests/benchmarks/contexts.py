"""A contextual `tracker` round beside Vowpal Wabbit's predict and learn on the same sizes.

Ours includes the environment. Vowpal Wabbit gets its examples as ready text, and a cost for the
action that it chose.
"""

import importlib.util

import gymnasium as gym
import numpy as np

import rankfb_agents
from benchmarks.jobs import episode
from benchmarks.timing import Row, fastest
from rankfb_envs.schedules import Linear

ID, ROUNDS = "RankFB-Contextual-v0", 2000


def stepped(**options):
    env = gym.make(ID, **options)

    def job():
        agent = rankfb_agents.make("tracker", env.setting, 0)
        shown, _ = env.reset(seed=0)
        for _ in range(ROUNDS):
            shown = env.step(agent.act(shown["context"], shown["available"]))[0]
            agent.observe(shown["ranking"])

    return job


def vowpal_wabbit(n_actions, n_features):
    """`--cb_explore` keeps weights for each action over a shared context, as `tracker` does."""
    if not importlib.util.find_spec("vowpalwabbit"):
        return []
    import vowpalwabbit

    rng = np.random.default_rng(0)
    contexts, draws = rng.uniform(-1, 1, (ROUNDS, n_features)), rng.random((ROUNDS, 2)).tolist()
    lines = ["| " + " ".join(f"f{i}:{x:.4f}" for i, x in enumerate(row)) for row in contexts]
    learner = vowpalwabbit.Workspace(f"--cb_explore {n_actions} --quiet")

    def job():
        for line, (draw, cost) in zip(lines, draws, strict=True):
            chances, action = learner.predict(line), int(draw * n_actions)
            learner.learn(f"{action + 1}:{cost:.3f}:{chances[action]:.4f} {line}")

    return [job]


def rows():
    for n_actions, n_features in [(10, 5), (28, 14), (100, 30)]:
        options = {"n_actions": n_actions, "schedule": Linear(n_features)}
        jobs = [episode(ID, "tracker", horizon=10 * ROUNDS, **options), stepped(**options)]
        compiled, by_step, *peer = fastest(*jobs, *vowpal_wabbit(n_actions, n_features))
        case, peer = f"{n_actions} actions, {n_features} features", [own / ROUNDS for own in peer]
        yield Row(case, "round of `play`", compiled / ROUNDS / 10, "Vowpal Wabbit", *peer)
        yield Row(case, "`act`, `step`, `observe`", by_step / ROUNDS, "Vowpal Wabbit", *peer)
