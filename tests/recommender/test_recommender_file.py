"""A Recommender's file: reopening, several processes, kills and damage."""

import contextlib
import multiprocessing
import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rankfb_agents import Recommender
from rankfb_agents.recommender import snapshots
from rankfb_agents.recommender.catalogue import Catalogue
from rankfb_envs import InputError

NAMES = ["soup", "007", "1e3", "'); DROP TABLE events; --", "寿司\n\0"]
WRITER = """
import sys
from rankfb_agents import Recommender
menu = Recommender(["a", "b"], sys.argv[1])
while True:
    menu.record(["a", "b"])
    print(flush=True)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "menu? #1.db"


@pytest.fixture
def frequent_snapshots(monkeypatch):
    monkeypatch.setattr(snapshots, "interval", lambda catalogue: 20)


def live(menu):
    rng = np.random.default_rng(0)
    for step in range(50):
        first, second, third, _ = shown = rng.permutation(np.array(NAMES, object))[:4]
        menu.record([first, (second, third)][: 1 + step % 2], shown if step % 3 else None)
        if step == 10:
            menu.add("pasta")
            menu.retire("soup")
    menu.close()
    return menu


def execute(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def assert_same(menu, other):
    ours, theirs = menu.standings(), other.standings()
    assert [(row.name, row.count) for row in ours] == [(row.name, row.count) for row in theirs]
    assert np.allclose([row[1:] for row in ours], [row[1:] for row in theirs], atol=1e-5)


@pytest.mark.usefixtures("frequent_snapshots")
@pytest.mark.parametrize("chronological", [True, False])
@pytest.mark.parametrize("statement", ["", "DELETE FROM snapshot", "UPDATE snapshot SET data = 5"])
def test_a_reopened_file_equals_memory(path, chronological, statement):
    live(Recommender(NAMES, path, chronological=chronological))
    execute(path, statement)
    expected = live(Recommender(NAMES, chronological=chronological))
    assert_same(Recommender(path=path), expected)
    assert_same(Recommender(NAMES, path), expected)  # "soup" stays retired
    with pytest.raises(InputError, match=f"started with chronological={chronological}"):
        Recommender(path=path, chronological=not chronological)


@pytest.mark.usefixtures("frequent_snapshots")
def test_opening_relearns_only_since_the_snapshot_unless_the_model_is_new(path, monkeypatch):
    live(Recommender(NAMES, path))
    learned = []
    monkeypatch.setattr(Catalogue, "record", lambda *ranking: learned.append(ranking))
    Recommender(path=path)
    assert 0 < len(learned) <= 20
    learned.clear()
    monkeypatch.setattr(snapshots, "MODEL", snapshots.MODEL + 1)
    Recommender(path=path)
    assert len(learned) == 50


def test_the_frozen_file_of_format_1_opens_whole(path):
    shutil.copy(Path(__file__).with_name("format-1.db"), path)
    assert_same(Recommender(path=path), live(Recommender(NAMES)))


def test_two_handles_see_each_others_changes(path):
    one = Recommender(["a", "b"], path)
    other = Recommender(["b", "c"], path)
    one.record(["c", "a"])
    other.retire("b")
    assert one.standings() == other.standings()
    assert [row.name for row in one.standings()] == ["c", "a"]


def test_an_interrupted_update_is_learned_once(path, monkeypatch):
    menu, learn = Recommender(["a", "b"], path), Catalogue.record

    def interrupted(*arguments):
        learn(*arguments)
        raise KeyboardInterrupt

    menu.record(["a", "b"])
    with monkeypatch.context() as patch:
        patch.setattr(Catalogue, "record", interrupted)
        with pytest.raises(KeyboardInterrupt):
            menu.standings()
    assert menu.standings()[0].count == 1


def test_killed_processes_lose_no_acknowledged_ranking(path):
    command = [sys.executable, "-c", WRITER, path]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    acknowledged = 0
    for writer in writers:
        acknowledged += len(writer.stdout.read(100))
        assert writer.poll() is None
        writer.kill()
        acknowledged += len(writer.stdout.read())
        writer.communicate()
    assert 300 <= acknowledged <= Recommender(path=path).standings()[0].count <= acknowledged + 3


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_goes_on_after_its_parent_closes(path):
    menu, context = Recommender(["a", "b"], path), multiprocessing.get_context("fork")
    menu.record(["a", "b"])
    menu.standings()
    turns = context.Barrier(2, timeout=60)

    def work():
        menu.record(["a", "b"])
        turns.wait()
        turns.wait()
        menu.record(["a", "b"])

    worker = context.Process(target=work)
    worker.start()
    turns.wait()
    menu.close()
    turns.wait()
    worker.join()
    assert Recommender(path=path).standings()[0].count == 3


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (
            "UPDATE events SET event = replace(event, 'soup', 'soap')",
            "event 2 is missing or altered",
        ),
        ("DELETE FROM events WHERE id = 30", "event 30 is missing"),
        ("DELETE FROM events", "event 1 is missing"),
        ("DROP TABLE events", "damaged"),
        ("PRAGMA application_id = 0", "no Recommender's file"),
        ("PRAGMA user_version = 2", "upgrade RankFB"),
    ],
)
def test_an_altered_file_is_refused_and_left_alone(path, statement, message):
    live(Recommender(NAMES, path))
    execute(path, statement)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        Recommender(["new"], path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("seed", range(60))
def test_a_damaged_file_is_refused_or_read_right(path, seed):
    rng, content = (
        np.random.default_rng(seed),
        bytearray(Path(__file__).with_name("format-1.db").read_bytes()),
    )
    start = rng.integers(2, len(content) if seed % 3 else 200)
    if seed % 4:
        content[start : start + seed] = rng.bytes(seed)
    else:
        del content[start:]
    path.write_bytes(content)
    try:
        menu = Recommender(path=path)
    except InputError:
        assert path.read_bytes() == content
    else:
        assert_same(menu, live(Recommender(NAMES)))


def test_a_path_that_is_no_such_file_is_refused(path, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        Recommender(path=path)
    for wrong in (tmp_path, tmp_path / "missing" / "menu.db"):
        with pytest.raises(InputError, match="cannot use"):
            Recommender(NAMES, wrong)
    assert not list(tmp_path.iterdir())
    path.write_text("dish,votes\nsoup,3\n")
    with pytest.raises(InputError, match="no Recommender's file"):
        Recommender(NAMES, path)
    assert path.read_text() == "dish,votes\nsoup,3\n"


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete an open file")
def test_a_ranking_is_not_acknowledged_into_a_deleted_file(path):
    menu = Recommender(["a", "b"], path)
    path.unlink()
    with pytest.raises(InputError, match="deleted"):
        menu.record(["a", "b"])


@pytest.mark.parametrize("reopen", [lambda menu, saved: menu, lambda _, saved: pickle.loads(saved)])
def test_a_backup_restored_after_closing_is_continued(path, reopen):
    with Recommender(["a", "b"], path) as menu:
        menu.record(["a", "b"])
    backup = path.read_bytes()
    with menu:
        for _ in range(5):
            menu.record(["a", "b"])
        saved = pickle.dumps(menu)
    path.write_bytes(backup)
    with reopen(menu, saved) as menu:
        menu.record(["a", "b"])
        assert menu.standings()[0].count == Recommender(path=path).standings()[0].count == 2


def test_nothing_is_appended_after_lost_events(path):
    menu = Recommender(["a", "b"], path)
    menu.record(["a", "b"])
    menu.standings()
    execute(path, "DELETE FROM events WHERE id = 3")
    with pytest.raises(InputError, match="event 3 is missing"):
        menu.record(["a", "b"])
    assert Recommender(path=path).standings()[0].count == 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(("seed", "different"), [(None, 2), (0, 1)])
def test_workers_propose_alike_only_if_given_a_seed(path, seed, different):
    menu = Recommender(map(str, range(100)), path, seed)
    context = multiprocessing.get_context("fork")
    slates = context.SimpleQueue()
    for _ in range(2):
        worker = context.Process(target=lambda: slates.put(menu.propose(10)))
        worker.start()
        worker.join()
        assert not worker.exitcode
    assert len({tuple(slates.get()) for _ in range(2)}) == different
