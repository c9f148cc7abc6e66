# %% [markdown]
# # Lab 1: What a ranking says about utilities
#
# A diner will tell you which dish they liked best, but not "0.73". How much of the hidden numbers
# can you get back from rankings alone?
#
# **Goals.** By the end you can
#
# - compute the probability of a ranking under the Plackett-Luce model;
# - say what rankings can never reveal;
# - write Algorithm 1 of Liu et al.,
#   [Online Learning and Equilibrium Computation with Ranking Feedback](https://arxiv.org/abs/2603.19221),
#   and say how its error depends on the number of rankings and on the temperature.
#
# Run the cells in order. Each exercise has a blank to fill in, and then a check that says what is
# wrong. The first use of an environment compiles it, which takes a few seconds.

# %% tags=["setup"]
import itertools

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

from rankfb_envs.labs.checks import lab1 as check

plt.rcParams.update({"figure.figsize": (7, 3.5), "figure.constrained_layout.use": True})

# %% [markdown]
# ## Rankings from an environment
#
# Four actions have fixed, hidden utilities. In each round the environment returns a ranking: the
# actions' ids, **best first**. In this environment what we play has no effect on the ranking.

# %%
UTILITY = np.array([0.7, 0.2, -0.7, -0.2])


def draw_rankings(count, tau, seed=0):
    """An array with one ranking in each of its `count` rows."""
    env = gym.make("RankFB-InstFull-v0", schedule=UTILITY, tau=tau, horizon=count)
    env.reset(seed=seed)
    uniform = np.full(4, 0.25)
    return np.array([env.step(uniform)[0] for _ in range(count)])


draw_rankings(5, tau=1.0)

# %% [markdown]
# The true order is 0, 1, 3, 2, but the rankings are noisy. The *temperature* $\tau$ sets how noisy.

# %%
figure, panels = plt.subplots(1, 3, figsize=(9, 3), sharey=True)
for panel, tau in zip(panels, [0.1, 1.0, 10.0], strict=True):
    rankings = draw_rankings(2000, tau)
    shares = [(rankings == action).mean(axis=0) for action in range(4)]
    image = panel.imshow(shares, vmin=0, vmax=1, cmap="Blues")
    panel.set(title=f"tau = {tau}", xlabel="place", yticks=range(4))
    panel.set_xticks(range(4), ["1st", "2nd", "3rd", "4th"])
panels[0].set_ylabel("action")
figure.colorbar(image, ax=panels, label="share of rankings")
plt.show()

# %% [markdown]
# Cold rankings are almost always the true order. Hot ones are almost uniform shuffles.
#
# ## Exercise 1: the Plackett-Luce model
#
# Give action $a$ the weight $w_a = e^{u_a/\tau}$. Draw first place in proportion to the weights,
# then second place from the actions that are left, and so on. So a ranking $\sigma$ has probability
#
# $$P(\sigma) = \prod_{k} \frac{w_{\sigma(k)}}{\sum_{j \ge k} w_{\sigma(j)}}.$$


# %% tags=["exercise"]
def ranking_probability(ranking, utility, tau):
    """The probability of `ranking`, an array of ids. `utility` is an array indexed by id."""
    # BEGIN SOLUTION
    weights = np.exp(utility[ranking] / tau)
    return np.prod([weights[k] / weights[k:].sum() for k in range(len(weights))])
    # END SOLUTION


# %% tags=["check"]
check.ranking_probability(ranking_probability)

# %% [markdown]
# Does the environment agree with your formula? Here are all 24 rankings of four actions.

# %%
rankings = draw_rankings(20_000, tau=1.0)
orders = np.array(list(itertools.permutations(range(4))))
labels = ["".join(map(str, order)) for order in orders]
observed = [(rankings == order).all(axis=1).mean() for order in orders]
predicted = [ranking_probability(order, UTILITY, 1.0) for order in orders]
plt.bar(labels, observed, color="lightgray", label="environment")
plt.plot(labels, predicted, "o", label="your formula")
plt.gca().set(xlabel="ranking", ylabel="probability")
plt.xticks(rotation=90)
plt.legend()
plt.show()

# %% [markdown]
# The dots sit on the bars. Even the true order, 0132, comes up in only about 13% of the rounds.
#
# ## Exercise 2: what rankings cannot reveal
#
# Find four utilities, **the last of them 0**, that give at $\tau = 0.5$ exactly the ranking
# probabilities that `UTILITY` gives at $\tau = 1$.

# %% tags=["exercise"]
twin = [0.45, 0.2, -0.25, 0.0]  # SOLUTION

# %% tags=["check"]
check.same_rankings(twin)

