"""Repeated games under PettingZoo's parallel interface."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import ParallelEnv

from rankfb_envs import games
from rankfb_envs.checks import InputError, known_options, whole
from rankfb_envs.envs import rendering
from rankfb_envs.envs.buffer import InputBuffer
from rankfb_envs.envs.exchange import Exchange, exchange
from rankfb_envs.envs.options import FixedOptions
from rankfb_envs.model.game_episode import GameEpisode
from rankfb_envs.model.seat import Seat
from rankfb_envs.model.stream import Purpose, bit_generator
from rankfb_envs.setting import Setting
from rankfb_envs.threads import Guarded


class GameEnv(FixedOptions, Guarded, ParallelEnv):
    """A game in which each player sees only a ranking of its own actions.

    Args:
        game: A name, a `.nfg` path, payoffs, or [another of these](../games.md#choosing-a-game).
        n_players: The players in a random game, unless `n_actions` lists them.
        n_actions: Each player's actions in a random game, as one number or a list.
        k: The ids in a proposal, K. Full information ranks every action, whatever this is.
        tau: The temperature. At 0, rankings are exact and ties are broken uniformly.
        max_cycles: The number of rounds, T: 10,000 by default.
        horizon: Another name for `max_cycles`.
        rank_all: Rank every action, not just the proposal. For `GameAvgBandit` only.
        top: Tell only the best `top` places. The rest share the last.
        ties: Neighbours whose noisy scores differ by less than this share a place.
        delay: Deliver each ranking this many rounds late.
        noise: "gumbel" for Plackett-Luce rankings, or "normal" for Thurstone's.
        position_bias: Added to the first proposal's score, and falling evenly to 0 at the last.
        reveal: Pay each round's gain, and put `utility` and `regret` in every step's `info`.
        instance_seed: Replay this seed's random game at every reset.
        render_mode: "ansi", "rgb_array" or "human".

    Attributes:
        settings: What each player may know.
        action_names: Each player's names for its actions.
        payoffs: This episode's payoffs, in the user's units. None in a game without a tensor,
            and in a random game until reset.
        game: This episode's game.
        episode: The hidden state, which a learner must not read.
    """

    metadata = rendering.METADATA | {"name": "rankfb_game_v0", "is_parallelizable": True}
    bound_lookups = ("_exchange",)
    feedback: ClassVar[str]
    bandit: ClassVar[bool]

    def __init__(
        self,
        /,
        *,
        game: Any = "random",
        n_players: int | None = None,
        n_actions: Any = None,
        k: int = 5,
        tau: float = 1.0,
        max_cycles: int | None = None,
        horizon: int | None = None,
        rank_all: bool = False,
        top: int | None = None,
        ties: float = 0.0,
        delay: int = 0,
        noise: str = "gumbel",
        position_bias: float = 0.0,
        reveal: bool = False,
        instance_seed: int | None = None,
        render_mode: str | None = None,
        **unknown: Any,
    ) -> None:
        known_options("option", unknown, GameEnv)
        if None not in (max_cycles, horizon) and max_cycles != horizon:
            raise InputError("max_cycles and horizon are two names for one option: give one")
        self._family = self._game = games.resolve(game, n_players, n_actions)
        self.possible_agents = list(self.game.player_names)
        self.agents: list[str] = []
        shared: dict[str, Any] = {
            "k": k,
            "tau": tau,
            "horizon": next(n for n in (max_cycles, horizon, Setting.horizon) if n is not None),
            "bandit": self.bandit,
            "feedback": self.feedback,
            "rank_all": rank_all,
            "top": top,
            "ties": ties,
            "delay": delay,
            "n_players": len(self.game.shape),
        }
        settings = [Setting(n_actions=n, player=i, **shared) for i, n in enumerate(self.game.shape)]
        self._settings: dict[str, Setting] = self._by_player(settings)
        self.action_spaces = self._by_player([own.action_space for own in settings])
        self.observation_spaces = self._by_player([own.observation_space for own in settings])
        self._instance_seed = instance_seed
        if instance_seed is not None:
            self._instance_seed = whole("instance_seed", instance_seed, 0)
        seats = [
            own.kind.seat(units, reveal, noise=noise, position_bias=position_bias)
            for own, units in zip(settings, self.game.units, strict=True)
        ]
        self.episode = GameEpisode(seats)
        self._seats: dict[str, Seat] = self._by_player(seats)
        self.buffers = {
            player: InputBuffer(f"{player}'s action", seat.move, self.action_spaces[player].shape)
            for player, seat in self._seats.items()
        }
        self.render_mode = render_mode
        self._ledger, self._horizon = seats[0].ledger, settings[0].horizon
        self._instances: np.random.Generator | None = None
        self._screen = rendering.Screen()

    @property
    def render_mode(self) -> str | None:
        return self._render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._render_mode = rendering.checked_mode(mode)
        self._informs = mode == "human" or self.episode.seats[0].reveal

    @property
    def action_names(self) -> dict[str, tuple[str, ...]]:
        return self._by_player(self._game.action_names)

    @property
    def game(self) -> games.BaseGame:
        return self._game

    @property
    def payoffs(self) -> Any:
        return self._game.payoffs

    @property
    def settings(self) -> dict[str, Setting]:
        return self._settings

    @property
    def max_cycles(self) -> int:
        """The horizon. It may be changed to any round not yet played."""
        return self._horizon

    @max_cycles.setter
    def max_cycles(self, rounds: int) -> None:
        with self.thread_guard:
            rounds = whole(
                "the horizon, max_cycles,", rounds, self._ledger.t + 1 if self.agents else 1
            )
            self._settings = {
                p: dataclasses.replace(s, horizon=rounds) for p, s in self.settings.items()
            }
            self._horizon = rounds
            for seat in self._seats.values():
                seat.horizon = rounds

    horizon = max_cycles

    @property
    def regret(self) -> dict[str, float]:
        """Each player's regret so far, in its own units. It is for instructors, not learners."""
        return {player: seat.ledger.regret() for player, seat in self._seats.items()}

    @property
    def dynamic_regret(self) -> dict[str, float]:
        """Each player's regret against the best action of each round."""
        return {player: seat.ledger.dynamic_regret() for player, seat in self._seats.items()}

    @property
    def joint_strategy(self) -> Any:
        """The time average of the product of the players' distributions."""
        return None if self._instances is None else self.episode.payoffs.joint_strategy()

    @property
    def state_space(self) -> spaces.MultiDiscrete:
        """The space of `state()`."""
        return spaces.MultiDiscrete(
            np.concatenate([s.nvec for s in self.observation_spaces.values()])
        )

    def state(self) -> np.ndarray:
        """The players' observations, joined in order. It shows nothing that is hidden."""
        return np.concatenate([seat.observation for seat in self.episode.seats])

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Start an episode, on a new game if it is random. With no seed, the streams carry on."""
        with self.thread_guard:
            if seed is not None or self._instances is None:
                self._instances = np.random.Generator(bit_generator(seed, Purpose.INSTANCE))
                for member, seat in enumerate(self._seats.values()):
                    seat.noise.seed(seed, Purpose.NOISE, member)
            if self._instance_seed is not None:
                self._instances.bit_generator.state = bit_generator(
                    self._instance_seed, Purpose.INSTANCE
                ).state
            game = self._family.draw(self._instances)
            if (game.shape, game.units) != (self._family.shape, self._family.units):
                raise InputError("a random game must draw games of its own shape and bounds")
            self.episode.restart(game.make_payoffs(self.episode.players))
            self._game = game
            self.agents = self.possible_agents.copy()
            if self.render_mode == "human":
                self.render()
            return self.observations(), {player: {} for player in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """Play one round. A bad action raises `InputError` and changes nothing."""
        with self.thread_guard:
            if not self.agents:
                self.refuse_step()
            outcome = self._exchange(actions)
            if outcome and not self._informs:
                return outcome
            if self.render_mode == "human":
                self.render()
            rewards = {player: seat.reward() for player, seat in self._seats.items()}
            ended, cut = dict.fromkeys(rewards, self.retire()), dict.fromkeys(rewards, False)
            return self.observations(), rewards, ended, cut, self.infos()

    @functools.cached_property
    def _exchange(self) -> Exchange:
        return exchange(self.episode, self.buffers)

    def refuse_step(self) -> None:
        when = "before reset" if self._instances is None else "after the episode ended"
        raise ResetNeeded(f"step was called {when}: call reset() first")

    def retire(self) -> bool:
        """Whether the episode is over. If it is, the players leave."""
        if self._ledger.t == self._horizon:
            self.agents = []
        return not self.agents

    def observations(self) -> dict[str, np.ndarray]:
        """Each player's last ranking."""
        return {player: seat.observation.copy() for player, seat in self._seats.items()}

    def infos(self) -> dict[str, dict[str, Any]]:
        """Each player's `info` for the last round played."""
        pairs = zip(self.episode.seats, self.episode.players, strict=True)
        return self._by_player([seat.info(player.utility) for seat, player in pairs])

    def render(self) -> Any:
        """Show the last round. Utilities and regret appear only with `reveal=True`."""
        names, players = self._game.action_names, self.episode.players
        shown = zip(self._settings.items(), names, self.episode.seats, players, strict=True)
        learners = [(*own, names, seat, player.utility) for own, names, seat, player in shown]
        return self._screen.show(self.render_mode, rendering.view_of(learners))

    def close(self) -> None:
        self._screen.close()

    def _by_player(self, values: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))
