# %% [markdown]
# # Lab 2: Learning while the utilities move
#
# Tastes drift. An estimate from many rankings is out of date, and one from a few is noisy.
#
# **Goals.** By the end you can
#
# - write Algorithm 2: a sliding-window estimate that feeds an ordinary no-regret learner;
# - explain how the window trades noise against lag, and choose its size;
# - say why a learner that sees only what it proposes must explore.
#
# This lab builds on Lab 1. Run the cells in order, and fill in each blank until its check passes.

# %% tags=["setup"]
from collections import deque

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import logit

import rankfb_agents
from rankfb_envs import play
from rankfb_envs.labs.checks import lab2 as check

plt.rcParams.update({"figure.figsize": (7, 3.5), "figure.constrained_layout.use": True})

# %% [markdown]
# ## A world with seasons
#
# Actions 0 and 1 take turns to be best. Action 2 stays at 0, so the differences that Algorithm 1
# estimates are the utilities themselves. The temperature is 1 throughout.

# %%
HORIZON = 4000


def seasons(period):
    """A table of utilities, with a row for each round."""
    wave = 0.8 * np.sin(2 * np.pi * np.arange(HORIZON) / period)
    return np.column_stack([wave, -wave, np.zeros(HORIZON)])


plt.plot(seasons(2000), label=["action 0", "action 1", "action 2"])
plt.gca().set(xlabel="round", ylabel="hidden utility")
plt.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# ## Exercise 1: a sliding window
#
# Run Algorithm 1 on the last `size` rankings only, or on all of them while there are fewer. Do not
# recount the window in every round: add the new ranking's wins, and take off those of the ranking
# that leaves.


# %% tags=["exercise"]
def wins(ranking):
    """1 for each action that is ahead of the last action, and 0 for the rest."""
    places = np.argsort(ranking)
    return (places < places[-1]).astype(int)


class Window:
    def __init__(self, n_actions, size):
        self.size = size
        self.held = deque()  # the rankings in the window: use append and popleft
        self.counts = np.zeros(n_actions)  # their summed wins

    def add(self, ranking):
        """Take in a ranking, and drop the oldest if there are now too many."""
        # BEGIN SOLUTION
        self.held.append(ranking)
        self.counts += wins(ranking)
        if len(self.held) > self.size:
            self.counts -= wins(self.held.popleft())
        # END SOLUTION

    def win_rates(self):
        """Each action's share of wins among the rankings held."""
        # BEGIN SOLUTION
        return self.counts / len(self.held)
        # END SOLUTION

    def estimate(self, tau):
        """Algorithm 1, as in Lab 1."""
        differences = (tau * logit(self.win_rates())).clip(-2, 2)
        differences[-1] = 0
        return differences


# %% tags=["check"]
check.window(Window)


# %%
def draw_rankings(utilities):
    env = gym.make("RankFB-InstFull-v0", schedule=utilities, tau=1.0)
    env.reset(seed=0)
    return [env.step(np.ones(3) / 3)[0] for _ in utilities]


def track(rankings, size):
    """The estimate after each round."""
    window, estimates = Window(3, size), []
    for ranking in rankings:
        window.add(ranking)
        estimates.append(window.estimate(1.0))
    return np.array(estimates)


rankings = draw_rankings(seasons(2000))
figure, panels = plt.subplots(1, 3, figsize=(10, 3), sharey=True)
for panel, size in zip(panels, [10, 150, 1000], strict=True):
    panel.plot(track(rankings, size)[:, 0], linewidth=0.8, label="estimate")
    panel.plot(seasons(2000)[:, 0], color="black", label="truth")
    panel.set(title=f"window of {size}", xlabel="round")
panels[0].set_ylabel("utility of action 0")
panels[-1].legend()
plt.show()

