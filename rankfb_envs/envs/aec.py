"""Repeated games under PettingZoo's turn-by-turn (AEC) interface."""

import inspect
from typing import Any

import numpy as np
from pettingzoo import AECEnv

from rankfb_envs.checks import InputError, choice
from rankfb_envs.envs.parallel import GameEnv
from rankfb_envs.threads import Guarded


class TurnByTurn(Guarded, AECEnv):
    """Holds each player's action until all have acted, so none sees another's of the same round.

    It has the attributes of the parallel environment, `parallel`.
    """

    def __init__(self, parallel: GameEnv) -> None:
        self.parallel, self.metadata = parallel, parallel.metadata
        self.possible_agents = parallel.possible_agents
        self.action_spaces = parallel.action_spaces
        self.observation_spaces = parallel.observation_spaces
        self.catch_up()

    def state(self) -> np.ndarray:
        return self.parallel.state()

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        with self.thread_guard:
            self.parallel.reset(seed, options)
            self.catch_up()

    def catch_up(self) -> None:
        """Start a round where the parallel environment stands; with no players, if it has ended."""
        self.agents = self.parallel.agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, Any] = {player: {} for player in self.agents}
        self.agent_selection = self.possible_agents[0]
        self._observations = self.parallel.observations()
        self._held: dict[str, np.ndarray] = {}

    def last(self, observe: bool = True) -> tuple[Any, ...]:
        if not self.agents:
            self.parallel.refuse_step()
        return super().last(observe)

    def observe(self, agent: str) -> np.ndarray:
        return self._observations[choice("player", agent, self._observations)].copy()

    def step(self, action: Any) -> None:
        """Take the selected player's action. A bad one raises `InputError` and changes nothing."""
        with self.thread_guard:
            if not self.agents:
                self.parallel.refuse_step()
            player = self.agent_selection
            if self.terminations[player]:
                if action is not None:
                    raise InputError(f"the episode has ended, so {player}'s action must be None")
                self._was_dead_step(None)
                return
            buffer = self.parallel.buffers[player]
            buffer.put(action)
            if not buffer.move.is_legal():
                raise buffer.refusal(action)
            self._held[player] = buffer.values.copy()
            self._cumulative_rewards[player] = 0.0
            if len(self._held) == 1:
                self.rewards = dict.fromkeys(self.agents, 0.0)
            if len(self._held) == len(self.agents):
                outcome, self._held = self.parallel.step(self._held), {}
                self._observations, self.rewards, self.terminations, self.truncations = outcome[:4]
                self.infos, self._cumulative_rewards = outcome[4], self.rewards.copy()
            self.agent_selection = self.agents[len(self._held)]

    def render(self) -> Any:
        return self.parallel.render()

    def close(self) -> None:
        self.parallel.close()


def _forwarded(name: str) -> property:
    return property(
        lambda env: getattr(env.parallel, name), lambda env, new: setattr(env.parallel, name, new)
    )


_PROPERTIES = [name for name, member in vars(GameEnv).items() if isinstance(member, property)]
for _name in ["episode", *_PROPERTIES, *inspect.signature(GameEnv).parameters]:
    setattr(TurnByTurn, _name, _forwarded(_name))
