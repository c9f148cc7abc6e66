"""What an agent is, how one is found by name, and the base class of compiled ones."""

import inspect
from collections.abc import Callable
from typing import Any, Protocol

from rankfb_envs.checks import InputError, brief, choice, known_options
from rankfb_envs.compiled import kernel
from rankfb_envs.envs.buffer import InputBuffer, put_context
from rankfb_envs.model.learner import Learner
from rankfb_envs.model.move import Move
from rankfb_envs.model.stream import Purpose, Stream
from rankfb_envs.registry import registered
from rankfb_envs.setting import Setting
from rankfb_envs.threads import Guarded


class Agent(Protocol):
    """Any object with these two methods, built by a callable `(setting, seed)`."""

    def act(self) -> Any:
        """This round's action. To be shown contexts, take `(context, available)`."""

    def observe(self, observation: Any) -> None:
        """Take in the feedback on that action."""


class CompiledAgent(Guarded, Learner):
    """An agent whose `choose` and `learn` are kernels, so that `play` never leaves compiled code.

    `act` and `observe` call the same kernels. The agent needs no environment, and it pickles.
    """

    rng: Stream
    has_played: bool
    _move: Move
    _seen: Move

    def __init__(self, setting: Setting, seed: int | None) -> None:
        if not isinstance(setting, Setting):
            raise InputError(
                f"an agent is built from a Setting, such as env.unwrapped.setting, "
                f"not {brief(setting)}"
            )
        self.setting = setting
        self.rng = Stream().seed(seed, Purpose.AGENT, setting.player)
        self._move = Move.blank(setting)
        self._checker = setting.kind.checker(setting)
        self._seen, shape = self._checker.seen, setting.kind.observation_space().shape
        name = "the ranking" if setting.ranked else "the observation"
        self._buffer = InputBuffer(name, self._seen, shape, InputError)
        self._scalar = setting.action_space.shape == ()
        self._contextual = setting.n_features > 0

    def act(self, context: Any = None, available: Any = None) -> Any:
        """This round's strategy or proposal, as a new array. Give it the context, if any."""
        with self.thread_guard:
            if self.waiting:
                self.catch_up()
            move = self._move  # an AttributeError, not a crash, if `__init__` was skipped
            if self._contextual or context is not None or available is not None:
                put_context(move, context, available)
            self._choose()
            return move.ids[0] if self._scalar else move.values.copy()

    def observe(self, observation: Any) -> None:
        """Learn from a round's feedback. A malformed one raises `InputError` and is not learned."""
        with self.thread_guard:
            if self.waiting:
                self.catch_up()
            if self._contextual and isinstance(observation, dict):
                observation = observation.get("ranking")
            self._buffer.put(observation)
            if not self._checker.is_well_formed():
                raise self._buffer.refusal(observation, self._checker.fault())
            self._learn()

    @kernel
    def _choose(self) -> None:
        self.choose(self._move)

    @kernel
    def _learn(self) -> None:
        self.has_played = True
        self.learn(self._seen.ids)


def find(name: str) -> Callable[..., Agent]:
    """The callable `(setting, seed, **options)` that is registered under `name`."""
    return registered()[choice("agent", name, registered())].load()


def make(name: str, setting: Setting, seed: int | None = None, **options: Any) -> Any:
    """Build the registered agent `name`. Further keywords are its options."""
    return build(find(name), setting, seed, options)


def build(
    factory: Callable[..., Agent], setting: Setting, seed: int | None, options: dict[str, Any]
) -> Agent:
    """Call `factory`, unless `check_call` refuses it."""
    check_call("the agent", factory, options)
    return factory(setting, seed, **options)


def check_call(label: str, factory: Callable[..., Agent], options: dict[str, Any]) -> None:
    """Refuse a `factory` that does not take a setting, a seed and these options."""
    try:
        signature = inspect.signature(factory)
    except ValueError:  # an extension's class may not say what it takes
        return
    try:
        signature.bind("setting", "seed", **options)
    except TypeError as error:
        if all(p.kind is not p.VAR_KEYWORD for p in signature.parameters.values()):
            known_options(f"option of {label},", options, factory)
        raise InputError(f"{label} must take (setting, seed): {error}") from None
