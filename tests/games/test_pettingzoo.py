import functools
import warnings

import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo import test as conformance

from rankfb_envs import InputError, game_v0, games, play, registry
from support import COPIERS, GAME_IDS, agents_for, plain, transcript

ADVICE = [
    "Action space for each agent probably should be",
    "Observation space for each agent probably should be",
    "State space for each environment probably should be",
    "Agents have different observation space sizes",
    "Agents have different action space sizes",
    "Observations are different shapes",
    "Observation numpy array is all zeros",
]


@pytest.fixture
def only_advice():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for advice in ADVICE:
            warnings.filterwarnings("ignore", advice)
        yield


def sample(env, count):
    for index, player in enumerate(env.possible_agents):
        env.action_space(player).seed(index)
    return [{p: env.action_space(p).sample() for p in env.possible_agents} for _ in range(count)]


@pytest.mark.parametrize("n_actions", [10, (2, 4, 3)])
@pytest.mark.parametrize("env_id", GAME_IDS)
def test_api_and_seeds(env_id, n_actions, only_advice):
    options = {"n_actions": n_actions, "max_cycles": 30}
    aec = functools.partial(pettingzoo.make, "aec", env_id, **options)
    parallel = functools.partial(pettingzoo.make, "parallel", env_id, **options)
    conformance.api_test(aec(), num_cycles=100)
    conformance.parallel_api_test(parallel(), num_cycles=100)
    conformance.seed_test(aec, num_cycles=20)
    conformance.parallel_seed_test(parallel, num_cycles=20)


@pytest.mark.parametrize("setting", registry.SETTINGS)
def test_rendering_and_max_cycles(setting, only_advice):
    class Module:
        env = functools.partial(game_v0.env, setting)
        parallel_env = functools.partial(game_v0.parallel_env, setting)

    conformance.render_test(Module.env)
    conformance.max_cycles_test(Module)


@pytest.mark.parametrize("reveal", [False, True])
@pytest.mark.parametrize("env_id", GAME_IDS)
def test_turns_equal_parallel_steps_and_show_nothing_early(env_id, reveal):
    options = {"n_actions": (2, 3, 4), "max_cycles": 6, "reveal": reveal}
    parallel, aec = (pettingzoo.make(kind, env_id, **options) for kind in ("parallel", "aec"))
    seen = [parallel.reset(seed=0)[0], dict.fromkeys(parallel.agents, 0.0)]
    seen += [dict.fromkeys(parallel.agents, False)] * 2 + [{p: {} for p in parallel.agents}]
    aec.reset(seed=0)
    for actions in [*sample(parallel, 6), dict.fromkeys(parallel.agents)]:
        for player, action in actions.items():
            assert plain(aec.last()) == [plain(part[player]) for part in seen]
            aec.step(action)
        seen = parallel.step(actions) if parallel.agents else None
    assert aec.agents == []


@pytest.mark.parametrize("env_id", GAME_IDS)
def test_nothing_numeric_arrives_before_the_end(env_id):
    env = pettingzoo.make("parallel", env_id, game="chicken", max_cycles=5)
    env.reset(seed=0)
    *early, last = transcript(env, sample(env, 5))
    assert all(not any(step[1].values()) and not any(step[4].values()) for step in early)
    for index, player in enumerate(env.possible_agents):
        assert last[1][player] == pytest.approx(5 * np.vdot(env.payoffs[index], env.joint_strategy))
        assert (last[2][player], last[3][player]) == (True, False)
        assert last[4][player] == {
            "regret": env.regret[player],
            "dynamic_regret": env.dynamic_regret[player],
        }


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
@pytest.mark.parametrize("env_id", GAME_IDS)
def test_a_copy_continues_as_the_original(env_id, copier):
    env = pettingzoo.make("parallel", env_id, max_cycles=40)
    actions, unstarted = sample(env, 40), copier(env)
    env.reset(), unstarted.reset()
    assert not np.array_equal(env.payoffs, unstarted.payoffs)
    transcript(env, actions[:15])
    twin = copier(env)
    assert transcript(twin, actions[15:]) == transcript(env, actions[15:])
    assert np.array_equal(twin.joint_strategy, env.joint_strategy)


def test_a_turn_survives_a_pickle():
    env = game_v0.env("InstBandit", game="chicken", k=1, reveal=True)
    env.reset(seed=0)
    env.step([1])
    twin = COPIERS["pickle"](env)
    twin.step([0])
    assert twin.rewards == {"player_0": 7, "player_1": 2}


