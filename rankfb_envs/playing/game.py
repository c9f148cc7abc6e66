"""Several agents' episode in a PettingZoo environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pettingzoo import AECEnv

from rankfb_envs.envs.aec import TurnByTurn
from rankfb_envs.envs.parallel import GameEnv
from rankfb_envs.games import Matching, ce_gap, nash_gap
from rankfb_envs.games.equilibrium import favourites
from rankfb_envs.limits import MAX_SWAPPED_ACTIONS
from rankfb_envs.playing.recording import Advance, Watch, record
from rankfb_envs.playing.results import GameResult
from rankfb_envs.playing.shortcut import is_compiled, keeps_methods


def play_game(env: Any, agents: Any, seed: int | None, watch: Watch) -> GameResult:
    if keeps_methods(env, TurnByTurn, "reset", "step", "observe", "last"):
        try:
            return play_game(env.parallel, agents, seed, watch)
        finally:
            env.catch_up()
    core: GameEnv = getattr(env.unwrapped, "parallel", env.unwrapped)
    players = core.possible_agents
    compiled = (
        keeps_methods(env, GameEnv, "step")
        and core.render_mode != "human"
        and all(map(is_compiled, agents.values()))
    )
    env.reset(seed=seed)
    stepper = _in_turns if isinstance(env, AECEnv) else _in_parallel
    advance = _in_kernels(core, agents) if compiled else stepper(env, agents)
    ledgers = [player.ledger for player in core.episode.players]
    try:
        rounds, curves, dynamic_curves, late_plays = record(
            advance, ledgers, core.max_cycles, watch
        )
    finally:
        core.episode.learners = ()
        core.retire()
    gaps = np.maximum(curves.max(axis=0), 0.0) / rounds
    game, joint = core.game, core.joint_strategy
    swappable = (
        joint is not None and game.payoffs is not None and max(game.shape) <= MAX_SWAPPED_ACTIONS
    )
    pairs = game.blocking_pairs(favourites(late_plays)) if isinstance(game, Matching) else None
    return GameResult(
        regret=core.regret,
        rounds=rounds,
        regret_curve=dict(zip(players, curves, strict=True)),
        dynamic_regret=core.dynamic_regret,
        dynamic_regret_curve=dict(zip(players, dynamic_curves, strict=True)),
        late_play=dict(zip(players, late_plays, strict=True)),
        info=core.infos(),
        compiled=compiled,
        joint_strategy=joint,
        cce_gap=float(gaps[-1]),
        cce_gap_curve=gaps,
        ce_gap=ce_gap(game.payoffs, joint) if swappable else None,
        nash_gap=nash_gap(game, late_plays),
        last_strategy={p: own.played.copy() for p, own in zip(players, ledgers, strict=True)},
        blocking_pairs=None if pairs is None else len(pairs),
    )


def _in_kernels(core: GameEnv, agents: Mapping[str, Any]) -> Advance:
    core.episode.learners = tuple(agents[player] for player in core.possible_agents)

    def advance(rounds: int) -> bool:
        for learner in core.episode.learners:
            learner.catch_up()
        if not core.episode.play(rounds):
            buffer = next(buffer for buffer in core.buffers.values() if not buffer.move.is_legal())
            raise buffer.refusal(buffer.values)
        return True

    return advance


def _in_parallel(env: Any, agents: Mapping[str, Any]) -> Advance:
    def advance(rounds: int) -> bool:
        for _ in range(rounds):
            observations = env.step({player: agent.act() for player, agent in agents.items()})[0]
            for player, agent in agents.items():
                agent.observe(observations[player])
            if not env.agents:
                return False
        return True

    return advance


def _in_turns(env: Any, agents: Mapping[str, Any]) -> Advance:
    def advance(rounds: int) -> bool:
        for _ in range(rounds):
            for _ in agents:
                env.step(agents[env.agent_selection].act())
            for player, agent in agents.items():
                agent.observe(env.observe(player))
            if any(env.terminations.values()) or any(env.truncations.values()):
                return False
        return True

    return advance
