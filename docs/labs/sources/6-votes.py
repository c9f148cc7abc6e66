# %% [markdown]
# # Lab 6: Choosing a language model from votes
#
# People read two models' answers to one prompt, and vote for the better. Which model should you
# choose, and how sure can you be? We use 8,931 crowd votes among 59 models, from Dmitry Ustalov's
# [LLMFAO](https://github.com/dustalov/llmfao) (2023, CC BY 4.0).
#
# **Goals.** By the end you can
#
# - turn a log of votes into Bradley-Terry ratings, and read their uncertainty;
# - say why "the best model" has more than one meaning;
# - choose which comparison to ask for next, so that users seldom see a poor model.
#
# This lab needs none of the others. Run the cells in order, and fill in each blank until its check
# passes.

# %% tags=["setup"]
import tempfile
from pathlib import Path

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import expit as sig

import rankfb_agents
from rankfb_envs import datasets, play, ratings, readers
from rankfb_envs.labs.checks import lab6 as check

plt.rcParams.update({"figure.figsize": (7, 3.5), "figure.constrained_layout.use": True})

# %% [markdown]
# ## Exercise 1: from a log to a table
#
# A log has a row for each vote. `read_votes` numbers the models, and gives the first of each pair a
# score of 1 for a win, 1/2 for a tie and 0 for a loss. Here is a small made-up log.

# %%
LOG = """model_a,model_b,winner
ant,bee,model_a
bee,cat,tie
cat,ant,model_b
bee,ant,model_b
"""
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "votes.csv").write_text(LOG)
    votes = readers.read_votes(Path(folder, "votes.csv"))
print(votes)

# %% [markdown]
# Each vote shares one point between two models. Add them up in a table, so that `points[a, b]` is
# what model `a` has taken from model `b`.


# %% tags=["exercise"]
def count_points(first, second, score, n_models):
    """A square array. `first`, `second` and `score` are arrays with an entry for each vote."""
    # BEGIN SOLUTION
    points = np.zeros((n_models, n_models))
    np.add.at(points, (first, second), score)
    np.add.at(points, (second, first), 1 - score)
    return points
    # END SOLUTION


# %% tags=["check"]
check.count_points(count_points)

# %%
count_points(votes.first, votes.second, votes.score, len(votes.names))

# %% [markdown]
# RankFB ships the real votes already counted. Here they are, with the models in the order of their
# share of the points that they played for.

# %%
table = datasets.llmfao()
NAMES, POINTS = np.array(table.names), table.wins + table.ties / 2
MEETINGS = POINTS + POINTS.T
share = POINTS.sum(axis=1) / MEETINGS.sum(axis=1)
order = np.ix_(np.argsort(-share), np.argsort(-share))
chances = np.ma.divide(POINTS, MEETINGS)  # masked where two models never met
plt.figure(figsize=(6, 4.5))
plt.imshow(chances[order], cmap=plt.get_cmap("RdBu").with_extremes(bad="darkgray"))
plt.colorbar(label="the row's share of the points (gray: never met)")
plt.gca().set(xlabel="model, highest share first", ylabel="model, highest share first")
plt.show()

# %% [markdown]
# Many pairs never met, so a high share may only mean weak opponents.
#
# ## Exercise 2: Bradley-Terry ratings
#
# Give each model a rating $r_a$, and suppose that $a$ takes a point from $b$ with probability
# $\mathrm{sig}(r_a - r_b)$, where $\mathrm{sig}(x) = 1/(1 + e^{-x})$. The log-likelihood is
#
# $$L(r) = \sum_{a, b} \mathrm{points}_{ab} \log \mathrm{sig}(r_a - r_b).$$
#
# Find its gradient. *Hint:* entry $a$ is the points that $a$ took, less those that the ratings
# expect it to take from the same opponents.


# %% tags=["exercise"]
def gradient(rating, points):
    """The gradient of L at `rating`, an array with an entry for each model."""
    # BEGIN SOLUTION
    expected = (points + points.T) * sig(rating[:, None] - rating)
    return (points - expected).sum(axis=1)
    # END SOLUTION


# %% tags=["check"]
check.gradient(gradient)

# %% [markdown]
# Climb that gradient, and compare the result with the library's fit, which also has intervals.

# %%
rating = np.zeros(len(NAMES))
for _ in range(300):
    rating += 2 * gradient(rating, POINTS) / MEETINGS.sum(axis=1)
rating -= rating.mean()  # votes tell only differences

standings = ratings.rate(table)[:12]
TOP = [table.names.index(row.name) for row in standings]
plt.figure(figsize=(7, 4))
lows, highs = [row.low for row in standings], [row.high for row in standings]
plt.hlines(NAMES[TOP], lows, highs, color="lightgray", linewidth=6, label="95% interval")
plt.plot(rating[TOP], NAMES[TOP], "o", label="your rating")
plt.gca().set(xlabel="rating of the best 12 models", ylim=(11.5, -0.5))
plt.legend(loc="lower right")
plt.show()

