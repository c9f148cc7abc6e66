# %% [markdown]
# # Lab 3: Three ways to defeat any learner
#
# With numeric feedback, simple algorithms have sublinear regret on *every* sequence of utilities.
# With rankings, no algorithm does. Write your best agent, and watch it lose three times.
#
# **Goals.** By the end you can
#
# - explain the constructions behind Theorems 4.1, 4.3 and 4.4;
# - turn "these two worlds look the same" into a lower bound on regret;
# - name the assumption that each construction breaks.
#
# This lab builds on Labs 1 and 2. There are two actions throughout: a (id 0) and b (id 1).

# %% tags=["setup"]
from functools import partial

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import expit as sig

import rankfb_agents
from rankfb_envs import play
from rankfb_envs.labs.checks import lab3 as check

plt.rcParams.update({"figure.figsize": (7, 3.5), "figure.constrained_layout.use": True})

# %% [markdown]
# ## Exercise 1: your agent
#
# Any design will do, if it learns which of two fixed utilities is better. You might keep a fading
# average of who came first, and lean towards that action. It will meet $\tau = 0$, where Lab
# 2's estimate is $0 \times \infty$, so do not multiply or divide by `setting.tau`. If it draws
# random numbers, use `np.random.default_rng(seed)`.


# %% tags=["exercise"]
class MyAgent:
    def __init__(self, setting, seed):
        # BEGIN SOLUTION
        self.lead = 0.0  # a fading average of +1 when a is first, and -1 when b is
        # END SOLUTION

    def act(self):
        """The probabilities of a and b."""
        # BEGIN SOLUTION
        chance = 0.05 + 0.9 * sig(6 * self.lead)  # never quite give up on either
        return [chance, 1 - chance]
        # END SOLUTION

    def observe(self, ranking):
        """`ranking` is [0, 1] if a came first, and [1, 0] if b did."""
        # BEGIN SOLUTION
        self.lead += 0.05 * ((1 if ranking[0] == 0 else -1) - self.lead)
        # END SOLUTION


# %% tags=["check"]
check.agent(MyAgent)

# %% [markdown]
# It will have company: the paper's agent, a greedy one, and one that never learns.

# %%
AGENTS = {
    "yours": MyAgent,
    "paper": partial(rankfb_agents.make, "paper"),
    "follow-the-leader": partial(rankfb_agents.make, "follow-the-leader"),
    "uniform": partial(rankfb_agents.make, "uniform"),
}


def runs(agent, env_id, seeds, **options):
    """The result of one episode for each seed."""
    env = gym.make(env_id, **options)
    return [play(env, agent(env.unwrapped.setting, seed), seed) for seed in range(seeds)]


# %% [markdown]
# ## Theorem 4.1: two worlds with the same rankings
#
# Rankings follow each round's utilities, at $\tau = 0.1$. Action b always has utility 0. Action a's
# utility is drawn afresh in each round:
#
# | Instance | Low value | High value | Chance of the low value |
# |---|---|---|---|
# | 1 | -0.5 | 0.15 | 4/13 |
# | 2 | -0.02 | 0.1 | yours to choose |
#
# ### Exercise 2
#
# With utility $u$, action a comes first with probability `sig(u / tau)`. Be the adversary: choose
# the chance of the low value so that, overall, a comes first with probability `win_rate`.


# %% tags=["exercise"]
def mixing(win_rate, low, high, tau):
    """The chance of the low value."""
    # BEGIN SOLUTION
    return (sig(high / tau) - win_rate) / (sig(high / tau) - sig(low / tau))
    # END SOLUTION


# %% tags=["check"]
check.mixing(mixing)

# %%
win_rate = 4 / 13 * sig(-0.5 / 0.1) + 9 / 13 * sig(0.15 / 0.1)
chance = mixing(win_rate, -0.02, 0.1, 0.1)
mean_1, mean_2 = 4 / 13 * -0.5 + 9 / 13 * 0.15, chance * -0.02 + (1 - chance) * 0.1
print(f"In both instances a comes first with probability {win_rate:.3f}.")
print(f"Its mean utility is {mean_1:+.3f} in instance 1, and {mean_2:+.3f} in instance 2.")

# %% [markdown]
# The rankings have the same law, but the best actions are opposite. So any agent plays a for the
# same expected share $x$ of the time in both. Its regret per round is $x \cdot \text{gap}_1$ in
# instance 1, and $(1 - x) \cdot \text{gap}_2$ in instance 2, where the gaps are the sizes of those
# two means.
#
# ### Exercise 3
#
# How small can the *larger* of the two regrets be?


