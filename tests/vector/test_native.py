"""What the native vector environment promises beyond equality with `SyncVectorEnv`."""

import pickle
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

from rankfb_envs import InputError, limits, readers, registry
from rankfb_envs.envs.ranking import InstFull
from rankfb_envs.envs.vector import NativeVectorEnv
from rankfb_envs.model.process import Process
from rankfb_envs.schedules import Schedule
from support import COPIERS, plain, random_actions, transcript


def make(name="AvgBandit", copies=3, **options):
    return gym.make_vec(f"RankFB-{name}-v0", copies, **options)


def started(name="AvgBandit", **options):
    envs = make(name, **options)
    envs.reset(seed=0)
    return envs


def peak_bytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "actions", "message"),
    [
        ("AvgBandit", [[0] * 5, [0] * 5, [0, 0, 0, 0, 10]], "copy 2's action has 10"),
        ("AvgBandit", [[0] * 5, [-1] * 5, [0] * 5], "copy 1's action has -1"),
        ("AvgBandit", np.full((3, 5), 0.5), "whole numbers"),
        ("AvgBandit", [0] * 5, r"shape \(3, 5\)"),
        ("AvgBandit", [[0] * 5, [0] * 5, [0]], "not an array"),
        ("InstFull", [[0] * 10, [0] * 10, [0, np.nan] * 5], "copy 2's action must be finite"),
        ("PartialMonitoring", [0, 0, 2], "copy 2's action has 2"),
        ("Dueling", None, "shape"),
    ],
)
def test_a_bad_action_changes_no_copy(name, actions, message):
    envs, twin = started(name, reveal=True), started(name, reveal=True)
    with pytest.raises(InputError, match=message):
        envs.step(actions)
    good = random_actions(envs, 4)
    assert transcript(envs, good) == transcript(twin, good)


def test_a_bad_action_calls_no_python_schedule():
    calls = []
    envs = started("InstBandit", k=1, schedule=lambda t: calls.append(t) or np.zeros(10))
    with pytest.raises(InputError):
        envs.step([[0], [0], [10]])
    assert calls == []
    envs.step([[0], [0], [9]])
    assert calls == [0, 0, 0]


@pytest.mark.parametrize(
    "arguments",
    [
        {"seed": [1, 2]},
        {"seed": [1, 2, -3]},
        {"seed": 1.5},
        {"seed": "abc"},
        {"options": {"reset_mask": [True] * 3}},
        {"options": {"reset_mask": np.ones(3, int)}},
        {"options": {"reset_mask": np.ones(2, bool)}},
        {"options": {"reset_mask": np.zeros(3, bool)}},
    ],
)
def test_a_bad_reset_changes_no_copy(arguments):
    envs, twin = started(), started()
    with pytest.raises(InputError, match=r"seed|reset_mask"):
        envs.reset(**arguments)
    actions = random_actions(envs, 4)
    assert transcript(envs, actions) == transcript(twin, actions)


def test_steps_that_need_a_reset():
    envs = make(horizon=1, autoreset_mode="Disabled")
    actions = envs.action_space.sample()
    with pytest.raises(ResetNeeded, match="before reset"):
        envs.step(actions)
    with pytest.raises(ResetNeeded, match="every copy"):
        envs.reset(options={"reset_mask": np.array([True, False, True])})
    envs.reset()
    envs.step(actions)
    envs.reset(options={"reset_mask": np.array([True, False, True])})
    with pytest.raises(ResetNeeded, match="copy 1 has ended"):
        envs.step(actions)
    assert envs.regret[[0, 2]].tolist() == [0, 0]


def test_unseeded_copies_are_independent():
    envs = make("InstFull", copies=8, horizon=1)
    envs.reset()
    assert len(set(envs.step(np.ones((8, 10)))[1])) == 8


@pytest.mark.parametrize("name", ["AvgBandit", "Dueling"])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_later_steps_leave_outputs_alone(name, mode):
    envs = started(name, horizon=3, reveal=True, autoreset_mode=mode)
    outputs, snapshots = [], []
    for actions in random_actions(envs, 8):
        outputs.append(envs.step(actions))
        snapshots.append(repr(outputs[-1]))
    assert list(map(repr, outputs)) == snapshots


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("env_id", registry.GYMNASIUM_IDS)
def test_a_copy_carries_on_exactly(env_id, copier):
    envs = gym.make_vec(env_id, 3, horizon=4)
    envs.reset(seed=0)
    actions = random_actions(envs, 12)
    for stretch in (actions[:2], actions[2:4], actions[4:]):  # copied mid-episode, and at its end
        twin = COPIERS[copier](envs)
        assert transcript(twin, stretch) == transcript(envs, stretch)
        assert plain(twin.regret) == plain(envs.regret)


