"""format-1 is frozen: every later version must read it. Never edit or regenerate it."""

import json
import random
import shutil

import pytest

from bench.helpers import SAMPLE
from rankfb_envs import InputError, bench
from rankfb_envs.bench.store import Store
from rankfb_envs.writing import atomically


@pytest.fixture
def sample(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "sample")


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_version_1_still_opens():
    results = bench.read_results(SAMPLE)
    assert results.tasks == ["Constant", "Dilemma self-play"]
    assert results.agents == ["First", "Unlucky", "uniform", "fictitious-play"]
    assert (results.seeds, len(results.runs), results.missing) == (2, 15, 1)
    runs = {(run.task[0], run.agent, run.seed): run for run in results.runs}
    uniform, failed, game = runs["C", "uniform", 0], runs["C", "Unlucky", 1], runs["D", "First", 0]
    assert (uniform.rounds.tolist(), uniform.curve.tolist()) == ([1, 2, 3, 4], [0.5, 1, 1.5, 2])
    assert (failed.status, failed.cause, failed.regret) == ("failed", "error", None)
    assert (game.regret, game.info) == (pytest.approx(8), {"cce_gap": pytest.approx(2)})
    assert runs["D", "fictitious-play", 0].status == "declined"


def test_unknown_keys_and_stray_files_are_ignored(sample):
    edit(sample / "benchmark.json", added_later=1)
    edit(sample / "runs/0-0-0.json", added_later=1)
    for name in (".abc.partial", "0-0-0 copy.json", "00-0-0.json"):
        (sample / "runs" / name).write_text("{")
    assert len(bench.read_results(sample).runs) == 15


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("benchmark.json", {"version": 3}, "needs a newer RankFB"),
        ("benchmark.json", {"format": 1}, "rankfb-results"),
        ("benchmark.json", {"baseline": "nobody"}, "unknown baseline"),
        ("runs/0-0-0.json", {"seed": 1}, "runs/0-0-0.json: it is not the run"),
        ("runs/0-0-0.json", {"curve": [1, 2, 3, float("nan")]}, "finite numbers"),
        ("runs/0-0-0.json", {"curve": [1, 2]}, "one for each number"),
        ("runs/0-0-1.json", {"rounds": [1, 2, 3, 5]}, "rounds differ"),
    ],
)
def test_damage_is_named(sample, name, changes, message):
    edit(sample / name, **changes)
    with pytest.raises(InputError, match=message):
        bench.read_results(sample)


def places(value):
    """Each (container, key) within a JSON value."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


def fuzz(sample, rounds):
    """Damage one value at a time, and return how many of the folders were refused."""
    rng, refused = random.Random(0), 0
    odd = [None, True, -1, 0, 2.0, 1e308, -1e308, 5e-324, 10**400, "", "\ud800", [], [[]], {}]
    files = sorted(sample.rglob("*.json"))
    for _ in range(rounds):
        file = rng.choice([files[0], rng.choice(files)])
        original = file.read_text()
        content = json.loads(original)
        container, key = rng.choice(list(places(content)))
        container[key] = rng.choice(odd)
        file.write_text(json.dumps(content)[: rng.choice([None] * 19 + [40])])
        try:
            bench.write_report(sample)
        except InputError:
            refused += 1
        file.write_text(original)
    return refused


@pytest.mark.filterwarnings("error")
def test_damaged_results_are_reported_or_refused(sample):
    assert 50 < fuzz(sample, 150) < 150


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(TypeError), atomically(tmp_path / "file") as file:
        json.dump(["new", object()], file)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_of_two_benchmarks_that_begin_in_one_folder_the_first_keeps_it(tmp_path):
    first, second = Store(tmp_path), Store(tmp_path)
    first.save_manifest({"first": 1})
    with pytest.raises(InputError, match="another process"):
        second.save_manifest({"second": 2})
    assert [json.loads(path.read_text()) for path in tmp_path.iterdir()] == [{"first": 1}]
