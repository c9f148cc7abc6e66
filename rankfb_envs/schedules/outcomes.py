"""Where the second paper's outcomes come from: Bernoulli arms or a law."""

from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, brief
from rankfb_envs.compiled import Floats, kernel
from rankfb_envs.model.arithmetic import log
from rankfb_envs.model.ledger import Ledger
from rankfb_envs.model.process import Draws, Process
from rankfb_envs.model.rows import Lottery
from rankfb_envs.readers import real_array
from rankfb_envs.schedules.base import Schedule


class Bernoulli(Schedule):
    """Independent gains of 0 or 1, with these `means`."""

    def __init__(self, means: Any) -> None:
        self.means = real_array("means", means)
        if self.means.ndim != 1 or not self.means.size or np.any(abs(self.means - 0.5) > 0.5):
            raise InputError(f"means must list a number in [0, 1] for each arm, not {brief(means)}")
        self.n_actions = len(self.means)

    def process(self, n_actions: int, horizon: int) -> Process:
        return _Bernoulli(self.means)


class _Bernoulli(Draws):
    means: Floats

    def __init__(self, means: np.ndarray) -> None:
        super().__init__(len(means))
        self.means = means

    @kernel
    def advance(self, ledger: Ledger) -> bool:
        for arm in range(len(self.means)):
            self.utility[arm] = self.rng.uniform() < self.means[arm]
        return True

    def summary(self, ledger: Ledger) -> dict[str, Any]:
        return super().summary(ledger) | _pseudo_regret(self.means, ledger)


class Law(Lottery):
    """Independent outcomes. With no `law`, each instance draws one uniformly from the simplex."""

    drawn: bool

    def __init__(self, gains: np.ndarray, law: np.ndarray | None) -> None:
        super().__init__(gains, np.zeros(len(gains)) if law is None else np.cumsum(law))
        self.drawn = law is None

    @kernel
    def start(self) -> None:
        total = 0.0
        for outcome in range(len(self.cumulative) if self.drawn else 0):
            total -= log(self.rng.uniform())
            self.cumulative[outcome] = total

    def summary(self, ledger: Ledger) -> dict[str, Any]:
        law = np.diff(self.cumulative, prepend=0.0) / self.cumulative[-1]
        return super().summary(ledger) | _pseudo_regret(law @ self.table, ledger)


def _pseudo_regret(means: np.ndarray, ledger: Ledger) -> dict[str, float]:
    """The regret of the actions played, had each paid its mean."""
    return {"pseudo_regret": ledger.scale * float((means.max() - means) @ ledger.plays)}
