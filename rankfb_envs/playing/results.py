"""What `play` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Result:
    """One learner's episode, in the user's units.

    Attributes:
        regret: The regret at the end.
        rounds: The rounds, at most 160, after which the curve was sampled. The last is the end.
        regret_curve: The regret after each of `rounds`.
        dynamic_regret: The sum of each round's best utility, less the learner's total.
        dynamic_regret_curve: That after each of `rounds`.
        late_play: Each action's share of play over the last tenth of the horizon, or over the
            whole episode if a wrapper ends it before then.
        info: The last step's `info`, which has the `variation` of eq. (4.1).
        compiled: Whether the episode ran without the step API.
    """

    regret: float
    rounds: np.ndarray
    regret_curve: np.ndarray
    dynamic_regret: float
    dynamic_regret_curve: np.ndarray
    late_play: np.ndarray
    info: dict[str, Any]
    compiled: bool


@dataclass(frozen=True, eq=False)
class GameResult:
    """An episode of a game. The fields of `Result` are here by player, except `rounds`.

    Attributes:
        joint_strategy: The time average of the product of the players' distributions. It is None
            in a game without a tensor.
        cce_gap: Its gap by Definition B.1, floored at 0: the largest regret over the rounds played.
        cce_gap_curve: The gap after each of `rounds`.
        ce_gap: Its gap to a correlated equilibrium. It is None without a tensor, and past
            `limits.MAX_SWAPPED_ACTIONS`.
        nash_gap: The most that a player could gain by leaving `late_play`, if the others kept it.
        last_strategy: Each player's distribution in the last round.
        blocking_pairs: Their number in a matching, when each player asks for its most played late
            action. It is None in other games.
    """

    regret: dict[str, float]
    rounds: np.ndarray
    regret_curve: dict[str, np.ndarray]
    dynamic_regret: dict[str, float]
    dynamic_regret_curve: dict[str, np.ndarray]
    late_play: dict[str, np.ndarray]
    info: dict[str, dict[str, Any]]
    compiled: bool
    joint_strategy: np.ndarray | None
    cce_gap: float
    cce_gap_curve: np.ndarray
    ce_gap: float | None
    nash_gap: float
    last_strategy: dict[str, np.ndarray]
    blocking_pairs: int | None
