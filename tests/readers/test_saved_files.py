"""Files as spreadsheets, forms, pandas and R save them: each is read rightly or refused."""

from pathlib import Path

import pandas as pd
import pytest

from rankfb_envs import InputError, registry, schedules
from rankfb_envs.readers import read_ballots, read_table

SAVED = Path(__file__).with_name("saved")
DRINKS = ["tea", "coffee"]

READ = {  # the actions, the number of rounds and the first round
    "plans": ("free,trial,premium", 4, [0, 1, 0]),
    "passes": ("single,day,week,group", 3, [3, 5, 4, 2]),
    "tshirt": ("hoodie,T-shirt,cap", 3, [12000.5, 45000.25, 11000]),
    "ticker-T": ("T,VZ", 3, [16.5, 38.1]),
    "frame-unnamed-index": ("a,b", 3, [0.1, 0.5]),
    "frame-date-column": ("a,b", 3, [0.1, 0.5]),
    "excel-percent": ("bonds,stocks", 2, [0.005, 0.0125]),
    "excel-bool": ("ad a,ad b", 3, [1, 0]),
    "pandas-pct-change": ("a,b", 2, [0.01, 0.02]),
    "r-NA": ("tea,coffee", 2, [0.4, 0.75]),
    "non-latin-names": ("café,茶", 2, [0.5, 0.2]),
}
REFUSED = {  # what the message names, the options that settle it, and the first round then
    "eur-column": ("'b'.*columns=", {"columns": ["a", "c"]}, [0.5, 0.1]),
    "respondent-ids": ("'respondent'.*columns=", {"columns": DRINKS}, [4, 5]),
    "seed-col": ("'seed'.*columns=", {"columns": ["ppo", "sac"]}, [0.61, 0.72]),
    "r-X-column": ("'X'.*columns=", {"columns": DRINKS}, [0.5, 0.25]),
    "scores-with-length": ("'prompt_tokens'.*columns=", {"columns": ["beta"]}, [0.6]),
    "excel-total-column": ("'Total'.*columns=", {"columns": DRINKS}, [3, 4]),
    "forms": ("'Name'.*text.*columns=", {"columns": ["Rate [tea]", "Rate [coffee]"]}, [4, 5]),
    "pandas-item-numbers": ("line 1 .*header=True", {"header": True}, [0.5, 0.25, 0.1]),
    "pandas-pivot-user": ("line 1 .*header=True", {"header": True}, [0.5, 0.25, 0.1]),
    "excel-cp1252": ("UTF-8.*encoding=", {"encoding": "cp1252"}, [0.5, 0.25]),
}


@pytest.mark.parametrize("load", [Path, pd.read_csv])
@pytest.mark.parametrize("name", READ)
def test_every_action_is_read_from_the_file_and_from_its_frame(name, load):
    table = read_table(load(SAVED / f"{name}.csv"))
    assert (",".join(table.names), len(table.values), table.values[0].tolist()) == READ[name]
    assert schedules.resolve(load(SAVED / f"{name}.csv")).names == table.names


@pytest.mark.parametrize("name", REFUSED)
def test_a_doubt_is_refused_until_its_option_settles_it(name):
    path, (cause, options, first) = SAVED / f"{name}.csv", REFUSED[name]
    with pytest.raises(InputError, match=cause):
        schedules.resolve(path)
    assert read_table(path, **options).values[0].tolist() == first
    assert schedules.resolve({"name": path, **options}).n_actions == len(first)


@pytest.mark.parametrize("load", [Path, pd.read_csv, lambda path: pd.read_csv(path, index_col=0)])
@pytest.mark.parametrize("columns", [None, DRINKS])
@pytest.mark.parametrize(
    ("name", "cause"), [("excel-unlabelled-sum", "round 4.*summary"), ("pandas-margins", "'All'")]
)
def test_a_summary_is_no_round_even_when_the_columns_are_named(name, cause, columns, load):
    with pytest.raises(InputError, match=cause):
        read_table(load(SAVED / f"{name}.csv"), columns)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pandas-long", "'ticker'.*long table"),
        ("excel-footnote", "line 5 .*'Source: till rolls'"),
    ],
)
def test_what_is_no_table_of_utilities_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        schedules.resolve(SAVED / f"{name}.csv")


def test_preflibs_old_layout_is_named():
    with pytest.raises(InputError, match="before 2022"):
        read_ballots(SAVED / "old-format.toi")


def test_low_and_high_state_the_range():
    stars = {"name": SAVED / "respondent-ids.csv", "columns": DRINKS}
    schedule = schedules.resolve(stars | {"low": 0, "high": 10})
    assert (schedule.units, schedule.table[0].tolist()) == ((5, 5), [-0.2, 0])
    env = registry.make("RankFB-InstFull-v0", schedule=schedule, tau=0.5)
    assert env.notes == [
        "2 actions: tea, coffee",
        "The noise, tau = 0.5, is 2.5 in the data's units.",
    ]
    with pytest.raises(InputError, match="high must be at least 5"):
        schedules.resolve(stars | {"high": 4})
    with pytest.raises(InputError, match="Did you mean 'high'"):
        schedules.resolve(stars | {"hihg": 4})
