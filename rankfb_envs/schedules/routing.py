"""Routing questions among language models."""

from collections.abc import Sequence

import numpy as np

from rankfb_envs import datasets
from rankfb_envs.readers.columns import find_named
from rankfb_envs.schedules.recorded import Voters


class MmluPro(Voters):
    """A random question of MMLU-Pro (Wang et al., 2024): 1 if a model was right, and -1 if not.

    `columns` picks among the 28 language models. The context is the question's subject, one-hot.
    """

    def __init__(self, columns: Sequence[str] | None = None) -> None:
        exam = datasets.mmlu_pro()
        models = list(exam.models)
        places = find_named(models if columns is None else columns, models)
        super().__init__(
            np.where(exam.correct[:, places], 1.0, -1.0),
            names=[models[place] for place in places],
            contexts=np.eye(len(exam.subjects))[exam.subject],
        )
        self.feature_names = exam.subjects
        self.notes = (f"Data: {datasets.CREDITS['mmlu-pro']}.",)
