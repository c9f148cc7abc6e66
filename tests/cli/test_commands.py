import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import rankfb_agents
from bench.helpers import wait_for
from rankfb_envs import cce_gap, cli, games, play, registry
from rankfb_envs.bench import reproduction
from rankfb_envs.cli.common import parse_options

PNG = b"\x89PNG"


@pytest.fixture
def rankfb(monkeypatch, capsys, tmp_path):
    """Run the command in an empty folder. Returns its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["rankfb", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_options_are_typed():
    pairs = ["a=1e6", "b=10_000", "c=False", "d=[1, 2]", "e=x=y.csv", "f.q=.5", "f=walk"]
    assert parse_options(pairs) == {
        "a": 1e6,
        "b": 10_000,
        "c": False,
        "d": [1, 2],
        "e": "x=y.csv",
        "f": {"name": "walk", "q": 0.5},
    }


def test_list_names_everything(rankfb):
    status, output, _ = rankfb("list")
    assert status == 0
    assert all(name in output for name in [*registry.IDS, "tracker", "adversary", "shapley"])
    assert "Cannot be loaded" not in output


def test_run_reports_plays_numbers_with_a_student_interval(rankfb, tmp_path):
    options = "--set horizon=500 --set tau=0.5 --agent-set window=30 --seeds 4"
    report = json.loads(
        rankfb(f"run RankFB-AvgBandit-v0 --agent paper {options} --json --out o")[1]
    )
    env = registry.make("RankFB-AvgBandit-v0", horizon=500, tau=0.5)
    agents = [rankfb_agents.make("paper", env.setting, seed, window=30) for seed in range(4)]
    regrets = [play(env, agent, seed).regret for seed, agent in enumerate(agents)]
    assert report["compiled"]
    assert report["regret"]["by_seed"] == regrets
    assert report["regret"]["interval"] == pytest.approx(
        stats.ttest_1samp(regrets, 0).confidence_interval()
    )
    saved = json.loads((tmp_path / "o/result.json").read_text())
    assert [curve[-1] for curve in saved["regret_curves"]["learner"]] == regrets
    assert (tmp_path / "o/regret.png").read_bytes().startswith(PNG)


def test_run_never_replaces_a_result(rankfb, tmp_path):
    assert rankfb("run RankFB-InstFull-v0 --seeds 1 --set horizon=1 --out o")[0] == 0
    before = (tmp_path / "o/result.json").read_text()
    assert "already exists" in rankfb("run RankFB-InstFull-v0 --out o")[2]
    assert (tmp_path / "o/result.json").read_text() == before


def test_run_names_the_favourites_as_plain_text(rankfb, tmp_path):
    (tmp_path / "t.csv").write_text("tea,[bold]coffee\x1b[0m\n0.1,0.9\n")
    output = rankfb("run RankFB-InstFull-v0 --set schedule=t.csv --set tau=0.1")[1]
    assert output.splitlines()[-2].split(maxsplit=1) == ["100.0%", "[bold]coffee [0m"]


def test_run_takes_an_agent_from_a_file(rankfb, tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Second:\n"
        "    def __init__(self, setting, seed): pass\n"
        "    def act(self): return [0, 1]\n"
        "    def observe(self, ranking): pass\n"
    )
    line = "run RankFB-InstFull-v0 --agent mine.py:Second --set schedule=[1,0] --set horizon=7"
    assert "Mean regret: 7 (95% interval 7 to 7)" in rankfb(line)[1]


def test_run_gives_what_theorem_4_4_bounds(rankfb):
    # Uniform play's worst is at the end of instance 1: 2,200 for b less 1,150.
    line = "run RankFB-HardAvgBandit-v0 --agent uniform --set horizon=4000 --json"
    assert json.loads(rankfb(line)[1])["worst_phase_regret"] == pytest.approx(1050, rel=0.03)


def test_run_takes_an_agent_for_each_player(rankfb):
    line = "run RankFB-GameInstFull-v0 --set game=prisoners-dilemma --agent uniform --agent paper"
    report = json.loads(rankfb(f"{line} --json")[1])
    assert report["cce_gap"]["mean"] == pytest.approx(0.5, abs=0.02)  # half of 1, against defection
    assert report["regret"]["player_1"]["mean"] < 0.1 * report["regret"]["player_0"]["mean"]


def test_solve_finds_mutual_defection(rankfb):
    lines = rankfb("solve prisoners-dilemma --set horizon=100000")[1].splitlines()
    assert lines[1].endswith("defect, defect")
    assert float(lines[1].split("%")[0]) > 95


def test_solve_gives_the_gap_in_the_games_units(rankfb):
    report = json.loads(rankfb("solve chicken --setting AvgBandit --set horizon=5000 --json")[1])
    gap = cce_gap(games.resolve("chicken").payoffs, report["joint_strategy"])
    assert report["cce_gap"] == pytest.approx(gap)


def test_reproduce_draws_every_figure(rankfb, tmp_path):
    assert rankfb("reproduce --horizon 300 --seeds 2")[0] == 0
    for name, count in [("figure-2", 6), ("figure-3", 9), ("figure-4", 9), ("regret", 12)]:
        assert (tmp_path / f"figures/{name}.png").read_bytes().startswith(PNG)
        curves = json.loads((tmp_path / f"figures/{name}.json").read_text())["curves"]
        assert [np.shape(curve["by_seed"])[0] for curve in curves] == [2] * count


def test_reproduce_draws_routing_on_request(rankfb, tmp_path):
    assert "not the authors' data" in rankfb("reproduce --only routing --horizon 100 --seeds 2")[1]
    curves = json.loads((tmp_path / "figures/routing.json").read_text())["curves"]
    cells = [(f"K = {k}", tau) for k in (2, 3, 4) for tau in (0.5, 1, 2)]
    assert [(curve["panel"], curve["tau"]) for curve in curves] == cells


def test_run_says_what_it_read_and_gives_the_dynamic_regret(rankfb, tmp_path):
    (tmp_path / "t.csv").write_text("tea,coffee\n0,10\n10,0\n")
    output = rankfb("run RankFB-InstFull-v0 --agent uniform --set schedule=t.csv")[1]
    assert "2 actions: tea, coffee" in output
    assert "is 5 in the data's units" in output
    assert "Mean regret: 0 " in output
    assert "Mean dynamic regret: 10 " in output


def test_run_gives_a_markets_measures(rankfb):
    line = "run RankFB-GameInstFull-v0 --set game=stable-matching --set n_players=20 --seeds 2"
    output = rankfb(f"{line} --set horizon=50")[1]
    assert output.count("Mean regret of") == 16
    assert "blocking pairs" in output
    assert "Nash gap" in output
    assert "Mean CE gap" not in output


def test_the_search_takes_the_best_of_the_authors_grid(rankfb, tmp_path):
    grid = list(reproduction.candidates("RankFB-GameAvgBandit-v0", 10**7, search=True))
    assert len(grid) == 27
    assert grid[0] == {"window": 50_000, "eta": 1e-6, "gamma": 0.1, "block": 3_000_000}
    rankfb("reproduce --search --only figure-2 --horizon 2000 --seeds 1")
    curve = json.loads((tmp_path / "figures/figure-2.json").read_text())["curves"][0]
    line = "run RankFB-GameInstFull-v0 --set horizon=2000 --set tau=0.5 --seeds 1 --json"
    line += f" --agent-set eta={2000**-0.5} --agent-set window="
    gaps = [json.loads(rankfb(f"{line}{m}")[1])["cce_gap"]["mean"] for m in (10, 20, 30)]
    assert curve["final"] == min(gaps)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run RankFB-InstFul-v0", "Did you mean 'RankFB-InstFull-v0'"),
        ("run RankFB-InstFull-v0 --agent papr", "Did you mean 'paper'"),
        ("run RankFB-InstFull-v0 --set horizn=5", "Did you mean 'horizon'"),
        ("run RankFB-InstFull-v0 --set tau=nan", "tau must be a finite number"),
        ("run RankFB-InstFull-v0 --set tau", "key=value"),
        ("run RankFB-InstFull-v0 --set schedule=absent.csv", "absent.csv"),
        ("run RankFB-InstFull-v0 --set self=1", "unknown option 'self'"),
        ("run RankFB-InstFull-v0 --agent-set windw=5", "Did you mean 'window'"),
        ("run RankFB-InstFull-v0 --agent-set seed=5", "unknown option of the agent, 'seed'"),
        ("run RankFB-InstFull-v0 --agent os:getcwd", "must take (setting, seed)"),
        ("run RankFB-InstFull-v0 --set schedule.q=0.5", "--set schedule=NAME"),
        ("run RankFB-InstFull-v0 --set schedule=[1e308,0]", "utilities must be within"),
        ("solve chicken --set game=shapley", "once"),
        ("run RankFB-InstFull-v0 --agent paper --agent uniform", "2 agents"),
        ("run RankFB-InstFull-v0 --agent dts", "try tracker"),
        ("run RankFB-InstFull-v0 --seeds 0", "--seeds must be at least 1"),
        ("solve chiken", "Did you mean 'chicken'"),
        ("reproduce --only figure-9", "unknown figure"),
    ],
)
def test_bad_input_gives_one_line_and_writes_nothing(rankfb, tmp_path, line, message):
    status, output, errors = rankfb(line)
    assert (status, output, len(errors.splitlines())) == (1, "", 1)
    assert message in errors
    assert not list(tmp_path.iterdir())


def test_ctrl_c_stops_a_run_that_would_take_days(tmp_path):
    code = """
import sys
from rankfb_envs import cli
from rankfb_envs.playing import recording

def announce(horizon, checkpoints=recording.checkpoints):
    open("playing", "w").close()
    return checkpoints(horizon)

recording.checkpoints = announce
cli.main()
"""
    arguments = ["run", "RankFB-InstBandit-v0", "--set", "horizon=1e12"]
    with subprocess.Popen(
        [sys.executable, "-c", code, *arguments],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            wait_for(lambda: (tmp_path / "playing").exists() or process.poll() is not None)
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert (process.returncode, errors.strip()) == (130, b"")
