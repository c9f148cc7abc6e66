# %% [markdown]
# # Lab 7: Finding a stable matching
#
# Students apply to supervisors, and each supervisor takes one. A central office could match them
# well, if it knew what everyone wants. Can the students do as well alone, from noisy rankings?
#
# **Goals.** By the end you can
#
# - test whether a matching is stable, and find a stable one by deferred acceptance;
# - see a market as a game whose pure equilibria are its stable matchings;
# - say what learners with no coordinator find, and what they do not.
#
# This lab needs none of the others. Run the cells in order, and fill in each blank until its check
# passes.

# %% tags=["setup"]
import itertools

import matplotlib.pyplot as plt
import numpy as np
import pettingzoo

import rankfb_agents
from rankfb_envs import games, play
from rankfb_envs.labs.checks import lab7 as check

plt.rcParams.update({"figure.figsize": (7, 3.5), "figure.constrained_layout.use": True})

# %% [markdown]
# ## A market
#
# `values[i, a]` is what supervisor `a` is worth to student `i`. It is above 0, the worth of
# having none. `priorities[a, i]` is higher for a student whom supervisor `a` likes better. Nobody
# likes two people equally. We write a matching as each student's supervisor, with -1 for none.

# %%
VALUES = np.array([[9, 6, 3, 1], [8, 2, 5, 4], [7, 9, 2, 5], [9, 7, 4, 2]]) / 10
PRIORITIES = np.array([[2, 1, 4, 3], [4, 2, 1, 3], [3, 1, 2, 4], [1, 4, 3, 2]])

# %% [markdown]
# ## Exercise 1: who is taken
#
# Student `i` applies to supervisor `asks[i]`. Each supervisor takes the best student who applies,
# and the others get none.


# %% tags=["exercise"]
def accepted(asks, priorities):
    """The matching, as an array of whole numbers. There may be more students than supervisors."""
    # BEGIN SOLUTION
    matching = np.full(len(asks), -1)
    for supervisor in np.unique(asks):
        applicants = np.flatnonzero(asks == supervisor)
        matching[applicants[priorities[supervisor, applicants].argmax()]] = supervisor
    return matching
    # END SOLUTION


# %% tags=["check"]
check.accepted(accepted)

# %%
print("If all apply to their favourites:", accepted(VALUES.argmax(axis=1), PRIORITIES))

# %% [markdown]
# ## Exercise 2: blocking pairs
#
# A student and a supervisor **block** a matching if each prefers the other to what they have.
# Anyone is better than no one. A matching with no blocking pair is **stable**.


# %% tags=["exercise"]
def blocking_pairs(matching, values, priorities):
    """The number of blocking pairs."""
    # BEGIN SOLUTION
    (students,) = np.nonzero(matching >= 0)
    partners = matching[students]
    has, holds = np.zeros(len(values)), np.full(len(priorities), -np.inf)
    has[students], holds[partners] = values[students, partners], priorities[partners, students]
    return np.sum((values > has[:, None]) & (holds < priorities.T))
    # END SOLUTION


# %% tags=["check"]
check.blocking_pairs(blocking_pairs)

# %%
matchings = np.array(list(itertools.permutations(range(4))))
counts = [blocking_pairs(matching, VALUES, PRIORITIES) for matching in matchings]
plt.plot(counts, VALUES[range(4), matchings].sum(axis=1), "o", alpha=0.6)
plt.gca().set(xlabel="blocking pairs", ylabel="the students' total value")
plt.show()

# %% [markdown]
# Each dot is one of the 24 ways to match everyone. Stability is rare, and the matching with the
# highest total is not stable.
#
# ## Exercise 3: deferred acceptance
#
# Gale and Shapley's algorithm always finds a stable matching. While some student has no supervisor
# and has not tried them all, that student applies to the best one not yet tried. The supervisor
# holds on to the better of the newcomer and its present student, and lets the other go.


# %% tags=["exercise"]
def deferred_acceptance(values, priorities):
    """The matching, as an array of whole numbers."""
    # BEGIN SOLUTION
    untried = [list(np.argsort(own)) for own in values]  # the best is last
    matching, free = np.full(len(values), -1), list(range(len(values)))
    while free:
        student = free.pop()
        if untried[student]:
            supervisor = untried[student].pop()
            matching[student] = supervisor
            rivals = np.flatnonzero(matching == supervisor)
            if len(rivals) == 2:
                loser = rivals[priorities[supervisor, rivals].argmin()]
                matching[loser] = -1
                free.append(loser)
    return matching
    # END SOLUTION


