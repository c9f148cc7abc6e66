from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
import pytest

from rankfb_envs import InputError
from rankfb_envs.checks import real
from rankfb_envs.readers.documents import read_json, typed


@dataclass
class Dish:
    price: float

    def __post_init__(self):
        real("price", self.price)


class Menu(msgspec.Struct, forbid_unknown_fields=True):
    dishes: list[Dish]
    seats: Annotated[int, msgspec.Meta(ge=1)] = 1
    meal: Literal["lunch", "dinner"] = "lunch"


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([], "it must be a table, not a list"),
        ({}, "it lacks the key 'dishes'"),
        ({"dishes": [], "x": 1}, "it has the unknown key 'x'"),
        ({"dishes": [{"price": "1"}]}, "dishes[0].price must be a number, not text"),
        ({"dishes": [{"price": 1e999}]}, "dishes[0]: price must be a finite number, not inf"),
        ({"dishes": [], "seats": 0}, "seats must be a whole number >= 1"),
        ({"dishes": [], "meal": "tea"}, "meal cannot be 'tea'"),
        ({"dishes": [], "\ud800": 1}, "it holds text that is not Unicode"),
    ],
    ids=range(8),
)
def test_a_mismatch_is_named_in_plain_words(value, message):
    with pytest.raises(InputError) as refusal:
        typed(value, Menu)
    assert str(refusal.value) == message


@pytest.mark.parametrize(
    ("text", "message"),
    [("{", "not valid JSON"), ("[" * 10**5, "not valid JSON"), ('{"a":1,"a":2}', "more than once")],
    ids=range(3),
)
def test_damaged_json_is_refused(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_json(tmp_path / "a.json")
