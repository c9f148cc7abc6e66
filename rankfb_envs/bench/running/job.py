"""A job: an environment, the agents that play it, and the seeds that each of them gets."""

import copy
import functools
import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rankfb_envs import registry
from rankfb_envs.bench.entries import Entry
from rankfb_envs.bench.running.loading import load
from rankfb_envs.checks import InputError
from rankfb_envs.setting import Setting


@dataclass(frozen=True)
class Job:
    """What is played, on any number of seeds.

    Attributes:
        env_id: The environment.
        options: Its options.
        entries: One agent for all the players, or one for each.
        opponent: If given, the agent in every seat but the first.
        origin: In a benchmark, the suite's seed and the task's name, from which all seeds derive.
            Otherwise the environment gets the seed s itself, and player i of N gets N s + i.
    """

    env_id: str
    options: dict[str, Any]
    entries: Sequence[Entry]
    opponent: Entry | None = None
    origin: tuple[int, str] | None = None

    @property
    def is_game(self) -> bool:
        return self.env_id in registry.GAME_IDS

    @functools.cached_property
    def builders(self) -> list[Callable[[Setting, int], Any]]:
        """What builds each entry, and then the opponent. Asking runs their modules."""
        return [_builder(entry) for entry in (*self.entries, self.opponent) if entry]

    def make_env(self) -> Any:
        return registry.make(self.env_id, **self.options)

    def players(self, env: Any, seed: int) -> Any:
        """What `play` takes as its agent: one or, in a game, one for each player."""
        settings = list(env.settings.values()) if self.is_game else [env.setting]
        if len(self.entries) not in (1, len(settings)):
            raise InputError(f"{len(self.entries)} agents were given for {len(settings)} to play")
        agents = []
        for player, setting in enumerate(map(replace, settings)):  # with spaces of its own
            setting.action_space.seed(self.derive(f"action space {player}", seed))
            setting.observation_space.seed(self.derive(f"observation space {player}", seed))
            build = self.builders[min(player, len(self.builders) - 1)]
            agents.append(build(setting, self.agent_seed(seed, player, len(settings))))
        return dict(zip(env.possible_agents, agents, strict=True)) if self.is_game else agents[0]

    def set_up(self, seed: int) -> tuple[Any, Any]:
        """A new environment and its players."""
        env = self.make_env()
        return env, self.players(env, seed)

    def env_seed(self, seed: int) -> int:
        """The same for every agent. A derived one is longer than an agent's, and unrelated."""
        return self.derive("environment", seed, 6) if self.origin else seed

    def agent_seed(self, seed: int, player: int = 0, n_players: int = 1) -> int:
        return self.derive(f"agent {player}", seed) if self.origin else n_players * seed + player

    def derive(self, purpose: str, seed: int, n_bytes: int = 4) -> int:
        """A seed for `purpose`. Every library accepts one of four bytes."""
        key = json.dumps([purpose, *(self.origin or ()), seed])
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:n_bytes], "big")


def _builder(entry: Entry) -> Callable[[Setting, int], Any]:
    from rankfb_envs.agent import check_call

    factory = load(entry.agent)
    check_call(entry.label or "the agent", factory, entry.options)
    return lambda setting, seed: factory(setting, seed, **copy.deepcopy(entry.options))
