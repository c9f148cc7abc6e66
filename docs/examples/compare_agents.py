"""Plot three agents' regret on ten seeds.

python docs/examples/compare_agents.py agents.png
"""

import sys

import gymnasium as gym
from matplotlib.figure import Figure

import rankfb_agents
from rankfb_envs import play
from rankfb_envs.plotting import draw_band

env = gym.make("RankFB-AvgBandit-v0")
figure = Figure(figsize=(7, 2.8), layout="constrained")
axes = figure.subplots()
for name in ("uniform", "paper", "tracker"):
    agents = [rankfb_agents.make(name, env.unwrapped.setting, seed) for seed in range(10)]
    results = [play(env, agent, seed) for seed, agent in enumerate(agents)]
    draw_band(axes, results[0].rounds, [result.regret_curve for result in results], name)
axes.set(title="RankFB-AvgBandit-v0: 10 seeds, 95% bands", xlabel="round", ylabel="regret")
axes.set(xlim=(0, 10_000), ylim=(0, 2500))
axes.legend(frameon=False, loc="upper left")
figure.savefig(sys.argv[1], dpi=110)
