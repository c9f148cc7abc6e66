# %% [markdown]
# # Lab 5: Duels, and how hard feedback can be
#
# The smallest ranking is a duel: you try two arms, and hear only which did better. How much does
# that cost you, compared with seeing the gains? *Partial monitoring* answers this for every finite
# kind of feedback at once. We follow Gajane and Urvoy,
# [Utility-based Dueling Bandits as a Partial Monitoring Game](https://arxiv.org/abs/1507.02750).
#
# **Goals.** By the end you can
#
# - write REX3, a learner for duels;
# - test whether a game's signals reveal the difference between two actions;
# - place a game in the hierarchy of trivial, easy, hard and hopeless, and say why dueling is easy.
#
# This lab needs none of the others. Run the cells in order, and fill in each blank until its check
# passes.

# %% tags=["setup"]
import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import softmax

import rankfb_agents
from rankfb_envs import partial_monitoring, play
from rankfb_envs.labs.checks import lab5 as check
from rankfb_envs.partial_monitoring.drawing import draw_cells

plt.rcParams.update({"figure.figsize": (7, 3.5), "figure.constrained_layout.use": True})

# %% [markdown]
# ## Exercise 1: learn from duels
#
# In each round, each of $K$ arms has a hidden gain of 0 or 1. You pick two arms and earn the mean
# of their gains. You see only the sign $\psi$ of the first gain less the second. Regret is the best
# single arm's total gain, less yours.
#
# REX3 keeps a score for each arm, and draws both arms from
# $p = (1 - \gamma)\,\mathrm{softmax}(\text{scores}) + \gamma / K$. It then adds
# $\frac{\gamma}{2K} \frac{\psi}{p_\text{first}}$ to the first arm's score, and subtracts
# $\frac{\gamma}{2K} \frac{\psi}{p_\text{second}}$ from the second's.


# %% tags=["exercise"]
def rex3_update(scores, chances, first, second, sign, gamma):
    """The new scores. `chances` is p, and `sign` is -1, 0 or 1."""
    # BEGIN SOLUTION
    step, scores = gamma * sign / (2 * len(scores)), scores.copy()
    scores[first] += step / chances[first]
    scores[second] -= step / chances[second]
    return scores
    # END SOLUTION


# %% tags=["check"]
check.rex3_update(rex3_update)


# %%
class Rex3:
    def __init__(self, setting, seed, gamma=0.05):
        self.scores, self.gamma = np.zeros(setting.n_actions), gamma
        self.rng = np.random.default_rng(seed)

    def act(self):
        self.chances = (1 - self.gamma) * softmax(self.scores) + self.gamma / len(self.scores)
        self.arms = self.rng.choice(len(self.scores), size=2, p=self.chances)
        return self.arms

    def observe(self, result):
        sign = result - 1  # the first arm's result is 0 for a loss, 1 for a tie and 2 for a win
        self.scores = rex3_update(self.scores, self.chances, *self.arms, sign, self.gamma)


env = gym.make("RankFB-Dueling-v0", means=[0.2, 0.4, 0.6, 0.8], horizon=4000)
setting = env.unwrapped.setting
contestants = {
    "uniform play": [rankfb_agents.make("uniform", setting, seed) for seed in range(4)],
    "your REX3": [Rex3(setting, seed) for seed in range(4)],
    "double Thompson sampling": [rankfb_agents.make("dts", setting, seed) for seed in range(4)],
}
for label, agents in contestants.items():
    results = [play(env, agent, seed) for seed, agent in enumerate(agents)]
    plt.plot(results[0].rounds, np.mean([r.regret_curve for r in results], axis=0), label=label)
plt.gca().set(xlabel="round", ylabel="regret, mean of 4 seeds")
plt.legend()
plt.show()

# %% [markdown]
# REX3's curve bends as it finds the best arm. Thompson sampling does better still here, but it
# assumes that the arms' laws are fixed, and REX3 does not. So duels can be learned. Why?
#
# ## A game is two matrices
#
# In a partial monitoring game you pick an action (a row) and nature picks an outcome (a column).
# You suffer that cell's loss, but see only its symbol. You know both matrices. For duels, an action
# is a pair of arms, such as 12, and an outcome lists every arm's gain, such as 010.

