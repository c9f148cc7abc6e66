"""Double Thompson Sampling's tournament, across the edges of its words and counters."""

import numpy as np
import pytest

from rankfb_agents.dueling.tournament import Tournament
from rankfb_envs.model.stream import Purpose, Stream


@pytest.mark.parametrize("arms", [2, 3, 56, 57, 113, 256, 600])
def test_each_arms_wins_have_the_mean_and_variance_of_its_coins(arms):
    rng, stream = np.random.default_rng(arms), Stream().seed(arms, Purpose.AGENT)
    tournament, chances, deficits = (
        Tournament(arms),
        np.full((arms, arms), 0.5),
        -np.ones((arms,) * 2),
    )
    for b in rng.integers(arms - 1, size=arms).tolist():
        a = int(rng.integers(max(b + 1, arms - 3), arms))
        chances[a, b], chances[b, a], deficits[b, a] = 0.9, 0.1, 5.0
        tournament.note(a, b, chances, deficits)
    np.fill_diagonal(chances, 0)
    wins = np.zeros((400, arms))
    for row in wins:
        tournament.draw(stream, row)
    variances = (chances * (1 - chances)).sum(axis=1)
    assert (wins.sum(axis=1) == arms * (arms - 1) / 2).all()
    assert abs((wins.mean(axis=0) - chances.sum(axis=1)) / np.sqrt(variances / 400)).max() < 4.5
    assert np.mean(wins.var(axis=0) / variances) == pytest.approx(1, abs=0.4 / arms**0.5)
    tournament.count_defeats(4.0, wins[0])
    assert np.array_equal(wins[0], (deficits > 0).sum(axis=1))
