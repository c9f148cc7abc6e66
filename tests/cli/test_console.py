"""The command under a poor console, and under Ctrl-C as it starts."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

LAUNCHERS = [[sys.executable, "-m", "rankfb_envs"], [Path(sys.executable).with_name("rankfb")]]

INTERRUPT = """
import signal, sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
"""


def run(command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, timeout=200)


def test_what_the_console_cannot_encode_is_escaped(tmp_path):
    table, out = tmp_path / "dishes.csv", tmp_path / "out"
    table.write_text("寿司,crêpe\n1,0\n0.5,0\n", encoding="utf-8")
    options = ["--agent", "uniform", "--set", f"schedule={table}", "--out", out]
    command = [*LAUNCHERS[0], "run", "RankFB-InstFull-v0", *options]
    finished = run(command, PYTHONIOENCODING="ascii")
    assert finished.returncode == 0
    assert rb"cr\xeape" in finished.stdout
    assert any(out.iterdir())


def test_so_is_a_rendering_that_is_printed(tmp_path):
    table = tmp_path / "dishes.csv"
    table.write_text("soup,crêpe\n1,0\n0.5,0\n", encoding="utf-8")
    code = f"""import gymnasium as gym
env = gym.make("rankfb_envs:RankFB-InstFull-v0", schedule={str(table)!r}, render_mode="human")
env.reset()
env.step([1, 0])"""
    finished = run([sys.executable, "-c", code], PYTHONIOENCODING="ascii", MPLBACKEND="agg")
    assert finished.returncode == 0
    assert rb"cr\xeape" in finished.stdout


@pytest.mark.parametrize("launcher", LAUNCHERS, ids=["module", "script"])
@pytest.mark.parametrize(("module", "status"), [("numpy", -signal.SIGINT), ("numba", 130)])
def test_ctrl_c_during_an_import_prints_nothing(tmp_path, launcher, module, status):
    (tmp_path / "sitecustomize.py").write_text(INTERRUPT.format(module=module))
    finished = run([*launcher, "run", "RankFB-InstFull-v0"], PYTHONPATH=str(tmp_path))
    assert (finished.returncode, finished.stderr) == (status, b"")


def test_a_users_program_keeps_its_keyboard_interrupt():
    finished = run([sys.executable, "-c", INTERRUPT.format(module="numpy") + "import rankfb_envs"])
    assert b"KeyboardInterrupt" in finished.stderr