# %%
duel = partial_monitoring.resolve({"name": "dueling", "arms": 3})
figure, panels = plt.subplots(1, 2, figsize=(10, 3.2))
matrices = {"loss (never seen)": duel.loss, "symbol (seen)": duel.feedback}
for panel, (title, matrix) in zip(panels, matrices.items(), strict=True):
    panel.imshow(matrix, cmap="RdBu", vmin=-2, vmax=2, aspect="auto")
    for (row, column), value in np.ndenumerate(matrix):
        panel.text(column, row, f"{value:g}", ha="center", va="center")
    panel.set(title=title, xlabel="outcome", ylabel="action")
    panel.set_xticks(range(duel.n_outcomes), duel.outcomes)
    panel.set_yticks(range(duel.n_actions), duel.actions)
plt.show()

# %% [markdown]
# Outcomes 000 and 111 give the same symbols and opposite losses, so no learner can estimate its
# *loss*. But regret depends only on *differences* between losses.
#
# ## Exercise 2: signal matrices
#
# An action's **signal matrix** has a row for each distinct symbol that the action can show. The row
# has a 1 for each outcome that shows that symbol, and 0 elsewhere. If outcomes are drawn from a law
# $q$, then playing the action measures exactly this matrix times $q$.


# %% tags=["exercise"]
def signal_matrix(symbols):
    """`symbols` is one action's row of the feedback matrix. Your rows may come in any order."""
    # BEGIN SOLUTION
    return (np.unique(symbols)[:, None] == symbols).astype(int)
    # END SOLUTION


# %% tags=["check"]
check.signal_matrix(signal_matrix)

# %% [markdown]
# ## Exercise 3: observability
#
# The difference between actions $i$ and $j$ is **observable** using some actions if
# `game.loss[i] - game.loss[j]` is a linear combination of the rows of those actions' signal
# matrices. Playing them then measures which of $i$ and $j$ is better.
#
# *Hint:* a vector is a combination of some rows if stacking it under them leaves
# `np.linalg.matrix_rank` unchanged. Action `k`'s symbols are `game.feedback[k]`.


# %% tags=["exercise"]
def observable(game, i, j, using):
    """True or False. `using` is a list of action ids."""
    # BEGIN SOLUTION
    signals = np.vstack([signal_matrix(game.feedback[k]) for k in using])
    extended = np.vstack([signals, game.loss[i] - game.loss[j]])
    return np.linalg.matrix_rank(extended) == np.linalg.matrix_rank(signals)
    # END SOLUTION


# %% tags=["check"]
check.observable(observable)

# %%
for using in [["11", "22"], ["12"], ["13"], ["13", "23"]]:
    seen = observable(duel, duel.index("11"), duel.index("22"), [duel.index(k) for k in using])
    print(f"11 against 22, using {' and '.join(using)}: {seen}")

# %% [markdown]
# ## The hierarchy
#
# An action's **cell** is the set of laws $q$ under which it is best. Two actions are **neighbours**
# if their cells have full dimension and share a face. Near that border a learner must find out
# which of the two is better, and the price of finding out sets the class.
#
# | Class | Neighbours' differences | Worst-case regret |
# |---|---|---|
# | trivial | there are no neighbours | 0 |
# | easy | all observable *locally*: using actions that are best on their border | $\sqrt{T}$ |
# | hard | all observable, but some only *globally*: using worse actions too | $T^{2/3}$ |
# | hopeless | some not observable at all | $T$ |
#
# On the border between 11 and 22, arms 1 and 2 are equally good, so the duel 12 is just as good.
# You found that 12 alone observes their difference. That is why **dueling is easy**: the
# informative action is free exactly where it is needed. Small changes to the feedback destroy this.

# %%
for name in ["trivial", "bandit", "dueling", "label-efficient", "dueling-no-ties"]:
    verdict = partial_monitoring.classify(name)
    print(f"{name}: {verdict.kind}\n    {verdict.reason}")

