"""The native vector environment under Stable-Baselines3's `VecEnv` interface."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from rankfb_envs import registry
from rankfb_envs.checks import InputError, choice
from rankfb_envs.envs.vector import NativeVectorEnv
from rankfb_envs.sb3.wrappers import VectorFromRankings


class NativeVecEnv(VecEnv):
    """What a `DummyVecEnv` of `FromRankings` environments gives, from two compiled calls a step.

    Args:
        env_id: A Gymnasium id of RankFB whose feedback is rankings.
        n_envs: The number of copies.
        seed: The first reset gives copy i this seed + i.
        options: The environment's own.

    Attributes:
        native: The vector environment inside, which a policy must not read.
    """

    def __init__(self, env_id: str, n_envs: int = 1, seed: int | None = None, **options: Any):
        if "autoreset_mode" in options:
            raise InputError("a VecEnv always resets in the same step: leave out autoreset_mode")
        env_class = registry.env_class(choice("environment", env_id, registry.GYMNASIUM_IDS))
        self.native = NativeVectorEnv(env_class, n_envs, AutoresetMode.SAME_STEP, **options)
        self._envs = envs = VectorFromRankings(self.native)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata["render_fps"] = self.native.metadata["render_fps"]
        self._actions: Any = None
        if seed is not None:
            self.seed(seed)

    def reset(self) -> np.ndarray:
        seeds = self._seeds
        self._reset_seeds()
        self._reset_options()
        return self._envs.reset(seed=seeds)[0]

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        features, rewards, dones, _, final = self._envs.step(self._actions)
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(self.num_envs)]
        if final:  # the copies start together and have one horizon
            lasts = {key: own.tolist() for key, own in final["final_info"].items() if key[0] != "_"}
            for key, values in (lasts | {"terminal_observation": final["final_obs"]}).items():
                for info, value in zip(infos, values, strict=True):
                    info[key] = value
        return features, rewards.astype(np.float32), dones, infos

    def close(self) -> None:
        self.native.close()

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.native.render() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.native.envs[i], attr_name) for i in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError(f"cannot set {attr_name}: options are fixed when a NativeVecEnv is made")

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **options: Any
    ) -> list[Any]:
        if method_name in ("reset", "step"):
            raise InputError(f"the copies {method_name} together: call the VecEnv's own method")
        return [method(*arguments, **options) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