# %% tags=["check"]
check.deferred_acceptance(deferred_acceptance)

# %% [markdown]
# ## With no central office
#
# Now make it a repeated game. In each round a student plays a probability for each supervisor. A
# supervisor's utility to the student is its value, times the chance that no better student applies.
# The student sees only a noisy ranking of those utilities, and nothing of the others.


# %%
def learn(values, priorities, horizon, seed):
    """The result when every student runs the agent `tracker`."""
    market = games.Matching(values, priorities)
    env = pettingzoo.make("parallel", "RankFB-GameInstFull-v0", game=market, horizon=horizon)
    settings = env.unwrapped.settings
    agents = {name: rankfb_agents.make("tracker", settings[name], seed) for name in settings}
    return play(env, agents, seed)


def late_matching(result, priorities):
    """The matching when each student applies where it mostly did late in the run."""
    return accepted(np.array([own.argmax() for own in result.late_play.values()]), priorities)


print("Learned:            ", late_matching(learn(VALUES, PRIORITIES, 5000, 0), PRIORITIES))
print("Deferred acceptance:", deferred_acceptance(VALUES, PRIORITIES))

# %% [markdown]
# Was that luck? Try random markets, and count the blocking pairs that are left.

# %%
rng, horizons = np.random.default_rng(0), [10, 100, 1000, 10_000]
for size in [4, 8]:
    counts = np.zeros((12, len(horizons)))
    for seed in range(12):
        values, priorities = rng.random((2, size, size))
        for column, horizon in enumerate(horizons):
            matching = late_matching(learn(values, priorities, horizon, seed), priorities)
            counts[seed, column] = blocking_pairs(matching, values, priorities)
    plt.semilogx(horizons, counts.mean(axis=0), "o-", label=f"{size} students")
plt.gca().set(xlabel="rounds", ylabel="blocking pairs, mean of 12 markets", ylim=0)
plt.legend()
plt.show()

# %% [markdown]
# The count falls toward 0. In a blocking pair the student would gain by applying to that
# supervisor, so it does not last long, unless the gain is small beside the noise.
#
# ## Exercise 4: a market with two stable matchings
#
# Student 0 prefers supervisor 0, and student 1 prefers supervisor 1. Choose the supervisors'
# priorities, as a 2 by 2 table, so that **both** ways to match everyone are stable.

# %% tags=["exercise"]
two_ways = [[1, 2], [2, 1]]  # SOLUTION

# %% tags=["check"]
check.two_ways(two_ways)

# %% [markdown]
# Deferred acceptance gives the students their favourites. Do the learners? That depends on how much
# the second choice is worth, when the first is worth 1.

# %%
priorities, worths = np.array(two_ways), [0.2, 0.4, 0.6, 0.8, 0.95]
shares = []
for worth in worths:
    results = [learn([[1, worth], [worth, 1]], priorities, 1000, seed) for seed in range(30)]
    shares.append(np.mean([late_matching(own, priorities).tolist() == [0, 1] for own in results]))
plt.plot(worths, shares, "o-")
plt.gca().set(
    xlabel="worth of the second choice", ylabel="share of runs that end at the favourites"
)
plt.ylim(-0.05, 1.05)
plt.show()

# %% [markdown]
# The second choice is safe, since that supervisor always says yes. The favourite says yes only if
# the other student stays away. When safety pays nearly as well, both students settle for it, and
# both are worse off. Learning finds *a* stable matching, not the best one.
#
# ## To discuss
#
# 1. At first each student applies to both supervisors equally often. Above what worth does the
#    second choice then look better? Compare your answer with the plot.
# 2. With more students than supervisors, what do the rankings of a student with no place tell it?

# %% [markdown] tags=["solution"]
# **Answers.**
#
# 1. The favourite is free half of the time, so its utility is 1/2. The second choice looks better
#    above that. Noise in the first rounds decides the runs that are near this border.
# 2. Nothing: a better student applies to every supervisor, so all its utilities are 0 and its
#    rankings are uniform shuffles. Any strategy is then a best reply.