# %% [markdown]
# The short window is all noise. The long one is smooth, but flattened and about half a window late.
#
# ## Exercise 2: balance noise against lag
#
# Theorem 5.1 bounds the error of a window of $m$ rankings by a sum of the form
#
# $$\frac{\text{noise}}{\sqrt{m}} + \text{drift} \cdot m,$$
#
# where *drift* is how far the utilities move in a round. Find the $m$ that minimises it.


# %% tags=["exercise"]
def best_window(noise, drift):
    """The minimiser, as a real number: do not round it."""
    # BEGIN SOLUTION
    return (noise / (2 * drift)) ** (2 / 3)
    # END SOLUTION


# %% tags=["check"]
check.best_window(best_window)

# %% [markdown]
# Let us test it. At $\tau = 1$ the noise is about 2, and a window's average lags by half its
# length, so we pass half the movement in a round as the drift.

# %%
sizes = [5, 10, 20, 40, 80, 160, 320, 640, 1280]
for period in [500, 4000]:
    utilities = seasons(period)
    rankings = draw_rankings(utilities)
    errors = [abs(track(rankings, size) - utilities)[:, :2].mean() for size in sizes]
    (curve,) = plt.semilogx(sizes, errors, "o-", label=f"period {period}")
    movement = abs(np.diff(utilities[:, 0])).mean()
    plt.axvline(best_window(2, movement / 2), color=curve.get_color(), linestyle="--")
plt.gca().set(xlabel="window (dashed: your best_window)", ylabel="mean error", ylim=0)
plt.legend()
plt.show()

# %% [markdown]
# Each curve has a valley, and your formula lands in it. On the left the curves nearly agree, as
# noise does not depend on drift. The slower world allows a longer window, and so a lower error.
# (The faster world's error stops rising once the window spans most of a period.)
#
# ## Exercise 3: Algorithm 2
#
# An agent is any object with `act()` and `observe(ranking)`. Algorithm 2 starts from the uniform
# strategy $\pi$. After each ranking it updates the window, and hands the estimate $\tilde u$ to a
# learner for numeric utilities, as if it were the truth. We use projected gradient ascent:
#
# $$\pi \leftarrow \mathrm{project}(\pi + \eta\, \tilde u).$$
#
# `setting` holds what a learner may know, such as `setting.n_actions` and `setting.tau`.


# %% tags=["exercise"]
def project(point):
    """The probability vector that is nearest to `point`."""
    thresholds = (np.sort(point)[::-1].cumsum() - 1) / np.arange(1, len(point) + 1)
    return np.maximum(point - thresholds.max(), 0)


class Algorithm2:
    def __init__(self, setting, window, eta):
        # BEGIN SOLUTION
        self.tau, self.eta = setting.tau, eta
        self.window = Window(setting.n_actions, window)
        self.strategy = np.full(setting.n_actions, 1 / setting.n_actions)
        # END SOLUTION

    def act(self):
        """This round's strategy: a probability for each action."""
        # BEGIN SOLUTION
        return self.strategy
        # END SOLUTION

    def observe(self, ranking):
        # BEGIN SOLUTION
        self.window.add(ranking)
        self.strategy = project(self.strategy + self.eta * self.window.estimate(self.tau))
        # END SOLUTION


# %% tags=["check"]
check.algorithm_2(Algorithm2)

# %% [markdown]
# *Regret* is the total utility of the best **fixed** action, less your own. `play` runs an episode
# and records it.

# %%
env = gym.make("RankFB-InstFull-v0", schedule=seasons(2000), tau=1.0)
setting = env.unwrapped.setting
for size in [150, 1000]:
    result = play(env, Algorithm2(setting, window=size, eta=0.1), seed=0)
    plt.plot(result.rounds, result.regret_curve, label=f"your agent, window of {size}")
result = play(env, rankfb_agents.make("uniform", setting, seed=0), seed=0)
plt.plot(result.rounds, result.regret_curve, color="gray", label="uniform play")
plt.gca().set(xlabel="round", ylabel="regret")
plt.legend()
plt.show()

