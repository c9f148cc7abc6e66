# %% [markdown]
# # Lab 4: Equilibria from rankings
#
# Two players repeat a game. Neither sees a payoff, or what the other plays: each sees only a noisy
# ranking of its own actions. Can they still reach an equilibrium?
#
# **Goals.** By the end you can
#
# - see a repeated game as one online learning problem for each player;
# - compute the gap to a coarse correlated equilibrium (CCE), and relate it to regret;
# - say what converges, and what does not, when the players learn from rankings.
#
# This lab builds on Lab 2. Run the cells in order, and fill in each blank until its check passes.

# %% tags=["setup"]
import matplotlib.pyplot as plt
import numpy as np
import pettingzoo

import rankfb_agents
from rankfb_envs import games, play
from rankfb_envs.labs.checks import lab4 as check

plt.rcParams.update({"figure.figsize": (7, 3.5), "figure.constrained_layout.use": True})

# %% [markdown]
# ## Shapley's game
#
# This is rock-paper-scissors in which a win pays 1, and a draw or a loss pays 0. `payoffs[p, i, j]`
# is what player `p` gets when player 0 plays row `i` and player 1 plays column `j`.

# %%
NAMES = ["rock", "paper", "scissors"]
payoffs = games.resolve("shapley").payoffs
print(payoffs)

# %% [markdown]
# ## Exercise 1: each player's hidden utilities
#
# The players choose strategies $x$ and $y$. A player's utility for one of its actions is that
# action's expected payoff against the *other* player's strategy. That vector is what gets ranked.


# %% tags=["exercise"]
def utility_vectors(payoffs, x, y):
    """Player 0's utility for each row, and player 1's for each column."""
    # BEGIN SOLUTION
    return payoffs[0] @ y, x @ payoffs[1]
    # END SOLUTION


# %% tags=["check"]
check.utility_vectors(utility_vectors)

# %% [markdown]
# So each player faces Lab 2's problem, with the other player as the seasons. Let both run
# Algorithm 2. The environment follows PettingZoo's parallel interface, where actions and rankings
# are dictionaries with an entry for each player.

# %%
HORIZON = 6000
env = pettingzoo.make(
    "parallel", "RankFB-GameInstFull-v0", game="shapley", tau=0.5, max_cycles=HORIZON
)
options = {"window": 20, "eta": 0.01, "oracle": "pgd", "clip": 2}
agents = {
    player: rankfb_agents.make("paper", env.unwrapped.settings[player], seed, **options)
    for seed, player in enumerate(env.possible_agents)
}
xs, ys = np.zeros((2, HORIZON, 3))
env.reset(seed=0)
for t in range(HORIZON):
    strategies = {player: agent.act() for player, agent in agents.items()}
    rankings, *_, infos = env.step(strategies)
    for player, agent in agents.items():
        agent.observe(rankings[player])
    xs[t], ys[t] = strategies["player_0"], strategies["player_1"]

utilities = np.array([utility_vectors(payoffs, x, y)[0] for x, y in zip(xs, ys, strict=True)])
figure, (top, bottom) = plt.subplots(2, figsize=(8, 4.5), sharex=True)
top.plot(utilities)
top.set_ylabel("player 0's utilities")
bottom.plot(xs, label=NAMES)
bottom.set(xlabel="round", ylabel="player 0's strategy")
figure.legend(loc="outside upper center", ncols=3)
plt.show()

# %% [markdown]
# The strategies do not settle. The players start at the only Nash equilibrium, which is uniform
# play, and leave it to chase each other in a cycle. What can converge is their *average* play.
#
# ## Exercise 2: the average joint strategy
#
# In round $t$ the pair of actions $(i, j)$ has probability $x_t(i)\, y_t(j)$. Average that table
# over the rounds.


# %% tags=["exercise"]
def average_joint(xs, ys):
    """A table indexed [row, column]. `xs` and `ys` hold one strategy for each round."""
    # BEGIN SOLUTION
    return xs.T @ ys / len(xs)
    # END SOLUTION


# %% tags=["check"]
check.average_joint(average_joint)

# %%
joint = average_joint(xs, ys)
tables = {
    "average of the products": joint,
    "product of the averages": np.outer(xs.mean(0), ys.mean(0)),
}
figure, panels = plt.subplots(1, 2, figsize=(8, 3.5))
for panel, (title, table) in zip(panels, tables.items(), strict=True):
    panel.imshow(table, vmin=0, vmax=0.35, cmap="Blues")
    for (row, column), share in np.ndenumerate(table):
        panel.text(column, row, f"{share:.2f}", ha="center", va="center")
    panel.set(title=title, xlabel="player 1", ylabel="player 0")
    panel.set_xticks(range(3), NAMES)
    panel.set_yticks(range(3), NAMES)
plt.show()
print("Mean payoffs:", (payoffs * joint).sum(axis=(1, 2)).round(2), "against 0.33 each at Nash")

# %% [markdown]
# Each player alone looks nearly uniform, but together they seldom draw. Their shared history has
# *correlated* them, and on average they earn more than at the Nash equilibrium.
#
# ## Exercise 3: the gap to a CCE
#
# Picture a mediator who draws a pair of actions from the joint table. A player may follow the
# mediator, or commit beforehand to one fixed action while the other still follows. The **CCE gap**
# is the most that any player can gain by committing, or 0 if nobody can gain (Definition B.1).
#
# *Hint:* a fixed action meets the other player's marginal, so Exercise 1 does half of the work.


