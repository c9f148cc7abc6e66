"""How a game's play settles, sampled while it runs."""

import numpy as np

from rankfb_envs.envs.parallel import GameEnv
from rankfb_envs.games import Matching, nash_gap
from rankfb_envs.games.equilibrium import favourites
from rankfb_envs.playing.recording import checkpoints


class Settling:
    """A `progress` callback that measures the play between each checkpoint and the one before.

    Attributes:
        rounds: The checkpoints passed.
        nash_gaps: The Nash gap of each stretch's mean play.
        blocking_pairs: For a matching, their number when each player asks for its favourite.
    """

    def __init__(self, env: GameEnv) -> None:
        self.env, self._due = env, set(checkpoints(env.max_cycles))
        self._before = [np.zeros(count) for count in env.game.shape]
        self.rounds: list[int] = []
        self.nash_gaps: list[float] = []
        self.blocking_pairs: list[int] = []

    def __call__(self, t: int) -> None:
        if t not in self._due:
            return
        game, plays = self.env.game, [own.ledger.plays.copy() for own in self.env.episode.players]
        recent = [now - before for now, before in zip(plays, self._before, strict=True)]
        self._before = plays
        self.rounds.append(t)
        self.nash_gaps.append(nash_gap(game, [own / own.sum() for own in recent]))
        if isinstance(game, Matching):
            self.blocking_pairs.append(len(game.blocking_pairs(favourites(recent))))