# %% [markdown]
# Regret can be negative: no fixed action earns anything over a whole period, so an agent that
# follows the seasons beats them all. With the long window it switches so late that it ends about
# where uniform play does.
#
# The check showed that your agent moves exactly as the library's `paper` agent does. That one is
# compiled, so we use it to try many windows and seeds.

# %%
sizes = [1, 3, 10, 30, 100, 300, 1000]
for eta in [0.02, 1.0]:
    regrets = np.zeros((10, len(sizes)))
    for seed, column in np.ndindex(regrets.shape):
        options = {"window": sizes[column], "eta": eta, "oracle": "pgd", "clip": 2}
        agent = rankfb_agents.make("paper", setting, seed, **options)
        regrets[seed, column] = play(env, agent, seed).regret
    plt.semilogx(sizes, regrets.mean(axis=0), "o-", label=f"eta = {eta}")
plt.gca().set(xlabel="window", ylabel="regret, mean of 10 seeds")
plt.legend()
plt.show()

# %% [markdown]
# Lag hurts at both learning rates. Noise hurts the bold learner, but hardly the cautious one.
#
# ## Exercise 4: bandit feedback
#
# Now the agent proposes $K$ actions, earns their mean utility, and sees **only those** ranked.
# Algorithm 2 draws each of the $K$ independently from
# $(1 - \gamma)\,\pi + \gamma \cdot \text{uniform}$.


# %% tags=["exercise"]
def propose(strategy, gamma, k, rng):
    """An array of `k` action ids. Draw them with `rng.choice`."""
    # BEGIN SOLUTION
    mixture = (1 - gamma) * strategy + gamma / len(strategy)
    return rng.choice(len(strategy), size=k, p=mixture)
    # END SOLUTION


# %% tags=["check"]
check.propose(propose)

# %% [markdown]
# Your `Window` expects full rankings, so the library's agent does the learning here, while you do
# the proposing.


# %%
def bandit_regret(gamma, seed):
    env = gym.make("RankFB-InstBandit-v0", schedule=seasons(2000), k=3, tau=1.0)
    options = {"window": 100, "eta": 0.05, "oracle": "pgd", "clip": 2}
    learner = rankfb_agents.make("paper", env.unwrapped.setting, seed, **options)
    rng = np.random.default_rng(seed)
    env.reset(seed=seed)
    for _ in range(HORIZON):
        ranking, *_, info = env.step(propose(learner.strategy, gamma, 3, rng))
        learner.observe(ranking)
    return info["regret"]


gammas = [0, 0.1, 0.3, 0.6, 1]
regrets = np.array([[bandit_regret(gamma, seed) for gamma in gammas] for seed in range(3)])
plt.plot(gammas, regrets.T, ".", color="gray")
plt.plot(gammas, regrets.mean(axis=0), "o-")
plt.gca().set(xlabel="exploration, gamma", ylabel="regret (gray: single seeds)")
plt.show()

# %% [markdown]
# Never exploring is about as bad as playing uniformly, which is $\gamma = 1$. A little is best.
#
# ## To discuss
#
# 1. Why does a window of one ranking work so well when $\eta$ is small?
# 2. What exactly goes wrong at $\gamma = 0$? Think about what is left in the window.
# 3. Suppose that the utilities move a total distance $P$ in $T$ rounds. Use Exercise 2 to show that
#    the summed error is of order $P^{1/3} T^{2/3}$, as in Theorem 5.2.

# %% [markdown] tags=["solution"]
# **Answers.**
#
# 1. Small steps add up many estimates, so the learner is a second averaging window. One ranking's
#    estimate is biased, but its mean rises with the utility, which is enough here. It is not enough
#    in general: Lab 3 has utilities whose win rates point the wrong way.
# 2. The strategy reaches one action, so only that action is proposed. Once the older rankings have
#    left the window, no action meets the last one, every estimate is 0 and the strategy is stuck.
# 3. The drift is $P/T$, so $m$ is of order $(T/P)^{2/3}$. Both terms are then of order
#    $(P/T)^{1/3}$ in each of the $T$ rounds.