# %% tags=["exercise"]
def cce_gap(payoffs, joint):
    # BEGIN SOLUTION
    fixed = utility_vectors(payoffs, joint.sum(axis=1), joint.sum(axis=0))
    return max(0, *(fixed[p].max() - (payoffs[p] * joint).sum() for p in range(2)))
    # END SOLUTION


# %% tags=["check"]
check.cce_gap(cce_gap)

# %% [markdown]
# What a player gains by committing is its regret, divided by the number of rounds. So the gap is
# the largest regret per round, floored at 0, and **no regret means equilibrium**. Compare your gap
# with the regret that the environment has kept, here and in a random game.

# %%
print("Shapley's game")
print("  your gap:", round(cce_gap(payoffs, joint), 5))
print("  regrets per round:", [round(info["regret"] / HORIZON, 5) for info in infos.values()])


def self_play(env, name, seed, **options):
    """Every player runs its own copy of the agent `name`."""
    agents = {
        player: rankfb_agents.make(name, setting, 2 * seed + index, **options)
        for index, (player, setting) in enumerate(env.unwrapped.settings.items())
    }
    return play(env, agents, seed)


env = pettingzoo.make("parallel", "RankFB-GameInstFull-v0", game="random", max_cycles=200)
result = self_play(env, "paper", seed=0)
print("A random game, after 200 rounds")
print("  your gap:", round(cce_gap(env.unwrapped.payoffs, result.joint_strategy), 5))
print("  regrets per round:", [round(regret / 200, 5) for regret in result.regret.values()])

# %% [markdown]
# ## Four kinds of feedback
#
# Rankings may follow this round's utilities (Inst) or their average so far (Avg). They may cover
# all the actions (Full) or only those proposed (Bandit). Here is the paper's agent in each, on
# random games of ten actions each.


# %%
def plot_gap(label, kind, name, **options):
    env = pettingzoo.make("parallel", f"RankFB-Game{kind}-v0", tau=1.0, k=5, max_cycles=50_000)
    results = [self_play(env, name, seed, **options) for seed in range(16)]
    gaps = np.mean([result.cce_gap_curve for result in results], axis=0)
    plt.semilogx(results[0].rounds, gaps, label=label)


TUNED = {
    "InstFull": {"window": 80, "eta": 0.004},
    "AvgFull": {"window": 1500, "eta": 0.0016},
    "InstBandit": {"window": 1500, "eta": 0.0016, "gamma": 0.2},
    "AvgBandit": {"window": 50_000, "eta": 0.00005, "gamma": 0.1, "block": 5},
}
for kind, options in TUNED.items():
    plot_gap(kind, kind, "paper", **options)
plot_gap("uniform play", "InstFull", "uniform")
plt.gca().set(xlabel="round", ylabel="CCE gap, mean of 16 games", xlim=100, ylim=0)
plt.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# All four end below uniform play, and full rankings end lower than their bandit counterparts. A
# bandit learner sees less, and its exploration is itself a departure from equilibrium. AvgBandit is
# still far from one: the paper's own experiments run for ten million rounds.
#
# ## Exercise 4: design an equilibrium
#
# In *chicken*, each driver swerves or dares:
#
# | | swerve | dare |
# |---|---|---|
# | **swerve** | 6, 6 | 2, 7 |
# | **dare** | 7, 2 | 0, 0 |
#
# No Nash equilibrium pays the two more than $9\frac13$ together. Design a traffic light: a joint
# strategy, as a 2 by 2 table, that is a CCE and pays them **at least 10** together.

# %% tags=["exercise"]
light = [[1 / 2, 1 / 4], [1 / 4, 0]]  # SOLUTION

# %% tags=["check"]
check.traffic_light(light)

# %% [markdown]
# Do learners find your equilibrium?

# %%
env = pettingzoo.make("parallel", "RankFB-GameInstFull-v0", game="chicken", max_cycles=20_000)
chicken = games.resolve("chicken").payoffs
joints = [self_play(env, "paper", seed, window=60, eta=0.007).joint_strategy for seed in range(20)]
learned = np.array([(chicken * joint).sum(axis=(1, 2)) for joint in joints])
plt.figure(figsize=(6, 4))
plt.plot([2, 14 / 3, 7], [7, 14 / 3, 2], "s", color="lightgray", markersize=14, label="Nash")
plt.plot(*learned.T, ".", label="learners, 20 seeds")
plt.plot(*(chicken * light).sum(axis=(1, 2)), "*", markersize=14, label="your light")
plt.gca().set(xlabel="player 0's payoff", ylabel="player 1's payoff")
plt.legend()
plt.show()

# %% [markdown]
# They do not. Mostly one of them learns to dare, and the other to swerve. No regret promises *some*
# CCE, not a good or a fair one.
#
# ## To discuss
#
# 1. Lab 3 showed that fast-changing utilities defeat every learner. Why is the opponent here not
#    such an adversary? What does that ask of $\eta$ and the window?
# 2. Replace `"shapley"` with `"rock-paper-scissors"` in both cells, so that a loss pays -1. Compare
#    windows of 20 and 1000. What happens to the cycle, and to the gap?

# %% [markdown] tags=["solution"]
# **Answers.**
#
# 1. A player's utilities move only as fast as the other's strategy, by the order of $\eta$ in a
#    round. With $\eta$ shrinking in $T$ the variation is sublinear (Assumption 7.1). The opponent
#    should also move little within one window, so $\eta m$ should be small.
# 2. With the long window each player answers what the other did hundreds of rounds ago. The cycle
#    slows down, the strategies rest on single actions, and the gap is several times larger.
