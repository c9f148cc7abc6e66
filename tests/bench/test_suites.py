import dataclasses
import hashlib
import json
import random
from pathlib import Path

import pytest

from rankfb_envs import InputError, bench, registry
from rankfb_envs.bench.running.job import Job
from rankfb_envs.bench.suites import BUILT_IN, Task

# (version, tasks, digest). A suite whose tasks or seeds change needs a new version and row.
RELEASED = {
    "quick": (1, 4, "785edb7e778b"),
    "standard": (1, 40, "343b3791b79e"),
    "hard": (1, 7, "8e953bc74c3e"),
    "games": (1, 24, "70c5231e62f2"),
    "dueling": (1, 6, "4ddd5e85ce95"),
    "people": (1, 12, "c0571b5836bf"),
    "real": (1, 6, "a48b5d6c62cb"),
    "real-duels": (1, 2, "399f5c8f153b"),
    "contextual": (1, 6, "098075c781d7"),
    "markets": (1, 8, "3f4657d43b60"),
}

OWN = """
name = "mine"
seeds = 3
[options]
horizon = 50
[[task]]
env = ["RankFB-InstFull-v0", "RankFB-AvgBandit-v0"]
options = { tau = 0.5 }
vary.schedule = ["noisy", { name = "walk", q = 0.7 }]
[[task]]
name = "Pennies"
env = "RankFB-GameInstFull-v0"
opponent = ["self", "paper"]
options = { game = "matching-pennies", horizon = 20 }
"""
TASK = '[[task]]\nenv = "RankFB-InstFull-v0"\n'


def read(folder, text):
    (folder / "own.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return bench.read_suite(folder / "own.toml")


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_released_suite_is_unchanged_and_its_tasks_build(name):
    suite = bench.read_suite(name)
    tasks = [dataclasses.asdict(task) for task in suite.tasks]
    tasks = [{key: value for key, value in own.items() if value != "regret"} for own in tasks]
    content = json.dumps([tasks, suite.seed, suite.seeds]).encode()
    assert (suite.version, len(tasks), hashlib.sha256(content).hexdigest()[:12]) == RELEASED[name]
    for task in suite.tasks:
        registry.make(task.env, **task.options)


def test_seeds_are_derived_as_the_format_documents():
    job = Job("RankFB-InstFull-v0", {}, [], origin=(7, "InstFull"))
    environment = hashlib.sha256(b'["environment", 7, "InstFull", 2]').hexdigest()
    agent = hashlib.sha256(b'["agent 0", 7, "InstFull", 2]').hexdigest()
    assert (job.env_seed(2), job.agent_seed(2)) == (int(environment[:12], 16), int(agent[:8], 16))


def test_lists_multiply_into_named_tasks(tmp_path):
    suite = read(tmp_path, OWN)
    assert [task.name for task in suite.tasks] == [
        "InstFull tau=0.5 schedule=noisy",
        "InstFull tau=0.5 schedule=walk(q=0.7)",
        "AvgBandit tau=0.5 schedule=noisy",
        "AvgBandit tau=0.5 schedule=walk(q=0.7)",
        "Pennies self-play",
        "Pennies against paper",
    ]
    assert suite.tasks[0].options == {"horizon": 50, "tau": 0.5, "schedule": "noisy"}
    assert suite.tasks[-1].options == {"horizon": 20, "game": "matching-pennies"}


def test_a_name_may_be_in_any_script(tmp_path):
    name = "Zo\xeb \U0001f469\u200d\U0001f52c"
    assert read(tmp_path, f'name = "{name}"\n{TASK}').name == name


def test_uniform_play_is_always_a_reference(tmp_path):
    assert read(tmp_path, f"references = []\n{TASK}").references == ("uniform",)


def test_partial_monitoring_has_its_own_references(tmp_path):
    suite = read(tmp_path, TASK.replace("InstFull", "PartialMonitoring"))
    assert {"cbp", "feedexp3"} <= set(suite.references)
    assert "cbp" not in read(tmp_path, TASK).references


@pytest.mark.parametrize("arms", [10, 1_000])
def test_lists_that_differ_only_at_the_end_name_different_tasks(tmp_path, arms):
    means = [[0.5] * (arms - 1) + [last] for last in (0.6, 0.9)]
    first, second = read(tmp_path, f"{TASK}vary.means = {means}").tasks
    assert first.name != second.name
    assert (str(means[1]) in second.name) == (arms == 10)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert read(tmp_path, OWN.replace("\n", "\r\n").encode("utf-8-sig")) == read(tmp_path, OWN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds = 3", r"at least one \[\[task\]\]"),
        (f"seed_count = 3\n{TASK}", "unknown key 'seed_count'"),
        (f"seeds = 0\n{TASK}", "seeds must be at least 1"),
        (f"time_limit = inf\n{TASK}", "time_limit must be a finite number"),
        (TASK.replace("InstFull", "InstFul"), "task 1: .*Did you mean 'RankFB-InstFull-v0'"),
        (TASK + "horizon = 5", "task 1: unknown key 'horizon'.*options.horizon"),
        (TASK + 'opponent = "paper"', "not a game"),
        (TASK + "vary.tau = 1", "must be a list"),
        (TASK + "vary.tau = []", "at least one value"),
        (TASK + "options.tau = 2024-01-01", "can hold only"),
        (TASK + 'options.render_mode = "human"', "does not render"),
        (TASK + TASK, "two tasks are named 'InstFull'"),
        (TASK + "".join(f"vary.x{i} = [1, 2]\n" for i in range(80)), "more than 1,000 tasks"),
        ("x = " + "[" * 5000, "not valid TOML"),
        ("name = quick", "not valid TOML.*line 1"),
        (TASK.encode("utf-16"), "save it as UTF-8"),
    ],
    ids=range(16),
)
def test_a_bad_suite_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"^own.toml: .*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize("path", [r"C:\Users\me\scores.csv", r"D:\data\scores.csv"])
def test_a_windows_path_in_double_quotes_gets_its_remedy(tmp_path, path):
    with pytest.raises(InputError, match="backslashes needs single quotes"):
        read(tmp_path, f'{TASK}options.schedule = "{path}"')


def test_data_files_are_found_inside_options():
    options = {
        "schedule": {"name": "a.csv", "columns": ["gpt-3.5"]},
        "game": {"name": "stable-matching", "values": "b.csv", "priorities": [[1.5]]},
        "preferences": "llmfao",
    }
    assert Task("", "", options).files == ["a.csv", "b.csv"]
    assert Task("", "", {"game": ["a.csv", "b.csv"]}).options_with(str.upper) == {
        "game": ["A.CSV", "B.CSV"]
    }


def test_a_damaged_suite_is_read_or_refused(tmp_path):
    rng, refused = random.Random(0), 0
    values = ["[]", "{}", "[[]]", "[{}]", '""', "-1", "1e999", "nan", "true", "07:32:00", '"\\n"']
    lines = (Path(bench.__file__).with_name("suites") / "hard.toml").read_text().splitlines()
    for _ in range(400):
        damaged = rng.choice([lines, OWN.splitlines()]).copy()
        line = rng.randrange(len(damaged))
        key = rng.choice(damaged).partition("=")[0]
        damaged[line] = rng.choice([f"{key}= {rng.choice(values)}", "", rng.choice(damaged)])
        try:
            assert read(tmp_path, "\n".join(damaged)).tasks
        except InputError:
            refused += 1
    assert 100 < refused < 400
