"""One instance, which a person and then the reference agents play in turn."""

import contextlib
import itertools
from collections.abc import Callable
from typing import Any

from rankfb_envs import agent, registry
from rankfb_envs.bench.entries import Entry
from rankfb_envs.bench.running.job import Job
from rankfb_envs.checks import InputError
from rankfb_envs.playing import play

SMALL = {"horizon": 20, "n_actions": 4, "k": 2}
"""The defaults for a person. Each gives way to an option, or where the environment refuses it.

So data sets the number of actions, but a table longer than `horizon` plays only its first rows.
"""

OPPONENT = "paper"


class Match:
    """An environment and a seed. In a game, the learner is the first player, against `OPPONENT`.

    Agents get the seeds that `rankfb run` gives them.
    """

    def __init__(self, env_id: str, options: dict[str, Any], seed: int) -> None:
        self.env_id, self.env, self.seed = env_id, _make_small(env_id, options), seed
        self.is_game = env_id in registry.GAME_IDS
        self.setting = self._own(self.env.settings if self.is_game else self.env.setting)
        self.names = self._own(self.env.action_names)

    @property
    def regrets(self) -> tuple[float, float]:
        """The last learner's, against the best fixed action and against each round's best."""
        return self._own(self.env.regret), self._own(self.env.dynamic_regret)

    def play(self, learner: Any, on_round: Callable[[int, dict[str, Any]], object]) -> None:
        """Play from the start, with an agent's name or with what builds one."""
        job = Job(self.env_id, {}, [Entry(learner)], Entry(OPPONENT))
        players = job.players(self.env, self.seed)
        play(self.env, players, self.seed, on_round=lambda t, info: on_round(t, self._own(info)))

    def _own(self, value: Any) -> Any:
        return value[self.env.possible_agents[0]] if self.is_game else value


def references() -> list[str]:
    """The names of the agents that come with RankFB."""
    points = agent.registered().items()
    return [name for name, point in points if point.dist and point.dist.name == "rankfb"]


def _make_small(env_id: str, options: dict[str, Any]) -> Any:
    for key in sorted(options.keys() & {"reveal", "render_mode"}):
        raise InputError(f"play has no option {key}: it shows the hidden utilities at the end")
    options = options | {"reveal": True}  # to the match, never to the learner
    sizes = [key for key in ("n_actions", "k") if key not in options]
    env, options = _with_defaults(env_id, options, sizes)
    horizon = env.max_cycles if env_id in registry.GAME_IDS else env.setting.horizon
    if "horizon" not in options and horizon > SMALL["horizon"]:  # a short table is not repeated
        env, _ = _with_defaults(env_id, options, ["horizon"])
    return env


def _with_defaults(
    env_id: str, options: dict[str, Any], keys: list[str]
) -> tuple[Any, dict[str, Any]]:
    """The environment with as many of these keys of `SMALL` as it accepts, and its options."""
    for count in range(len(keys), 0, -1):
        for chosen in itertools.combinations(keys, count):
            smaller = options | {key: SMALL[key] for key in chosen}
            with contextlib.suppress(InputError):
                return registry.make(env_id, **smaller), smaller
    return registry.make(env_id, **options), options
