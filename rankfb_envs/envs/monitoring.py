"""Any finite partial monitoring game."""

import os
from typing import Any

import numpy as np

from rankfb_envs import partial_monitoring, readers
from rankfb_envs.checks import InputError, brief, choice, known_options
from rankfb_envs.envs.single import SingleEnv
from rankfb_envs.model.ledger import Units
from rankfb_envs.model.rows import Cycle, Rows
from rankfb_envs.partial_monitoring import Game
from rankfb_envs.schedules.outcomes import Law
from rankfb_envs.setting import Setting


class PartialMonitoring(SingleEnv):
    """Pick an action; see only the symbol that the game gives it under a hidden outcome.

    The observation is the symbol's index in `setting.game.symbols`, and their number before the
    first round. The gain is the game's gain, or minus its loss. Regret is against the best fixed
    action. Unless `outcomes` is given, the last `info` has `pseudo_regret` too.

    Args:
        game: A `Game`, a reference game's name, a `.json` path, or a mapping: either
            `{"name": "pricing", "prices": 5}` or `{"loss": ..., "feedback": ...}`.
        law: Each outcome's probability, as a list or a table's path. By default each reset draws a
            law uniformly from the simplex.
        outcomes: A sequence of outcomes to replay in place of a law: their ids or names, or the
            path of a table of ids. It starts again if it runs out.
        n_actions: The game sets this. If given, it must agree.
        horizon: The number of rounds, T: 10,000, unless `outcomes` sets it.
        reveal: Pay each round's gain, and put `utility` and `regret` in every step's `info`.
        instance_seed: Replay this seed's law and outcomes at every reset.
        render_mode: "ansi", "rgb_array" or "human".
    """

    def __init__(
        self,
        *,
        game: Any = "apple-tasting",
        law: Any = None,
        outcomes: Any = None,
        n_actions: int | None = None,
        horizon: int | None = None,
        reveal: bool = False,
        instance_seed: int | None = None,
        render_mode: str | None = None,
        **unknown: Any,
    ) -> None:
        known_options("option", unknown, PartialMonitoring)
        if law is not None and outcomes is not None:
            raise InputError("law and outcomes both set the outcomes: give one")
        game = partial_monitoring.resolve(game)
        sequence = None if outcomes is None else _sequence(outcomes, game)
        if horizon is None:
            horizon = Setting.horizon if sequence is None else len(sequence)
        n_actions = game.n_actions if n_actions is None else n_actions
        setting = Setting(n_actions=n_actions, horizon=horizon, feedback="signal", game=game)
        if setting.n_actions != game.n_actions:
            raise InputError(f"n_actions is {n_actions}, but the game has {game.n_actions}")
        units = Units.spanning(game.gain.min(), game.gain.max())
        gains = units.move_inward(game.gain.T.copy())
        source: Rows
        if sequence is None:
            source = Law(gains, None if law is None else _law(law, game))
        else:
            source = Cycle(gains, sequence)
        super().__init__(
            setting,
            setting.kind.seat(units, reveal, source=source),
            source,
            names=game.actions,
            instance_seed=instance_seed,
            render_mode=render_mode,
        )


def _law(value: Any, game: Game) -> np.ndarray:
    law = _numbers("law", value)
    if len(law) != game.n_outcomes:
        raise InputError(f"law has {len(law)} entries, but the game has {game.n_outcomes} outcomes")
    if law.min() < 0 or law.max() > 1 or abs(law.sum() - 1) > 1e-6:
        raise InputError(f"law must hold probabilities that sum to 1, not {brief(law)}")
    return law


def _sequence(value: Any, game: Game) -> np.ndarray:
    is_listed = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
    if is_listed and all(isinstance(item, str) for item in value):
        ids = {name: index for index, name in enumerate(game.outcomes)}
        value = [ids[choice("outcome", str(name), ids)] for name in value]
    sequence = _numbers("outcomes", value)
    wrong = sequence[(sequence != np.floor(sequence)) | (sequence < 0)]
    if len(wrong) or sequence.max() >= game.n_outcomes:
        raise InputError(
            f"outcomes must hold ids from 0 to {game.n_outcomes - 1}, not "
            f"{wrong[0] if len(wrong) else sequence.max():g}. For probabilities, use law."
        )
    return sequence.astype(np.int64)


def _numbers(name: str, value: Any) -> np.ndarray:
    """A list of numbers, or a table's one row or column."""
    if isinstance(value, str | os.PathLike):
        return readers.read_list(value)
    array = readers.real_array(name, value)
    if array.size == 0 or array.size not in array.shape:
        raise InputError(f"{name} must be one list of numbers, not shape {array.shape}")
    return array.ravel()
