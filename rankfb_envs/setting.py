"""What a learner may know."""

import functools
import pkgutil
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from rankfb_envs import limits
from rankfb_envs.checks import choice, flag, real, whole

FEEDBACK = {
    "instant": "rankfb_envs.feedback.rankings:Rankings",
    "average": "rankfb_envs.feedback.rankings:AverageRankings",
    "duel": "rankfb_envs.feedback.duels:Duels",
    "signal": "rankfb_envs.feedback.signals:Signals",
}
"""Where each kind of feedback is defined. None is imported before a setting needs it."""


@dataclass(frozen=True, kw_only=True)
class Setting:
    """All that a learner knows before the first round. An agent is built from this and a seed.

    Attributes:
        n_actions: The number of actions, A.
        k: The ids in a proposal, K. Under full information it is A.
        tau: The Plackett-Luce temperature, for utilities on [-1, 1].
        horizon: The number of rounds, T.
        bandit: True if the learner proposes ids, and False if it plays a strategy.
        feedback: "instant" or "average" for rankings of those utilities; "duel" for a loss, tie
            or win; "signal" for partial monitoring; or your own subclass of `Feedback`.
        rank_all: True if a ranking covers every action, whatever was proposed.
        top: The places that a ranking tells, or None for all. The rest share the place `top`.
        ties: Neighbours whose noisy scores differ by less than this share a place.
        delay: The rounds by which each ranking comes late.
        n_features: The numbers in each round's context, or 0 if there is none.
        n_players: The number of learners, this one included.
        player: This learner's index among them. Players given one seed still draw independently.
        game: The known matrices of a partial monitoring game.
    """

    n_actions: int = 10
    k: int = 5
    tau: float = 1.0
    horizon: int = 10_000
    bandit: bool = True
    feedback: Any = "instant"
    rank_all: bool = False
    top: int | None = None
    ties: float = 0.0
    delay: int = 0
    n_features: int = 0
    n_players: int = 1
    player: int = 0
    game: Any = None

    def __post_init__(self) -> None:
        bandit = flag("bandit", self.bandit)
        n_actions = whole("n_actions", self.n_actions, 1, limits.MAX_ACTIONS)
        k = whole("k", self.k, 1, limits.MAX_K if bandit else None)
        checked = {
            "n_actions": n_actions,
            "k": self._kind_class.proposals or (k if bandit else n_actions),
            "tau": real("tau", self.tau, 0.0),
            "horizon": whole("horizon", self.horizon, 1, limits.MAX_HORIZON),
            "bandit": bandit,
            "rank_all": flag("rank_all", self.rank_all),
            "top": None if self.top is None else whole("top", self.top, 1, limits.MAX_ACTIONS),
            "ties": real("ties", self.ties, 0.0, limits.MAX_UTILITY),
            "delay": whole("delay", self.delay, 0),
            "n_features": whole("n_features", self.n_features, 0, limits.MAX_FEATURES),
            "n_players": whole("n_players", self.n_players, 1, limits.MAX_PLAYERS),
        }
        vars(self).update(checked)
        vars(self).update(player=whole("player", self.player, 0, self.n_players - 1))
        self.kind  # noqa: B018 (it refuses a setting that it cannot serve)

    @property
    def _kind_class(self) -> Any:
        if hasattr(self.feedback, "proposals"):
            return self.feedback
        return pkgutil.resolve_name(FEEDBACK[choice("feedback", self.feedback, FEEDBACK)])

    @functools.cached_property
    def kind(self) -> Any:
        """The `Feedback` object, which holds all that is particular to this kind of feedback."""
        return self._kind_class(self)

    @property
    def ranked(self) -> bool:
        """Whether observations are rankings."""
        return self.kind.ranked

    @property
    def averaged(self) -> bool:
        """Whether they rank average utilities, and not each round's own."""
        return self.kind.averaged

    @property
    def ranks_everything(self) -> bool:
        """Whether each ranking lists all the actions."""
        return not self.bandit or self.rank_all

    @property
    def ranking_length(self) -> int:
        """The ids in a ranking, n."""
        return self.n_actions if self.ranks_everything else self.k

    @property
    def has_places(self) -> bool:
        """Whether an observation gives n places after its n ids, as with `top` or `ties`."""
        return self.top is not None or self.ties > 0

    @property
    def observation_length(self) -> int:
        """The integers in an observation."""
        return self.kind.observation_length

    @property
    def n_symbols(self) -> int:
        """The values that each of them can take. This number itself means: no feedback yet."""
        return self.kind.n_symbols

    @functools.cached_property
    def action_space(self) -> spaces.Space[Any]:
        return self.kind.action_space()

    @functools.cached_property
    def observation_space(self) -> spaces.Space[Any]:
        feedback = self.kind.observation_space()
        if not self.n_features:
            return feedback
        context = spaces.Box(-1.0, 1.0, (self.n_features,), np.float64)
        available = spaces.MultiBinary(self.n_actions)
        return spaces.Dict(ranking=feedback, context=context, available=available)
