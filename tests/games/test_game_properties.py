"""Seeded properties of the games' kernels, on random sizes. CI also runs these bounds-checked."""

import numpy as np
import pytest

from rankfb_envs import games, play, registry
from support import Stepped, agents_for


def random_market(rng, kind):
    n_players, n_actions = rng.choice([1, 2, 5, 19], size=2)
    values = rng.normal(rng.choice([0, 9]), size=(n_players, n_actions)) * rng.choice([0.1, 1e6])
    if kind == 0:
        return games.Matching(values, rng.random((n_actions, n_players)))
    if kind == 1:
        return games.Congestion(values, rng.normal(size=n_actions))
    shape = rng.choice([1, 2, 7, 18], size=n_players + 1)
    pairs = [(player, int(rng.integers(player))) for player in range(1, len(shape))]
    return games.Polymatrix({(i, j): rng.normal(size=(2, shape[i], shape[j])) for i, j in pairs})


@pytest.mark.parametrize("seed", range(48))
def test_a_random_market(seed):
    rng = np.random.default_rng(seed)
    game, k = random_market(rng, seed % 3), int(rng.choice([1, 3, 20]))
    env_id = f"RankFB-Game{registry.SETTINGS[seed % 4]}-v0"
    env = registry.make(env_id, game=game, k=k, horizon=int(rng.choice([1, 25])))
    compiled = play(env, agents_for(env, "paper", seed), seed)
    stepped = {player: Stepped(own) for player, own in agents_for(env, "paper", seed).items()}
    assert play(env, stepped, seed).regret == compiled.regret
    expected = game.utilities(compiled.last_strategy)
    for player, utility in zip(env.episode.players, expected, strict=True):
        assert np.abs(player.utility).max() <= 1 + 1e-12
        tolerance = 1e-12 * player.ledger.scale  # nothing is left over from an earlier round
        assert player.ledger.in_units(player.utility) == pytest.approx(utility, abs=tolerance)
