"""A trial: one seed of a job, played under a time limit in a worker process."""

import numbers
import random
import re
import sys
import traceback
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rankfb_envs.bench.results import GAME_MEASURES
from rankfb_envs.bench.running.job import Job
from rankfb_envs.bench.running.loading import explain, users_frames
from rankfb_envs.checks import IllegalAction, InputError, Unsupported

ALLOWANCE = 300.0
"""Seconds for work outside an agent's time limit: importing its file, or compiling a kernel."""

Outcome = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """What a worker is asked to do. It holds no `Path`, as it may go to another kind of system.

    Attributes:
        owner: Trials share a process only if they share this. It is empty for RankFB's agents.
        measure: The kind of regret that its curve is to hold.
        stage: How far to go: "load" the agents, "build" them too, or "play".
    """

    job: Job
    seed: int = 0
    time_limit: float = ALLOWANCE
    owner: str = ""
    measure: str = "regret"
    stage: Literal["load", "build", "play"] = "play"

    def carry_out(self, clock: Any) -> Outcome:
        """The outcome. An exception means that no run could work, not that this one failed."""
        with clock.limit(ALLOWANCE):
            env, players = self.set_up(), None
        if self.stage == "load":
            return {"status": "ok"}
        try:
            with clock.limit(self.time_limit):
                players = self.job.players(env, self.seed)
                if self.stage == "build":
                    return {"status": "ok"}
                with clock.announcing(_ledgers(env)[0]):
                    started = clock.now()
                    result = self.play(env, players)
                    seconds = clock.now() - started
        except BaseException as error:  # SystemExit too
            if players is None and _declines(error):
                return {"status": "declined", "message": " ".join(str(error).split())}
            return _blame(error, None if players is None else failing_round(error, env))
        return self.measured(result, env) | {"seconds": seconds}

    def set_up(self) -> Any:
        """The environment, once the agents' modules have run and all shared chance is seeded."""
        env = self.job.make_env()  # first, as a module may change the working folder
        self._seed_globals()
        _ = self.job.builders
        self._seed_globals()
        return env

    def play(self, env: Any, players: Any) -> Any:
        from rankfb_envs.playing import play

        return play(env, players, self.job.env_seed(self.seed), reuse=True)

    def measured(self, result: Any, env: Any) -> Outcome:
        """In a game, a regret is the largest among the seats that the agent took."""
        curves = {"regret": result.regret_curve, "dynamic_regret": result.dynamic_regret_curve}
        if self.job.is_game:
            seats = env.possible_agents[: 1 if self.job.opponent else None]
            curves = {key: np.max([own[s] for s in seats], axis=0) for key, own in curves.items()}
            known = {key: getattr(result, key) for key in GAME_MEASURES}
        else:
            known = {key: value for key, value in result.info.items() if key != "regret"}
        known |= {"dynamic_regret": curves["dynamic_regret"][-1]}
        known |= {} if self.measure == "regret" else {"static_regret": curves["regret"][-1]}
        known |= {"scale": max(ledger.scale for ledger in _ledgers(env))}
        info = {key: float(own) for key, own in known.items() if isinstance(own, numbers.Real)}
        curve = curves[self.measure]
        if not np.isfinite([*curve, *info.values()]).all():
            return failure("error", "the regret overflowed: scale the utilities down")
        sampled = {"rounds": result.rounds.tolist(), "curve": curve.tolist()}
        return {"status": "ok", **sampled, "info": info, "compiled": result.compiled}

    def _seed_globals(self) -> None:
        random.seed(self.job.derive("random 0", self.seed))
        np.random.seed(self.job.derive("numpy 0", self.seed))
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(self.job.derive("torch 0", self.seed))


def failure(cause: str, message: str, detail: str = "", round: int | None = None) -> Outcome:
    """The outcome of a run that failed. Its stack names no folders, as a report gets published."""
    detail = re.sub(r'(?<=File ")[^"\n]*[/\\]', "", detail)
    if round is not None:
        message += f", in round {round:,}" + " or later" * (cause in ("crash", "timeout"))
    described = {"cause": cause, "message": message, "detail": detail[-4000:], "round": round}
    return {"status": "failed"} | described


def failing_round(error: BaseException, env: Any) -> int:
    """The round, from 1, that an agent was choosing for or learning from."""
    frames = traceback.walk_tb(error.__traceback__)
    is_learning = any(frame.f_code.co_name == "observe" for frame, _ in frames)
    return _ledgers(env)[0].t + (not is_learning)


def _ledgers(env: Any) -> list[Any]:
    return [seat.ledger for seat in getattr(env.episode, "players", None) or [env.episode.seat]]


def _declines(error: BaseException) -> bool:
    """Whether the agent says that it does not apply. RankFB's own checks of options do not."""
    *_, (raiser, _) = traceback.walk_tb(error.__traceback__)
    is_ours = raiser.f_globals.get("__name__", "").startswith(("rankfb_envs.", "rankfb_agents."))
    return isinstance(error, Unsupported if is_ours else InputError)


def _blame(error: BaseException, round: int | None) -> Outcome:
    frames = users_frames(error)
    if isinstance(error, InputError) and not frames:
        cause = "action" if isinstance(error, IllegalAction) else "error"
        return failure(cause, str(error), round=round)
    detail = "".join([*traceback.format_list(frames), *traceback.format_exception_only(error)])
    return failure("error", explain(error), detail, round)
