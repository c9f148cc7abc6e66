"""Games from users' arrays and files, and `rankfb classify`."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from rankfb_envs import InputError
from rankfb_envs.cli import app
from rankfb_envs.partial_monitoring import Game, classify, draw_cells, geometry, read_game, resolve
from rankfb_envs.partial_monitoring.drawing import corners

SPAM = {
    "loss": [[0.75, 0.75], [0, 1], [1, 0]],
    "feedback": [["ham", "spam"], ["-", "-"], ["-", "-"]],
    "actions": ["ask", "pass", "bin"],
}


def test_symbols_are_numbers_in_order_and_then_text():
    game = Game([[0] * 3] * 2, [["b", 2.0, "2"], [True, 2, -0.5]])
    assert game.symbols == (-0.5, 1, 2, "b", "2")
    assert game.feedback.tolist() == [["b", 2, "2"], [1, 2, -0.5]]


def test_a_game_is_the_same_in_every_form(tmp_path):
    path = tmp_path / "spam.JSON"
    path.write_text(json.dumps(SPAM | {"name": "spam"}), encoding="utf-8-sig")
    frames = [pd.DataFrame(SPAM[key]) for key in ("loss", "feedback")]
    games = [
        resolve(SPAM),
        resolve(path),
        resolve(str(path)),
        Game(*frames, actions=SPAM["actions"]),
    ]
    assert set(games) == {Game(**SPAM)}


def test_a_game_keeps_its_own_copy():
    loss = np.eye(2)
    game = Game(loss, loss)
    loss[0, 0] = 5
    assert game.loss[0, 0] == 1
    with pytest.raises(ValueError, match="read-only"):
        game.gain[0, 0] = 5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gain": SPAM["loss"]}, "either loss or gain"),
        ({"feedback": None}, "needs feedback"),
        ({"loss": [1, 2]}, "shape"),
        ({"loss": [[0, 1], [0], [1, 0]]}, "ragged"),
        ({"loss": [[0, float("nan")]] * 3}, "finite"),
        ({"loss": [[0, 1e308]] * 3}, "at most"),
        ({"feedback": [[0, 1]]}, "3 rows of 2"),
        ({"feedback": ["ab"] * 3}, "3 rows of 2"),
        ({"feedback": [[0, None]] * 3}, "number or text"),
        ({"feedback": [[0, float("nan")]] * 3}, "finite"),
        ({"actions": "abc"}, "3 names"),
        ({"actions": ["a", "b", "a"]}, "more than once"),
        ({"losses": 1}, "Did you mean 'loss'"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, change, message):
    (tmp_path / "game.json").write_text(json.dumps(SPAM | change))
    with pytest.raises(InputError, match=f"^game.json: .*{message}"):
        read_game(tmp_path / "game.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"loss": [[0]], "loss": [[1]]}', "more than once"),
        ('{"loss": [[0]],\nx}', "line 2"),
        ("[[0]]", "must be a table"),
        ("[" * 100_000, "not valid JSON"),
        ('{"feedback": [[0]], "loss": [[' + "9" * 5_000 + "]]}", "not valid JSON"),
    ],
    ids=range(5),
)
def test_bad_json_names_the_cause(tmp_path, text, message):
    (tmp_path / "game.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_game(tmp_path / "game.json")


def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path):
    rng, path, results = random.Random(0), tmp_path / "game.json", set()
    pieces = [b"", b"[", b"]", b"[]", b"{}", b",", b'"', b"null", b"true", b"1e999", b"\xff", b"7"]
    for _ in range(600):
        data = bytearray(json.dumps(SPAM).encode())
        start = rng.randrange(len(data))
        data[start : start + rng.randrange(7)] = rng.choice(pieces)
        path.write_bytes(data)
        try:
            results.add(classify(path).kind)
        except InputError as error:
            results.add(str(error).isprintable())
    assert results >= {"hard", True}
    assert False not in results


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("duelling", "Did you mean 'dueling'"),
        ({"name": "dueling", "arm": 3}, "Did you mean 'arms'"),
        ({"name": "dueling", "arms": 40}, "at most 13"),
        ({"name": "pricing", "prices": [3]}, "finite number"),
        (np.eye(2), "a game is"),
    ],
)
def test_a_bad_name_or_option_is_refused(game, message):
    with pytest.raises(InputError, match=message):
        resolve(game)


def run(*arguments):
    return (
        CliRunner().invoke(app, ["classify", *map(str, arguments)], catch_exceptions=False).output
    )


def test_the_command_explains_a_file(tmp_path):
    path = tmp_path / "spam.json"
    path.write_text(json.dumps(SPAM | {"actions": ["ask\x1b[2J", "[red]pass", "bin"]}))
    output = run(path)
    assert "is hard" in output
    assert "only globally observable: [red]pass | bin" in output
    assert "dominated: ask [2J" in output
    assert "\x1b" not in output


def test_the_command_gives_json():
    report = json.loads(run("dueling", "--set", "arms=2", "--json"))
    assert (report["kind"], report["pair"]) == ("easy", ["11", "22"])
    assert report["actions"] == {"11": "strong", "12": "degenerate", "22": "strong"}


def test_the_command_draws_three_outcomes_and_replaces_nothing(tmp_path):
    picture = tmp_path / "cells.png"
    with pytest.raises(InputError, match="only 3 outcomes"):
        run("apple-tasting", "--plot", picture)
    run("pricing", "--plot", picture)
    assert picture.read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="already exists"):
        run("pricing", "--plot", picture)


def test_a_drawn_cell_has_the_right_corners():
    found = {tuple(point) for point in (6 * corners(geometry("full-information"), 0)).round(5)}
    assert found == {(6, 0, 0), (3, 3, 0), (3, 0, 3), (2, 2, 2)}


def test_names_are_drawn_as_text(tmp_path):
    figure = draw_cells(Game(1 - np.eye(3), np.eye(3), actions=["$\\bad{$", "b", "c"]))
    figure.savefig(tmp_path / "cells.svg")
    assert "$\\bad{$" in [text.get_text() for text in figure.axes[0].texts]
