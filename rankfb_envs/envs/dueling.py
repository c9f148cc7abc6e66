"""Utility-based dueling bandits."""

from typing import Any

from rankfb_envs import schedules
from rankfb_envs.checks import InputError, known_options, whole
from rankfb_envs.envs.single import SingleEnv, sizes
from rankfb_envs.feedback.duels import MatrixSeat
from rankfb_envs.model.ledger import Units
from rankfb_envs.schedules.outcomes import Bernoulli
from rankfb_envs.schedules.preferences import resolve_preferences
from rankfb_envs.setting import Setting


class Dueling(SingleEnv):
    """Pick two arms; see whether the first lost, tied or won.

    The observation is 0 for a loss, 1 for a tie, 2 for a win and 3 before the first duel. The gain
    is the mean of the two arms' gains, and regret is against the best single arm. An arm may duel
    itself, which is always a tie.

    With gains of 0 or 1 the greater wins, as in Gajane and Urvoy's model. Any other gain is an
    arm's chance of scoring in the duel, and an arm wins if it alone scores. Data within [0, 1] are
    those chances as they stand; the range of any other schedule is mapped onto [0, 1].

    Args:
        n_actions: The number of arms, K: 10, unless data sets it.
        horizon: The number of rounds, T: 10,000, unless a table sets it.
        means: The means of independent Bernoulli arms, in place of a schedule. The last `info`
            then has `pseudo_regret` too.
        schedule: The gains: a name, a `Schedule`, an array, a path or a function. The default is
            "stationary".
        preferences: In place of gains, a matrix of P(row beats column), the path of one or of a
            log of votes, "llmfao" or "arxiv".
        winner: With `preferences`, whose score is an arm's gain: "condorcet" (the default),
            "copeland" or "borda".
        reveal: Pay each round's gain, and put `utility` and `regret` in every step's `info`.
        instance_seed: Replay this seed's instance at every reset.
        render_mode: "ansi", "rgb_array" or "human".
    """

    def __init__(
        self,
        *,
        n_actions: int | None = None,
        horizon: int | None = None,
        means: Any = None,
        schedule: Any = None,
        preferences: Any = None,
        winner: str | None = None,
        reveal: bool = False,
        instance_seed: int | None = None,
        render_mode: str | None = None,
        **unknown: Any,
    ) -> None:
        known_options("option", unknown, Dueling)
        if sum(option is not None for option in (means, schedule, preferences)) > 1:
            raise InputError("means, schedule and preferences each set the duels: give one")
        if winner is not None and preferences is None:
            raise InputError("winner applies only with preferences")
        matrix = None if preferences is None else resolve_preferences(preferences)
        if matrix is not None:
            schedule = matrix.gains("condorcet" if winner is None else winner)
        if means is not None:
            schedule = Bernoulli(means)
        schedule = schedules.resolve("stationary" if schedule is None else schedule)
        setting = Setting(**sizes(schedule, n_actions, horizon), feedback="duel")
        whole("the number of arms", setting.n_actions, 2)
        if matrix is None:
            floor = 0.0 if _holds_chances(schedule) else -1.0
            seat = setting.kind.seat(schedule.units, reveal, floor=floor)
        else:
            seat = MatrixSeat(setting, schedule.units, reveal, matrix.beats)
        super().__init__(
            setting,
            seat,
            schedule.process(setting.n_actions, setting.horizon),
            names=schedule.names,
            instance_seed=instance_seed,
            render_mode=render_mode,
        )
        self._data_notes = schedule.notes if matrix is None else tuple(matrix.notes)


def _holds_chances(schedule: schedules.Schedule) -> bool:
    """Whether every gain is known to lie within [0, 1]."""
    if schedule.units != Units():
        return False
    if isinstance(schedule, schedules.Replay | schedules.Voters | schedules.Function):
        return bool(schedule.low >= 0)
    return isinstance(schedule, Bernoulli)
