"""The tracker's save file."""

import contextlib
import itertools
import json
import multiprocessing
import os
import stat
from pathlib import Path

import numpy as np
import pytest

from rankfb_agents.tracker import Tracker
from rankfb_envs import InputError, Setting, play, registry

SAVED = Path(__file__).parent / "saved"
KINDS = [
    {"bandit": False},
    {},
    {"feedback": "average", "bandit": False},
    {"feedback": "average"},
    {"feedback": "average", "rank_all": True},
]
OPTIONS = [
    {"top": 1, "ties": 0.3},
    {"feedback": "average", "rank_all": True, "delay": 3},
    {"n_features": 2, "delay": 2, "ties": 0.5},
]


def serve(agent, rounds, seed=0):
    """Answer the agent with noisy rankings that favour high ids, and return its actions."""
    rng, actions = np.random.default_rng(seed), []
    for _ in range(rounds):
        actions.append(agent.act())
        shown = np.arange(3) if agent.setting.ranks_everything else actions[-1]
        agent.observe(shown[np.argsort(-shown - agent.setting.tau * rng.gumbel(size=len(shown)))])
    return actions


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tracker.json"


@pytest.mark.parametrize("rounds", [0, 203])
@pytest.mark.parametrize(("kind", "n_players", "tau"), [*itertools.product(KINDS, [1, 2], [0, 1])])
def test_a_loaded_agent_continues_exactly(path, kind, n_players, tau, rounds):
    seats = {"n_players": n_players, "player": n_players - 1}
    agent = Tracker(Setting(n_actions=3, k=2, tau=tau, **seats, **kind), seed=1)
    serve(agent, rounds)
    agent.act()  # saved while a proposal waits for its ranking
    agent.save(path)
    loaded = Tracker.load(path)
    assert loaded.setting == agent.setting
    for each in (agent, loaded):
        each.observe(np.arange(agent.setting.observation_length))
    assert np.array_equal(serve(loaded, 60), serve(agent, 60))
    assert np.array_equal(loaded.estimate, agent.estimate)
    assert np.array_equal(loaded.uncertainty, agent.uncertainty)


def test_a_server_that_loads_for_each_request_shows_every_action(path):
    """It saves after `observe` alone, so the draws of `act` never reach the file."""
    Tracker(Setting(n_actions=5, k=2), seed=0).save(path)
    rng, shown = np.random.default_rng(0), []
    for _ in range(40):
        shown.append(Tracker.load(path).act())
        agent = Tracker.load(path)
        agent.observe(rng.permutation(shown[-1]))
        agent.save(path)
    assert set(np.ravel(shown)) == set(range(5))


def converse(agent, rounds):
    """Answer with seeded observations of the right form, and return the actions."""
    setting, rng, actions = agent.setting, np.random.default_rng(agent.t), []
    for _ in range(rounds):
        context = [rng.uniform(-1, 1, setting.n_features)] * bool(setting.n_features)
        actions.append(agent.act(*context))
        ids = rng.permutation(3)[: setting.ranking_length]
        agent.observe(np.r_[ids, 0, rng.integers(2)] if setting.has_places else ids)
    return actions


@pytest.mark.parametrize("rounds", [0, 128, 203])
@pytest.mark.parametrize("options", OPTIONS)
def test_ties_contexts_and_late_rankings_are_saved_too(path, options, rounds):
    agent = Tracker(Setting(n_actions=3, k=2, **options), seed=1)
    converse(agent, rounds)
    agent.save(path)
    loaded = Tracker.load(path)
    assert np.array_equal(converse(loaded, 60), converse(agent, 60))
    assert np.array_equal(loaded.estimate, agent.estimate)
    assert loaded.tie_gap == agent.tie_gap


def stored_and_saved_again(name, path):
    """Never regenerate the stored files: they stand for those that users hold."""
    agent = Tracker.load(SAVED / f"{name}.json")
    agent.save(path)
    return agent, *(json.loads(file.read_text()) for file in (SAVED / f"{name}.json", path))


