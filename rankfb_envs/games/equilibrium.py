"""How far play is from an equilibrium, and how much is at stake."""

from typing import Any

import numpy as np

from rankfb_envs.checks import InputError
from rankfb_envs.games.base import BaseGame
from rankfb_envs.games.normal_form import checked_payoffs
from rankfb_envs.readers import real_array


def cce_gap(payoffs: Any, joint_strategy: Any) -> float:
    """The least epsilon >= 0 for which `joint_strategy` is an epsilon-CCE (Definition B.1).

    That is the most that a player could gain by playing one action whatever it is told.

    Args:
        payoffs: Indexed [player, action of player 0, action of player 1, ...].
        joint_strategy: A probability for each profile of actions.
    """
    payoffs, joint = checked_payoffs(payoffs), real_array("joint_strategy", joint_strategy)
    if joint.shape != payoffs.shape[1:]:
        raise InputError(f"joint_strategy must have shape {payoffs.shape[1:]}, not {joint.shape}")
    if np.any(joint < 0) or abs(joint.sum() - 1) > 1e-6:
        raise InputError("joint_strategy must have no negative entry, and must sum to 1")
    gap = 0.0
    for player, own in enumerate(payoffs):
        others = joint.sum(axis=player)
        deviations = np.tensordot(np.moveaxis(own, player, 0), others, axes=others.ndim)
        gap = max(gap, float(deviations.max() - np.vdot(own, joint)))
    return gap


def stakes(game: BaseGame, samples: int = 16) -> np.ndarray:
    """Each player's median loss from a worse action, over random profiles. 0 if none is worse."""
    rng, losses = np.random.default_rng(0), []
    for _ in range(samples):
        profile = [np.arange(count) == rng.integers(count) for count in game.shape]
        losses.append([own.max() - own for own in game.utilities(profile)])
    by_player = map(np.concatenate, zip(*losses, strict=True))
    return np.array([np.median(own[own > 0]) if own.any() else 0.0 for own in by_player])
