"""The Gymnasium interface that every single-learner environment shares."""

import functools
from collections.abc import Callable
from operator import getitem
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding

from rankfb_envs.checks import InputError, brief, whole
from rankfb_envs.envs import rendering
from rankfb_envs.envs.buffer import InputBuffer
from rankfb_envs.envs.options import FixedOptions, check_time_limit, time_limit_of_make
from rankfb_envs.model.episode import Episode
from rankfb_envs.model.process import Process
from rankfb_envs.model.seat import Seat
from rankfb_envs.schedules import Schedule
from rankfb_envs.setting import Setting
from rankfb_envs.threads import Guarded


class SingleEnv(Guarded, FixedOptions, gym.Env[Any, Any]):
    """One learner's seat against a process of utilities.

    Attributes:
        setting: What the learner may know.
        action_names: A name for each action.
        feature_names: A name for each number of the context, if the schedule has them.
        episode: The hidden state, which a learner must not read.
    """

    metadata = rendering.METADATA
    bound_lookups = ("_step_parts",)
    feature_names: tuple[str, ...] | None = None
    _data_notes: tuple[str, ...] = ()

    def __init__(
        self,
        setting: Setting,
        seat: Seat,
        process: Process,
        *,
        names: tuple[str, ...] | None,
        instance_seed: int | None,
        render_mode: str | None,
    ) -> None:
        check_time_limit(time_limit_of_make(), setting.horizon)
        if instance_seed is not None:
            instance_seed = whole("instance_seed", instance_seed, 0)
        self.setting, self._names = setting, names
        self.action_space, self.observation_space = setting.action_space, setting.observation_space
        self.episode = Episode(seat, process, instance_seed)
        self.runs_python = type(process).prepare is not Process.prepare
        self._buffer = InputBuffer("the action", seat.move, self.action_space.shape)
        self._ledger = seat.ledger
        self.render_mode = render_mode
        self._screen = rendering.Screen()
        self._started = self._seeded = False

    @property
    def render_mode(self) -> str | None:
        return self._render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._render_mode = rendering.checked_mode(mode)
        self._informs = self.episode.seat.reveal or mode == "human"

    @property
    def np_random(self) -> np.random.Generator:
        """Gymnasium's generator. Assigning one seeds the environment's streams from it."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random(self._np_random_seed)
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        if not isinstance(generator, np.random.Generator):
            raise InputError(f"np_random must be a NumPy Generator, not {brief(generator)}")
        self.episode.seed(int(generator.integers(2**63)))
        self._np_random, self._np_random_seed, self._seeded = generator, -1, True

    def note_seed(self, seed: int) -> None:
        """Take note that a vector environment has seeded the streams with `seed`."""
        vars(self).update(_np_random=None, _np_random_seed=seed, _seeded=True)

    @property
    def action_names(self) -> tuple[str, ...]:
        return self._names or tuple(map(str, range(self.setting.n_actions)))

    @property
    def notes(self) -> list[str]:
        """What a command says of the data: its actions, the noise in its units, and its source."""
        names, tau, scale = self._names or (), self.setting.tau, self._ledger.scale
        listed = ", ".join(names[:30]) + ", ..." * (len(names) > 30)
        notes = [f"{len(names):,} actions: {listed}"] if names else []
        if self.setting.ranked and (names or scale != 1):
            notes.append(f"The noise, tau = {tau:g}, is {tau * scale:g} in the data's units.")
        return [*notes, *self._data_notes]

    @property
    def regret(self) -> float:
        """The regret so far, in the user's units. It is for instructors, not learners."""
        return self._ledger.regret()

    @property
    def dynamic_regret(self) -> float:
        """The regret so far against the best action of each round."""
        return self._ledger.dynamic_regret()

    @property
    def variation(self) -> float:
        """The variation P of eq. (4.1) so far, in the user's units."""
        return self._ledger.scale * self.episode.process.variation

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode on a new instance. With no seed, the random streams carry on."""
        with self.thread_guard:
            if seed is not None:
                seed = whole("seed", seed, 0)
            super().reset(seed=seed)
            if seed is not None or not self._seeded:
                self.episode.seed(seed)
            self.episode.restart()
            self._started = self._seeded = True
            if self.render_mode == "human":
                self.render()
            return self.observation(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play one round. A bad action raises `InputError` and changes nothing."""
        with self.thread_guard:
            put, play_round, observe, ledger, horizon = self._step_parts
            left = horizon - ledger.t
            if not (left and self._started):
                when = "after the episode ended" if self._started else "before reset"
                raise ResetNeeded(f"step was called {when}: call reset() first")
            put(action)
            if self.runs_python and self.episode.seat.move.is_legal():
                self.episode.process.prepare(ledger)
            reward = play_round()
            if reward != reward:
                raise self._buffer.refusal(action)
            if left > 1 and not self._informs:
                return observe(), reward, False, False, {}
            if self.render_mode == "human":
                self.render()
            return observe(), reward, left == 1, False, self.info()

    @functools.cached_property
    def _step_parts(self) -> tuple[Any, ...]:
        """What `step` needs, looked up once: Python's look-ups cost more than the round itself."""
        episode = self.episode
        return self._buffer.put, episode.step, self._observer(), self._ledger, self.setting.horizon

    def info(self) -> dict[str, Any]:
        """The `info` of the last round played."""
        seat, process = self.episode.seat, self.episode.process
        info = seat.info(self.episode.utility)
        return info | process.summary(seat.ledger) if seat.ledger.t == seat.horizon else info

    def render(self) -> Any:
        """Show the last round. Utilities and regret appear only with `reveal=True`."""
        seat, utility = self.episode.seat, self.episode.utility
        panel = rendering.Panel.of(
            "", self.setting, self.action_names, seat, utility, self.feature_names
        )
        return self._screen.show(self.render_mode, [panel])

    def close(self) -> None:
        self._screen.close()

    def observation(self) -> Any:
        """What the learner sees now."""
        return self._observer()()

    def _observer(self) -> Callable[[], Any]:
        seen, move = self.episode.seat.observation, self.episode.seat.move
        if self.setting.n_features:
            return functools.partial(with_context, seen, move.context, move.available)
        return seen.copy if self.observation_space.shape else functools.partial(getitem, seen, 0)


def with_context(ranking: np.ndarray, context: np.ndarray, available: np.ndarray) -> dict[str, Any]:
    """A contextual observation, of new arrays."""
    return {
        "ranking": ranking.copy(),
        "context": context.copy(),
        "available": available.astype(np.int8),
    }


def sizes(schedule: Schedule, n_actions: int | None, horizon: int | None) -> dict[str, Any]:
    """`n_actions` and `horizon` for a `Setting`: the user's, the schedule's or the default."""
    if n_actions is None:
        n_actions = schedule.n_actions or Setting.n_actions
    if schedule.n_actions not in (None, whole("n_actions", n_actions, 1)):
        raise InputError(f"n_actions is {n_actions}, but the schedule has {schedule.n_actions}")
    if horizon is None:
        horizon = schedule.horizon or Setting.horizon
    return {"n_actions": n_actions, "horizon": horizon}