@pytest.mark.parametrize("name", ["v1-bandit", "v1-full", "v1-game", "v2-bandit", "v2-game"])
def test_older_files_keep_all_that_was_learned(path, name):
    agent, stored, again = stored_and_saved_again(name, path)
    assert stored["setting"].items() <= again["setting"].items()
    old, new = stored["state"], again["state"]
    kept = {"pending": "batched", "score": "slope", "suspicion": "cusum"}
    kept |= {key: key for key in ["rounds", "curvature", "shares", "past", "awaiting"]}
    kept |= {key: key for key in ["counts", "recent"] if agent.setting.averaged}
    for before, after in kept.items():
        assert new.get(after, []) == old.get(before, [])
    assert new["overrated"] == old.get("disappointment", 0)
    assert new["random"] == [old[f"random.{word}"] for word in ("a", "b", "c", "counter")]
    assert new["proposals"] == old["proposal"] or not old["awaiting"]
    for part, values in new["mixture"].items():
        assert values == old[f"mixture.{part}"]
        assert new["filters"][-1][part] == pytest.approx(old[f"filter10.{part}"])
    for power, extra in [(1, 0), (2, 1)]:  # the filters together have the same moments
        before = [np.power(old[f"filter{i}.u"], power) for i in range(11)]
        before += extra * np.array([old[f"filter{i}.uu"] for i in range(11)])
        after = [np.power(f["u"], power) + extra * np.array(f["uu"]) for f in new["filters"]]
        assert np.dot(new["chances"], after) == pytest.approx(np.dot(old["chances"], before))
    serve(agent, 50)
    assert agent.estimate.argmax() == 2


@pytest.mark.parametrize("name", ["v3-bandit", "v3-contexts", "v3-game"])
def test_files_of_this_version_load_unchanged(path, name):
    _, stored, again = stored_and_saved_again(name, path)
    assert again == stored


@pytest.mark.parametrize(
    ("name", "section", "key", "value", "message"),
    [
        ("v3-bandit", None, "format", "other", "not a saved tracker"),
        ("v3-bandit", None, "version", 4, "needs a newer RankFB"),
        ("v3-bandit", None, "version", "1", "version must be a whole number"),
        ("v3-bandit", None, "state", [], "state must be a table"),
        ("v3-bandit", "setting", "n_actions", 10**9, "n_actions must be at most"),
        ("v3-bandit", "setting", "n_actions", 4, "must be a list of 4 numbers"),
        ("v3-bandit", "setting", "game", 1, "unknown key 'game'"),
        ("v3-bandit", "setting", "n_players", 2, "cusum must be a list of 0"),
        ("v3-bandit", "setting", "delay", 10**12, "delay"),
        ("v3-bandit", "state", "proposals", [0, 3] * 3, "proposals must lie between 0 and 2"),
        ("v3-bandit", "state", "turn", 3, "turn must be below 3"),
        ("v3-bandit", "state", "rounds", 0, "cannot hold more rankings"),
        ("v3-bandit", "state", "filters", [], "filters must be"),
        ("v3-bandit", "state", "chances", [0] * 8, "chances must sum to 1"),
        ("v3-contexts", "state", "covariances", [-1] * 27, "positive definite"),
        ("v3-contexts", "state", "tie_gap", 9, "tie_gap must be"),
        ("v2-bandit", None, "version", 1, "lacks the key 'parted'"),
        ("v2-bandit", "setting", "tau", "hot", "tau must be"),
        ("v2-bandit", "state", "rounds", -1, "rounds must be"),
        ("v2-bandit", "state", "random.a", 2**63, "random"),
        ("v2-bandit", "state", "awaiting", 1, "true or false"),
        ("v2-bandit", "state", "extra", 1, "unknown key 'extra'"),
        ("v2-bandit", "state", "chances", [1], "chances must be"),
        ("v2-bandit", "state", "shares", [0, 0, 0], "shares must sum to 1"),
        ("v2-bandit", "state", "mixture.u", [0, float("nan"), 0], r"mixture.u\[1\] must be"),
        ("v2-bandit", "state", "mixture.u", ["0", "1", "2"], "not text"),
        ("v2-bandit", "state", "filter2.uu", [1, 1], "differ in length"),
        ("v2-bandit", "state", "filter3.uu", [1, 0, 1], r"filter3.uu\[1\] must be"),
        ("v2-bandit", "state", "filter10.ur", [9, 9, 9], "larger than its variances allow"),
    ],
)
def test_a_damaged_entry_is_refused(path, name, section, key, value, message):
    document = json.loads((SAVED / f"{name}.json").read_text())
    (document[section] if section else document)[key] = value
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match=f"tracker.json: .*{message}"):
        Tracker.load(path)