# %% [markdown]
# The intervals overlap widely. These votes tell good models from poor ones, but hardly order the
# good ones.
#
# ## Exercise 3: who beats whom
#
# Ratings assume that the models lie on one scale. Without that, say that $a$ *beats* $b$ if it took
# more points from $b$ than it gave. A model that beats all others is the **Condorcet winner**. A
# model's **Copeland score** is the number of models that it beats.


# %% tags=["exercise"]
def copeland(points):
    """An array with each model's Copeland score."""
    # BEGIN SOLUTION
    return (points > points.T).sum(axis=1)
    # END SOLUTION


# %% tags=["check"]
check.copeland(copeland)

# %%
measures = {"share of points": share, "rating": rating, "Copeland score": copeland(POINTS)}
for measure, scores in measures.items():
    print(f"Best three by {measure}: {'; '.join(NAMES[np.argsort(-scores)[:3]])}")
leader = rating.argmax()
for rival in np.flatnonzero(POINTS[:, leader] > POINTS[leader]):
    print(
        f"{NAMES[rival]} beats {NAMES[leader]}, {POINTS[rival, leader]} to {POINTS[leader, rival]}"
    )

# %% [markdown]
# There is no Condorcet winner: the model with the best rating lost to three others, though over
# very few votes. The Copeland score has other favourites, as it rewards meeting many models.
#
# ## Exercise 4: choose the next duel
#
# Suppose that the votes come from your own users, so that every poor answer has a cost. Keep a
# *champion*, and pit it against the model with the best optimistic chance of beating it. After $n$
# meetings in which a model took a share $p$ of the points, that chance in round $t$ is
#
# $$p + \sqrt{\frac{\log t}{2 n}}.$$
#
# Take it to be infinite if the two never met. The champion's own chance is exactly 1/2, so it meets
# itself once no other model is a plausible threat. This is the second half of the algorithm RUCB.


# %% tags=["exercise"]
def challenger(points, champion, t):
    """The id of the model with the highest optimistic chance against `champion`."""
    # BEGIN SOLUTION
    meetings = points[champion] + points[:, champion]
    met = np.maximum(meetings, 1)
    hope = points[:, champion] / met + np.sqrt(np.log(t) / (2 * met))
    hope[meetings == 0] = np.inf
    hope[champion] = 0.5
    return hope.argmax()
    # END SOLUTION


# %% tags=["check"]
check.challenger(challenger)

# %% [markdown]
# A challenger that leads the champion on points takes its place. We simulate voters from your
# ratings, on eight models from the worst to the best. A round's *regret* is the best model's mean
# chance against the two that are shown, less 1/2.


# %%
class Tournament:
    def __init__(self, setting, seed):
        self.points = np.zeros((setting.n_actions, setting.n_actions))
        self.champion, self.t = 0, 0

    def act(self):
        self.t += 1
        self.pair = [self.champion, challenger(self.points, self.champion, self.t)]
        return self.pair

    def observe(self, result):  # 0 if the first lost, 1 for a tie and 2 if it won
        first, second = self.pair
        self.points[first, second] += result / 2
        self.points[second, first] += 1 - result / 2
        if self.points[second, first] > self.points[first, second]:
            self.champion = second


shortlist = np.sort(rating)[np.linspace(0, 58, 8).astype(int)]
env = gym.make("RankFB-Dueling-v0", preferences=sig(shortlist[:, None] - shortlist), horizon=5000)
contestants = {
    "random pairs": lambda setting, seed: rankfb_agents.make("uniform", setting, seed),
    "your tournament": Tournament,
    "double Thompson sampling": lambda setting, seed: rankfb_agents.make("dts", setting, seed),
}
for label, agent in contestants.items():
    results = [play(env, agent(env.unwrapped.setting, seed), seed) for seed in range(6)]
    plt.plot(results[0].rounds, np.mean([r.regret_curve for r in results], axis=0), label=label)
plt.gca().set(xlabel="votes", ylabel="regret, mean of 6 seeds")
plt.legend()
plt.show()

# %% [markdown]
# Random pairs cost the same for ever. Both learners soon stop showing the poor models.
#
# ## To discuss
#
# 1. Could you build a fair leaderboard from your tournament's votes? Which ratings would be poor?
# 2. Two votes in five here are ties, which we counted as half a win. What does that do to the
#    ratings, compared with leaving the ties out?

# %% [markdown] tags=["solution"]
# **Answers.**
#
# 1. Shares of points would mislead, as nearly every model met mostly the champion. Ratings allow
#    for that. But the worst models were dropped after a few votes, so their intervals stay wide:
#    low regret and a precise leaderboard need different comparisons.
# 2. Ties pull every share toward 1/2, so the ratings lie closer together. They then predict a
#    model's mean score, and not its chance of winning a vote that has a winner.
