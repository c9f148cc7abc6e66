"""Whatever the file, a reader gives a result or one line that starts with the file's name."""

import io
import os
import random

import numpy as np
import pytest

from rankfb_envs.checks import InputError
from rankfb_envs.limits import MAX_FILE_BYTES
from rankfb_envs.readers import read_ballots, read_nfg, read_table, read_votes

NPY = io.BytesIO()
np.save(NPY, np.eye(2))
SAMPLES = {
    "dated.csv": b'Title\ndate,a,"b"\n2024-01-31,0.5,1\n2024-02-01,-2,3e0\n',
    "pandas.csv": b";0;1\n0;0,5;1\n1;2;3\n",
    "plain.txt": b"# a b\n1 2\n3 4\n",
    "votes.tsv": b'left\tright\twinner\nx\ty\ttie\n"y"\tz\tleft\nz\tx\tx\n',
    "votes.jsonl": b'{"left":"x","right":"y","winner":"tie"}\n{"left":1,"right":"y","winner":1}\n',
    "votes.json": b'[{"left": "x", "right": "y", "winner": "tie", "note": "a long, long note"}]',
    "eye.npy": NPY.getvalue(),
    "vote.toi": b"# NUMBER ALTERNATIVES: 3\n# ALTERNATIVE NAME 1: a\n2: 1,{2,3}\n1: 2\n",
    "payoffs.nfg": b'NFG 1 R "t" { "a" "b" } { 2 1 } 1 2/3 -4 0.5',
    "outcomes.nfg": b'NFG 1 R "t" { "a" } { { "x" "y" } } "" { { "" 1, } } 1 0',
}
READERS = {"toi": (read_ballots, "utilities"), "nfg": (read_nfg, "payoffs")}
READERS |= dict.fromkeys(["tsv", "jsonl", "json"], (read_votes, "score"))
PIECES = [bytes([byte]) for byte in b'\0\x1c\xff\n\r\t ,;:"\\{}#-./019e']
PIECES += [b"", b"", b"# ", b"nan", b"1e999999999", b"9" * 5000, "\u00b2".encode()]


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
@pytest.mark.filterwarnings("error::UserWarning:rankfb_envs")
@pytest.mark.parametrize("name", SAMPLES)
def test_mutations(tmp_path, name):
    reader, field = READERS.get(name.partition(".")[2], (read_table, "values"))
    rng = random.Random(name)
    messages = []
    for _ in range(500):
        data = bytearray(SAMPLES[name])
        for _ in range(rng.randint(1, 4)):
            at = rng.randint(0, len(data))
            data[at : at + rng.choice([0, 1, 1, 8])] = rng.choice(PIECES)
        (tmp_path / name).write_bytes(data)
        try:
            values = getattr(reader(tmp_path / name), field)
        except InputError as error:
            messages.append(str(error))
        else:
            assert values.size
            assert np.isfinite(values).all()
    assert 0 < len(messages) < 500
    assert all(text.startswith(f"{name}: ") and text.isprintable() for text in messages)


def oversized(path):
    path.touch()
    os.truncate(path, MAX_FILE_BYTES + 1)


@pytest.mark.parametrize(
    ("reader", "name"),
    [(read_table, "f.csv"), (read_ballots, "f.soc"), (read_nfg, "f.nfg"), (read_votes, "f.csv")],
)
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.mkdir(), "folder"),
        (lambda path: os.mkfifo(path), "pipe"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("1,2", "utf-16"), "save it as UTF-8"),
        (oversized, "limit"),
    ],
)
def test_unreadable_files(tmp_path, reader, name, make, cause):
    make(tmp_path / name)
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        reader(tmp_path / name)
