"""Build the labs' notebooks from `sources/`. It needs jupytext.

    python build.py DIR                 # the students' notebooks
    python build.py DIR --solutions     # the same, with the answers

A source marks code between `# BEGIN SOLUTION` and `# END SOLUTION`, an assignment that ends with
`# SOLUTION`, and cells tagged "solution". Students get blanks for the first two, and no such cells.

Tag the imports "setup", each exercise "exercise" and its check "check". A check is one line,
`check.name(answer)`, and lives in `rankfb_envs/labs/checks`.
"""

import argparse
import re
from pathlib import Path
from typing import Any

import jupytext
import nbformat

HERE = Path(__file__).resolve().parent
SOURCES = sorted((HERE / "sources").glob("*.py"))

_BLOCK = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)\n *# END SOLUTION$", re.MULTILINE | re.DOTALL)
_VALUE = re.compile(r"^(\w+) = (.*)  # SOLUTION$", re.MULTILINE)
_INSTALL = """\
import importlib.util

if importlib.util.find_spec("rankfb_envs") is None:
    raise ModuleNotFoundError(
        "This lab needs RankFB. Put the .whl file from your teacher beside this notebook "
        "(on Colab, upload it), run `%pip install ./THE-FILE.whl` in a new cell, and restart the "
        "kernel. If you have RankFB's source instead, run `%pip install ITS-FOLDER`."
    )"""
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def notebook(source: Path, *, solutions: bool) -> Any:
    """One lab, without outputs. The same source always gives the same bytes."""
    block = r"\2" if solutions else r"\1raise NotImplementedError  # your code here"
    value = r"\1 = \2" if solutions else r"\1 = ...  # your answer here"
    cells = []
    title, *rest = jupytext.read(source, fmt="py:percent").cells
    install = nbformat.v4.new_code_cell(_INSTALL, metadata={"tags": ["setup"]})
    for index, cell in enumerate([title, install, *rest]):
        tags = cell.metadata.get("tags", [])
        cell.source = _VALUE.sub(value, _BLOCK.sub(block, cell.source))
        if "SOLUTION" in cell.source:
            raise ValueError(f"{source.name}: cell {index} has a malformed SOLUTION marker")
        cell.id, cell.metadata = f"cell-{index}", {"tags": tags} if tags else {}
        if solutions or "solution" not in tags:
            cells.append(cell)
    lab = {"rankfb_lab": source.name.partition("-")[0]}
    return nbformat.v4.new_notebook(cells=cells, metadata=_METADATA | lab)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the labs' notebooks.")
    parser.add_argument("folder", type=Path, help="a new folder for a handout")
    parser.add_argument("--solutions", action="store_true", help="include the answers")
    arguments = parser.parse_args()
    folder = arguments.folder
    if folder.exists():
        parser.error(f"{folder} already exists, and may hold someone's work: name a new folder")
    folder.mkdir(parents=True)
    for source in SOURCES:
        target = folder / f"{source.stem}.ipynb"
        nbformat.write(notebook(source, solutions=arguments.solutions), target)
        print(target)


if __name__ == "__main__":
    main()