# %% tags=["exercise"]
def regret_floor(gap_1, gap_2):
    """The least, over x in [0, 1], of the larger regret per round."""
    # BEGIN SOLUTION
    return gap_1 * gap_2 / (gap_1 + gap_2)
    # END SOLUTION


# %% tags=["check"]
check.regret_floor(regret_floor)

# %%
plt.plot([0, -mean_1], [mean_2, 0], color="gray", label="every x from 0 to 1")
floor = regret_floor(-mean_1, mean_2)
plt.fill_between([0, floor], floor, color="mistyrose", label="both below your floor")
for (name, agent), marker in zip(AGENTS.items(), "o^xs", strict=True):
    point = []
    for instance in [1, 2]:
        results = runs(agent, "RankFB-HardInstFull-v0", 10, instance=instance, horizon=4000)
        point.append(np.mean([result.regret for result in results]) / 4000)
    plt.plot(*point, marker, markersize=8, label=name)
plt.gca().set(xlabel="regret per round, instance 1", ylabel="regret per round, instance 2")
plt.legend()
plt.show()

# %% [markdown]
# Up to sampling noise, every agent is on the line, and none gets inside the square. Cleverness only
# moves an agent along the line. Those that trust the rankings do worse in instance 1 than uniform
# play, because a usually wins there but loses by more when it loses.
#
# ## Theorem 4.3: exact rankings of averages
#
# Now the actions are ranked by their *average* utility so far, at $\tau = 0$. After one round that
# puts a ahead by 0.5, the adversary repeats a block:
#
# 1. Secretly draw $k = 0, 1, 2, \ldots$ with probability $2^{-(k+1)}$.
# 2. Pay 1 to the leader for $2^k - 1$ rounds.
# 3. Pay 1 to the other action for $2^k$ rounds, so that it overtakes in the last of them.
# 4. Pay nothing for one round.
#
# (The paper picks each $k$ to suit the agent. Drawing it at random defeats all agents at once.)
# `reveal=True` lets us look behind the curtain.

# %%
env = gym.make("RankFB-HardAvgFull-v0", horizon=150, reveal=True)
env.reset(seed=1)
steps = [env.step([0.5, 0.5]) for _ in range(150)]
lead = np.cumsum([info["utility"] @ [1, -1] for *_, info in steps])
a_first = np.array([ranking[0] == 0 for ranking, *_ in steps])
rounds = np.arange(1, 151)
plt.plot(rounds, lead, color="lightgray")
plt.plot(rounds[a_first], lead[a_first], ".", label="the ranking says a > b")
plt.plot(rounds[~a_first], lead[~a_first], ".", label="the ranking says b > a")
plt.gca().set(xlabel="round", ylabel="a's total less b's (hidden)")
plt.legend()
plt.show()

# %% [markdown]
# The agent sees only the colour, which is the same on the way out as on the way back.
#
# ### Exercise 4
#
# A block has run for $2^j - 1$ rounds and the ranking has not flipped, which tells you only that
# $k \ge j$. The next $2^j$ payments all go to the leader if $k > j$, and otherwise to the other
# action. What is the chance that they go to the leader?


# %% tags=["exercise"]
def leader_paid(j):
    # BEGIN SOLUTION
    return 2.0 ** -(j + 1) / 2.0**-j  # P(k > j) / P(k >= j)
    # END SOLUTION


# %% tags=["check"]
check.leader_paid(leader_paid)

# %% [markdown]
# So whatever an agent plays, it expects half of each payment. The best action in hindsight gets
# half plus half the final lead, and the rare long blocks make that lead large on average.

# %%
for name, agent in AGENTS.items():
    seeds = 300 if name == "yours" else 2000  # the others are compiled
    results = runs(agent, "RankFB-HardAvgFull-v0", seeds, horizon=200)
    regrets = [result.regret for result in results]
    plt.errorbar(name, np.mean(regrets), 2 * np.std(regrets) / np.sqrt(seeds), fmt="o", capsize=4)
plt.axhline(0.51 * 200 / np.log2(200), color="gray", linestyle="--", label=r"$0.51\,T/\log_2 T$")
plt.gca().set(ylabel="mean regret at T = 200\n(bars: 2 standard errors)")
plt.axis((-0.5, 3.5, 0, 18))
plt.legend(loc="lower right")
plt.show()

# %% [markdown]
# All four have the same expected regret, which is linear in $T$ but for a logarithm. The
# differences that you see are sampling noise.
#
# ## Theorem 4.4: an average that stops listening
#
# Under bandit feedback the agent proposes one action in each round. Both actions are ranked, at
# $\tau = 0$, by their mean utility **over the rounds in which they were proposed** (eq. 3.2).
#
# | Utilities of (a, b) | First quarter | Second quarter | Second half |
# |---|---|---|---|
# | Instance 1 | (0.1, 0) | (0, 0.2) | (0, 1) |
# | Instance 2 | (0.1, 0) | (0, 0.2) | (0.4, 0.2) |
#
# ### Exercise 5
#
# Compute those means. An action that was never proposed has mean 0.


