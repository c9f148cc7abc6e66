"""Wrappers that show a policy a digest of its rankings, and nothing else of the environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector.utils import batch_space
from pettingzoo.utils.wrappers import BaseParallelWrapper

from rankfb_envs.checks import InputError, brief
from rankfb_envs.envs.parallel import GameEnv
from rankfb_envs.envs.single import SingleEnv
from rankfb_envs.envs.vector import NativeVectorEnv
from rankfb_envs.sb3.digests import Digests
from rankfb_envs.setting import Setting

_REGRETS = ("regret", "dynamic_regret")  # a shift of all utilities changes neither


class FromRankings(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Gives flat features and a dense reward, both computed from actions and rankings alone.

    The environment's reward and `info` are dropped, except for the regret in the last `info`.
    If a `Monitor` inside has summed the true reward, its `info["episode"]` is replaced with the
    sum of the dense one. Given a native vector environment, this returns a vector wrapper.
    """

    def __new__(cls, env: Any = None, *arguments: Any, **options: Any) -> Any:
        if isinstance(getattr(env, "unwrapped", None), NativeVectorEnv):
            return VectorFromRankings(env)
        return super().__new__(cls)

    def __init__(self, env: Any) -> None:
        core = getattr(env, "unwrapped", None)
        if not isinstance(core, SingleEnv):
            raise InputError(
                f"FromRankings wraps one RankFB Gymnasium environment, or a native vector one, "
                f"not {brief(env)}"
            )
        gym.utils.RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        _check_spaces(core.setting, env.action_space, env.observation_space)
        self._view = _View(core.setting)
        self.observation_space = self._view.space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        return self._view.restart(self.env.reset(seed=seed, options=options)[0]), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        shown, _, terminated, truncated, inner = self.env.step(action)
        features, reward = self._view.observe(action, shown)
        info = _regrets(inner) if terminated or truncated else {}
        if "episode" in inner:  # SB3's evaluate_policy waits for this key if there is a Monitor
            info["episode"] = self._view.totals() | info
        return features, reward, terminated, truncated, info


class VectorFromRankings(gym.vector.VectorWrapper):
    """`FromRankings` for every copy of a native vector environment, in any autoreset mode."""

    def __init__(self, env: Any) -> None:
        super().__init__(env)
        setting = env.unwrapped.setting
        _check_spaces(setting, env.single_action_space, env.single_observation_space)
        self._digests = Digests(setting, env.num_envs)
        self.single_observation_space = self._digests.space
        self.observation_space = batch_space(self._digests.space, env.num_envs)
        self._ended: Any = None  # the copies that have ended and not yet restarted, if any

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        chosen = (options or {}).get("reset_mask", True)
        shown = self.env.reset(seed=seed, options=options)[0]
        self._digests.clear(chosen)
        if self._ended is not None:
            self._ended &= np.logical_not(chosen)
        return _features(self._digests, shown), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        shown, _, ended, truncated, inner = self.env.step(actions)
        same_step = "final_obs" in inner  # then `shown` already starts the next episodes
        last = _with_final(shown, [*inner["final_obs"][ended]], ended) if same_step else shown
        rewards = self._digests.observe(actions, _ranking(last), self._ended)
        features = _features(self._digests, last)
        infos: dict[str, Any] = {}
        if not np.count_nonzero(ended):
            self._ended = None
            return features, rewards, ended, truncated, infos
        for key, values in _regrets(inner.get("final_info", inner)).items():
            infos |= {key: np.where(ended, values, 0.0), f"_{key}": ended.copy()}
        if not same_step:
            self._ended = ended.copy()
            return features, rewards, ended, truncated, infos
        for copy in np.flatnonzero(ended):
            inner["final_obs"][copy] = features[copy]
        self._digests.clear(ended)
        infos = {key: inner[key] for key in inner if "final_" in key} | {"final_info": infos}
        return _features(self._digests, shown), rewards, ended, truncated, infos


class GameFromRankings(BaseParallelWrapper):
    """`FromRankings` for each player of a parallel game. A digest is of one player's own play."""

    def __init__(self, env: Any) -> None:
        if not isinstance(getattr(env, "unwrapped", None), GameEnv):
            raise InputError(f"GameFromRankings wraps a parallel RankFB game: {brief(env)}")
        super().__init__(env)
        self._views = {player: _View(own) for player, own in env.unwrapped.settings.items()}
        for player, view in self._views.items():
            _check_spaces(view.setting, env.action_space(player), env.observation_space(player))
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
        features = {player: view.restart(None) for player, view in self._views.items()}
        return features, {player: {} for player in features}

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        rankings, _, terminations, truncations, inner = self.env.step(actions)
        features, rewards = {}, {}
        for player, view in self._views.items():
            features[player], rewards[player] = view.observe(actions[player], rankings[player])
        infos = {player: {} if self.env.agents else _regrets(inner[player]) for player in features}
        return features, rewards, terminations, truncations, infos


class _View:
    """One learner's digest, with its episode's running totals."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self._digests = setting, Digests(setting)
        self.space = self._digests.space
        self._total, self._rounds = 0.0, 0

    def restart(self, shown: Any) -> np.ndarray:
        self._digests.clear()
        self._total, self._rounds = 0.0, 0
        return self._features(shown)

    def observe(self, action: Any, shown: Any) -> tuple[np.ndarray, float]:
        actions, rankings = np.asarray(action)[None], np.asarray(_ranking(shown))[None]
        reward = self._digests.observe(actions, rankings).item()
        self._total += reward
        self._rounds += 1
        return self._features(shown), reward

    def _features(self, shown: Any) -> np.ndarray:
        if isinstance(shown, dict):
            self._digests.show([shown["context"]], [shown["available"]])
        return self._digests.features()[0]

    def totals(self) -> dict[str, Any]:
        return {"r": self._total, "l": self._rounds}


def _ranking(shown: Any) -> Any:
    return shown["ranking"] if isinstance(shown, dict) else shown


def _features(digests: Digests, shown: Any) -> np.ndarray:
    """The features for the round to play, whose contexts are in `shown` if there are any."""
    if isinstance(shown, dict):
        digests.show(shown["context"], shown["available"])
    return digests.features()


def _with_final(shown: Any, final: Any, ended: np.ndarray) -> Any:
    """A batch of observations, with the `final` ones in the rows of the copies that `ended`."""
    if isinstance(shown, dict):
        return {key: _with_final(shown[key], [own[key] for own in final], ended) for key in shown}
    last = shown.copy()
    last[ended] = final
    return last


def _regrets(info: Mapping[str, Any]) -> dict[str, Any]:
    return {key: info[key] for key in _REGRETS if key in info}


def _check_spaces(setting: Setting, actions: gym.Space[Any], observations: gym.Space[Any]) -> None:
    if (actions, observations) != (setting.action_space, setting.observation_space):
        raise InputError("a wrapper has changed the actions or the rankings: apply it outside this")
