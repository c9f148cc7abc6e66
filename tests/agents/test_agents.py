"""What every ranking agent promises, and the baselines' rules."""

import inspect

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import rankfb_agents
from rankfb_agents.paper import Paper
from rankfb_envs import InputError, Setting, play
from rankfb_envs.agent import find, registered
from support import COPIERS, RANKING_IDS

NAMES = ["paper", "uniform", "follow-the-leader", "tracker", "thompson", "elo", "borda-exp3"]


def rounds(agent, rankings):
    return [(agent.act().tolist(), agent.observe(ranking))[0] for ranking in rankings]


def random_rankings(setting, count):
    rng = np.random.default_rng(0)
    if setting.ranks_everything:
        return [rng.permutation(setting.n_actions) for _ in range(count)]
    return list(rng.integers(setting.n_actions, size=(count, setting.k)))


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
@pytest.mark.parametrize("env_id", RANKING_IDS)
@pytest.mark.parametrize("name", NAMES)
def test_a_copy_continues_as_the_original(name, env_id, copier):
    setting = gym.make(env_id, horizon=100).setting
    agent, rankings = rankfb_agents.make(name, setting), random_rankings(setting, 300)
    rounds(agent, rankings[:50])
    assert rounds(copier(agent), rankings[50:]) == rounds(agent, rankings[50:])


@pytest.mark.parametrize("bandit", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_a_wrong_ranking_is_refused_and_not_learned(name, bandit):
    setting = Setting(n_actions=3, k=3, bandit=bandit)
    agent, twin = (rankfb_agents.make(name, setting, 0) for _ in range(2))
    wrong = [
        [0, 1, 3],
        [3, 3, 3],
        [0, -1, 2],
        [0, 1, 2, 0],
        [0, 1.5, 2],
        [0, np.nan, 1],
        None,
        "012",
    ]
    for ranking in random_rankings(setting, 5):
        for bad in wrong + ([] if bandit else [[0, 1, 1]]):
            with pytest.raises(InputError, match="ranking"):
                agent.observe(bad)
        assert rounds(agent, [ranking]) == rounds(twin, [ranking])


def test_an_unknown_agent_or_setting_is_refused():
    with pytest.raises(InputError, match="Did you mean 'paper'"):
        rankfb_agents.make("papr", Setting())
    with pytest.raises(InputError, match="built from a Setting"):
        rankfb_agents.make("paper", gym.make("RankFB-InstFull-v0"))
    with pytest.raises(InputError, match=r"paper needs rankings.*try dts"):
        rankfb_agents.make("paper", Setting(feedback="duel"))


@pytest.mark.parametrize("name", registered())
def test_no_option_can_be_assigned(name):
    kind = find(name)
    agent = kind.__new__(kind)
    for option in [*inspect.signature(kind).parameters, "eta", "gamma"]:
        with pytest.raises(AttributeError, match=f"cannot assign {option}"):
            setattr(agent, option, 7)


def test_a_refused_assignment_changes_nothing_and_a_subclass_keeps_its_own_attributes():
    class Counting(Paper):
        def observe(self, ranking):
            self.last = ranking

    agent = Counting(Setting(), gamma=0.25)
    with pytest.raises(AttributeError):
        agent.gamma = 7
    agent.observe([1, 2])
    assert (agent.gamma, agent.last) == (0.25, [1, 2])


def test_uniform_proposes_every_pair_equally():
    agent = rankfb_agents.make("uniform", Setting(n_actions=3, k=2), 0)
    assert stats.chisquare(np.bincount([agent.act() @ [3, 1] for _ in range(9000)])).pvalue > 1e-3


def test_follow_the_leader_plays_the_borda_winner():
    agent = rankfb_agents.make("follow-the-leader", Setting(n_actions=3, bandit=False))
    # Summed places: (2, 1, 0), (4, 1, 1) with 1 ranked higher last, then (4, 3, 2).
    played = rounds(agent, [[2, 1, 0], [1, 2, 0], [0, 2, 1], [0, 1, 2]])
    assert np.argmax(played, axis=1).tolist() == [0, 2, 1, 2]


def test_follow_the_leader_tries_everything_then_keeps_a_runner_up():
    agent = rankfb_agents.make("follow-the-leader", Setting(n_actions=4, k=3))
    assert rounds(agent, [[1, 2, 0], [1, 0, 3], [1, 1, 2]]) == [[0, 1, 2], [3, 0, 1], [1, 1, 2]]


@pytest.mark.parametrize("env_id", RANKING_IDS)
def test_follow_the_leader_beats_uniform_play_on_fixed_utilities(env_id):
    env = gym.make(env_id, schedule="stationary", tau=0.2)
    greedy, uniform = (
        np.mean([play(env, rankfb_agents.make(name, env.setting, s), s).regret for s in range(8)])
        for name in ("follow-the-leader", "uniform")
    )
    assert greedy < 0.5 * uniform
