"""Public data that ships with RankFB. CREDITS.md, in this folder, gives sources and licences."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from rankfb_envs.ratings import Crosstable

FOLDER = Path(__file__).parent

CREDITS = {
    "mmlu-pro": "MMLU-Pro (Wang et al., 2024), Apache-2.0",
    "llmfao": "LLMFAO's crowd votes (Ustalov, 2023), CC BY 4.0",
    "arxiv": "arXiv's rankers (Yue and Joachims, 2011), from DuelingBanditLib, MIT",
}


class Exam(NamedTuple):
    """Whether each model was `correct`, by [question, model], and each question's `subject`."""

    correct: np.ndarray
    subject: np.ndarray  # a place in `subjects`
    models: tuple[str, ...]
    subjects: tuple[str, ...]


def mmlu_pro() -> Exam:
    """28 language models' answers to 11,995 questions in 14 subjects."""
    with np.load(FOLDER / "mmlu-pro.npz") as data:
        models, subjects = tuple(data["models"].tolist()), tuple(data["subjects"].tolist())
        correct = np.unpackbits(data["correct"], axis=1, count=len(models)).astype(bool)
        return Exam(correct, data["subject"].astype(int), models, subjects)


def llmfao() -> Crosstable:
    """8,931 crowd votes among 59 language models."""
    with np.load(FOLDER / "llmfao.npz") as data:
        wins, ties = data["wins"].astype(int), data["ties"].astype(int)
        return Crosstable(tuple(data["names"].tolist()), wins, ties)


def arxiv() -> np.ndarray:
    """P(row beats column) for six rankers of arXiv's search engine."""
    with np.load(FOLDER / "arxiv.npz") as data:
        return data["preferences"]