@pytest.mark.parametrize(
    ("name", "option", "shape"),
    [
        ("InstFull", "schedule", (20_000, 10)),
        ("Dueling", "schedule", (20_000, 10)),
        ("PartialMonitoring", "outcomes", (200_000, 1)),
    ],
)
def test_a_file_is_read_and_held_once(name, option, shape, tmp_path, monkeypatch):
    table, path = np.random.default_rng(0).integers(2, size=shape), tmp_path / "table.npy"
    np.save(path, table)
    reads, read = [], readers.table.read_npy
    monkeypatch.setattr(readers.table, "read_npy", lambda file: reads.append(file) or read(file))
    envs = make(name, copies=20, **{option: path})
    assert len(reads) == 1
    assert len(pickle.dumps(envs)) < 1.5 * table.nbytes


@pytest.mark.parametrize("options", [{}, {"n_actions": 3000}, {"k": 3000}])
@pytest.mark.parametrize("name", ["AvgFull", "AvgBandit"])
def test_the_memory_limit_is_near_what_copies_take(name, options, monkeypatch):
    started(name, **options)  # load the kernels first
    used = peak_bytes(lambda: started(name, copies=50, **options))
    monkeypatch.setattr(limits, "MAX_VECTOR_BYTES", 3 * used)
    make(name, copies=50, **options)
    monkeypatch.setattr(limits, "MAX_VECTOR_BYTES", int(0.9 * used))
    with pytest.raises(InputError, match="50 copies need"):
        make(name, copies=50, **options)


def test_too_much_memory_is_refused_before_it_is_taken():
    def job():
        with pytest.raises(InputError, match="the limit is 4 GB"):
            make("AvgFull", limits.MAX_COPIES, n_actions=limits.MAX_ACTIONS)

    make("AvgFull")
    assert peak_bytes(job) < 100e6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"copies": 0}, "num_envs must be at least 1"),
        ({"copies": limits.MAX_COPIES + 1}, "num_envs must be at most"),
        ({"autoreset_mode": "next_step"}, "Did you mean 'NextStep'"),
        ({"horizn": 5}, "Did you mean 'horizon'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        make(**options)


@pytest.mark.parametrize("method", ["step", "reset", "info"])
def test_an_overridden_method_is_never_skipped(method):
    with pytest.raises(InputError, match=f"{method} method.*sync"):
        NativeVectorEnv(type("Own", (InstFull,), {method: lambda self: None}), 2)


def test_seeding_all_copies_at_once_gives_numpys_streams():
    seeds = [0, 1, 2**31, 2**32 - 1, 2**32, 123456789012345, 2**63 - 1, 2**63, 2**200]
    native = make("InstFull", len(seeds))
    sync = gym.make_vec("RankFB-InstFull-v0", len(seeds), "sync")
    native.reset(seed=seeds), sync.reset(seed=seeds)
    actions = random_actions(native, 3)
    assert transcript(native, actions) == transcript(sync, actions)
    assert plain(native.regret) == plain(sync.get_attr("regret"))


class Echo(Process):
    """Keeps plain Python state beside its fields."""

    def __init__(self, n_actions):
        super().__init__(n_actions)
        self.calls, self.alias = [], self.utility

    def prepare(self, ledger):
        self.calls.append(ledger.t)
        self.alias[:] = len(self.calls) / 10


def test_each_copy_has_its_own_python_state():
    schedule = type("Echoes", (Schedule,), {"process": lambda self, n, horizon: Echo(n)})()
    envs = started("InstFull", schedule=schedule, reveal=True)
    assert [step[1] for step in transcript(envs, random_actions(envs, 2))] == [
        pytest.approx([0.1] * 3),
        pytest.approx([0.2] * 3),
    ]


@pytest.mark.parametrize(
    ("name", "options"),
    [("AvgBandit", {"k": 3}), ("AvgBandit", {"k": 4}), ("Contextual", {"top": 1, "delay": 1})],
)
def test_many_copies_on_threads_play_as_a_few_do(name, options):
    """Many copies get a kernel of their own, which must not serve another size."""
    options = options | {"horizon": 20, "n_actions": 4}
    few, many = started(name, **options), started(name, copies=300, threads=3, **options)
    plain_many = started(name, copies=300, **options)
    for actions in random_actions(many, 45):
        outcome, expected = plain(many.step(actions)), plain(few.step(actions[:3]))
        assert outcome == plain(plain_many.step(actions))
        assert outcome[1][:3] == expected[1]
        seen = [
            own["ranking"] if name == "Contextual" else own for own in (outcome[0], expected[0])
        ]
        assert seen[0][:3] == seen[1]
    twin = pickle.loads(pickle.dumps(many))
    assert plain(twin.step(actions)) == plain(many.step(actions))
