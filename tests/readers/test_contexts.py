"""Tables with contexts, and matrices with named rows."""

import numpy as np
import pandas as pd
import pytest

from rankfb_envs import InputError, registry, schedules
from rankfb_envs.readers import read_matrix, read_table

TEXT = "meal,heat,tea,juice\nlunch,10,0.5,\nbreakfast,30,NA,0.25\nlunch,5,,\nall,15,0,1\n"
VALUES = [[0.5, np.nan], [np.nan, 0.25], [0, 1]]


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "t.csv").write_text(text)
        return tmp_path / "t.csv"

    return write


@pytest.mark.parametrize("load", [str, pd.read_csv])
@pytest.mark.parametrize("text", [TEXT, TEXT.replace("NA", "").replace("lunch,5,,\n", "")])
def test_text_is_one_hot_and_an_empty_cell_is_a_gap(write, text, load):
    table = read_table(load(write(text)), context=["heat", "meal"])
    np.testing.assert_array_equal(table.values, VALUES)
    assert table.names == ("tea", "juice")
    assert table.feature_names == ("heat", "meal: all", "meal: breakfast", "meal: lunch")
    assert table.contexts.tolist() == [[10, 0, 0, 1], [30, 0, 1, 0], [15, 1, 0, 0]]


def test_the_environment_shows_each_rows_context_and_actions(write):
    schedule = {"name": write(TEXT), "context": ["heat"], "columns": ["tea", "juice"]}
    with pytest.raises(InputError, match="summary"):  # "all" is now a row's label
        schedules.resolve(schedule)
    write(TEXT.replace("all", "supper"))
    env = registry.make("RankFB-Contextual-v0", schedule=schedule, k=1, reveal=True)
    seen, gains = [env.reset(seed=0)[0]], []
    for _ in range(2):
        observation, gain, *_ = env.step([0])
        seen, gains = [*seen, observation], [*gains, gain]
    assert [step["context"].tolist() for step in seen] == [[-1], [1], [-0.5]]
    assert [step["available"].tolist() for step in seen] == [[1, 0], [0, 1], [1, 1]]
    assert gains == [0.5, -1]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("x,a,b\n1,0,1\n,1,0\n", {}, "column 1 .*missing in round 2"),
        ("x,a,b\n1,0,1\nhot,1,0\n", {}, "column 1 .*'hot'"),
        ("x,a,b\n1,0,1\n", {"columns": ["x", "a"]}, "both an action and a context"),
        ("y,a,b\n1,0,1\n", {}, "unknown column 'x'"),
    ],
)
def test_bad_contexts_are_refused(write, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read_table(write(text), context=["x"], **options)


def test_arrays_need_a_context_for_each_row_and_an_action_in_each():
    with pytest.raises(InputError, match=r"shape \(3, features\)"):
        schedules.Replay(VALUES, contexts=[[1], [2]])
    with pytest.raises(InputError, match="no action is available in row 0"):
        schedules.Replay([[np.nan]], contexts=[[1]])
    with pytest.raises(InputError, match="finite"):
        schedules.Replay(VALUES)


@pytest.mark.parametrize("load", [str, pd.read_csv, lambda path: pd.read_csv(path, index_col=0)])
def test_a_matrix_may_have_numbers_for_names(write, load):
    path = write("student,101,205\n7,1,2\n9,2,1\n12,3,3\n")
    table = read_matrix(load(path), header=True, indexed=True)
    assert (table.names, table.row_names) == (("101", "205"), ("7", "9", "12"))
    assert table.values.tolist() == [[1, 2], [2, 1], [3, 3]]


def test_a_matrix_keeps_its_row_names_and_refuses_repeats(write):
    assert read_matrix(write(";a;b\nJ. Li;0,5;1\n")).row_names == ("J. Li",)
    with pytest.raises(InputError, match="more than one row named 'Al'"):
        read_matrix(write(",a,b\nAl,1,2\nAl,2,1\n"))


@pytest.mark.parametrize(
    ("meals", "cause"), [(["tea", None], "missing in round 2"), (["tea", "Tea"], "may be one name")]
)
def test_a_gap_or_a_second_spelling_is_no_new_feature(meals, cause):
    frame = pd.DataFrame({"meal": meals, "a": [0.5, 0.25], "b": [0.1, 0.3]})
    with pytest.raises(InputError, match=cause):
        read_table(frame, context=["meal"])
