"""PrefLib's ordinal formats: strict or tied orders, complete or incomplete."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from rankfb_envs.checks import InputError, brief, whole
from rankfb_envs.limits import MAX_ACTIONS
from rankfb_envs.readers.arrays import check_size
from rankfb_envs.readers.files import FilePath, blaming, line_blocks, open_text, reading

BALLOT_SUFFIXES = (".soc", ".soi", ".toc", ".toi")

_MAX_VOTERS = 2**53 - 1  # Cumulative counts stay exact in float64.
_ITEM = r"\s*+[0-9]{1,18}+\s*+"
_PLACE = rf"(?:{_ITEM}|\s*+\{{(?:{_ITEM}(?:,{_ITEM})*+|\s*+)\}}\s*+)"
_BALLOT = re.compile(rf"({_ITEM}):((?:{_PLACE}(?:,{_PLACE})*+)?)\s*+")
_PLACES = re.compile(r"\{[^}]*+\}|[0-9]++")
_DIGITS = re.compile(r"[0-9]{1,18}")
_FIELD = re.compile(r"NUMBER (ALTERNATIVES|VOTERS|UNIQUE ORDERS)|ALTERNATIVE NAME ([0-9]{1,18})")

Line = tuple[int, str]


@dataclass(frozen=True, eq=False)
class Ballots:
    """An election: each distinct order's `utilities` (orders, items) and its voters' `counts`.

    A utility is the Borda score scaled to [-1, 1]. Tied items share their positions' mean, and
    unranked items tie last.
    """

    utilities: np.ndarray
    counts: np.ndarray
    names: tuple[str, ...]


def read_ballots(path: FilePath) -> Ballots:
    """Read a PrefLib .soc, .soi, .toc or .toi file."""
    with reading(path, BALLOT_SUFFIXES) as file, open_text(file) as text:
        stripped = enumerate(map(str.strip, chain.from_iterable(line_blocks(text))), start=1)
        declared, names, body = _read_header(line for line in stripped if line[1])
        n_items = len(names)
        check_size("the set of ballots", (declared.get("UNIQUE ORDERS", 1), n_items))
        voters: dict[bytes, int] = {}  # By order, as the bytes of its doubled positions.
        n_lines = 0
        for number, line in body:
            if line.startswith("#"):
                continue
            with blaming(f"line {number}"):
                count, positions = _parse_ballot(line, names, file.suffix.lower())
            n_lines += 1
            check_size("the set of ballots", (n_lines, n_items))
            if count:
                voters[positions] = voters.get(positions, 0) + count
        total = sum(voters.values())
        _check_declared(declared, "VOTERS", total)
        _check_declared(declared, "UNIQUE ORDERS", n_lines, len(voters))
        whole("the number of voters", total, 1, _MAX_VOTERS)
        doubled = np.frombuffer(b"".join(voters), np.intc).reshape(-1, n_items)
        utilities = (n_items - 1 - doubled) / max(n_items - 1, 1)
        return Ballots(utilities, np.array(list(voters.values()), np.int64), tuple(names.values()))


def _read_header(lines: Iterator[Line]) -> tuple[dict[str, int], dict[int, str], Iterator[Line]]:
    """Return the declared numbers, the items' names by their number, and the remaining lines."""
    declared: dict[str, int] = {}
    names: dict[int, str] = {}
    for number, line in lines:
        if not line.startswith("#"):
            break
        key, _, value = map(str.strip, line[1:].partition(":"))
        if not (field := _FIELD.fullmatch(" ".join(key.upper().split()))):
            continue
        if field[2]:
            if int(field[2]) in names:
                raise InputError(f"line {number}: item {int(field[2])} already has a name")
            names[int(field[2])] = value or field[2]
            whole("the number of items", len(names), 1, MAX_ACTIONS)
        elif _DIGITS.fullmatch(value):
            declared[field[1]] = int(value)
        else:
            raise InputError(f"line {number}: {field[0]} must be a count, not {brief(value)}")
    else:
        raise InputError("has no ballots")
    if "ALTERNATIVES" not in declared and not names:
        if _DIGITS.fullmatch(line.rstrip(",")):
            raise InputError("has PrefLib's layout from before 2022: download its current version")
        raise InputError(f"line {number}: expected a header such as '# NUMBER ALTERNATIVES: 3'")
    n_items = whole("the number of items", declared.get("ALTERNATIVES", len(names)), 1, MAX_ACTIONS)
    first = 0 if 0 in names else 1
    items = range(first, first + n_items)
    if strays := [item for item in names if item not in items]:
        raise InputError(f"the header names item {strays[0]}, but there are {n_items} items")
    all_names = {item: names.get(item, str(item)) for item in items}
    return declared, all_names, chain([(number, line)], lines)


def _parse_ballot(line: str, names: dict[int, str], suffix: str) -> tuple[int, bytes]:
    """Return the number of voters and each item's zero-based position, doubled to stay whole."""
    if not (ballot := _BALLOT.fullmatch(line)):
        raise InputError(f"expected 'voters: order', such as '5: 2,{{1,3}}', not {brief(line)}")
    doubled: dict[int, int] = {}
    for place in _PLACES.finditer(ballot[2]):
        tied = _DIGITS.findall(place[0])
        if len(tied) > 1 and suffix in (".soc", ".soi"):
            raise InputError(f"a {suffix} file cannot have ties; name it .toc or .toi")
        position = 2 * len(doubled) + len(tied) - 1
        for item in map(int, tied):
            if item not in names:
                raise InputError(f"item {item} is not between {min(names)} and {max(names)}")
            if item in doubled:
                raise InputError(f"item {item} is ranked twice")
            doubled[item] = position
    if len(doubled) < len(names) and suffix in (".soc", ".toc"):
        raise InputError(
            f"ranks {len(doubled)} of {len(names)} items; partial orders need a .soi or .toi file"
        )
    last = len(doubled) + len(names) - 1
    return int(ballot[1].strip()), array("i", [doubled.get(i, last) for i in names]).tobytes()


def _check_declared(declared: dict[str, int], key: str, *found: int) -> None:
    if key in declared and declared[key] not in found:
        raise InputError(
            f"the header says NUMBER {key}: {declared[key]}, but the file has {found[0]}; "
            "it may be truncated"
        )
