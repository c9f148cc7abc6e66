"""The packaged data, against the public files that it comes from."""

import numpy as np
import pandas as pd
import pytest

from rankfb_envs import InputError, datasets, registry, schedules
from rankfb_envs.ratings import Crosstable
from rankfb_envs.readers import read_votes
from support import outside_file


def test_mmlu_pro_is_the_public_table():
    public, exam = pd.read_csv(outside_file("real/mmlu_pro_correct.csv")), datasets.mmlu_pro()
    assert exam.models == tuple(public.columns[3:])
    assert np.array_equal(exam.correct, public.iloc[:, 3:])
    assert [exam.subjects[subject] for subject in exam.subject] == public["category"].tolist()


def test_llmfao_and_arxiv_are_the_public_files():
    public, ours = Crosstable.of(read_votes(outside_file("real/llmfao.csv"))), datasets.llmfao()
    assert ours.names == public.names
    assert np.array_equal([ours.wins, ours.ties], [public.wins, public.ties])
    assert (ours.wins.sum(), ours.ties.sum() / 2) == (2_911 + 2_549, 3_471)
    assert np.array_equal(datasets.arxiv(), np.loadtxt(outside_file("real/pref_arxiv.txt")))


def test_the_data_is_small_and_credited():
    credits = (datasets.FOLDER / "CREDITS.md").read_text("utf-8")
    files = list(datasets.FOLDER.glob("*.npz"))
    assert {file.stem for file in files} == set(datasets.CREDITS)
    assert all(file.name in credits for file in files)
    assert sum(file.stat().st_size for file in files) < 200_000


def test_a_round_is_a_random_question_with_its_subject():
    exam, picked = datasets.mmlu_pro(), ["mathstral-7B", "Yi-34B"]
    schedule = {"name": "mmlu-pro", "columns": picked}
    env = registry.make("RankFB-Contextual-v0", schedule=schedule, k=1, reveal=True)
    assert env.action_names == tuple(picked)
    observation, maths = env.reset(seed=0)[0], []
    for _ in range(10_000):
        assert sorted(observation["context"]) == [0] * 13 + [1]
        subject = exam.subjects[observation["context"].argmax()]
        observation, *_, info = env.step([0])
        maths += [info["utility"]] * (subject == "math")
    right = exam.correct[exam.subject == exam.subjects.index("math")].mean(axis=0)
    assert len(maths) == pytest.approx(10_000 * 1_350 / 11_995, abs=100)
    assert np.mean(maths, axis=0) == pytest.approx(
        [2 * right[exam.models.index(name)] - 1 for name in picked], abs=0.09
    )


def test_any_environment_plays_mmlu_pro():
    assert registry.make("RankFB-AvgBandit-v0", schedule="mmlu-pro").setting.n_actions == 28
    with pytest.raises(InputError, match="Did you mean 'gemma-7b'"):
        schedules.resolve({"name": "mmlu-pro", "columns": ["gemma7b"]})
