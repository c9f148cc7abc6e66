"""Build the labs' notebooks from `sources/`. It needs jupytext.

    python build.py DIR                 # a handout: the student notebooks and their checks
    python build.py DIR --solutions     # the same, with the answers

A source marks code between `# BEGIN SOLUTION` and `# END SOLUTION`, an assignment that ends with
`# SOLUTION`, and cells tagged "solution". Students get blanks for the first two, and no such cells.
"""

import argparse
import re
import shutil
from pathlib import Path
from typing import Any

import jupytext
import nbformat

HERE = Path(__file__).resolve().parent
SOURCES = sorted((HERE / "sources").glob("*.py"))

_BLOCK = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)\n *# END SOLUTION$", re.MULTILINE | re.DOTALL)
_VALUE = re.compile(r"^(\w+) = (.*)  # SOLUTION$", re.MULTILINE)
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def notebook(source: Path, *, solutions: bool) -> Any:
    """One lab, without outputs. The same source always gives the same bytes."""
    block = r"\2" if solutions else r"\1raise NotImplementedError  # your code here"
    value = r"\1 = \2" if solutions else r"\1 = ...  # your answer here"
    cells = []
    for index, cell in enumerate(jupytext.read(source, fmt="py:percent").cells):
        tags = cell.metadata.get("tags", [])
        cell.source = _VALUE.sub(value, _BLOCK.sub(block, cell.source))
        if "SOLUTION" in cell.source:
            raise ValueError(f"{source.name}: cell {index} has a malformed SOLUTION marker")
        cell.id, cell.metadata = f"cell-{index}", {"tags": tags} if tags else {}
        if solutions or "solution" not in tags:
            cells.append(cell)
    return nbformat.v4.new_notebook(cells=cells, metadata=_METADATA)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the labs' notebooks.")
    parser.add_argument("folder", type=Path, help="a new folder for a handout")
    parser.add_argument("--solutions", action="store_true", help="include the answers")
    arguments = parser.parse_args()
    folder = arguments.folder
    if folder.exists():
        parser.error(f"{folder} already exists, and may hold someone's work: name a new folder")
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(HERE / "checks", folder / "checks", ignore=ignored)
    for source in SOURCES:
        target = folder / f"{source.stem}.ipynb"
        nbformat.write(notebook(source, solutions=arguments.solutions), target)
        print(target)


if __name__ == "__main__":
    main()
