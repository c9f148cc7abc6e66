"""Passing a round's actions into a game's episode, and its rankings out."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rankfb_envs.checks import InputError, brief
from rankfb_envs.envs.buffer import InputBuffer
from rankfb_envs.model.game_episode import GameEpisode

Exchange = Callable[[Any], tuple[Any, ...] | None]


def exchange(episode: GameEpisode, buffers: dict[str, InputBuffer]) -> Exchange:
    """A function that plays one round, and returns what `step` does if no number is told.

    In the last round it returns None. It is a closure because Python's own look-ups, not the
    kernel, are most of a step's cost.
    """
    step, array, count = episode.step, np.ndarray, len(buffers)
    inputs: list[Any] = [
        (player, own.values.dtype, own.values.data) for player, own in buffers.items()
    ]
    puts = {player: own.put for player, own in buffers.items()}
    outputs = [(p, seat.observation.copy) for p, seat in zip(buffers, episode.seats, strict=True)]
    unpaid, nobody = dict.fromkeys(buffers, 0.0).copy, dict.fromkeys(buffers, False).copy

    def play_round(actions: Any) -> tuple[Any, ...] | None:
        if type(actions) is not dict or len(actions) != count:
            _check_players(actions, buffers)
        try:
            for player, dtype, values in inputs:
                action = actions[player]
                if type(action) is array and action.dtype is dtype:
                    values[:] = action  # a memoryview takes nothing but its own shape
                else:
                    puts[player](action)
        except (KeyError, ValueError):  # go the long way, which names the cause
            _check_players(actions, buffers)
            for player, put in puts.items():
                put(actions[player])
        left = step()
        if left < 0:
            raise _refusal(actions, buffers)
        observations = {}
        infos: dict[str, Any] = {}
        for player, copy in outputs:
            observations[player] = copy()
            infos[player] = {}
        return (observations, unpaid(), nobody(), nobody(), infos) if left else None

    return play_round


def _check_players(actions: Any, buffers: dict[str, InputBuffer]) -> None:
    if not isinstance(actions, Mapping):
        raise InputError(f"step takes a dict of each player's action, not {brief(actions)}")
    if actions.keys() != buffers.keys():
        raise InputError(f"step needs actions for {brief([*buffers])}, not {brief([*actions])}")


def _refusal(actions: Any, buffers: dict[str, InputBuffer]) -> InputError:
    player = next(player for player, own in buffers.items() if not own.move.is_legal())
    return buffers[player].refusal(actions[player])
