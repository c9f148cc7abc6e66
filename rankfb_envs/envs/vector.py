"""Many copies of a single-learner environment under Gymnasium's vector interface."""

import functools
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from rankfb_envs import limits, registry
from rankfb_envs.checks import InputError, brief, choice, whole
from rankfb_envs.envs.buffer import InputBuffer
from rankfb_envs.envs.copies import make_copies
from rankfb_envs.envs.options import check_time_limit, options_of, refuse_change
from rankfb_envs.envs.single import SingleEnv, with_context
from rankfb_envs.envs.stepping import Stepper
from rankfb_envs.model.batch import Batch
from rankfb_envs.model.seeding import LARGEST_SEED
from rankfb_envs.threads import Guarded

_MODES = {mode.value: mode for mode in AutoresetMode}


class NativeVectorEnv(Guarded, VectorEnv[Any, Any, Any]):
    """Steps every copy in one compiled call, with the results of `SyncVectorEnv`.

    Args:
        env_class: The environment to copy.
        num_envs: The number of copies.
        autoreset_mode: An `AutoresetMode`, or its value: "NextStep", "SameStep" or "Disabled".
        max_episode_steps: Refused if it is less than the horizon.
        threads: The threads that share each step. The results are the same.
        options: The environment's own.

    Attributes:
        setting: What the learner of each copy may know.
        envs: The copies, for reading. Step and reset them only through this environment.
    """

    def __init__(
        self,
        env_class: type[SingleEnv],
        /,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int = 1,
        **options: Any,
    ) -> None:
        self.num_envs = whole("num_envs", num_envs, 1, limits.MAX_COPIES)
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = _MODES[choice("autoreset_mode", mode, _MODES)]
        threads = min(whole("threads", threads, 1, limits.MAX_THREADS), self.num_envs)
        self.envs = make_copies(env_class, self.num_envs, options, one_thread=threads == 1)
        first = self.envs[0]
        check_time_limit(max_episode_steps, first.setting.horizon)
        self.setting = first.setting
        self.metadata = first.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_action_space = first.action_space
        self.single_observation_space = first.observation_space
        self.action_space = batch_space(first.action_space, self.num_envs)
        self.observation_space = batch_space(first.observation_space, self.num_envs)
        self._batch = Batch([env.episode for env in self.envs], first.action_space.shape or ())
        self._step = Stepper(self._batch, threads, keeps_shape=not first.runs_python)
        self._buffer = InputBuffer("the actions", self._batch.moves, self.action_space.shape)
        self._runs_python, self._reveal = first.runs_python, first.episode.seat.reveal
        self._scalar, self._started = first.observation_space.shape == (), False
        self._fixed = options_of(type(first)) | options_of(type(self))  # type: ignore[arg-type]

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self).get("_fixed", ()):
            refuse_change(name)
        super().__setattr__(name, value)

    @property
    def render_mode(self) -> str | None:
        return self.envs[0].render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self.set_attr("render_mode", mode)

    @property
    def regret(self) -> np.ndarray:
        """Each copy's regret so far, in the user's units. It is for instructors, not learners."""
        regrets = np.empty(self.num_envs)
        self._batch.audit(regrets, np.empty((self.num_envs, 0)))
        return regrets

    @property
    def dynamic_regret(self) -> np.ndarray:
        """Each copy's regret so far against the best action of each round."""
        return np.array(self.get_attr("dynamic_regret"))

    @property
    def np_random_seed(self) -> Any:
        """Each copy's seed."""
        return self.get_attr("np_random_seed")

    @property  # type: ignore[misc]
    def np_random(self) -> Any:
        """Each copy's generator."""
        return self.get_attr("np_random")

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Reset every copy, or those of `options["reset_mask"]`. One seed gives copy i seed + i."""
        with self.thread_guard:
            seeds, chosen = self._seeds(seed), self._chosen(options or {})
            if not self._started and len(chosen) < self.num_envs:
                raise ResetNeeded("the first reset must reset every copy: leave out reset_mask")
            given = ((copy, seeds[copy]) for copy in chosen)
            short = {copy: own for copy, own in given if own is not None and own <= LARGEST_SEED}
            if short:
                self._batch.seed(short)
            for copy in chosen:
                if copy in short:
                    self.envs[copy].note_seed(short[copy])
                self.envs[copy].reset(seed=None if copy in short else seeds[copy])
            self._batch.read_all()
            self._started = True
            return self._observations(), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Play one round in each copy. A bad action raises `InputError` and changes no copy."""
        with self.thread_guard:
            batch = self._batch
            self._accept(actions)
            if self._runs_python:
                for copy in np.flatnonzero(batch.ended == 0).tolist():
                    episode = self.envs[copy].episode
                    episode.process.prepare(episode.seat.ledger)
            informed = batch.ended == 0 if self._reveal else None
            endings = self._step()
            terminated, truncated = batch.ended.astype(bool), np.zeros(self.num_envs, bool)
            if self.render_mode == "human":
                self.render()
            if endings and self.autoreset_mode is AutoresetMode.SAME_STEP:
                infos = self._restart(terminated)
                if informed is not None:
                    infos |= self._infos(~terminated)
            elif informed is not None:
                infos = self._infos(informed) if endings or not informed.all() else self._revealed()
            else:
                infos = self._infos(terminated) if endings else {}
            return self._observations(), batch.rewards.copy(), terminated, truncated, infos

    def render(self) -> tuple[Any, ...]:
        """Each copy's frame."""
        return self.call("render")

    def call(self, name: str, *arguments: Any, **options: Any) -> tuple[Any, ...]:
        """Each copy's attribute `name`, called if it is a method."""
        found = [getattr(env, name) for env in self.envs]
        return tuple(one(*arguments, **options) if callable(one) else one for one in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Each copy's attribute `name`."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set each copy's attribute `name`: to one value, or to its own from a list or tuple."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(f"{len(values)} values were given for {self.num_envs} copies")
        for env, value in zip(self.envs, values, strict=True):
            setattr(env, name, value)

    def close_extras(self, **options: Any) -> None:
        for env in getattr(self, "envs", ()):  # older Gymnasium closes what failed to build
            env.close()

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, numbers.Real) or not np.iterable(seed):
            first = whole("seed", seed, 0)
            return range(first, first + self.num_envs)
        seeds = [None if one is None else whole("seed", one, 0) for one in seed]
        if len(seeds) != self.num_envs:
            raise InputError(f"{len(seeds)} seeds were given for {self.num_envs} copies")
        return seeds

    def _chosen(self, options: dict[str, Any]) -> Sequence[int]:
        if "reset_mask" not in options:
            return range(self.num_envs)
        mask = options["reset_mask"]
        fits = isinstance(mask, np.ndarray) and mask.shape == (self.num_envs,)
        if not (fits and mask.dtype == bool and mask.any()):
            raise InputError(
                f"reset_mask must be a NumPy array of {self.num_envs} booleans, "
                f"at least one of them true, not {brief(mask)}"
            )
        return np.flatnonzero(mask).tolist()

    def _accept(self, actions: Any) -> None:
        """Load the actions, if every copy can play its own."""
        if not self._started:
            raise ResetNeeded("step was called before reset: call reset() first")
        if self.autoreset_mode is AutoresetMode.DISABLED and self._batch.ended.any():
            copy = int(self._batch.ended.argmax())
            raise ResetNeeded(f"copy {copy} has ended and autoreset is disabled: reset it first")
        self._buffer.put(actions)
        copy = self._batch.first_illegal()
        if copy >= 0:
            own = InputBuffer(f"copy {copy}'s action", self.envs[copy].episode.seat.move, None)
            raise own.refusal(np.asarray(actions)[copy])

    def _restart(self, ended: np.ndarray) -> dict[str, Any]:
        """Restart the copies that have ended, and return what `info` keeps of their last round."""
        final = np.full(self.num_envs, None)
        for copy in np.flatnonzero(ended).tolist():
            final[copy] = self.envs[copy].observation()
        infos = {"final_obs": final, "final_info": self._infos(ended)}
        self._batch.restart_ended()
        if self.render_mode == "human":
            self.render()
        return infos | {f"_{key}": ended.copy() for key in infos}

    def _infos(self, informed: np.ndarray) -> dict[str, Any]:
        """The `info` of the `informed` copies: for each key an array, and a mask named `_key`."""
        own = {copy: self.envs[copy].info() for copy in np.flatnonzero(informed).tolist()}
        infos = {}
        for key in dict.fromkeys(key for info in own.values() for key in info):
            holders = [copy for copy, info in own.items() if key in info]
            values = np.array([own[copy][key] for copy in holders])
            infos[key] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            infos[f"_{key}"] = np.zeros(self.num_envs, bool)
            infos[key][holders], infos[f"_{key}"][holders] = values, True
        return infos

    def _revealed(self) -> dict[str, Any]:
        """`_infos` when every copy is in mid-episode under `reveal`, with no call for each."""
        regrets = np.empty(self.num_envs)
        utilities = np.empty((self.num_envs, self.setting.n_actions))
        self._batch.audit(regrets, utilities)
        infos = {"utility": self.envs[0].episode.seat.ledger.in_units(utilities), "regret": regrets}
        return infos | {f"_{key}": np.ones(self.num_envs, bool) for key in infos}

    def _observations(self) -> Any:
        batch = self._batch
        if self.setting.n_features:
            return with_context(batch.observations, batch.contexts, batch.available)
        return batch.observations.flatten() if self._scalar else batch.observations.copy()


def __getattr__(env_id: str) -> Any:
    """Each id's vector entry point. A spec that names it as text can be written as JSON."""
    if env_id not in registry.GYMNASIUM_IDS:
        raise AttributeError(f"module {__name__!r} has no attribute {env_id!r}")
    return functools.partial(NativeVectorEnv, registry.env_class(env_id))