# %% [markdown]
# With three outcomes the laws form a triangle, and we can draw the cells. In this game a seller
# names a price, and sees only whether the buyer's hidden value was at least that. A sale loses the
# money left on the table, and no sale loses 2.

# %%
draw_cells(partial_monitoring.classify({"name": "bartok-pricing", "prices": 3, "cost": 2}))

# %% [markdown]
# Look at the border between prices 1 and 3. To compare them, the seller must know how often the
# value is exactly 2. That takes price 2, which is not best there. One such border makes a game
# hard.
#
# ## Exercise 4: the price of information
#
# A spam filter may say "ham" or "spam", and lose 1 if it is wrong, but it then learns nothing. Or
# it may ask the user, which always loses `cost` and shows the label. What is the highest cost at
# which this game is easy? Reason from the plot, which shows a cost of 0.75.

# %%
labels = partial_monitoring.resolve({"name": "label-efficient", "cost": 0.75})
spam = np.linspace(0, 1, 101)
plt.plot(spam, (labels.loss @ [1 - spam, spam]).T, label=labels.actions)
plt.gca().set(xlabel="chance of spam", ylabel="expected loss")
plt.legend(loc="lower center")
plt.show()

# %% tags=["exercise"]
highest_easy_cost = 0.5  # SOLUTION

# %% tags=["check"]
check.highest_easy_cost(highest_easy_cost)

# %% [markdown]
# ## The rates, measured
#
# The classes describe the *worst* law for each horizon, and that law moves closer to a border as
# $T$ grows. So for each $T$ we try many laws and keep the worst. The learner is CBP, which attains
# both rates up to logarithms. Nothing can learn the hopeless game, so there we play uniformly.


# %%
def worst_regret(game, name, horizon):
    """The largest mean regret, over laws on both sides of even odds."""
    means = []
    for lean in np.outer([-1, 1], np.geomspace(0.01, 0.4, 7)).ravel():
        law = [0.5 + lean, 0.5 - lean]
        env = gym.make("RankFB-PartialMonitoring-v0", game=game, law=law, horizon=horizon)
        agents = [rankfb_agents.make(name, env.unwrapped.setting, seed) for seed in range(12)]
        results = [play(env, agent, seed) for seed, agent in enumerate(agents)]
        means.append(np.mean([result.info["pseudo_regret"] for result in results]))
    return max(means)


horizons = [300, 3000, 30_000]
for game, name in [("hopeless", "uniform"), ("label-efficient", "cbp"), ("apple-tasting", "cbp")]:
    regrets = [worst_regret(game, name, horizon) for horizon in horizons]
    slope = np.polyfit(np.log(horizons), np.log(regrets), 1)[0]
    kind = partial_monitoring.classify(game).kind
    plt.loglog(horizons, regrets, "o-", label=f"{kind}: slope {slope:.2f}")
plt.gca().set(xlabel="horizon, T", ylabel="worst mean regret")
plt.legend()
plt.show()

# %% [markdown]
# The three classes fan out. In the limit their slopes are 1, 2/3 and 1/2. At these horizons CBP's
# logarithms tend to add about 0.1 to the last two, and sampling noise moves them by as much.
#
# ## To discuss
#
# 1. In `dueling-no-ties` a tie looks like a loss. Why does so small a change make the game
#    hopeless?
# 2. Where does $T^{2/3}$ come from? Suppose that two actions differ by $\Delta$, and that each look
#    at the difference costs 1.

# %% [markdown] tags=["solution"]
# **Answers.**
#
# 1. The difference between arms 1 and 2 is $P(\text{1 wins}) - P(\text{2 wins})$. This game has
#    only the duel 12, and no duel 21, so the learner sees the first term and never the second. Two
#    laws with different best arms can give the same signals, as in Lab 3's first construction.
# 2. Telling the actions apart takes about $1/\Delta^2$ looks, and guessing costs about $\Delta T$.
#    The adversary makes these equal with $\Delta = T^{-1/3}$, and both are then $T^{2/3}$. In an
#    easy game a look costs only about $\Delta$, and $1/\Delta = \Delta T$ gives $\sqrt{T}$.
