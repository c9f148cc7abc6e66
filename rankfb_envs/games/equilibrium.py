"""How far play is from an equilibrium, and how much is at stake."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rankfb_envs import limits
from rankfb_envs.checks import whole
from rankfb_envs.games.base import BaseGame, distribution
from rankfb_envs.games.normal_form import Game, checked_payoffs


def cce_gap(payoffs: Any, joint_strategy: Any) -> float:
    """The least epsilon >= 0 for which `joint_strategy` is an epsilon-CCE (Definition B.1).

    That is the most that a player could gain by playing one action whatever it is told.

    Args:
        payoffs: Indexed [player, action of player 0, action of player 1, ...].
        joint_strategy: A probability for each profile of actions.
    """
    payoffs = checked_payoffs(payoffs)
    joint = distribution("joint_strategy", joint_strategy, payoffs.shape[1:])
    gap = 0.0
    for player, own in enumerate(payoffs):
        others = joint.sum(axis=player)
        deviations = np.tensordot(np.moveaxis(own, player, 0), others, axes=others.ndim)
        gap = max(gap, float(deviations.max() - np.vdot(own, joint)))
    return gap


def ce_gap(payoffs: Any, joint_strategy: Any) -> float:
    """The gap to a correlated equilibrium, which is at least `cce_gap` and takes its arguments.

    That is the most that a player could gain by swapping each action that it is told for another.
    """
    payoffs = checked_payoffs(payoffs)
    whole("a player's actions, for ce_gap,", max(payoffs.shape[1:]), 1, limits.MAX_SWAPPED_ACTIONS)
    joint = distribution("joint_strategy", joint_strategy, payoffs.shape[1:])
    gap = 0.0
    for player, own in enumerate(payoffs):
        others = [axis for axis in range(joint.ndim) if axis != player]
        gains = np.tensordot(joint, own, (others, others))  # [action told, action played]
        gap = max(gap, float(np.sum(gains.max(axis=1) - gains.diagonal())))
    return gap


def nash_gap(game: Any, strategies: Any) -> float:
    """The most that a player could gain by changing its strategy, when all play independently.

    Args:
        game: A game, such as `env.unwrapped.game`, or its payoffs.
        strategies: Each player's distribution, in a list or by name, such as a `late_play`.
    """
    game = game if isinstance(game, BaseGame) else Game(game)
    strategies = game.checked(strategies)
    pairs = zip(game.utilities(strategies), strategies, strict=True)
    return max(float((utility.max() - utility) @ strategy) for utility, strategy in pairs)


def favourites(strategies: Iterable[np.ndarray]) -> np.ndarray:
    """Each player's most played action."""
    return np.array([strategy.argmax() for strategy in strategies])


def stakes(game: BaseGame, samples: int = 16) -> np.ndarray:
    """Each player's median loss from a worse action, over random profiles. 0 if none is worse."""
    rng, losses = np.random.default_rng(0), []
    for _ in range(samples):
        profile = [np.arange(count) == rng.integers(count) for count in game.shape]
        losses.append([own.max() - own for own in game.utilities(profile)])
    by_player = map(np.concatenate, zip(*losses, strict=True))
    return np.array([np.median(own[own > 0]) if own.any() else 0.0 for own in by_player])