def test_a_bad_action_changes_nothing():
    env, twin = (game_v0.parallel_env("AvgBandit", k=2, max_cycles=2) for _ in range(2))
    good = {"player_0": [0, 1], "player_1": [2, 3]}
    with pytest.raises(ResetNeeded, match="before reset"):
        env.step(good)
    env.reset(seed=0), twin.reset(seed=0)
    for bad in [[0, 10], [0], [0.5, 1], None, *map(np.array, [[0, 10], [0], 0, [[0, 1]]])]:
        with pytest.raises(InputError, match="player_1's action"):
            env.step(good | {"player_1": bad})
    renamed = {"player_0": [0, 1], "Bo": [2, 3]}
    for bad in [{"player_0": [0, 1]}, good | {"player_2": [0, 1]}, [[0, 1], [2, 3]], renamed]:
        with pytest.raises(InputError, match="step"):
            env.step(bad)
    assert transcript(env, [good] * 2) == transcript(twin, [good] * 2)
    with pytest.raises(ResetNeeded, match="after the episode ended"):
        env.step(good)


def test_a_bad_turn_is_refused_at_once_and_can_be_retaken():
    env = game_v0.env("InstFull", game="chicken", max_cycles=1)
    with pytest.raises(ResetNeeded):
        env.step([1, 0])
    env.reset()
    with pytest.raises(InputError, match="player_0's action must be finite"):
        env.step([np.nan, 0])
    env.step([1, 0]), env.step([0, 1])
    assert env.rewards == {"player_0": 2, "player_1": 7}


def test_instance_seed_fixes_a_random_game():
    env = game_v0.parallel_env(instance_seed=3)
    first = (env.reset(seed=0), env.payoffs)[1]
    assert np.array_equal(first, (env.reset(), env.payoffs)[1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": "chiken"}, "Did you mean 'chicken'"),
        ({"game": "game.efg"}, "type of game file"),
        ({"game": np.zeros((3, 2, 2))}, "indexed"),
        ({"game": "chicken", "n_actions": 3}, "leave out"),
        ({"n_players": 3, "n_actions": [2, 2]}, "lists 2"),
        ({"n_players": 12}, "the limit is"),
        ({"n_players": 10**9}, "n_players must be at most"),
        ({"n_actions": [2, 0]}, "n_actions must be at least 1"),
        ({"max_cycles": 5, "horizon": 6}, "give one"),
        ({"max_cycle": 5}, "Did you mean 'max_cycles'"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        game_v0.parallel_env(**options)


@pytest.mark.parametrize("env_id", GAME_IDS)
def test_the_state_is_the_observations_joined(env_id, only_advice):
    options = {"n_actions": (2, 4, 3), "max_cycles": 30}
    parallel, aec = (pettingzoo.make(kind, env_id, **options) for kind in ("parallel", "aec"))
    conformance.state_test(aec, parallel)
    parallel.reset(seed=0), aec.reset(seed=0)
    (actions,), blank = sample(parallel, 1), aec.state()
    for action in actions.values():
        assert np.array_equal(aec.state(), blank)  # a held action shows nowhere
        aec.step(action)
    joined = np.concatenate(list(parallel.step(actions)[0].values()))
    assert plain(parallel.state()) == plain(aec.state()) == plain(joined)


@pytest.mark.parametrize("make", [game_v0.parallel_env, game_v0.env])
def test_an_assignment_takes_effect_or_raises(make):
    env = make(game="chicken")
    for name in ["payoffs", "game", "settings", "action_names", "tau", "k", "reveal", "n_actions"]:
        with pytest.raises(AttributeError, match=name):
            setattr(env, name, 1)
    for name, bad in [("horizon", 0), ("max_cycles", 2.5), ("render_mode", "film")]:
        with pytest.raises(InputError, match=name):
            setattr(env, name, bad)
    env.horizon, env.render_mode = 7, "ansi"
    assert play(env, agents_for(env)).rounds[-1] == env.max_cycles == 7
    assert "round 7 of 7" in env.render()


@pytest.mark.parametrize("copier", [lambda game: game, *COPIERS.values()])
@pytest.mark.parametrize("name", ["chicken", "random"])
def test_a_game_cannot_be_changed(name, copier):
    game = copier(games.resolve(name).draw(np.random.default_rng(0)))
    with pytest.raises(AttributeError, match="make a new game"):
        game.payoffs = np.zeros((2, 2, 2))
    with pytest.raises(ValueError, match="read-only"):
        game.payoffs[0, 0, 0] = 1


def test_an_action_may_be_any_kind_of_array():
    ids = np.array([3, 1, 2])
    kinds = [ids, list(ids), ids.astype(np.uint8), ids.astype(">i8"), ids.repeat(2)[::2], 1.0 * ids]
    seen = []
    for action in kinds:
        env = game_v0.parallel_env("InstBandit", k=3)
        env.reset(seed=0)
        seen.append(plain(env.step(dict.fromkeys(env.agents, action))))
    assert sorted(seen[0][0]["player_1"]) == [1, 2, 3]
    assert seen == seen[:1] * len(kinds)
