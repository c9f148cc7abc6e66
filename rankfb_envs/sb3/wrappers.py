"""Wrappers that show a policy a digest of its rankings, and nothing else of the environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from pettingzoo.utils.wrappers import BaseParallelWrapper

from rankfb_envs.checks import InputError, brief
from rankfb_envs.envs.parallel import GameEnv
from rankfb_envs.envs.single import SingleEnv
from rankfb_envs.sb3.digest import Digests
from rankfb_envs.setting import Setting


class FromRankings(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Gives flat features and a dense reward, both computed from actions and rankings alone.

    The environment's reward and `info` are dropped. If a `Monitor` inside has summed the true
    reward, its `info["episode"]` is replaced with the sum of the dense one.
    """

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        core = getattr(env, "unwrapped", None)
        if not isinstance(core, SingleEnv):
            raise InputError(f"FromRankings wraps one RankFB Gymnasium environment: {brief(env)}")
        gym.utils.RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        self._view = _View(core.setting)
        self._view.check_spaces(env.action_space, env.observation_space)
        self.observation_space = self._view.space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self.env.reset(seed=seed, options=options)
        return self._view.restart(), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        ranking, _, terminated, truncated, inner = self.env.step(action)
        features, reward = self._view.observe(action, ranking)
        # SB3's evaluate_policy waits for this key from any environment that has a Monitor.
        info = {"episode": self._view.totals()} if "episode" in inner else {}
        return features, reward, terminated, truncated, info


class GameFromRankings(BaseParallelWrapper):
    """`FromRankings` for each player of a parallel game. A digest is of one player's own play."""

    def __init__(self, env: Any) -> None:
        if not isinstance(getattr(env, "unwrapped", None), GameEnv):
            raise InputError(f"GameFromRankings wraps a parallel RankFB game: {brief(env)}")
        super().__init__(env)
        self._views = {player: _View(own) for player, own in env.unwrapped.settings.items()}
        for player, view in self._views.items():
            view.check_spaces(env.action_space(player), env.observation_space(player))
        self.observation_spaces = {player: view.space for player, view in self._views.items()}

    @property
    def max_cycles(self) -> int:
        """The game's horizon. The features follow a change from the next reset."""
        return self.unwrapped.max_cycles

    @max_cycles.setter
    def max_cycles(self, rounds: int) -> None:
        self.unwrapped.max_cycles = rounds

    def observation_space(self, agent: str) -> gym.spaces.Box:
        return self.observation_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        self.env.reset(seed=seed, options=options)
        for player, setting in self.unwrapped.settings.items():
            if setting != self._views[player].setting:
                self._views[player] = _View(setting)
        features = {player: view.restart() for player, view in self._views.items()}
        return features, {player: {} for player in features}

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        rankings, _, terminations, truncations, _ = self.env.step(actions)
        features, rewards = {}, {}
        for player, view in self._views.items():
            features[player], rewards[player] = view.observe(actions[player], rankings[player])
        return features, rewards, terminations, truncations, {player: {} for player in features}


class _View:
    """One learner's digest, with its episode's running totals."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self._digests = setting, Digests(setting)
        self.space = self._digests.space
        self._total, self._rounds = 0.0, 0

    def check_spaces(self, actions: gym.Space[Any], observations: gym.Space[Any]) -> None:
        if (actions, observations) != (self.setting.action_space, self.setting.observation_space):
            raise InputError(
                "a wrapper has changed the actions or the rankings: apply it outside this one"
            )

    def restart(self) -> np.ndarray:
        self._digests.clear()
        self._total, self._rounds = 0.0, 0
        return self._digests.features()[0]

    def observe(self, action: Any, ranking: Any) -> tuple[np.ndarray, float]:
        reward = self._digests.observe([action], [ranking]).item()
        self._total += reward
        self._rounds += 1
        return self._digests.features()[0], reward

    def totals(self) -> dict[str, Any]:
        return {"r": self._total, "l": self._rounds}
