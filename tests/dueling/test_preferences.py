"""Duels from a preference matrix or a log of votes."""

from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env
from scipy import stats

import rankfb_agents
from rankfb_envs import InputError, play, readers, registry, schedules
from support import transcript

SAVED = Path(__file__).parents[1] / "readers" / "saved"
RATES = [[0.5, 0.7, 0.8], [0.3, 0.5, 0.6], [0.2, 0.4, 0.5]]
CYCLE = [[0.5, 0.6, 0.6, 0.1], [0.4, 0.5, 0.9, 0.9], [0.4, 0.1, 0.5, 0.6], [0.9, 0.1, 0.4, 0.5]]


def make(preferences, **options):
    return registry.make("RankFB-Dueling-v0", preferences=preferences, **options)


def results(env, pair, rounds=2_000):
    env.reset(seed=0)
    return np.bincount([step[0] for step in transcript(env, [pair] * rounds)], minlength=3)


@pytest.mark.parametrize(
    ("matrix", "winner", "regret"),
    [
        (RATES, None, (0.2 + 0.3) / 2),
        (CYCLE, "copeland", 2 / 3 - (2 / 3 + 1 / 3) / 2),
        (CYCLE, "borda", 2.2 / 3 - (2.2 / 3 + 1.1 / 3) / 2),
    ],
)
def test_the_regret_of_arms_1_and_2(matrix, winner, regret):
    env = make(matrix, winner=winner, horizon=10)
    env.reset(seed=0)
    assert transcript(env, [[1, 2]] * 10)[-1][4]["regret"] == pytest.approx(10 * regret)


def test_the_row_beats_the_column_and_an_arm_ties_with_itself():
    lost, tied, won = results(make(RATES), [0, 2])
    assert tied == 0
    assert stats.chisquare([lost, won], [400, 1_600]).pvalue > 0.001
    assert results(make(RATES), [1, 1], 50).tolist() == [0, 50, 0]


def test_a_logs_ties_stay_ties_and_its_gaps_come_from_the_fit(tmp_path):
    rows = ["a,b,left"] * 50 + ["b,a,tie"] * 50 + ["b,c,left"] * 75 + ["b,c,right"] * 25
    (tmp_path / "log.csv").write_text("\n".join(["left,right,winner", *rows]))
    env = make(tmp_path / "log.csv")
    assert "1 of 3 pairs have no votes" in env.notes[-1]
    lost, tied, won = results(env, [1, 0])
    assert won == 0
    assert stats.chisquare([lost, tied]).pvalue > 0.001
    lost, tied, won = results(env, [0, 2])  # odds of 3 times 3
    assert stats.chisquare([lost, won], [200, 1_800]).pvalue > 0.001


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n.5,.7,.8\n.3,.5,.6\n.2,.4,.5\n",
        ",a,b,c\nc,.2,.4,\na,,.7,.8\nb,.3,,.6\n",
        "model;a;b;c\na;50%;70%;80%\nb;30%;50%;60%\nc;20%;40%;50%\n",
        "a,.5,.705,.8\nb,.305,.5,.6\nc,.2,.4,.5\n",
    ],
)
def test_spellings_of_one_matrix(tmp_path, text):
    (tmp_path / "p.csv").write_text(text)
    env = make(str(tmp_path / "p.csv"))
    assert env.action_names == ("a", "b", "c")
    assert env.episode.seat.beats == pytest.approx(RATES - np.eye(3) / 2)


@pytest.mark.parametrize(
    ("given", "options", "cause"),
    [
        (RATES[:2], {}, r"square .*\(2, 3\)"),
        ([[0.5, 0.7], [0.4, 0.5]], {}, r"P\[0, 1\] = 0.7 and P\[1, 0\] = 0.4 must sum to 1"),
        ([[0.5, 1.5], [-0.5, 0.5]], {}, r"P\[0, 1\] = 1.5 is not a chance"),
        ([[0.5, np.nan], [0.5, 0.5]], {}, r"P\[0, 1\] = nan"),
        (pd.DataFrame({"x": [0, 0], "y": [1, 0.5]}), {}, r"P\['x', 'x'\] = 0.*itself"),
        (pd.DataFrame(RATES, list("abd"), list("abc")), {}, "row 'd' has no column"),
        (pd.DataFrame({"left": [*"ac"], "right": [*"bd"], "winner": "tie"}), {}, "'a' to 'c'"),
        (CYCLE, {}, 'winner="copeland".*"borda"'),
        ("llmfao", {}, "no Condorcet winner"),
        ("arxive", {}, "Did you mean 'arxiv'"),
        ("arxiv", {"winner": "best"}, "unknown winner"),
        ("arxiv", {"n_actions": 5}, "has 6"),
        ("arxiv", {"means": [0.1, 0.2]}, "give one"),
        (None, {"winner": "borda"}, "only with preferences"),
    ],
)
def test_bad_preferences_are_refused(given, options, cause):
    with pytest.raises(InputError, match=cause):
        make(given, **options)


