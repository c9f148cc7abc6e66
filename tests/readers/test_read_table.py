"""Text and .npy tables as people, spreadsheets, pandas, R and NumPy write them."""

import numpy as np
import pandas as pd
import pytest

from rankfb_envs.checks import InputError
from rankfb_envs.readers import read_table

VALUES = [[0.5, -1.0], [0.25, 2.0]]
AB = ("a", "b")


@pytest.fixture
def read(tmp_path):
    def read(text, *columns, **options):
        (tmp_path / "u.csv").write_bytes(text.encode())
        return read_table(tmp_path / "u.csv", *columns, **options)

    return read


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,b\n0.5,-1\n0.25,2", AB),
        ("0.5,-1\n0.25,2\n", None),
        ("\ufeffa,b\r\n\r\n0.5,-1\r\n,\r\n0.25,2\r\n", AB),
        ("a;b\n0,5;-1\n0,25;2\n", AB),
        ('a,b\n"0,5",-1\n"0,25",2\n', AB),
        ("sep=;\na;b\n0.5;\u22121\n0.25;2\n", AB),
        ("a\tb\n0.5\t-1\n0.25\t2\n", AB),
        ("  a   b\n0.5  -1\n0.25  2 \n", AB),
        ("a, b,,\n0.5, -1,,\n0.25, 2,,\n", AB),
        ("Scores for 2024,\n\na,b\n0.5,-1\n0.25,2\n", AB),
        ("Scores\n0.5,-1\n0.25,2\n", None),
        ("# t,a,b\n0,0.5,-1\n# a note\n1,0.25,2\n", AB),
        ("0,1\n0.5,-1.0\n0.25,2.0\n", ("0", "1")),
        (",0,1\n0,0.5,-1\n1,0.25,2\n", ("0", "1")),
        ("date,101,205\n2024-01-31,0.5,-1\n2024-02-01,0.25,2\n", ("101", "205")),
        (",Unnamed: 0,a,b\n0,7,0.5,-1\n1,3,0.25,2\n", AB),
        ('"a" "b"\n"1" 0.5 -1\n"2" 0.25 2\n', AB),
        ("Month,a,b\n1,0.5,-1\n2,0.25,2\n", AB),
        ("round,a,b\n1,,\n2,50%,-100%\n3,NA,NA\n4,25 %,200%\n", AB),
        ("a,b,round\n0.5,-1,1\n0.25,2,2\n", AB),
        ("20240131,0.5,-1\n20240201,0.25,2\n", None),
        ("31.01.2024;0,5;-1\n01.02.2024;0,25;2\n", None),
        ('who,a,b\n"Li,\nJo",0.5,-1\nAl,0.25,2\n', AB),
    ],
)
def test_spellings_of_one_table(read, text, names):
    table = read(text)
    assert table.values.tolist() == VALUES
    assert table.names == names
    assert table.values.flags.c_contiguous
    assert table.values.flags.writeable


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,b\n0,5\n1,7\n", [[0, 5], [1, 7]]),
        ("r,s,t\n1,0,0\n0,0,1\n", [[1, 0, 0], [0, 0, 1]]),
        ("index,bonds\n0.1,0.2\n0.3,0.1\n", [[0.1, 0.2], [0.3, 0.1]]),
        ("Shell,Total,BP\n61,55,6.5\n62,54,6\n", [[61, 55, 6.5], [62, 54, 6]]),
        ("time,id\n0.3,0.2\n0.1,0.4\n", [[0.3, 0.2], [0.1, 0.4]]),
        ("a,b,c\n2,2,2\n2,2,2\n2,2,2\n", [[2, 2, 2]] * 3),
        ("0,1,2\n", [[0, 1, 2]]),
        ("a\n1\n2\n3\n", [[1], [2], [3]]),
    ],
)
def test_actions_that_resemble_an_index_are_kept(read, text, values):
    assert read(text).values.tolist() == values


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n\n3,\n", r"line 4, column 2 \('b'\): the cell is missing"),
        ("a,b\n1,nan\n3,4\n", "line 2, column 2 .*missing"),
        ("a,b\nNA,1\nNA,2\n", "line 2, column 1"),
        ("a,b\n$5,1\n$6,2\n", "line 2, column 1"),
        ("a,b\nUSD 5,1\nUSD 6,2\n", "line 2, column 1"),
        ("a,b\n1,oops\n", "column 2 .*holds text"),
        ("t,a,b\n0.1,0.5,-1\n0.2,0.25,2\n", "column 1 .*a time"),
        ("Year,a,b\n2024,0.5,-1\n2024,0.25,2\n", "column 1 .*an id"),
        ("a,b,when\n3,4,1706659200.5\n4,2,1706572800.5\n", "column 3 .*another scale"),
        ("a,x,b,c\n3,8,4,1\n5,6,1,0\n1,5,2,2\n2,9,3,4\n4,7,2,1\n", "column 2 .*a total"),
        ("a,b,Gesamt\n3,4,7\n5,1,6\n", "column 3 .*a total"),
        ("a,Average,b,c\n3,3.7,4,4\n5,2.7,1,2\n", "column 2 .*a total"),
        ("who,a,b\nAl,3,4\nBo,5,1\nSumme,8,5\n", "round 3.*summary"),
        ("2021,2022\n4,5\n3,1\n", "header=True"),
        ("0.5,oops\n1,2\n", "line 1, column 2"),
        (",0.5,1\n0.1,2,3\n", "line 1, column 1"),
        ("a,b\n3,1e999\n", "line 2, column 2"),
        ("5\n1,2\n3,4\n", "line 1, column 2"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4 has 3 cells"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2,3\n4,5,6\n", "line 2 has 3 cells"),
        ("a,b\n1,2\n3,\0\n", "line 3 has a NUL"),
        ("0,1\n1,0\n", "header=True or header=False"),
        ("a,b\n0,5\n1,7\n2,6\n", "column 1 .*an id"),
        ("a;b\n1,234;5\n", "thousands"),
        ("a,b\n0,5,0,25\n", "decimal commas"),
        ("day,a\nMon,1\nTue,2\nTotal,3\n", "line 4 is a summary"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(InputError, match=rf"^u\.csv: .*{cause}"):
        read(text)


@pytest.mark.parametrize("text", ["arm1 arm2\n0.5 3\n", "arm 1;arm 2\n0,5;3\n"])
def test_one_row_under_names_with_digits(read, text):
    assert read(text).values.tolist() == [[0.5, 3]]


def test_columns_and_header_settle_a_doubt(read):
    text = "0,1,2\n1,0,5\n"
    assert read(text, header=False).values.tolist() == [[0, 1, 2], [1, 0, 5]]
    assert read(text, header=True).names == ("0", "1", "2")
    assert read(text, [2, "0"], header=False).values.tolist() == [[2, 0], [5, 1]]
    assert read("a,b\n3,4\n5,1\n8,5\n", ["a", "b"]).values.shape == (3, 2)
    assert read("round,a\n1,4\n2,5\n", ["round"]).values.tolist() == [[1], [2]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": ["te"]}, "Did you mean 'tea'"),
        ({"columns": "tea"}, "list of names"),
        ({"columns": []}, "list of names"),
        ({"columns": ["tea", "tea"]}, "repeats"),
        ({"columns": ["b"]}, "repeats"),
        ({"header": "no"}, "true or false"),
        ({"encoding": "klingon"}, "unknown encoding"),
    ],
)
def test_bad_options_are_refused(read, options, cause):
    with pytest.raises(InputError, match=cause):
        read("tea,b,b\n1,2,2\n", **options)


