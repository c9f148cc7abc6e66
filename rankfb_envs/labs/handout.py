"""The students' notebooks, as the package ships them."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from rankfb_envs.writing import atomically

NOTEBOOKS = Path(__file__).parent / "notebooks"


class Exercise(NamedTuple):
    """What a notebook's cell `check.<check>(<answer>)` names."""

    check: str
    answer: str


def notebooks() -> dict[int, Path]:
    """Each lab's notebook, by the number that starts its name."""
    return {int(path.name.partition("-")[0]): path for path in sorted(NOTEBOOKS.glob("*.ipynb"))}


def exercises(lab: int) -> list[Exercise]:
    """A lab's exercises, in order."""
    cells = json.loads(notebooks()[lab].read_text("utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    return [Exercise(*names) for names in re.findall(r"^check\.(\w+)\((\w+)\)$", code, re.M)]


def hand_out(folder: Path) -> dict[Path, bool]:
    """Write the notebooks that `folder` lacks. Return whether each is new."""
    folder.mkdir(parents=True, exist_ok=True)
    is_new = {}
    for notebook in notebooks().values():
        target = folder / notebook.name
        is_new[target] = not target.exists()
        if is_new[target]:
            with atomically(target, replace=False) as file:
                file.write(notebook.read_text("utf-8"))
    return is_new
