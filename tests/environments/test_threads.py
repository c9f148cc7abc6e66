"""What a second thread does to an environment or an agent is correct, or raises."""

import contextlib
import copy
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded

import rankfb_agents
from rankfb_envs import InputError, play, registry
from support import COPIERS, agents_for


@pytest.fixture
def pool():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(2) as threads:
        yield threads
    sys.setswitchinterval(interval)


def refusing(pool, *calls):
    def progress(rounds):
        for call in calls:
            with pytest.raises(InputError, match="in play"):
                pool.submit(call).result()

    return progress


def test_during_play_another_thread_is_refused(pool, tmp_path):
    env = registry.make("RankFB-InstBandit-v0", horizon=3)
    agent = rankfb_agents.make("tracker", env.setting, 0)
    expected = play(copy.deepcopy(env), copy.deepcopy(agent)).regret
    calls = [env.reset, agent.act, lambda: env.step([0] * 5), lambda: agent.observe([0] * 5)]
    calls += [lambda: pickle.dumps(env), lambda: pickle.dumps(agent)]
    calls += [lambda: agent.save(tmp_path / "agent.json")]
    assert play(env, agent, progress=refusing(pool, *calls)).regret == expected
    for call in calls:
        pool.submit(call).result(timeout=60)


@pytest.mark.parametrize("interface", ["parallel", "aec"])
def test_during_a_games_play_another_thread_is_refused(pool, interface):
    env = pettingzoo.make(interface, "RankFB-GameInstFull-v0", max_cycles=3)
    agents = agents_for(env, "uniform")
    calls = env.reset, lambda: setattr(env.unwrapped, "max_cycles", 9), agents["player_1"].act
    assert play(env, agents, progress=refusing(pool, *calls)).rounds[-1] == 3


@pytest.mark.parametrize("copier", COPIERS.values())
def test_progress_can_take_a_copy(copier):
    env, copies = registry.make("RankFB-InstBandit-v0", horizon=3), []
    agent = rankfb_agents.make("tracker", env.setting, 0)
    play(env, agent, progress=lambda rounds: copies.append(copier((env, agent))))
    assert [own.t for _, own in copies] == [1, 2, 3]
    assert play(*copies[0], reuse=True).rounds[-1] == 3


@pytest.mark.parametrize("kind", ["single", "vector", "game"])
def test_two_threads_share_the_rounds_and_get_their_own_rankings(pool, kind):
    options = {"horizon": 3_000, "k": 2}
    if kind == "game":
        env = registry.make("RankFB-GameInstBandit-v0", **options)
    elif kind == "vector":
        env = gym.make_vec("RankFB-InstBandit-v0", 1, autoreset_mode="Disabled", **options)
    else:
        env = registry.make("RankFB-InstBandit-v0", **options)

    def step_to_the_end(own):
        ids, seen = np.full((1, 2) if kind == "vector" else 2, own), []
        action = dict.fromkeys(env.possible_agents, ids) if kind == "game" else ids
        with contextlib.suppress(ResetNeeded):
            for _ in range(4_000):
                ranking = env.step(action)[0]
                seen.append(np.array_equal(ranking["player_0"] if kind == "game" else ranking, ids))
        return seen

    env.reset(seed=0)
    first, second = pool.map(step_to_the_end, [0, 1])
    assert first + second == [True] * 3_000


@pytest.mark.parametrize("copier", COPIERS.values())
def test_a_copy_taken_while_another_thread_steps_is_of_one_round(pool, copier):
    env = registry.make("RankFB-InstBandit-v0", horizon=10**9, k=1)
    env.reset(seed=0)
    stop = threading.Event()

    def step():
        while not stop.is_set():
            env.step([0])

    stepping = pool.submit(step)
    try:
        ledgers = [copier(env).episode.seat.ledger for _ in range(30)]
    finally:
        stop.set()
    stepping.result()
    assert [ledger.plays[0] for ledger in ledgers] == [ledger.t for ledger in ledgers]


def test_a_shallow_or_failed_copy_frees_the_original(pool):
    env = registry.make("RankFB-InstBandit-v0")
    twin = copy.copy(env)
    env.note = lambda: None
    with pytest.raises((AttributeError, pickle.PicklingError)):
        pickle.dumps(env)
    for own in (env, twin):
        pool.submit(own.reset).result(timeout=60)
