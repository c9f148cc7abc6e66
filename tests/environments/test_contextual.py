"""The contextual environment."""

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import rankfb_agents
from rankfb_envs import CompiledAgent, InputError, play
from rankfb_envs.compiled import Ints, kernel
from rankfb_envs.model.move import Move
from rankfb_envs.schedules import Linear
from support import plain, random_actions, transcript

ID = "RankFB-Contextual-v0"
SOMETIMES = Linear(availability=0.5)


def rounds(env, count):
    """For each round: what was shown before it, the action, the ranking, its gain and utilities."""
    shown = env.reset(seed=0)[0]
    for action in random_actions(env, count):
        after, reward, _, _, info = env.step(action)
        yield shown, action, after["ranking"], reward, info["utility"]
        shown = after


def test_utilities_are_linear_in_the_context_shown_before_the_round():
    played = list(rounds(gym.make(ID, reveal=True), 50))
    contexts, utilities = [r[0]["context"] for r in played], [r[-1] for r in played]
    weights = np.linalg.lstsq(contexts, utilities)[0]
    np.testing.assert_allclose(contexts @ weights, utilities, atol=1e-12)
    np.testing.assert_allclose(np.linalg.norm(weights, axis=0), 1)


def test_a_context_says_nothing_of_the_utilities_without_the_weights():
    envs = gym.make_vec(ID, 2000, reveal=True, schedule=SOMETIMES)
    shown = envs.reset(seed=0)[0]
    utility = envs.step(envs.action_space.sample())[4]["utility"][:, 0]
    offered = shown["available"][:, 0] == 1
    for hint in [*shown["context"].T, *shown["available"].T[1:]]:
        assert stats.pearsonr(hint[offered], utility[offered]).pvalue > 1e-4


@pytest.mark.parametrize("options", [{}, {"tau": 1e300}, {"ties": 5, "position_bias": 9}])
def test_an_unavailable_id_gains_the_least_and_ranks_last(options):
    env = gym.make(ID, schedule=SOMETIMES, reveal=True, **options)
    for shown, action, ranking, reward, utility in rounds(env, 200):
        offered = shown["available"]
        assert offered.any()
        assert (utility[offered == 0] == -1).all()
        assert reward == pytest.approx(utility[action].mean())
        assert offered[ranking[:5]].tolist() == sorted(offered[action], reverse=True)


def test_the_rounds_are_those_of_inst_bandit():
    contextual, blind = (
        gym.make(ID, horizon=9),
        gym.make("RankFB-InstBandit-v0", horizon=9, schedule="linear"),
    )
    contextual.reset(seed=3), blind.reset(seed=3)
    actions = random_actions(blind, 9)
    steps = [[seen["ranking"], *rest] for seen, *rest in transcript(contextual, actions)]
    assert steps == transcript(blind, actions)


def test_a_schedule_with_no_context_shows_a_constant():
    shown = plain(gym.make(ID, schedule="walk", n_actions=2, k=1).reset()[0])
    assert shown == {"ranking": [2], "context": [1.0], "available": [1, 1]}


def test_only_this_id_plays_a_schedule_with_unavailable_actions():
    with pytest.raises(InputError, match=f"use {ID}"):
        gym.make("RankFB-InstBandit-v0", schedule=SOMETIMES)


class FirstOffered(CompiledAgent):
    """Proposes the first available action, and one that the context picks."""

    @kernel
    def choose(self, move: Move) -> None:
        move.ids[:] = 0
        while not move.available[move.ids[0]]:
            move.ids[0] += 1
        move.ids[1] = move.context[2] > 0

    @kernel
    def learn(self, observation: Ints) -> None:
        pass


class PlainFirstOffered:
    def act(self, context, available):
        return [available.argmax(), int(context[2] > 0), 0, 0, 0]

    def observe(self, ranking):
        assert ranking.shape == (5,)


class Blind(PlainFirstOffered):
    def act(self):
        return [0] * 5


def test_play_gives_the_context_to_agents_that_take_it():
    env = gym.make(ID, schedule=SOMETIMES, horizon=100)
    compiled = play(env, FirstOffered(env.setting, 0))
    wrapped = play(gym.Wrapper(env), FirstOffered(env.setting, 0))
    assert (compiled.compiled, wrapped.compiled) == (True, False)
    assert compiled.info == wrapped.info == play(env, PlainFirstOffered()).info
    assert play(env, Blind()).late_play[0] == 1


@pytest.mark.parametrize(
    ("context", "available", "message"),
    [
        (np.zeros(4), None, r"context must have shape \(5,\)"),
        ([0, 0, np.nan, 0, 0], None, r"context must lie within \[-1, 1\]"),
        ([0, 0, 70, 0, 0], None, r"context must lie within \[-1, 1\]"),
        (["a"] * 5, None, "context must hold numbers"),
        (np.zeros(5), [1] * 9, r"available must have shape \(10,\)"),
        (np.zeros(5), [2] * 10, "available must hold 0 or 1"),
    ],
)
def test_an_agent_refuses_a_bad_context(context, available, message):
    agent = FirstOffered(gym.make(ID).setting, 0)
    with pytest.raises(InputError, match=message):
        agent.act(context, available)
    assert agent.act([0, 0, 1, 0, 0], np.arange(10) > 3).tolist() == [4, 1, 0, 0, 0]


@pytest.mark.parametrize("acts", [0, 2])
@pytest.mark.parametrize("name", ["tracker", "colstim"])
def test_a_ranking_whose_context_is_unknown_is_not_learned(name, acts):
    agent = rankfb_agents.make(name, gym.make(ID, k=2).setting, 0)
    for _ in range(acts):
        agent.act(np.zeros(5), np.ones(10))
    with pytest.raises(InputError, match="context is unknown"):
        agent.observe([0, 1])
    agent.act(np.zeros(5), np.ones(10))
    agent.observe([0, 1])
    assert agent.t == 1