def test_quoted_line_breaks_across_blocks(read):
    table = read("note,a,b\n" + f'"{"long " * 200}\n\nnote",0.5,1\n' * 3000)
    assert table.values.tolist() == [[0.5, 1]] * 3000


@pytest.mark.parametrize("shape", [(40_000, 3), (8, 10_000)])
def test_tables_of_several_blocks(tmp_path, shape):
    values = np.random.default_rng(0).normal(size=shape)
    path = tmp_path / "u.TXT"
    np.savetxt(path, values)
    np.testing.assert_array_equal(read_table(path).values, values)
    path.write_text(path.read_text() + "1 x\n")
    with pytest.raises(InputError, match=f"line {shape[0] + 1}, column 2"):
        read_table(path)


@pytest.mark.parametrize("array", [np.array(VALUES, ">f4", order="F"), np.arange(3)])
def test_npy(tmp_path, array):
    np.save(tmp_path / "u.npy", array)
    assert read_table(tmp_path / "u.npy").values.tolist() == np.atleast_2d(array).tolist()


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([{}]), "Python objects"),
        (np.array([1j]), "complex"),
        (np.zeros((1, 1, 1)), "dimensions"),
        (np.zeros((0, 2)), "empty"),
        (np.array([[0, np.nan]]), r"nan at index \[0, 1\]"),
    ],
)
def test_npy_refusals(tmp_path, array, cause):
    np.save(tmp_path / "u.npy", array)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "u.npy")


@pytest.mark.parametrize("rows", [1000, 10**12])
def test_npy_header_is_not_trusted(tmp_path, rows):
    header = {"descr": "<f8", "fortran_order": False, "shape": (rows, 2)}
    with (tmp_path / "u.npy").open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, header)
    with pytest.raises(InputError, match="not a whole"):
        read_table(tmp_path / "u.npy")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("participant,a,b\n11,9,15\n12,12,14\n13,13,9\n14,8,12\n", "'participant'.* an id"),
        ("month,a,b\n11,15,9\n12,14,19\n1,9,18\n2,16,8\n3,7,9\n4,9,9\n", "'month'.* an id"),
        ("age,a,b\n23,4,5\n31,2,4\n27,3,3\n45,1,2\n", "'age'.* another scale"),
        ("a,b,Avg score\n0.1,0.25,0.18\n0.5,0.15,0.33\n0.9,0.2,0.55\n", "'Avg score'.* a total"),
        ("a,b,Summe\n0.41,0.22,0.64\n0.51,0.42,0.92\n0.31,0.42,0.73\n", "'Summe'.* a total"),
        ("a,b,c\n0.41,0.51,0.31\n0.22,0.42,0.42\n0.64,0.92,0.73\n", "last row .* a summary"),
        ("user,3,7,12\nann,4,5,1\nbo,2,3,5\n", "may be a header"),
        ("who,item,score\nann,7,4\nann,2,3\nbo,7,5\nbo,2,3\n", "may be a long table"),
        ("drink,score\ntea,0.5\ncoffee,0.3\n", "a row for each name"),
        ("a,b,c\n59.1,58.2,1:01.3\n58.9,59.0,1:00.2\n", "'1:01.3' is not a plain number"),
    ],
)
def test_what_would_be_played_or_dropped_in_error(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("shape", [(4, 3), (6, 4), (3, 8), (50, 3)])
def test_ordinary_ratings_are_seldom_in_doubt(shape):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(100):
        for values in (rng.integers(1, 6, shape), rng.random(shape).round(2)):
            try:
                assert (read_table(pd.DataFrame(values).add_prefix("a")).values == values).all()
            except InputError:
                refused += 1
    assert refused <= 2


def test_a_frame_loses_no_imaginary_part():
    with pytest.raises(InputError, match="complex"):
        read_table(pd.DataFrame({"a": [1j, 0.5], "b": [0.5, 0.25]}))
