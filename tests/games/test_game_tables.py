import numpy as np
import pytest

from rankfb_envs import InputError, game_v0, games
from rankfb_envs.games import Congestion, Game, Matching

VALUES = "student,North,South\nAnn,9,4\nBo,8,1\nCy,2,3\n"
PRIORITIES = "school,Cy,Ann,Bo\nSouth,1,2,3\nNorth,2,1,3\n"


@pytest.fixture
def saved(tmp_path):
    def save(*texts):
        paths = [tmp_path / f"{index}.csv" for index in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return paths

    return save


def test_a_markets_tables_are_lined_up_by_name(saved):
    values, priorities = saved(VALUES, PRIORITIES)
    data = {"name": "stable-matching", "values": values, "priorities": str(priorities)}
    env = game_v0.parallel_env(game=data)
    assert env.action_names == dict.fromkeys(["Ann", "Bo", "Cy"], ("North", "South"))
    assert env.game.priorities.tolist() == [[1, 3, 2], [2, 3, 1]]
    assert env.game.gale_shapley().tolist() == [1, 0, -1]


def test_data_frames_read_as_their_files_do(saved):
    pandas = pytest.importorskip("pandas")
    paths = saved(VALUES, PRIORITIES)
    for index in [0, None]:
        game = Matching(*(pandas.read_csv(path, index_col=index) for path in paths))
        assert game.player_names == ("Ann", "Bo", "Cy")
        assert np.array_equal(game.priorities, Matching(*paths).priorities)
    plain = pandas.DataFrame([[1, 2, 3], [4, 5, 6]])
    assert np.array_equal(Game([plain, -plain]).payoffs, [plain, -plain])
    zones = pandas.DataFrame({"id": [101, 102], "North": [9, 8]})
    for named in [zones.set_index("id"), zones.set_index("id").rename_axis(index=None)]:
        assert Congestion(named, 1).player_names == ("101", "102")
    with pytest.raises(InputError, match="column 'id' may hold payoffs or the rows' names"):
        Congestion(zones, 1)
    costs = pandas.Series({"South": 2, "North": 1})
    assert Congestion(paths[0], costs).crowding.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("priorities", "message"),
    [
        (
            PRIORITIES.replace("Bo", "Bob"),
            r"only values has \['Bo'\] and only priorities has \['Bob",
        ),
        (PRIORITIES + "East,1,2,3\n", r"only priorities has \['East'\]"),
        (VALUES, "rows and columns swapped: it needs a row for each of 2 receivers"),
        (PRIORITIES.replace("2,1,3", "3,1,3"), "'North' gives 'Bo' and 'Cy' the same priority"),
        (PRIORITIES.replace("South", "North"), "North"),
        (PRIORITIES.replace("1,2,3", "1,,3"), "Ann.*the cell is missing; fill it in$"),
    ],
)
def test_mismatched_tables_are_refused_with_the_cause(saved, priorities, message):
    with pytest.raises(InputError, match=message):
        Matching(*saved(VALUES, priorities))


def test_zones_are_lined_up_by_name(saved):
    values, crowding = saved(VALUES, "zone,cost\nSouth,2\nNorth,1\n")
    for given in [crowding, {"SOUTH": 2, "north": 1}, [1, 2]]:
        assert Congestion(values, given).crowding.tolist() == [1, 2]
    with pytest.raises(InputError, match=r"only values has \['North'\]"):
        Congestion(values, {"South": 2})
    with pytest.raises(InputError, match=r"only crowding has \['south'\]"):
        Congestion(values, {"South": 2, "south": 3, "North": 1})


def test_two_payoff_tables_make_a_game(saved):
    game = games.resolve(saved(",L,M,R\nU,1,2,3\nD,4,5,6\n", ",R,L,M\nD,-6,-4,-5\nU,-3,-1,-2\n"))
    assert game.action_names == (("U", "D"), ("L", "M", "R"))
    assert game.payoffs[0].tolist() == (-game.payoffs[1]).tolist() == [[1, 2, 3], [4, 5, 6]]
    with pytest.raises(InputError, match="the first's 2 rows and 3 columns"):
        Game([*saved(",L,M,R\nU,1,2,3\nD,4,5,6\n"), np.eye(2)])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("0,-1,1\n1,0,-1\n-1,1,0\n", "row"),
        ("rock,0,-1,1\npaper,1,0,-1\nscissors,-1,1,0\n", "row"),
        ("rock,paper,scissors\n0,-1,1\n1,0,-1\n-1,1,0\n", "column"),
    ],
)
def test_payoffs_are_never_taken_for_names(saved, text, line):
    (path,) = saved(text)
    for build in [lambda: Game([path, path]), lambda: Congestion(path, 1)]:
        with pytest.raises(InputError, match=f"the first {line} may hold payoffs or names"):
            build()
    with pytest.raises(InputError, match="payoffs or names"):
        Matching(path, [[1, 2], [2, 1]])
    with pytest.raises(InputError, match=r"payoffs or names|same names|swapped"):
        Matching(path, path)


def test_numbers_are_names_where_an_empty_corner_or_the_other_table_says_so(saved):
    game = Game(saved(",1,2\n1,3,0\n2,5,1\n", ",1,2\n1,3,5\n2,0,1\n"))
    assert game.payoffs.tolist() == [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]
    market = Matching(*saved("id,101\n007,9\n7,8\n", "id,7,007\n101,1,2\n"))
    assert (market.player_names, market.priorities.tolist()) == (("007", "7"), [[2, 1]])
    zones = Congestion(*saved(",1,2\nAnn,9,4\n", "zone,cost\n2,20\n1,10\n"))
    assert zones.crowding.tolist() == [10, 20]
    assert Congestion([[9, 4]], {1: 20, 0: 10}).crowding.tolist() == [10, 20]


def test_a_nashpy_game_keeps_its_equilibria():
    nashpy = pytest.importorskip("nashpy")
    theirs = nashpy.Game(*np.random.default_rng(0).normal(size=(2, 3, 4)))
    gaps = [games.nash_gap(theirs, pair) for pair in theirs.support_enumeration()]
    assert max(gaps) == pytest.approx(0, abs=1e-9)
    assert np.array_equal(games.resolve(theirs).payoffs, theirs.payoff_matrices)


def test_an_openspiel_matrix_game_keeps_its_names():
    pyspiel = pytest.importorskip("pyspiel")
    payoffs = [[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [0, 1, 2]]]
    game = games.resolve(pyspiel.create_matrix_game("g", "g", list("UD"), list("LMR"), *payoffs))
    assert (game.payoffs.tolist(), game.action_names) == (payoffs, (tuple("UD"), tuple("LMR")))
    assert games.resolve(pyspiel.load_game("matrix_rps")).action_names[1][0] == "Rock"
    with pytest.raises(InputError, match="give a matrix game"):
        games.resolve(pyspiel.load_game("kuhn_poker"))
