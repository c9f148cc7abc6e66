import io
import os
import re
import signal
import subprocess
import sys

import pytest

import rankfb_agents
from rankfb_envs import InputError, cli, play, registry, schedules
from rankfb_envs.cli.answers import Menu

FIXED = "RankFB-InstFull-v0 --set schedule=[0.5,-0.25,0.125] --set tau=0"


@pytest.fixture
def session(monkeypatch, capsys):
    """Play with these typed bytes. Returns the exit status, output and errors."""

    def run(arguments, typed):
        monkeypatch.setattr(sys, "argv", ["rankfb", "play", *arguments.split()])
        stdin = None if typed is None else io.TextIOWrapper(io.BytesIO(typed), "utf-8")
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run


def regrets(output):
    rows = re.findall(r"^ (\S+) +(-?\d+\.\d+) +\S+ $", output.partition("Learner")[2], re.MULTILINE)
    return {name: float(value) for name, value in rows}


@pytest.mark.parametrize("env_id", registry.IDS)
def test_every_id_plays_to_the_end_and_shows_no_figure_before_it(session, env_id):
    single = env_id in ("RankFB-HardAvgBandit-v0", "RankFB-PartialMonitoring-v0")
    status, output, _ = session(f"{env_id} --seed 0", (b"1\n" if single else b"0 1\n") * 25)
    during, _, after = output.partition("The hidden utilities")
    assert status == 0
    assert re.findall(r"Round (\d+) of 20", during) == [str(t) for t in range(1, 21)]
    assert not re.search(r"\d\.\d|regret|%", re.sub("context: .*", "", during))
    assert "after 20 rounds" in after
    assert {"you", "uniform"} < regrets(after).keys()


@pytest.mark.parametrize("ending", [b"", b"q\n0\n", b" Quit \n"])
def test_ending_early_compares_over_the_rounds_played(session, ending):
    status, output, _ = session(FIXED, b"1\n0,0 2\n" + ending)
    assert status == 0
    assert output.count("ranking: 0 > 2 > 1") == 2
    assert re.search(r" 0 +\+0.500 +\+0.500 +\+0.500 +33%", output)
    scores = regrets(output)
    assert scores.keys() >= {"you", "uniform", "paper", "tracker", "follow-the-leader", "elo"}
    assert scores["you"] == 0.75 + 0.375 / 3
    assert scores["uniform"] == 2 * (0.5 - 0.375 / 3)


def test_references_meet_the_same_instance_as_in_play(session):
    output = session("RankFB-AvgBandit-v0 --seed 5 --set k=3", b"0 1 2\n" * 7)[1]
    env = registry.make("RankFB-AvgBandit-v0", n_actions=4, k=3, horizon=20)
    for name in ("paper", "tracker", "uniform"):
        result = play(env, rankfb_agents.make(name, env.setting, 5), 5)
        assert result.rounds[6] == 7
        assert regrets(output)[name] == pytest.approx(result.regret_curve[6], abs=5e-4)


def test_in_a_game_each_learner_is_player_0_against_a_new_paper(session):
    output = session("RankFB-GameInstBandit-v0 --seed 2 --set max_cycles=30", b"0 1\n" * 30)[1]
    env = registry.make("RankFB-GameInstBandit-v0", n_actions=4, k=2, horizon=30)
    agents = {
        "player_0": rankfb_agents.make("tracker", env.settings["player_0"], 4),
        "player_1": rankfb_agents.make("paper", env.settings["player_1"], 5),
    }
    expected = play(env, agents, 2).regret["player_0"]
    assert regrets(output)["tracker"] == pytest.approx(expected, abs=5e-4)


def test_typos_cost_no_round(session):
    arguments = "RankFB-GameInstBandit-v0 --set game=rock-paper-scissors --seed 1"
    typos = b"rok paper\n0 3\n\n0\n0 1 2\n-1 0\n\xff\n\x1b[2J\n?\n"
    output = session(arguments, typos + b"ROCK, 1\n")[1]
    for advice in ("Did you mean 'rock'?", "from 0 to 2", "That is 1 action: type 2 actions"):
        assert advice in output
    assert "\x1b" not in output
    clean = session(arguments, b"0 1\n")[1]
    assert output.partition("  ranking")[2] == clean.partition("  ranking")[2] != ""


def test_the_printed_seed_replays_the_instance(session):
    output = session("RankFB-InstFull-v0", b"0\n")[1]
    (seed,) = re.findall(r"--seed (\d+)", output)
    assert session(f"RankFB-InstFull-v0 --seed {seed}", b"0\n")[1] == output


