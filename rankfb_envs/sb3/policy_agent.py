"""A trained policy as an agent. A plain multilayer perceptron runs as a kernel, with no torch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from rankfb_envs.agent import CompiledAgent
from rankfb_envs.checks import InputError, Unsupported
from rankfb_envs.compiled import Floats, FloatTable, Ints, State, kernel
from rankfb_envs.envs.buffer import put_context
from rankfb_envs.model.arithmetic import leader
from rankfb_envs.model.move import Move
from rankfb_envs.sb3.digest import Digest, feature_space
from rankfb_envs.setting import Setting

IDENTITY, TANH, RELU = range(3)


class Dense(NamedTuple):
    """The map x -> activation(x @ weights + biases)."""

    weights: np.ndarray
    biases: np.ndarray
    activation: int = IDENTITY


Network = Sequence[Dense] | Callable[[np.ndarray], np.ndarray]
"""Maps features to a strategy, or to the logits of each id in each slot of a proposal."""


@dataclass(frozen=True, eq=False)
class SavedAgent:
    """Builds agents from `(setting, seed)`. It holds the policy itself, and needs no file."""

    network: Network
    observation_space: spaces.Box
    action_space: spaces.Space[np.ndarray]
    deterministic: bool

    def __call__(self, setting: Setting, seed: int | None = None) -> "PolicyAgent":
        if not isinstance(setting, Setting):
            raise InputError("an agent is built from a Setting, such as env.unwrapped.setting")
        wanted = feature_space(setting), setting.action_space
        if wanted != (self.observation_space, self.action_space):
            raise Unsupported(
                f"the model plays {_in_words(self.action_space)}, "
                f"but this setting needs {_in_words(setting.action_space)}"
            )
        kind = _CallingAgent if callable(self.network) else PolicyAgent
        return kind(setting, seed, self.network, self.deterministic)


def _in_words(space: spaces.Space[np.ndarray]) -> str:
    if isinstance(space, spaces.MultiDiscrete):
        return f"proposals of {len(space.nvec)} from {space.nvec[0]} actions"
    return f"strategies over {math.prod(space.shape or ())} actions"


class _Layer(State):
    weights: FloatTable
    biases: Floats
    activation: int
    outputs: Floats

    def __init__(self, dense: Dense) -> None:
        self.weights = np.require(dense.weights, float, ["C", "W"])
        self.biases = np.require(dense.biases, float, ["C", "W"])
        self.activation, self.outputs = dense.activation, np.zeros(len(dense.biases))

    @kernel
    def apply(self, inputs: Floats) -> None:
        outputs = self.outputs
        for unit in range(len(outputs)):
            outputs[unit] = self.biases[unit]
        for source in range(len(inputs)):
            value, row = inputs[source], self.weights[source]
            for unit in range(len(outputs)):
                outputs[unit] += value * row[unit]
        if self.activation == TANH:
            for unit in range(len(outputs)):
                outputs[unit] = 1.0 - 2.0 / (math.exp(2.0 * outputs[unit]) + 1.0)
        elif self.activation == RELU:
            for unit in range(len(outputs)):
                outputs[unit] = max(outputs[unit], 0.0)


class PolicyAgent(CompiledAgent):
    """Feeds a `Digest` of its play to a network, and plays what comes out.

    A strategy is the network's output, clipped to [-1, 1] as SB3 clips it. Each id of a proposal
    is drawn from the softmax of its logits, or is the likeliest if `deterministic`.
    """

    deterministic: bool
    digest: Digest
    layers: tuple[_Layer, ...]  # none if Python runs the network
    outputs: Floats
    noise: Floats
    last: Move

    def __init__(
        self, setting: Setting, seed: int | None, network: Network, deterministic: bool
    ) -> None:
        super().__init__(setting, seed)
        self.deterministic, self.digest = deterministic, Digest(setting)
        self._network: Any = network if callable(network) else None
        self.layers = () if callable(network) else tuple(map(_Layer, network))
        self.last = Move.blank(setting)
        self.outputs = np.zeros(setting.n_actions * max(len(self.last.ids), 1))
        self.noise = np.zeros(setting.n_actions)

    @kernel
    def choose(self, move: Move) -> None:
        if len(move.context):
            self.digest.show(move.context, move.available)
        outputs = self.digest.features if len(self.layers) else self.outputs
        for depth in range(len(self.layers)):
            self.layers[depth].apply(outputs)
            outputs = self.layers[depth].outputs
        for action in range(len(move.weights)):
            move.weights[action] = self.last.weights[action] = min(max(outputs[action], -1.0), 1.0)
        for slot in range(len(move.ids)):
            logits = outputs[slot * move.n_actions : (slot + 1) * move.n_actions]
            move.ids[slot] = self.last.ids[slot] = self._pick(logits)

    @kernel
    def learn(self, observation: Ints) -> None:
        self.digest.take(self.last, observation)

    @kernel
    def _pick(self, logits: Floats) -> int:
        """The largest of logits + Gumbel noise is a draw from their softmax."""
        if self.deterministic:
            return leader(logits)
        self.rng.fill_gumbel(self.noise)
        for action in range(len(logits)):
            self.noise[action] += logits[action]
        return leader(self.noise)


class _CallingAgent(PolicyAgent):
    """Calls its network from Python, and so is stepped."""

    def act(self, context: Any = None, available: Any = None) -> Any:
        with self.thread_guard:
            if self.setting.n_features:
                put_context(self.last, context, available)
                self.digest.show(self.last.context, self.last.available)
            self.outputs[:] = self._network(self.digest.features)
            return super().act(context, available)
