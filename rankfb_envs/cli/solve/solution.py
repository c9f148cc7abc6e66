"""What `rankfb solve` found, as plain data and as text."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rankfb_envs.games import BaseGame, Congestion, Matching
from rankfb_envs.games.equilibrium import favourites, stakes
from rankfb_envs.games.matching import UNMATCHED
from rankfb_envs.playing import GameResult
from rankfb_envs.text import aligned

_MOST_LISTED = 12
_LEAST_SHOWN = 0.0005
_SWAMPED = 20  # noise this many times a player's stakes leaves its rankings nearly random


def as_data(env: Any, result: GameResult) -> dict[str, Any]:
    """The object that `--json` prints."""
    game, joint = env.game, result.joint_strategy
    data = {
        "horizon": env.max_cycles,
        "cce_gap": result.cce_gap,
        "ce_gap": result.ce_gap,
        "nash_gap": result.nash_gap,
        "blocking_pairs": result.blocking_pairs,
        "values": _mean_payoffs(env),
        "action_names": env.action_names,
        "joint_strategy": None if joint is None else joint.tolist(),
        "late_play": {player: own.tolist() for player, own in result.late_play.items()},
        "last_strategy": {player: own.tolist() for player, own in result.last_strategy.items()},
    }
    if isinstance(game, Matching):
        asks = favourites(result.late_play.values())
        data["matching"] = dict(_named(game, enumerate(game.partners(asks))))
        data["blocking"] = _named(game, game.blocking_pairs(asks))
        data["gale_shapley"] = dict(_named(game, enumerate(game.gale_shapley())))
    return data


def as_lines(env: Any, result: GameResult) -> Iterator[str]:
    """The play, in the form that suits the game, then the payoffs and the gaps."""
    game = env.game
    if isinstance(game, Matching):
        yield from _matching(game, result)
    elif isinstance(game, Congestion):
        loads = np.sum(list(result.late_play.values()), axis=0)
        rows = zip(game.action_names[0], (f"{load:.1f}" for load in loads), strict=True)
        yield from aligned([["Zone", "Players in late play"], *map(list, rows)])
    elif result.joint_strategy is None:
        plays = zip(result.late_play.items(), game.action_names, strict=True)
        shares = [[p, names[own.argmax()], f"{own.max():.0%}"] for (p, own), names in plays]
        yield from aligned([["Player", "Most played", "Share of late play"], *shares])
    else:
        yield from _profiles(result.joint_strategy, game.action_names)
    values = _mean_payoffs(env)
    if result.joint_strategy is None:
        yield f"Mean payoff, over all the players and rounds: {np.mean(list(values.values())):.4g}"
    else:
        yield "Expected payoffs: " + ", ".join(f"{p} {value:.4g}" for p, value in values.items())
    yield f"CCE gap: {result.cce_gap:.3g}, in the game's units"
    if result.ce_gap is not None:
        yield f"Correlated equilibrium gap: {result.ce_gap:.3g}"
    yield f"Nash gap of late play: {result.nash_gap:.3g}"
    if len(game.shape) == 2 and max(game.shape) <= _MOST_LISTED:
        mixes = (", ".join(f"{share:.2f}" for share in x) for x in result.last_strategy.values())
        yield "Last round's play: ({}) against ({})".format(*mixes)


def noise_warning(game: BaseGame, tau: float) -> str | None:
    """What to say if the noise hides the differences between some player's actions."""
    losses, scales = stakes(game), np.array([units.scale for units in game.units])
    clear = np.where(losses > 0, losses / scales, math.inf)  # the tau that makes them equal
    worst = clear.argmin()
    if tau <= _SWAMPED * clear[worst]:
        return None
    return (
        f"The noise in {game.player_names[worst]}'s rankings is {tau * scales[worst]:,g} in the "
        f"game's units, which swamps the typical difference of {losses[worst]:.3g} between its "
        f"actions. With --set tau={clear[worst]:.1g} it would not."
    )


def _mean_payoffs(env: Any) -> dict[str, float]:
    ledgers = zip(env.possible_agents, (own.ledger for own in env.episode.players), strict=True)
    return {player: float(own.in_units(own.totals[-1] / own.t)) for player, own in ledgers}


def _named(game: Matching, pairs: Any) -> list[tuple[str, str | None]]:
    receivers = game.receiver_names
    return [(game.player_names[i], None if a == UNMATCHED else receivers[a]) for i, a in pairs]


def _matching(game: Matching, result: GameResult) -> Iterator[str]:
    asks, ideal = favourites(result.late_play.values()), game.gale_shapley()
    partners, gains, names = game.partners(asks), game.gains(asks), [*game.receiver_names, "nobody"]
    rows = [
        [player, names[own], f"{gain:.3g}", "the same" if own == best else names[best]]
        for player, own, gain, best in zip(game.player_names, partners, gains, ideal, strict=True)
    ]
    yield from aligned([["Player", "Matched with", "Value", "By Gale-Shapley"], *rows])
    pairs = game.blocking_pairs(asks)
    yield f"Blocking pairs: {len(pairs):,}" + ("" if len(pairs) else ", so the matching is stable")
    for player, receiver in _named(game, pairs[:_MOST_LISTED]):
        yield f"  {player} " + ("is better off alone" if receiver is None else f"and {receiver}")
    if len(pairs) > _MOST_LISTED:
        yield f"  {len(pairs) - _MOST_LISTED:,} more (--json lists them)"
    yield (
        f"Gale-Shapley on the true preferences agrees for {np.sum(partners == ideal):,} of "
        f"{len(ideal):,} players. Its mean value is {game.gains(ideal).mean():.3g}, "
        f"against {gains.mean():.3g} here."
    )


def _profiles(joint: np.ndarray, names: Sequence[Sequence[str]]) -> Iterator[str]:
    likeliest = np.argsort(-joint, axis=None, kind="stable")[:_MOST_LISTED]
    shown = [index for index in likeliest if joint.flat[index] >= _LEAST_SHOWN]
    for index in shown:
        profile = zip(names, np.unravel_index(index, joint.shape), strict=True)
        yield f"  {joint.flat[index]:6.1%}  {', '.join(own[action] for own, action in profile)}"
    rest = 1 - joint.flat[shown].sum()
    if rest >= _LEAST_SHOWN:
        yield f"  {rest:6.1%}  the other {joint.size - len(shown):,} profiles (--json lists them)"