def test_data_sets_the_sizes_names_and_units(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("green tea,[bold]coffee\n10,30\n50,20\n")
    output = session("RankFB-InstFull-v0 --set schedule=t.csv", b"green tea\n[bold]coffee\n")[1]
    assert "Round 2 of 2>" in output
    assert re.search(r"\[bold\]coffee +\+25.000 +\+30.000 +\+20.000 +50%", output)
    assert regrets(output)["you"] == 60 - 30


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Write a table whose columns get better from left to right. Returns the arguments for it."""
    monkeypatch.chdir(tmp_path)

    def write(*names, rows=3):
        row = ",".join(str(column / 100) for column in range(len(names)))
        (tmp_path / "t.csv").write_text("\n".join([",".join(names), *[row] * rows]))
        return "RankFB-InstFull-v0 --set schedule=t.csv --set tau=0"

    return write


@pytest.mark.parametrize(
    ("names", "offer"),
    [
        (["P", "Q", "exit", "help"], "? repeats this; quit or Ctrl-D ends early."),
        (["?", "Q", "exit"], "help repeats this; quit or Ctrl-D ends early."),
        (["?", "help", "q", "quit", "exit"], "Ctrl-D ends early."),
    ],
)
def test_a_name_wins_over_a_command(session, table, names, offer):
    output = session(table(*names, rows=9), "\n".join(names).encode())[1]
    assert output.splitlines().count(offer) == 1
    assert f"after {len(names)} rounds" in output


def test_a_ranking_is_shown_whole(session, table):
    names = [f"Introduction to Machine Learning {number}" for number in range(20)]
    output = session(table(*names), b"0\n")[1]
    assert f"  ranking: {' > '.join(names[::-1])}\n" in output


def test_long_names_are_not_cut_from_the_results(session, table):
    results = session(table("z" * 90 + "A", "z" * 90 + "B"), b"0\n")[1].partition("best first")[2]
    assert results.count("z") == 180


def test_equal_names_get_their_numbers():
    assert Menu(["tea", "milk", "tea "]).labels == ["tea (0)", "milk", "tea  (2)"]
    assert Menu(["1", "1"]).labels == ["1 (#0)", "1 (#1)"]


def test_a_rendered_round_tells_cut_names_and_small_utilities_apart():
    schedule = schedules.Replay([0.0001, 0.0003], ["z" * 28 + "A", "z" * 28 + "B"])
    options = {"schedule": schedule, "tau": 0, "reveal": True, "render_mode": "ansi"}
    env = registry.make("RankFB-InstFull-v0", **options)
    env.reset(seed=0)
    env.step([1, 0])
    for text in ("regret 0.0002", f"(1) > {'z' * 28} (0)", "utility +0.00030"):
        assert text in env.render()


@pytest.mark.parametrize(("option", "rounds"), [("", 20), (" --set horizon=100", 100)])
def test_a_long_table_plays_its_first_rows(session, table, option, rounds):
    assert f"Round 1 of {rounds}>" in session(table("a", "b", rows=100) + option, b"")[1]


def test_a_game_need_fit_only_at_the_size_played(session):
    status, output, _ = session("RankFB-GameInstFull-v0 --set n_players=7", b"")
    assert status == 0
    assert "Actions: 0 to 3" in output


@pytest.mark.parametrize(
    ("schedule", "best", "regret"),
    [
        ("[0.0001,0.0003]", "+0.00030", 0.0002),
        ("[50.0001,50.0003]", "+50.00030", 0.0002),
        ("[0.0003,0.0003]", "+0.00030", 0),
        ("[0,1e-17]", "+0.000", 0),
    ],
)
def test_decimals_follow_the_data(session, schedule, best, regret):
    output = session(f"RankFB-InstFull-v0 --set schedule={schedule}", b"0\n")[1]
    assert f" {best} " in output
    assert regrets(output)["you"] == regret


@pytest.mark.parametrize("typed", [b"", None], ids=["empty", "closed"])
def test_quitting_at_once_compares_nothing(session, typed):
    status, output, _ = session(FIXED, typed)
    assert status == 0
    assert output.endswith("nothing to compare.\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("RankFB-InstFul-v0", "Did you mean 'RankFB-InstFull-v0'"),
        ("RankFB-InstFull-v0 --set reveal=true", "no option reveal"),
        ("RankFB-InstFull-v0 --set render_mode=human", "no option render_mode"),
        ("RankFB-InstFull-v0 --set horizon=0", "horizon must be at least 1"),
        ("RankFB-InstFull-v0 --seed -1", "--seed must be at least 0"),
    ],
)
def test_bad_options_are_refused_before_the_first_round(session, arguments, cause):
    status, output, errors = session(arguments, b"0\n")
    assert (status, output) == (1, "")
    assert cause in errors


@pytest.mark.parametrize(
    ("names", "line", "actions"),
    [
        (["price 1", "price 2", "wait"], "Price 2 2, price 1", [1, 2, 0]),
        (["tea", "green tea", "green"], "green tea green", [1, 2]),
        (["tea", "green tea", "green"], ",green,, tea ,", [2, 0]),
        (["Smith, J", "Smith", "J"], "smith,j, smith j", [0, 1, 2]),
        (["1", "2", "3"], "1 #1 3", [0, 1, 2]),
        (["11", "12", "22"], "12 0", [1, 0]),
        (["Tea", "tea"], "1 0", [1, 0]),
    ],
)
def test_names_and_numbers_are_told_apart(names, line, actions):
    assert Menu(names).read(line) == actions


def test_an_ambiguous_answer_is_not_guessed():
    with pytest.raises(InputError, match="use a number"):
        Menu(["Tea", "tea"]).read("tea")
    with pytest.raises(InputError, match="#0 to #2"):
        Menu(["1", "2", "3"]).read("0")


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_leaves_no_traceback():
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", f"{start}; from rankfb_envs.cli import main; main()", "play"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*command, *FIXED.split()], **pipes) as process:
        assert b">" in iter(lambda: process.stdout.read(1), b"")
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b""
    assert process.returncode == 130


def test_both_regrets_are_shown(session):
    options = "--set schedule=[[1,0],[0,0.5]] --set k=1"
    output = session(f"RankFB-InstBandit-v0 {options}", b"0\n0\n")[1]
    assert re.search(r"you +0\.000 +0\.500", output)


def test_the_data_are_credited_and_their_actions_listed_once(session):
    output = session("RankFB-Dueling-v0 --set preferences=llmfao --set winner=borda", b"q\n")[1]
    assert "Ustalov" in output
    assert "Bradley-Terry fit" in output
    output = session("RankFB-InstBandit-v0 --set schedule=mmlu-pro", b"q\n")[1]
    assert (output.count("Wang et al."), output.count("gemma-7b")) == (1, 1)
