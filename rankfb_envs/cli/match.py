"""One instance, which a person and then the reference agents play in turn."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

from rankfb_envs import agent, registry
from rankfb_envs.checks import InputError

SMALL = {"horizon": 20, "n_actions": 4, "k": 2}
"""The defaults for a person. Each gives way to an option, or where the environment refuses it.

So data sets the number of actions, but a table longer than `horizon` plays only its first rows.
"""

OPPONENT = "paper"
_SEAT = "player_0"


class Match:
    """An environment and a seed. In a game, the learner is player_0 and the rest are `OPPONENT`.

    Agents get the seeds that `rankfb run` gives them.
    """

    def __init__(self, env_id: str, options: dict[str, Any], seed: int) -> None:
        self.env, self.seed = _make_small(env_id, options), seed
        self.is_game = env_id in registry.GAME_IDS
        self.setting = self.env.settings[_SEAT] if self.is_game else self.env.setting
        self.names = self.env.action_names[_SEAT] if self.is_game else self.env.action_names
        self._first_seed = seed * self.setting.n_players

    def rounds(self, learner: agent.Agent) -> Iterator[dict[str, Any]]:
        """Play from the start, and yield each round's `utility` and `regret`."""
        opponents = self._opponents()
        self.env.reset(seed=self.seed)
        for _ in range(self.setting.horizon):
            if self.is_game:
                players = {_SEAT: learner} | opponents
                seen, *_, infos = self.env.step({p: own.act() for p, own in players.items()})
                for player, own in players.items():
                    own.observe(seen[player])
                yield infos[_SEAT]
            else:
                observation, *_, info = self.env.step(learner.act())
                learner.observe(observation)
                yield info

    def reference_regret(self, name: str, rounds: int) -> float | None:
        """The regret of the agent `name` after `rounds` rounds, or None if it does not apply."""
        try:
            learner = agent.make(name, self.setting, self._first_seed)
        except InputError:
            return None
        infos = self.rounds(learner)
        for _ in range(rounds):
            regret = next(infos)["regret"]
        return regret

    def _opponents(self) -> dict[str, agent.Agent]:
        settings = self.env.settings if self.is_game else {}
        return {
            player: agent.make(OPPONENT, setting, self._first_seed + index)
            for index, (player, setting) in enumerate(settings.items())
            if player != _SEAT
        }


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