@pytest.mark.parametrize(
    "content", [b"", b'{"format": "rankfb-tr', b"[]", b"\x80\x04", b"[" * 100_000, b"9" * 10_000]
)
def test_other_files_are_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"tracker\.json: "):
        Tracker.load(path)


def test_a_failed_save_keeps_the_old_file(path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        Tracker(Setting()).save(path)
    assert path.read_text() == "old"
    assert [file for file in path.parent.iterdir() if file.suffix != ".lock"] == [path]


def test_saving_keeps_permissions_and_links(path):
    link = path.with_name("link.json")
    path.touch(0o600)
    link.symlink_to(path)
    Tracker(Setting(n_actions=7)).save(link)
    assert Tracker.load(path).setting.n_actions == 7
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("name", ["tracker.pickle", "missing/tracker.json", "folder.json"])
def test_a_bad_path_is_refused(tmp_path, name):
    (tmp_path / "folder.json").mkdir()
    with pytest.raises(InputError, match=r"ends in \.json|cannot be written"):
        Tracker(Setting()).save(tmp_path / name)


def test_a_save_over_a_file_that_changed_is_refused(path):
    first = Tracker(Setting(n_actions=3, k=2))
    first.save(path)
    second, third = Tracker.load(path), Tracker.load(path)
    for _ in range(2):
        second.observe([0, 1])
        second.save(path)
    for stale in (first, third):
        with pytest.raises(InputError, match="has changed since"):
            stale.save(path)
    third.save(path.with_name("other.json"))
    assert Tracker.load(path).t == 2


def add_rankings(path, count):
    while count:
        agent = Tracker.load(path)
        agent.observe([0, 1])
        with contextlib.suppress(InputError):
            agent.save(path)
            count -= 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="spawned processes would compile again")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_processes_that_share_a_file_lose_no_ranking(path):
    Tracker(Setting(n_actions=3, k=2)).save(path)
    add_rankings(path, 1)
    context = multiprocessing.get_context("fork")
    workers = [context.Process(target=add_rankings, args=(path, 30)) for _ in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert Tracker.load(path).t == 91


def test_the_lock_does_not_shut_out_other_users(path):
    Tracker(Setting(n_actions=3, k=2), 0).save(path)
    assert stat.S_IMODE(path.with_name(f".{path.name}.lock").stat().st_mode) == 0o666


def test_play_takes_a_loaded_agent_as_it_would_the_original(path):
    env = registry.make("RankFB-InstBandit-v0", n_actions=3, k=2, horizon=40)
    agent = Tracker(env.setting, 0)
    agent.save(path)
    assert play(env, Tracker.load(path), seed=0).regret == play(env, agent, seed=0).regret
    agent.save(path)
    with pytest.raises(InputError, match="reuse=True"):
        play(env, Tracker.load(path), seed=1)
    loaded = Tracker.load(path)
    play(env, loaded, seed=1, reuse=True)
    play(env, agent, seed=1, reuse=True)
    assert loaded.t == 80
    assert np.array_equal(loaded.estimate, agent.estimate)
