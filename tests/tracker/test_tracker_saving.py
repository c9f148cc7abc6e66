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
from rankfb_envs import InputError, Setting

SAVED = Path(__file__).parent / "saved"
KINDS = [
    {"bandit": False},
    {},
    {"feedback": "average", "bandit": False},
    {"feedback": "average"},
    {"feedback": "average", "rank_all": True},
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


@pytest.mark.parametrize("name", ["v1-bandit", "v1-full", "v1-game", "v2-bandit", "v2-game"])
def test_files_of_every_version_still_load(path, name):
    """Never regenerate these: they stand for the files that users hold."""
    stored = json.loads((SAVED / f"{name}.json").read_text())
    agent = Tracker.load(SAVED / f"{name}.json")
    agent.save(path)
    again = json.loads(path.read_text())
    if stored["version"] == 1:
        assert (again["state"]["together"] < 0) == stored["state"].pop("parted")
    for section in ("setting", "state"):
        assert stored[section].items() <= again[section].items()
    serve(agent, 50)
    assert agent.estimate.argmax() == 2


@pytest.mark.parametrize(
    ("section", "key", "value", "message"),
    [
        (None, "format", "other", "not a saved tracker"),
        (None, "version", 3, "needs a newer RankFB"),
        (None, "version", "1", "version must be a whole number"),
        (None, "state", [], "state must be a table"),
        ("setting", "n_actions", 10**9, "n_actions must be at most"),
        ("setting", "n_actions", 4, "must be a list of 4 numbers"),
        ("setting", "game", 1, "has an unknown 'game'"),
        ("setting", "n_players", 2, "lacks 'past'"),
        ("state", "proposal", [0, 3], "proposal must lie between 0 and 2"),
        ("state", "proposal", [-1, 0], "proposal must lie between 0 and 2"),
        ("state", "proposal", [0, 0.5], "whole numbers"),
        ("state", "rounds", -1, "rounds must be at least 0"),
        ("state", "rounds", 0, "pending must be at most rounds"),
        ("state", "random.a", 2**63, "random.a must be at most"),
        ("state", "awaiting", 1, "true or false"),
        (None, "version", 1, "parted must be true or false"),
        ("state", "disappointment", 5, "at most 4"),
        ("state", "together", -9, "at least -8"),
        ("state", "restlessness", 2, "at most 1"),
        ("state", "shares", [0, 0, 0], "shares must sum to 1"),
        ("state", "mixture.u", [0, float("nan"), 0], "must be finite"),
        ("state", "mixture.u", ["0", "1", "2"], "not text"),
        ("state", "filter3.uu", [1, 0, 1], "must lie between"),
        ("state", "filter9.ur", [9, 9, 9], "larger than its variances allow"),
    ],
)
def test_a_damaged_entry_is_refused(path, section, key, value, message):
    document = json.loads((SAVED / "v2-bandit.json").read_text())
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