@pytest.mark.parametrize("load", [Path, pd.read_csv])
@pytest.mark.parametrize("name", ["votes", "votes-one-hot", "win-rates"])
def test_preferences_given_as_a_schedule_are_sent_to_their_option(name, load):
    with pytest.raises(InputError, match="preferences="):
        registry.make("RankFB-Dueling-v0", schedule=load(SAVED / f"{name}.csv"))
    env = make(load(SAVED / f"{name}.csv"), horizon=2_000)
    late = play(env, rankfb_agents.make("dts", env.setting, 0)).late_play
    assert env.action_names[late.argmax()] == "alpha"


def test_a_matrix_is_a_schedule_only_when_that_is_said():
    for schedule in (RATES, "arxiv"):
        with pytest.raises(InputError, match="preferences="):
            schedules.resolve(schedule)
    assert schedules.resolve(schedules.Replay(RATES)).horizon == 3


@pytest.mark.parametrize("name", ["dts", "rucb", "savage", "versatile-db", "rex3", "cbp"])
def test_every_agent_comes_to_the_condorcet_winner(name):
    env = make(np.flip(RATES), horizon=20_000)
    result = play(env, rankfb_agents.make(name, env.setting, 0))
    assert result.compiled
    assert result.late_play[2] > 0.9


@pytest.mark.parametrize(("name", "horizon", "theirs"), [("dts", 10**4, 93), ("rucb", 10**5, 545)])
def test_regret_on_arxiv_is_that_of_another_implementation(name, horizon, theirs):
    """`dts`: the published rule in plain NumPy, 200 runs. `rucb`: DuelingBanditLib, 40 runs."""
    env = make("arxiv", horizon=horizon)
    runs = [play(env, rankfb_agents.make(name, env.setting, seed), seed) for seed in range(60)]
    assert np.mean([run.regret for run in runs]) == pytest.approx(theirs, rel=0.15)


def test_the_checker_passes_and_native_copies_match():
    options = {"preferences": "llmfao", "winner": "borda", "horizon": 30}
    check_env(gym.make("RankFB-Dueling-v0", **options).unwrapped, skip_render_check=True)
    actions, seen = np.random.default_rng(0).integers(59, size=(40, 3, 2)), []
    for mode in ("vector_entry_point", "sync"):
        envs = gym.make_vec("RankFB-Dueling-v0", 3, mode, **options)
        envs.reset(seed=0)
        seen.append([step[:2] for step in transcript(envs, actions)])
    assert seen[0] == seen[1]


@pytest.mark.parametrize(
    "text",
    [
        "0,0.7,0.8\n0.3,0,0.6\n0.2,0.4,0\n",
        "a,b,c\n50,70,80\n30,50,60\n20,40,50\n",
        ",a,b,c\nc,0.2,0.4,0.5\na,0.5,0.7,0.8\nb,0.3,0.5,0.6\n",
        "model,a,b,c\na,0.5,0.6,0.7\nb,0.2,0.5,0.5\nc,0.1,0.3,0.5\n",
        ",a,b,c\na,0,7,8\nb,3,0,6\nc,2,4,0\n",
    ],
    ids=["zero diagonal", "percent", "sorted rows", "ties left out", "counts"],
)
def test_no_table_of_pairs_is_played_as_rounds(text, tmp_path):
    (tmp_path / "pairs.csv").write_text(text)
    with pytest.raises(InputError, match="preferences="):
        schedules.resolve(tmp_path / "pairs.csv")


def test_a_diagonal_of_zeros_is_an_even_chance():
    env = make(np.array(RATES) * (1 - np.eye(3)), horizon=10)
    assert results(env, [1, 2], 10).sum() == 10
    assert env.regret == pytest.approx(10 * (0.2 + 0.3) / 2)


def test_votes_that_were_read_duel_as_their_file_does():
    log = SAVED / "votes.csv"
    both = [results(make(given), [0, 2], 50).tolist() for given in (log, readers.read_votes(log))]
    assert both[0] == both[1]
