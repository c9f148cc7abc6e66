"""Loading an agent, keeping its runs apart, and noticing that its code has changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench.helpers import tiny_suite
from rankfb_envs import InputError, bench, play, registry
from rankfb_envs.bench import Entry, Suite
from rankfb_envs.bench.entrants import line_up
from rankfb_envs.bench.running.loading import load
from rankfb_envs.bench.suites import Task

MINE = """
import json, os, shutil, tempfile, types, weakref
import numpy as np
TABLE = np.ones(1000)
assert getattr(np, "last_table", lambda: None)() is None, "the last run's module is still alive"
np.last_table = weakref.ref(TABLE)
def agent(setting, seed):
    from kit import parts
    with tempfile.NamedTemporaryFile(dir="."), tempfile.TemporaryDirectory() as scratch:
        shutil.copy("config.json", scratch)  # neither makes this folder's files its own
    weights = json.load(open("config" + ".json"))
    with open("log.txt", "a") as log:
        print(seed, file=log)
    open("log.txt").read()
    assert os.environ.setdefault("MY_SEED", str(seed)) == str(seed)
    os.chdir("kit")
    return types.SimpleNamespace(act=lambda: weights, observe=len)
"""
HOARDER = """
import os, resource, sys, types
def agent(setting, seed):
    usage = types.SimpleNamespace(ru_maxrss=getattr(sys, "kept", 1) * 10**9)
    sys.kept, resource.getrusage = usage.ru_maxrss, lambda _: usage
    print(os.getpid(), file=open("log.txt", "a"))
    return types.SimpleNamespace(act=lambda: [1, 0], observe=len)
"""
FILES = {
    "mine.py": MINE,
    "kit/__init__.py": "",
    "kit/parts.py": "from .inner import *\n",
    "kit/inner.py": "",
    "config.json": "[0.75, 0.25]",
    "gains.csv": "a,b\n1,0\n",
    "unrelated.py": "",
}
TASK = Task("t", "RankFB-InstFull-v0", {"schedule": "gains.csv", "horizon": 10})
COMPILED = """
from rankfb_envs import CompiledAgent
from rankfb_envs.compiled import Ints, kernel
from rankfb_envs.model.move import Move
class agent(CompiledAgent):
    winner: int
    def __init__(self, setting, seed): super().__init__(setting, seed)
    @kernel
    def choose(self, move: Move) -> None:
        move.ids[:] = self.winner
        move.ids[0] = self.rng.below(move.n_actions)
    @kernel
    def learn(self, observation: Ints) -> None: self.winner = observation[0]
"""
NOTEBOOK = """
import dataclasses, functools
import numpy as np
RATE, TABLE = 0.1, np.zeros(3)
def decay(t): return RATE / t if t in {"a", "b"} else decay(t - 1)
@dataclasses.dataclass
class Base:
    size: int = 3
class Mine(Base):
    rate: float = 0.5
    def __init__(self, setting, seed, width): super().__init__()
    @staticmethod
    def act(): return [decay(t) + TABLE for t in range(2)]
agent = functools.partial(Mine, width=5)
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "rankfb_agents" / "a"  # a name does not make a folder RankFB's
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return folder


def run(spec, seeds=3, **options):
    suite = Suite("own", (TASK,), seeds=seeds)
    return bench.run(spec, suite, out="out", workers=1, resume=True, report=False, **options)


@pytest.mark.parametrize("spec", ["mine.py:agent", "mine:agent"])
def test_an_agent_runs_in_its_folder_and_is_held_to_what_it_read(project, spec, monkeypatch):
    results = run(spec)
    assert [own.regret for own in results.runs] == [2.5] * 3 + [5.0] * 3
    assert len(Path("log.txt").read_text().split()) == 3
    assert set(results.manifest["agents"][0]["files"]) == set(FILES) - {"gains.csv", "unrelated.py"}
    monkeypatch.chdir(shutil.copytree(project, project.with_name("moved")))
    for name in ("kit/inner.py", "config.json"):
        Path(name).write_text(FILES[name] + " ")
        with pytest.raises(InputError, match=f"{name}, which agent reads, changed"):
            run(spec)
        Path(name).write_text(FILES[name])
    Path("unrelated.py").write_text("(")
    assert not run(spec).missing


