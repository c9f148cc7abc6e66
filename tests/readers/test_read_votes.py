"""Logs of votes in each layout and format."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rankfb_envs import InputError, limits
from rankfb_envs.readers import read_votes
from support import outside_file

SAVED = Path(__file__).with_name("saved")
VOTES = [("x", "y", 1), ("y", "z", 0.5), ("z", "x", 0)]
HEADER = "model_a,model_b,winner\n"
RECORDS = [
    {"model_a": a, "model_b": b, "winner": verdict, "turns": [{"n": 1}]}
    for (a, b, _), verdict in zip(VOTES, ["model_a", "both_bad", "model_b"], strict=True)
]


def listed(votes):
    names = np.array(votes.names)
    return list(zip(names[votes.first], names[votes.second], votes.score, strict=True))


@pytest.fixture
def read(tmp_path):
    def read(text, *columns, name="v.csv", **options):
        (tmp_path / name).write_bytes(text.encode(options.get("encoding", "utf-8")))
        return listed(read_votes(tmp_path / name, *columns, **options))

    return read


@pytest.mark.parametrize("load", [Path, pd.read_csv])
@pytest.mark.parametrize("name", ["votes.csv", "votes-one-hot.csv"])
def test_the_arena_and_one_hot_layouts(name, load):
    votes = read_votes(load(SAVED / name))
    assert votes.names == ("alpha", "beta", "gamma")
    assert (votes.first.tolist(), votes.second.tolist()) == ([0, 1, 2, 0], [1, 2, 0, 2])
    assert votes.score.tolist() == [1, 0.5, 0, 0.5]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("left,right,winner\nx,y,left\ny,z,tie\nz,x,right", None),
        (
            "\ufeffVotes\r\n\r\nWinner;Model A;Model B\r\nA;x;y\r\n;;\r\nDRAW;y;z\r\nb;z;x\r\n",
            None,
        ),
        (
            'model_a\tmodel_b\twinner\tnote\n x \ty\tx\t"two\nlines"\ny\tz\tBoth bad\nz\tx\tx\n',
            None,
        ),
        ("home,away,result\nx,y,Home\ny,z,draw\nz,x,away\n", ["home", "away", "result"]),
        ("h,a,hs,as\nx,y,10,9\ny,z,0,0.0\nz,x,-1,2\n", ["h", "a", "hs", "as"]),
        ("p,q,1,2,X\nx,y,TRUE,FALSE,FALSE\ny,z,0,0,1\nz,x,0,1,0\n", ["p", "q", "1", "2", "X"]),
    ],
)
def test_spellings_of_one_log(read, text, columns):
    assert read(text, columns) == VOTES


def test_json_and_other_encodings(read):
    lines = "\n\n".join(map(json.dumps, RECORDS))
    assert read(lines, name="v.jsonl") == read(lines, name="v.json") == VOTES
    assert read(json.dumps(RECORDS, indent=1), name="v.JSON") == VOTES
    assert read(HEADER + "th\u00e9,the\u0301,tie") == [("thé", "thé", 0.5)]
    assert read("won,lost\nthé,NA\n", ["won", "lost"], encoding="cp1252") == [("thé", "NA", 1)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "x,y,tie\n\nx,y,maybe\n", "line 4: unknown verdict 'maybe'"),
        (HEADER + "x,y,z\nz,y,tie\n", "line 2: unknown verdict 'z'"),
        (HEADER + "x,y,1\n", "line 2: unknown verdict '1'"),
        (HEADER + "x,y,\n", "line 2: unknown verdict ''"),
        (HEADER + "x,y,tie\n" * 9_000 + "x,y,?\n", "line 9002: unknown verdict"),
        (HEADER + "b,a,a\n", "line 2: .*both a name and a side"),
        (HEADER + "x,y,tie\n,y,tie\n", "line 3: a name is missing"),
        (HEADER + "x,y\ntie,x,y,tie\n", "line 3: more cells than the header"),
        (HEADER + "x,y,tie\nx,y\n", "line 3: unknown verdict ''"),
        (HEADER + "x,y,tie\n\0\0x,y,tie\n", "line 3: a name has a NUL"),
        (
            'left,right,winner,note\nx,y,tie,"open\nx,y,tie,\n',
            "line 3: a quote is stray",
        ),
        (HEADER + "Gpt,y,tie\ny,gpt,tie\n", "'Gpt' and 'gpt' may be one name"),
        (HEADER, "has no votes"),
        ("a,b,c\nx,y,tie\n", "has no header .*columns="),
        ("left,right,winner,Winner\nx,y,tie,x\n", "more than one column named 'winner'"),
        ("model_a,model_b,winner_model_a,winner_model_b,winner_tie\nx,y,1,1,0\n", "line 2: one of"),
    ],
    ids=lambda text: text[-20:],
)
def test_refusals_name_the_line(read, text, cause):
    with pytest.raises(InputError, match=rf"^v\.csv: .*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"model_a": "x"', "line 3: not valid JSON"),
        ('{"model_a": "x"}', "line 3 lacks"),
        ("[1, 2]", "line 3 lacks"),
        ('{"model_a": ["x"], "model_b": "y", "winner": "tie"}', "line 3 lacks"),
        ('{"model_a": null, "model_b": "y", "winner": "tie"}', "line 3: a name is missing"),
    ],
)
def test_a_bad_json_line_is_named(read, line, cause):
    with pytest.raises(InputError, match=cause):
        read(f"{json.dumps(RECORDS[0])}\n\n{line}\n", name="v.jsonl")


@pytest.mark.parametrize("seed", range(5))
def test_quotes_and_blank_lines_anywhere_change_nothing(read, seed):
    rng = np.random.default_rng(seed)
    votes = [VOTES[kind] for kind in rng.integers(3, size=8_000)]
    lines = [f"{a},{b},{('b', 'tie', 'a')[int(2 * score)]}\n" for a, b, score in votes]
    at = rng.integers(len(lines))
    lines[at] = [f'"{lines[at][0]}"{lines[at][1:]}', "\n" + lines[at], ",,\n" + lines[at]][seed % 3]
    assert read(HEADER + "".join(lines)) == votes


@pytest.mark.parametrize(("limit", "cause"), [("MAX_VOTES", "votes"), ("MAX_ACTIONS", "names")])
def test_limits(read, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=f"number of {cause} must be at most 2"):
        read(HEADER + "x,y,a\ny,z,a\nz,x,a\n")


def test_football_results_are_read_from_their_scores():
    columns = ["home_team", "away_team", "home_score", "away_score"]
    votes = read_votes(outside_file("real/football.csv"), columns)
    assert (len(votes.score), len(votes.names)) == (49_520, 337)
    assert np.mean(votes.score == 0.5) == pytest.approx(0.23, abs=0.005)


@pytest.mark.parametrize(
    ("rest", "cause"), [("Li, Jo,x\n", "line 3: more cells"), ("won,lost\n", "line 3: the header")]
)
def test_winners_and_losers_gain_no_name_from_a_bad_row(read, rest, cause):
    with pytest.raises(InputError, match=cause):
        read("won,lost\nx,y\n" + rest, ["won", "lost"])


def test_a_log_may_hold_long_conversations(read):
    usual, prompt = csv.field_size_limit(), "a line\n" * 30_000
    votes = read(f'prompt,{HEADER}"{prompt}",x,y,model_a\n,y,z,tie,\n,z,x,model_b\n')
    assert votes == VOTES
    assert csv.field_size_limit() == usual
