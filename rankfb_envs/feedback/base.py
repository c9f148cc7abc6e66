"""What every kind of feedback offers."""

import abc
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from rankfb_envs.checks import InputError
from rankfb_envs.compiled import State, virtual
from rankfb_envs.model.ledger import Units
from rankfb_envs.model.move import Move
from rankfb_envs.model.seat import Seat
from rankfb_envs.setting import Setting


class Checker(State):
    """Judges the observations that an agent is handed, which are put in `seen.ids`."""

    seen: Move

    def __init__(self, setting: Setting) -> None:
        self.seen = Move(setting.n_symbols, setting.observation_length)

    @virtual
    def is_well_formed(self) -> bool:
        """Whether the sampler could have given it, so that kernels may index by it."""
        return self.seen.is_legal()

    def fault(self) -> str | None:
        """What a malformed observation should have been, unless a symbol is out of range."""
        return None


class Feedback(abc.ABC):
    """A kind of feedback, in one `setting`. Its constructor refuses a setting that it cannot serve.

    By default a learner proposes `proposals` ids, and sees one of `n_symbols` symbols.
    """

    plural: ClassVar[str]
    """What messages call these observations."""

    sampler: ClassVar[Callable[..., Seat]]
    """The `Seat` whose `respond` draws them."""

    checker: ClassVar[type[Checker]] = Checker

    proposals: ClassVar[int | None] = None
    """The ids in a proposal, if the kind fixes their number."""

    earning = "You earn the mean hidden utility of what you play"
    ranked: ClassVar[bool] = False
    averaged: ClassVar[bool] = False
    n_symbols: int
    observation_length = 1

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        if setting.rank_all and not (setting.bandit and self.averaged):
            raise InputError("rank_all applies only to average utilities with bandit feedback")
        if not (setting.bandit or self.ranked):
            raise InputError(f"{self.plural} need bandit=True")
        if not self.ranked and (setting.has_places or setting.delay or setting.n_features):
            raise InputError(f"top, ties, delay and contexts apply to rankings, not {self.plural}")
        if setting.n_features and setting.ranks_everything:
            raise InputError("contexts need bandit feedback, without rank_all")
        self.check_game()

    def check_game(self) -> None:
        if self.setting.game is not None:
            raise InputError('game is a partial_monitoring.Game, given only for "signal" feedback')

    def seat(self, units: Units, reveal: bool, **hidden: Any) -> Seat:
        """A new seat. `hidden` holds what the sampler needs and the learner may not know."""
        return type(self).sampler(self.setting, units, reveal, **hidden)

    def action_space(self) -> spaces.Space[Any]:
        if not self.setting.bandit:
            return spaces.Box(-1.0, 1.0, (self.setting.n_actions,), np.float32)
        if self.proposals == 1:
            return spaces.Discrete(self.setting.n_actions)
        return spaces.MultiDiscrete(np.full(self.setting.k, self.setting.n_actions))

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self.n_symbols + 1)

    @abc.abstractmethod
    def explain(self) -> str:
        """A sentence that tells a person what they will earn and see."""

    @abc.abstractmethod
    def describe(self, observation: np.ndarray, labels: Sequence[str], most: int | None) -> str:
        """An observation that is not blank, in words, with at most `most` of the `labels`."""
