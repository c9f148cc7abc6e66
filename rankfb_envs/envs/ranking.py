"""The paper's four single-learner environments, and one with contexts."""

from typing import Any, ClassVar

from rankfb_envs import schedules
from rankfb_envs.checks import known_options
from rankfb_envs.envs.single import SingleEnv, sizes
from rankfb_envs.setting import Setting


class RankingEnv(SingleEnv):
    """A learner that sees a Plackett-Luce ranking each round.

    Args:
        n_actions: The number of actions, A: 10, unless the schedule's data sets it.
        k: The ids in a proposal, K. Full information ranks all A, whatever this is.
        tau: The temperature. At 0, rankings are exact and ties are broken uniformly.
        horizon: The number of rounds, T: 10,000, unless a table sets it.
        schedule: The utilities: a name, a `Schedule`, an array, a path or a function. The
            default is "walk", or "linear" with contexts.
        rank_all: Rank every action, not just the proposal. For `AvgBandit` only.
        top: Tell only the best `top` places. The rest share the last.
        ties: Neighbours whose noisy scores differ by less than this share a place.
        delay: Deliver each ranking this many rounds late.
        noise: "gumbel" for Plackett-Luce rankings, or "normal" for Thurstone's.
        position_bias: Added to the first proposal's score, and falling evenly to 0 at the last.
        reveal: Pay each round's gain, and put `utility` and `regret` in every step's `info`.
        instance_seed: Replay this seed's instance at every reset.
        render_mode: "ansi", "rgb_array" or "human".
    """

    feedback: ClassVar[Any]
    bandit: ClassVar[bool]
    contextual: ClassVar[bool] = False

    def __init__(
        self,
        /,
        *,
        n_actions: int | None = None,
        k: int = 5,
        tau: float = 1.0,
        horizon: int | None = None,
        schedule: Any = None,
        rank_all: bool = False,
        top: int | None = None,
        ties: float = 0.0,
        delay: int = 0,
        noise: str = "gumbel",
        position_bias: float = 0.0,
        reveal: bool = False,
        instance_seed: int | None = None,
        render_mode: str | None = None,
        **unknown: Any,
    ) -> None:
        known_options("option", unknown, RankingEnv)
        default = "linear" if self.contextual else "walk"
        schedule = schedules.resolve(default if schedule is None else schedule)
        setting = Setting(
            **sizes(schedule, n_actions, horizon),
            k=k,
            tau=tau,
            bandit=self.bandit,
            feedback=self.feedback,
            rank_all=rank_all,
            top=top,
            ties=ties,
            delay=delay,
            n_features=max(schedule.n_features, 1) if self.contextual else 0,
        )
        hidden = {"noise": noise, "position_bias": position_bias}
        if hidden == {"noise": "gumbel", "position_bias": 0.0}:
            hidden = {}  # so that any kind of feedback can be played here
        super().__init__(
            setting,
            setting.kind.seat(schedule.units, reveal, **hidden),
            schedule.process(setting.n_actions, setting.horizon),
            names=schedule.names,
            instance_seed=instance_seed,
            render_mode=render_mode,
        )
        self.feature_names = schedule.feature_names if self.contextual else None
        self._data_notes = schedule.notes


class InstFull(RankingEnv):
    """Play a strategy; see every action ranked by this round's utilities.

    The ranking follows r_t = u_t, and the gain is u_t · strategy. Regret is eq. (2.1).
    """

    feedback, bandit = "instant", False


class InstBandit(RankingEnv):
    """Propose K actions; see those ranked by this round's utilities.

    Repeats are allowed, and are ranked apart. The ranking follows r_t = u_t, and the gain is the
    mean of u_t over the proposal. Regret is eq. (3.1).
    """

    feedback, bandit = "instant", True


class AvgFull(RankingEnv):
    """Play a strategy; see every action ranked by its average utility so far.

    The ranking follows r_t = the mean of u_1, ..., u_t, and the gain is u_t · strategy. Regret is
    eq. (2.1).
    """

    feedback, bandit = "average", False


class AvgBandit(RankingEnv):
    """Propose K actions; see those ranked by their average utility when proposed.

    r_t is each action's mean utility over the times that it was proposed, this round included,
    and 0 before the first (eq. 3.2). The gain is the mean of u_t over the proposal. Regret is
    eq. (3.1).
    """

    feedback, bandit = "average", True


class Contextual(RankingEnv):
    """See a context and the available actions; propose K; see those ranked.

    The round is that of `RankFB-InstBandit-v0`. The observation is a dict: `ranking` is that of the
    round before, and `context` and `available` are those of the round to play. An id that is not
    available is legal, gains -1 and ranks last; where data are rescaled, -1 is their `low`. A
    schedule with no context shows the constant 1. Judge a learner here by `dynamic_regret`.
    """

    feedback, bandit, contextual = "instant", True, True