# %% tags=["exercise"]
def empirical_means(proposals, utilities):
    """The two means. Round t had the proposal `proposals[t]` and the pair `utilities[t]`."""
    # BEGIN SOLUTION
    proposed = proposals[:, None] == [0, 1]
    return (proposed * utilities).sum(axis=0) / np.maximum(proposed.sum(axis=0), 1)
    # END SOLUTION


# %% tags=["check"]
check.empirical_means(empirical_means)

# %% [markdown]
# Your agent returns a strategy, so we draw its proposal from that. Here it is in instance 2.


# %%
class Proposing:
    def __init__(self, setting, seed):
        self.agent, self.rng = MyAgent(setting, seed), np.random.default_rng([seed, 1])

    def act(self):
        return [int(self.rng.random() < self.agent.act()[1])]

    def observe(self, ranking):
        self.agent.observe(ranking)


env = gym.make("RankFB-HardAvgBandit-v0", instance=2, horizon=2000, reveal=True)
agent = Proposing(env.unwrapped.setting, seed=0)
proposals, utilities = np.zeros(2000, int), np.zeros((2000, 2))
env.reset(seed=0)
for t in range(2000):
    proposal = agent.act()
    ranking, *_, info = env.step(proposal)
    agent.observe(ranking)
    proposals[t], utilities[t] = proposal[0], info["utility"]

rounds = np.arange(10, 2001, 10)
means = np.array([empirical_means(proposals[:t], utilities[:t]) for t in rounds])
figure, (top, bottom) = plt.subplots(2, figsize=(7, 4.5), sharex=True, height_ratios=[3, 1])
for action, name in enumerate("ab"):
    top.plot(utilities[:, action], ":", color=f"C{action}", label=f"{name}: true utility")
    top.plot(rounds, means[:, action], color=f"C{action}", label=f"{name}: mean that is ranked")
top.set_ylabel("utility")
top.legend()
bottom.plot(rounds, 1 - proposals.reshape(-1, 10).mean(axis=1))
bottom.set(xlabel="round", ylabel="share of a", ylim=(-0.1, 1.1))
plt.show()

# %% [markdown]
# The agent sees only which solid line is higher, and a line moves only while its action is
# proposed. Find the stretch in which your agent's rankings were out of date.
#
# This is a trap with no way out. To do well in the first quarter, an agent must propose a so often
# that its mean becomes hard to move. To do well in instance 1, it must all but drop a in the second
# half. But then a's mean barely moves in instance 2 either, and the agent never learns that a has
# become better. The theorem says that regret is linear at the end of *some* phase of *some*
# instance, so we plot the worst.

# %%
horizons = [250, 1000, 4000, 16_000]
for name, agent in (AGENTS | {"yours": Proposing}).items():
    worst = np.zeros((2, len(horizons)))
    for row, column in np.ndindex(worst.shape):
        horizon = horizons[column]
        results = runs(agent, "RankFB-HardAvgBandit-v0", 4, instance=row + 1, horizon=horizon)
        worst[row, column] = np.mean([result.info["phase_regret"] for result in results])
    plt.loglog(horizons, worst.max(axis=0) / horizons, "o-", label=name)
plt.gca().set(xlabel="horizon, T", ylabel="worst regret / T", ylim=(0.005, 1))
plt.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# Sublinear regret would be a curve that falls for ever. A good agent's may fall at first, and may
# end far below the others, but the theorem says that it cannot go to 0. Does yours level off?
#
# ## To discuss
#
# 1. Lab 2's agent had low regret. Which of its assumptions does Theorem 4.1's instance break?
# 2. Theorems 4.3 and 4.4 need $\tau$ near 0. Why does *more* noise help the learner?
# 3. Change `MyAgent` to beat one of the three, and run the lab again. What did you give up?

# %% [markdown] tags=["solution"]
# **Answers.**
#
# 1. Slow variation (Assumption 4.2). The utilities jump in a constant share of the rounds, so their
#    total variation is linear in $T$, and a window mixes values that are far apart.
# 2. At a fixed $\tau > 0$ the win rate reveals the *size* of the lead, as in Lab 1, so the learner
#    can see it shrink. At $\tau = 0$ it sees only the sign. Theorem 6.2 then needs no limit on
#    variation under full information; under bandit feedback Theorem 6.3 still needs one.
# 3. An agent can suit one instance, for example by always playing b, and then pays in the other.
#    Nothing changes the expected regret in Theorem 4.3's instance.
