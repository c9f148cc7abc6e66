"""What every schedule offers an environment."""

import abc
from collections.abc import Mapping
from typing import Any

from rankfb_envs.checks import InputError
from rankfb_envs.model.ledger import Units
from rankfb_envs.model.process import Process


class Schedule(abc.ABC):
    """A recipe for utilities. It holds options or data, and never an episode's state."""

    n_actions: int | None = None
    """The number of actions, if the schedule fixes it."""

    horizon: int | None = None
    """The horizon to use when none is given."""

    n_features: int = 0
    """The numbers in each round's context, which only `RankFB-Contextual-v0` shows."""

    names: tuple[str, ...] | None = None
    """The actions' names."""

    feature_names: tuple[str, ...] | None = None
    """The names of the context's numbers."""

    notes: tuple[str, ...] = ()
    """What a command says of its data, such as their credit."""

    units: Units = Units()
    """The map between the user's utilities and [-1, 1]."""

    @abc.abstractmethod
    def process(self, n_actions: int, horizon: int) -> Process:
        """Make the compiled source of utilities for one environment."""


def step_length(q: float, horizon: int) -> float:
    """The length of each of the T - 1 steps in a path of length T^q; at most 1."""
    return min(1.0, horizon**q / max(horizon - 1, 1))


def split_options(option: str, given: Any) -> tuple[Any, dict[str, Any]]:
    """What was `given`, with no options; or a mapping's "name", with its other entries."""
    options = dict(given) if isinstance(given, Mapping) else {"name": given}
    if "name" not in options:
        raise InputError(f'{option} has options, but no "name" to give its name or path')
    return options.pop("name"), options
