"""Rebuild the packaged data: `python -m rankfb_envs.datasets.rebuild CLONES`.

CLONES is a folder with the three repositories that CREDITS.md names, each at its commit.
"""

import json
import sys
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from rankfb_envs import datasets, readers
from rankfb_envs.ratings import Crosstable


def mmlu_pro(clone: Path) -> dict[str, Any]:
    """Keep the questions that every model was asked in the same words."""
    models = (datasets.FOLDER / "mmlu-pro-models.txt").read_text("utf-8").split()
    sheets = [_answers(clone / f"eval_results/model_outputs_{m}_5shots.zip") for m in models]
    asked = sorted(set.intersection(*map(set, sheets)))
    kept = [q for q in asked if len({sheet[q][0] for sheet in sheets}) == 1]
    correct = np.array([[sheet[q][1] for sheet in sheets] for q in kept])
    subjects, subject = np.unique([sheets[0][q][2] for q in kept], return_inverse=True)
    return {
        "correct": np.packbits(correct, axis=1),
        "subject": subject.astype(np.uint8),
        "models": models,
        "subjects": subjects,
    }


def _answers(archive: Path) -> dict[int, tuple[str, bool, str]]:
    """Each question's text, whether the model answered it correctly, and its subject."""
    with zipfile.ZipFile(archive) as files:
        name = next(n for n in files.namelist() if n.endswith(".json") and "MACOSX" not in n)
        records = json.loads(files.read(name))
    return {
        row["question_id"]: (row["question"], row["pred"] == row["answer"], row["category"])
        for row in records
    }


def rebuild(clones: Path, folder: Path = datasets.FOLDER) -> None:
    table = Crosstable.of(readers.read_votes(clones / "llmfao/crowd-comparisons.csv"))
    matrix = readers.read_matrix(clones / "duelingbanditlib/prefmats/pref_arxiv.txt")
    figures: dict[str, dict[str, Any]] = {
        "mmlu-pro": mmlu_pro(clones / "MMLU-Pro"),
        "llmfao": {"names": table.names, "wins": table.wins, "ties": table.ties},
        "arxiv": {"preferences": matrix.values},
    }
    for name, arrays in figures.items():
        np.savez_compressed(folder / f"{name}.npz", **arrays)


if __name__ == "__main__":
    rebuild(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
