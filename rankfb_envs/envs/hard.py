"""The environments on which the paper proves that no learner has low regret."""

import abc
from typing import Any, ClassVar

from rankfb_envs.checks import InputError, known_options, positive, whole
from rankfb_envs.envs.single import SingleEnv
from rankfb_envs.model.ledger import Units
from rankfb_envs.model.process import Process
from rankfb_envs.schedules import hard
from rankfb_envs.setting import Setting


class HardEnv(SingleEnv, abc.ABC):
    """Two actions, and utilities from a lower bound's proof.

    Args:
        tau: The temperature: 0.1 for instantaneous utilities, which is also their limit, and 0
            for averages.
        horizon: The number of rounds, T.
        instance: 1 or 2, where the proof has two. By default each reset draws one, and only the
            last `info` names it.
        reveal: Pay each round's gain, and put `utility` and `regret` in every step's `info`.
        instance_seed: Replay this seed's instance at every reset.
        render_mode: "ansi", "rgb_array" or "human".
    """

    fixed: ClassVar[dict[str, Any]]

    def __init__(
        self,
        /,
        *,
        tau: float | None = None,
        horizon: int = 10_000,
        instance: int | None = None,
        reveal: bool = False,
        instance_seed: int | None = None,
        render_mode: str | None = None,
        **unknown: Any,
    ) -> None:
        known_options("option", unknown, HardEnv)
        given: dict[str, Any] = {} if tau is None else {"tau": tau}
        setting = Setting(n_actions=2, horizon=horizon, **self.fixed | given)
        wanted = 0 if instance is None else whole("instance", instance, 1, 2)
        super().__init__(
            setting,
            setting.kind.seat(Units(), reveal),
            self._process(setting, wanted),
            names=("a", "b"),
            instance_seed=instance_seed,
            render_mode=render_mode,
        )

    @abc.abstractmethod
    def _process(self, setting: Setting, wanted: int) -> Process: ...


class HardInstFull(HardEnv):
    """Theorem 4.1: two instances with the same rankings and opposite best actions.

    Action b always has utility 0. Action a has mean -0.05 in instance 1 and +0.03037 in instance
    2, yet ranks first with probability 0.56807 in both. Below tau = 0.1 the utilities shrink by
    tau / 0.1, which keeps the rankings' law.
    """

    fixed: ClassVar = {"feedback": "instant", "bandit": False, "tau": 0.1}

    def _process(self, setting: Setting, wanted: int) -> Process:
        return hard.Mixtures(wanted, positive("tau in Theorem 4.1", setting.tau, 0.1))


class HardInstBandit(HardInstFull):
    """Theorem 4.1 with proposals of two actions.

    The utilities are those of `RankFB-HardInstFull-v0`. K is fixed at 2, because a ranking of
    three proposals tells the instances apart.
    """

    fixed: ClassVar = {"feedback": "instant", "bandit": True, "k": 2, "tau": 0.1}


class HardAvgFull(HardEnv):
    """Theorem 4.3: the ranking of averages says nothing about the next payment.

    After u_1 = (0.5, 0) it repeats: draw k with probability 2^-(k+1); pay 1 to the leader for
    2^k - 1 rounds, then 1 to the other action for 2^k rounds, then nothing once. Given the
    rankings so far each payment is a fair coin, so at tau = 0 every agent has the same expected
    regret, about 0.51 T / log2 T.
    """

    fixed: ClassVar = {"feedback": "average", "bandit": False, "tau": 0.0}

    def _process(self, setting: Setting, wanted: int) -> Process:
        if wanted:
            raise InputError("Theorem 4.3 has one random instance: leave out instance")
        return hard.Doubling()


class HardAvgBandit(HardEnv):
    """Theorem 4.4: low regret early hides a change in an action that is no longer proposed.

    Utilities are (0.1, 0) for a quarter of the horizon, (0, 0.2) for a quarter, and then (0, 1)
    in instance 1 or (0.4, 0.2) in instance 2. K is 1 and both actions are ranked. The theorem
    bounds the largest regret over the three phase ends and both instances: the last `info` gives
    the first maximum as `phase_regret`, and `rankfb run` takes the second.
    """

    fixed: ClassVar = {"feedback": "average", "bandit": True, "k": 1, "rank_all": True, "tau": 0.0}

    def _process(self, setting: Setting, wanted: int) -> Process:
        return hard.Phases(wanted, whole("horizon", setting.horizon, 4))