# %% [markdown]
# No amount of data tells those two worlds apart. So a learner must be told $\tau$, and can recover
# only *differences* of utilities. We measure them from the last action, as the paper does.
#
# ## Exercise 3: from rankings to pairs
#
# Whatever the other actions are, $a$ comes ahead of $b$ with probability
# $\mathrm{sig}((u_a - u_b)/\tau)$, where $\mathrm{sig}(x) = 1/(1 + e^{-x})$ (Lemma E.1). For each
# action, find the share of the rankings in which it is ahead of the last action, the one with the
# highest id. That action's own share is 0.
#
# *Hint:* `np.argsort(rankings, axis=1)[s, a]` is the place of action `a` in ranking `s`.


# %% tags=["exercise"]
def win_rates(rankings):
    """One share for each action. `rankings` is an array with a ranking in each row."""
    # BEGIN SOLUTION
    places = np.argsort(rankings, axis=1)
    return (places < places[:, -1:]).mean(axis=0)
    # END SOLUTION


# %% tags=["check"]
check.win_rates(win_rates)

# %%
DIFFERENCES = UTILITY - UTILITY[-1]
grid = np.linspace(-1.2, 1.2, 200)
for tau in [0.1, 1.0, 10.0]:
    (curve,) = plt.plot(grid, 1 / (1 + np.exp(-grid / tau)), label=f"tau = {tau}")
    rates = win_rates(draw_rankings(2000, tau))
    plt.plot(DIFFERENCES[:-1], rates[:-1], "o", color=curve.get_color())
plt.gca().set(xlabel="utility less the last action's", ylabel="win rate")
plt.legend(title="curves: Lemma E.1\ndots: your win rates")
plt.show()

# %% [markdown]
# ## Exercise 4: Algorithm 1
#
# Now read that plot backwards: from a win rate $p$, estimate the difference as
# $\tau \log \frac{p}{1-p}$. A rate of 0 or 1 gives an infinite answer, so clip every estimate to
# $[-2, 2]$, which is as far apart as two utilities in $[-1, 1]$ can be. (The paper clips at 1,
# because it takes the last utility to be 0.) The last action's estimate is 0.


# %% tags=["exercise"]
def logit(p):
    """log(p / (1 - p)), which is infinite at 0 and 1."""
    with np.errstate(divide="ignore"):
        return np.log(p) - np.log1p(-p)


def estimate(rankings, tau):
    """Each action's utility less the last action's."""
    # BEGIN SOLUTION
    differences = np.clip(tau * logit(win_rates(rankings)), -2, 2)
    differences[-1] = 0
    return differences
    # END SOLUTION


# %% tags=["check"]
check.estimate(estimate)

# %% [markdown]
# How good is it? We take the largest error over the actions, and average that over many samples.


# %%
def mean_error(rankings, size, tau):
    """Cut the rankings into samples of this size, and estimate from each."""
    samples = rankings.reshape(-1, size, 4)
    return np.mean([abs(estimate(sample, tau) - DIFFERENCES).max() for sample in samples])


figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.5))
sizes, rankings = np.array([20, 50, 200, 500, 2000]), draw_rankings(60_000, tau=1.0)
left.loglog(sizes, [mean_error(rankings, size, 1.0) for size in sizes], "o-", label="your estimate")
left.loglog(sizes, 2 / np.sqrt(sizes), "--", color="gray", label=r"$2/\sqrt{m}$")
left.set(title="tau = 1", xlabel="rankings, m", ylabel="largest error")
left.legend()
taus = [0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4]
right.loglog(taus, [mean_error(draw_rankings(8000, tau), 200, tau) for tau in taus], "o-")
right.set(title="m = 200", xlabel="tau", ylabel="largest error")
plt.show()

# %% [markdown]
# On the left the error falls like $1/\sqrt{m}$: four times the data halves it. On the right it is
# least at a middling temperature. Theorem 5.1 has both effects: for fixed utilities its bound is
# proportional to $\tau (e^{1/\tau} + 1)^2 / \sqrt{m}$.
#
# ## To discuss
#
# 1. Cold rankings have almost no noise. Why do they give such poor estimates?
# 2. Algorithm 1 throws away part of each ranking. Which part, and when does that hurt most?

# %% [markdown] tags=["solution"]
# **Answers.**
#
# 1. The size of a gap shows only in how often the worse action wins. When it never does, the win
#    rate is 0 or 1 and the estimate is the clip, whatever the gap. Only the order is known.
# 2. It ignores every pair without the last action. That hurts when the last action is far from the
#    rest: its win rates saturate, although comparisons among the others are still informative.
