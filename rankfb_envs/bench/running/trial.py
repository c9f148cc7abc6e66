"""A trial: one seed of a job, played under a time limit in a worker process."""

import numbers
import random
import re
import sys
import traceback
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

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
        stage: How far to go: "load" the agents, "build" them too, or "play".
    """

    job: Job
    seed: int = 0
    time_limit: float = ALLOWANCE
    owner: str = ""
    stage: Literal["load", "build", "play"] = "play"

    def carry_out(self, clock: Any) -> Outcome:
        """The outcome. An exception means that no run could work, not that this one failed."""
        from rankfb_envs.playing import play

        with clock.limit(ALLOWANCE):
            self.seed_globals()  # for whatever the agent's module draws as it loads
            if self.job.builders and self.stage == "load":
                return {"status": "ok"}
        env, players = self.job.make_env(), None
        self.seed_globals()
        try:
            with clock.limit(self.time_limit):
                players = self.job.players(env, self.seed)
                if self.stage == "build":
                    return {"status": "ok"}
                started = clock.now()
                result = play(env, players, self.job.env_seed(self.seed), reuse=True)
                seconds = clock.now() - started
        except BaseException as error:  # SystemExit too
            if players is None and _declines(error):
                return {"status": "declined", "message": " ".join(str(error).split())}
            return _blame(error)
        return self._measure(result, env) | {"seconds": seconds}

    def seed_globals(self) -> None:
        random.seed(self.job.derive("random 0", self.seed))
        np.random.seed(self.job.derive("numpy 0", self.seed))
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(self.job.derive("torch 0", self.seed))

    def _measure(self, result: Any, env: Any) -> Outcome:
        """In a game, the regret is the largest among the seats that the agent took."""
        if self.job.is_game:
            curves = list(result.regret_curve.values())
            curve = np.max(curves[:1] if self.job.opponent else curves, axis=0)
            info = {"cce_gap": result.cce_gap}
        else:
            curve = result.regret_curve
            known = result.info.items()
            info = {key: float(value) for key, value in known if isinstance(value, numbers.Real)}
            info.pop("regret", None)
        info["scale"] = max(ledger.scale for ledger in _ledgers(env))
        if not np.isfinite([*curve, *info.values()]).all():
            return failure("error", "the regret overflowed: scale the utilities down")
        sampled = {"rounds": result.rounds.tolist(), "curve": curve.tolist()}
        return {"status": "ok", **sampled, "info": info, "compiled": result.compiled}


def failure(cause: str, message: str, detail: str = "") -> Outcome:
    """The outcome of a run that failed. Its stack names no folders, as a report gets published."""
    detail = re.sub(r'(?<=File ")[^"\n]*[/\\]', "", detail)
    return {"status": "failed", "cause": cause, "message": message, "detail": detail[-4000:]}


def _ledgers(env: Any) -> list[Any]:
    return [seat.ledger for seat in getattr(env.episode, "players", None) or [env.episode.seat]]


def _declines(error: BaseException) -> bool:
    """Whether the agent says that it does not apply. RankFB's own checks of options do not."""
    *_, (raiser, _) = traceback.walk_tb(error.__traceback__)
    is_ours = raiser.f_globals.get("__name__", "").startswith(("rankfb_envs.", "rankfb_agents."))
    return isinstance(error, Unsupported if is_ours else InputError)


def _blame(error: BaseException) -> Outcome:
    frames = users_frames(error)
    if isinstance(error, InputError) and not frames:
        return failure("action" if isinstance(error, IllegalAction) else "error", str(error))
    detail = "".join([*traceback.format_list(frames), *traceback.format_exception_only(error)])
    return failure("error", explain(error), detail)
