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
        joint_strategy: The time average of the product of the players' distributions.
        cce_gap: Its gap by Definition B.1, floored at 0: the largest regret over the rounds played.
        cce_gap_curve: The gap after each of `rounds`.
    """

    regret: dict[str, float]
    rounds: np.ndarray
    regret_curve: dict[str, np.ndarray]
    dynamic_regret: dict[str, float]
    dynamic_regret_curve: dict[str, np.ndarray]
    late_play: dict[str, np.ndarray]
    info: dict[str, dict[str, Any]]
    compiled: bool
    joint_strategy: np.ndarray
    cce_gap: float
    cce_gap_curve: np.ndarray