@pytest.mark.parametrize(
    ("name", "text"), [("config.json", "[0, 1]"), ("mine.py", "("), ("gains.csv", "a,b\n0,1\n")]
)
def test_an_edit_stops_a_benchmark_before_two_versions_mix(project, name, text):
    def edit(*_):
        Path("new").write_text(text)
        os.replace("new", name)

    with pytest.raises(InputError, match=f"stopped, as .*{name}.* changed"):
        run("mine.py:agent", seeds=500, progress=edit)
    assert {own.regret for own in bench.read_results("out").runs} == {2.5}


def test_an_included_folder_is_tracked_but_for_the_results_in_it(project):
    Path("mine.py").write_text(HOARDER.replace("log.txt", os.devnull))
    run("mine.py:agent", seeds=1, include=".")
    (record, _) = run("mine.py:agent", seeds=1, include=".").manifest["agents"]
    assert set(record["files"]) == set(FILES)
    Path("unrelated.py").write_text("(")
    with pytest.raises(InputError, match=r"unrelated\.py, which agent reads, changed"):
        run("mine.py:agent")


@pytest.mark.skipif(os.name != "posix", reason="only there is a process's memory known")
def test_a_worker_that_keeps_growing_is_replaced(project):
    Path("mine.py").write_text(HOARDER)
    run("mine.py:agent", seeds=4)
    first, *_, last = Path("log.txt").read_text().split()
    assert first != last


def test_a_closed_pipe_is_not_the_agents_failure(project):
    Path("mine.py").write_text(MINE.replace("    from kit", "    print('hello')\n    from kit"))
    reader, writer = os.pipe()
    kept = os.dup(2)
    os.close(reader)
    os.dup2(writer, 2)
    try:
        results = run("mine.py:agent", seeds=1)
    finally:
        os.dup2(kept, 2)
    assert [own.status for own in results.runs] == ["ok", "ok"]


def test_a_compiled_agent_from_a_notebook_plays_as_it_does_there(tmp_path):
    agent, suite = in_notebook(COMPILED), tiny_suite("InstBandit")
    env = registry.make("RankFB-InstBandit-v0", horizon=60)
    play(env, agent(env.setting, 0))
    assert line_up([agent], [])[0].record["fingerprint"] == fingerprint(COMPILED)
    for own in bench.run(agent, suite, out=tmp_path, workers=1, report=False).runs[:2]:
        assert own.compiled, own.message
        assert own.regret == play(env, agent(env.setting, own.agent_seed), own.env_seed).regret


def in_notebook(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["agent"]


def fingerprint(source):
    return line_up([in_notebook(source)], [])[0].record["fingerprint"]


@pytest.mark.parametrize(
    "change", [("0.1", "0.2"), ("zeros", "ones"), ("/ t", "* t"), ("= 3", "= 4"), ("=5", "=6")]
)
def test_a_fingerprint_covers_a_callable_with_no_file(change):
    assert fingerprint(NOTEBOOK) == fingerprint("\n\n" + NOTEBOOK)
    assert fingerprint(NOTEBOOK) != fingerprint(NOTEBOOK.replace(*change))


def test_default_labels_are_short_unless_they_collide(project):
    own = ["mine.py:agent", "unrelated.py:agent", "mine.py:other", Entry("paper", {"eta": 0.5})]
    records = [
        entrant.record for entrant in line_up([*own, "uniform"], [Entry("uniform"), Entry("paper")])
    ]
    assert [(record["label"], record["reference"]) for record in records] == [
        ("mine.py:agent", False),
        ("unrelated.py:agent", False),
        ("other", False),
        ("paper eta=0.5", False),
        ("uniform", False),
        ("paper", True),
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\n1 / 0", r"ZeroDivisionError: division by zero \(json.py, line 2\)"),
        ("def agent(:", r"SyntaxError: .*\(json.py, line 1\)"),
        ("raise SystemExit", "SystemExit"),
        ("agent = 3", "must be a class or a function"),
    ],
)
def test_a_file_that_fails_to_load_says_why_and_shadows_nothing(project, source, message):
    (project / "json.py").write_text(source)
    with pytest.raises(InputError, match=message):
        load("json.py:agent")
    assert hasattr(sys.modules["json"], "dumps")


def test_loading_agents_needs_no_heavy_library():
    code = "import sys, rankfb_envs.bench.running.job; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"joblib", "scipy", "matplotlib"} & set(modules)
