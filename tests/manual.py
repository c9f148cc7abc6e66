"""The manual as a reader follows it: its pages in order, and the commands that they type."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"

# Installing, serving and clusters need more than this machine. tests/labs covers marking.
_NOT_RUN = re.compile(
    r"(\S*/)?(pip|source|pytest|jupyter|sphinx-build|rankfb grade) |.* -m venv |.* --cluster "
)
# Long jobs are cut down. They still write to the same folders.
_CHEAPER = [
    (r"^(rankfb bench .*)--seeds \d+", r"\1--seeds 3"),
    (r"^rankfb bench (?!.*--seeds)", "rankfb bench --seeds 2 "),
    (r"--suite standard", "--suite quick"),
    (r"^rankfb reproduce( --full)?", "rankfb reproduce --horizon 100 --seeds 2"),
]


class Block(NamedTuple):
    language: str
    text: str
    file: str  # what the sentence before it says to save it as, if anything


def pages():
    """Every page: the README, then the menu's in order, then any others."""
    menu = "".join(own.text for own in blocks(DOCS / "index.md") if own.language == "{toctree}")
    listed = [DOCS / f"{name}.md" for name in ["index", *re.findall(r"^[\w/-]+$", menu, re.M)]]
    return [ROOT / "README.md", *dict.fromkeys([*listed, *sorted(DOCS.rglob("*.md"))])]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    pattern = r"(?:`(\w+\.(?:py|toml|csv|jsonl))`:\n\n)?^```(\S+)[^\n]*\n(.*?)^```"
    found = re.findall(pattern, page.read_text("utf-8"), re.M | re.S)
    return [Block(language, text, file) for file, language, text in found]


def commands(block):
    """Each command of a `sh` or `console` block, with the lines that it is shown to print."""
    text = block.text.replace("\\\n", " ")
    if block.language == "console":
        return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
    lines = re.split(r"\n| && ", text) if block.language == "sh" else []
    return [(line, "") for line in lines if shlex.split(line, comments=True)]


def script(page):
    """A program that does all that the page tells a reader to do, in the page's order."""
    steps = []
    for block in blocks(page):
        if block.language == "python":
            steps.append(block.text)
        steps += [f"__import__('manual').type_in{command!r}" for command in commands(block)]
    return "\n".join(steps)


def type_in(command, shown):
    """Run a command in the working folder. It must succeed, and print the lines shown."""
    command = command.removeprefix(".venv/bin/")
    if _NOT_RUN.match(command):
        return
    if named := re.match(r"(?:\w+=\S+ )*python ((?:docs|tests)/\S+)", command):
        assert (ROOT / named[1]).exists(), command  # a long measurement, or tested elsewhere
        return
    for pattern, cheaper in [] if shown.strip() else _CHEAPER:
        command = re.sub(pattern, cheaper, command)
    program, *arguments = shlex.split(command, comments=True)
    ours = {"rankfb": [sys.executable, "-m", "rankfb_envs"], "python": [sys.executable]}
    done = subprocess.run(
        [*ours.get(program, [program]), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    missing = set(shown.splitlines()) - {"...", "", *done.stdout.splitlines()}
    assert not missing, f"{command} did not print {missing}, but:\n{done.stdout}"
