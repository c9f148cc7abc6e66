"""Seeded properties of the Recommender's kernels. CI also runs these with bounds checks on."""

import numpy as np
import pytest

from rankfb_agents import Recommender


@pytest.mark.parametrize("seed", range(16))
def test_a_random_life(seed):
    rng = np.random.default_rng(seed)
    names = list(map(str, range([1, 7, 499, 777][seed % 4])))
    menu, active = Recommender(names, seed=seed, chronological=seed < 12), set(names)
    counts = dict.fromkeys(names, 0)
    for step in range(60):
        k = min(int(rng.choice([1, 2, 3, 4, 5, 6, 7, 8, 9, 30])), len(active))
        shown = menu.propose(k)
        assert len(active.intersection(shown)) == len(shown) == k
        told = sorted(shown)[: rng.integers(1, k + 1)]
        menu.record([tuple(told[:2]), *told[2:]] if step % 3 == 0 else told, shown)
        for name in shown:
            counts[name] += 1
        if step % 5 == 0:
            new = [f"{step}.{index}" for index in range(rng.choice([1, 2, 200]))]
            menu.add(*new)
            menu.retire(shown[0])
            active ^= {shown[0], *new}
            counts |= dict.fromkeys(new, 0)
    standings = menu.standings()
    assert {row.name: row.count for row in standings} == {name: counts[name] for name in active}
    assert sum(row.estimate for row in standings) == pytest.approx(0, abs=1e-6)
    assert all(0 < row.uncertainty < 5 for row in standings)
    assert sorted(menu.propose(len(active))) == sorted(active)
