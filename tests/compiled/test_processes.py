"""Kernels in new processes: caches, start methods and the interpreter."""

import os
import subprocess
import sys

import pytest

DIGEST = """
import rankfb_agents, rankfb_envs

def regret(name):
    env = rankfb_envs.registry.make(f"RankFB-{name}-v0", horizon=150)
    return rankfb_envs.play(env, rankfb_agents.make("paper", env.setting, 0)).regret
"""


def start(code, folder, **variables):
    script = folder / "script.py"
    script.write_text(code)
    environment = os.environ | variables
    return subprocess.Popen(
        [sys.executable, "-B", script], env=environment, text=True, stdout=subprocess.PIPE
    )


def finish(process):
    output = process.communicate(timeout=200)[0]
    assert process.returncode == 0
    return output.strip()


def run(code, folder, **variables):
    return finish(start(code, folder, **variables))


@pytest.fixture
def package(tmp_path):
    """A caller in one file, and its callee in another, cached as our own kernels are."""
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / "__init__.py").write_text(
        "from rankfb_envs.compiled import cache\ncache.PACKAGES.add('mine')\n"
    )
    header = "from rankfb_envs.compiled import kernel\n"
    (folder / "callee.py").write_text(header + "@kernel\ndef inner() -> int:\n    return 1\n")
    (folder / "caller.py").write_text(
        header + "from mine.callee import inner\n@kernel\ndef outer() -> int:\n    return inner()\n"
    )
    return folder


# Prints the result, and 1 if the machine code came from the cache.
CALL = "from mine.caller import outer; print(outer(), int('body' not in vars(outer)))"


def test_an_edited_callee_leaves_no_stale_code(package):
    assert [run(CALL, package.parent) for _ in range(2)] == ["1 0", "1 1"]
    callee = package / "callee.py"
    callee.write_text(callee.read_text().replace("return 1", "return 2"))
    assert run(CALL, package.parent) == "2 0"


def test_an_edit_after_import_does_not_poison_the_cache(package):
    edit = "import mine.callee as m, pathlib; file = pathlib.Path(m.__file__)\n"
    edit += "file.write_text(file.read_text().replace('return 1', 'return 2'))\n"
    assert run("import mine.caller\n" + edit + CALL, package.parent) == "1 0"
    assert run(CALL, package.parent) == "2 0"


def test_a_users_kernel_sees_this_runs_globals(tmp_path):
    code = "import os\nfrom rankfb_envs.compiled import kernel\nARM = int(os.environ['ARM'])\n"
    code += "@kernel\ndef arm() -> int:\n    return ARM\nprint(arm())"
    assert [run(code, tmp_path, ARM=arm) for arm in "12"] == ["1", "2"]


def test_it_runs_with_nowhere_to_cache(package):
    (package / "__pycache__").write_text("a file, so that not even root can make the folder")
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], os.devnull)
    assert run(CALL, package.parent, **nowhere) == "1 0"


def test_two_processes_can_compile_into_one_cache(package):
    processes = [start(CALL, package.parent) for _ in range(2)]
    assert [finish(process)[0] for process in processes] == ["1", "1"]
    assert run(CALL, package.parent) == "1 1"


def cached(package):
    return sorted((package / "__pycache__").glob("*.nbc"))


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-100], lambda data: data[:999] + bytes(64) + data[1063:]],
    ids=["empty", "cut", "zeroed"],
)
def test_a_damaged_file_is_compiled_again(package, damage):
    run(CALL, package.parent)
    for file in cached(package):
        file.write_bytes(damage(file.read_bytes()))
    assert [run(CALL, package.parent) for _ in range(2)] == ["1 0", "1 1"]


def test_a_failed_write_leaves_no_stale_code(package):
    run(CALL, package.parent)
    callee = package / "callee.py"
    callee.write_text(callee.read_text().replace("return 1", "return 2"))
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
    assert [run(code, package.parent) for code in (full_disk + CALL, CALL)] == ["2 0", "2 0"]
    assert len(cached(package)) == 3  # two bodies, and the caller's machine code


@pytest.mark.parametrize(
    "other", [{"NUMBA_CPU_NAME": "generic"}, {"NUMBA_BOUNDSCHECK": "1"}], ids=["cpu", "checked"]
)
def test_each_kind_of_build_has_its_own_files(package, other):
    runs = [run(CALL, package.parent, **variables) for variables in ({}, other, {})]
    assert runs == ["1 0", "1 0", "1 1"]
    assert len(cached(package)) == 6


def test_a_cached_body_serves_a_new_caller_and_can_print(package):
    callee = package / "callee.py"
    callee.write_text(callee.read_text().replace("return 1", "print('inner', 2.5)\n    return 1"))
    run(CALL, package.parent)
    written = {file: file.stat().st_mtime_ns for file in cached(package)}
    code = "from mine.callee import inner, kernel\n@kernel\ndef twice() -> int:\n"
    assert run(code + "    return 2 * inner()\nprint(twice())", package.parent) == "inner 2.5\n2"
    assert run(CALL, package.parent) == "inner 2.5\n1 1"
    assert written == {file: file.stat().st_mtime_ns for file in cached(package)}


def test_importing_only_registers(tmp_path):
    code = "import sys, rankfb_envs; print({'numba', 'scipy', 'matplotlib'} & set(sys.modules))"
    assert run(code, tmp_path) == "set()"


def test_every_start_method_gives_the_parents_numbers(tmp_path):
    code = """
import multiprocessing
if __name__ == "__main__":
    here = regret("AvgBandit")
    for method in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.apply(regret, ["AvgBandit"]) == here
    print("same")
"""
    assert run(DIGEST + code, tmp_path) == "same"


def test_interpreted_kernels_give_the_compiled_numbers(tmp_path):
    code = DIGEST + "print([float(regret(name)) for name in rankfb_envs.registry.SETTINGS])"
    quiet = "ignore:overflow encountered"  # the random stream wraps round on purpose
    assert run(code, tmp_path, NUMBA_DISABLE_JIT="1", PYTHONWARNINGS=quiet) == run(code, tmp_path)


INTERRUPTED = """
import numpy as np
import rankfb_agents, rankfb_envs
from rankfb_envs.compiled.cache import Cache

fetch, stopped = Cache.fetch, set()

def stop_once(cache, stage, build):
    if INTERRUPT and (cache, stage) not in stopped:
        stopped.add((cache, stage))
        raise KeyboardInterrupt
    return fetch(cache, stage, build)

def again(call, *arguments, **options):
    while True:
        try:
            return call(*arguments, **options)
        except KeyboardInterrupt:
            pass

Cache.fetch = stop_once
for options in [
    {"schedule": np.repeat(np.eye(4), 5, axis=0), "tau": 0},
    {"schedule": "stationary", "n_actions": 40, "top": 2},
]:
    env = again(rankfb_envs.registry.make, "RankFB-InstFull-v0", **options)
    agent = again(rankfb_agents.make, "paper", env.setting, 0, window=3)
    again(env.reset, seed=0)
    for _ in range(12):
        again(agent.observe, again(env.step, again(agent.act))[0])
    print(env.episode.seat.ledger.t, again(lambda: env.regret), agent.act())
assert bool(stopped) == INTERRUPT
"""


def test_ctrl_c_while_any_kernel_compiles_leaves_no_round_half_played(tmp_path):
    calm, stopped = (run(f"INTERRUPT = {own}{INTERRUPTED}", tmp_path) for own in (False, True))
    assert stopped == calm
    assert calm.startswith("12 ")
