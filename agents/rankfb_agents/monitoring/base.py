"""What every partial monitoring agent shares."""

import numpy as np

from rankfb_agents.base import SealedAgent
from rankfb_agents.requirements import require, require_feedback
from rankfb_envs import limits
from rankfb_envs.checks import InputError
from rankfb_envs.compiled import Ints, IntTable, kernel, virtual
from rankfb_envs.feedback.duels import Duels
from rankfb_envs.feedback.signals import Signals
from rankfb_envs.model.move import Move
from rankfb_envs.partial_monitoring import Geometry, classify, geometry
from rankfb_envs.partial_monitoring.duels import duel_geometry
from rankfb_envs.setting import Setting

_IMPOSSIBLE = -1


class MonitoringAgent(SealedAgent):
    """An agent that picks an action of a known game, and then learns which signal row it showed.

    Duels are the game whose actions are the pairs i <= j. In a trivial game the agent is `settled`
    from the start, and a subclass sets nothing up.
    """

    t: int  # this round, counted from 1
    action: int
    settled: bool  # whether it plays `action` for ever
    pending: int  # the actions that await their feedback
    moves: IntTable  # each action's ids
    rows: IntTable  # the signal row of each action and symbol

    def __init__(self, name: str, setting: Setting, seed: int | None) -> None:
        super().__init__(setting, seed)
        require_feedback(name, setting, Signals, Duels)
        self.name, self.t = name, 1
        self.geometry: Geometry
        if isinstance(setting.kind, Duels):
            most = limits.MAX_MONITORED_ARMS
            needs = f"2 to {most} arms, since each pair is an action"
            require(name, 2 <= setting.n_actions <= most, needs, "rex3")
            self.geometry = duels = duel_geometry(setting.n_actions)
            self.moves = duels.pairs.copy()
        else:
            self.geometry = geometry(setting.game)
            self.moves = np.arange(self.geometry.game.n_actions).reshape(-1, 1)
            if len(self.moves) != setting.n_actions:
                raise InputError(f"n_actions must be the game's, {len(self.moves)}")
        self.verdict = classify(self.geometry)
        needs = self._unobservable("a game that is not hopeless", "globally")
        require(name, self.verdict.kind != "hopeless", needs, "uniform, as no agent can learn it")
        self.action, self.settled = self.geometry.strong[0], self.verdict.kind == "trivial"
        self.rows = np.full((len(self.moves), setting.n_symbols), _IMPOSSIBLE)
        self.rows[self.geometry.owners, self.geometry.shown] = range(len(self.geometry.owners))

    def require_easy(self, instead: str) -> None:
        """Refuse a hard game."""
        needs = self._unobservable("an easy game, not a hard one", "locally")
        require(self.name, self.verdict.kind != "hard", needs, instead)

    def _unobservable(self, wanted: str, how: str) -> str:
        pair = " and ".join(repr(self.geometry.game.actions[a]) for a in self.verdict.pair or ())
        return f"{wanted}: the neighbours {pair} are not {how} observable"

    def flaw(self, *kinds: str) -> str:
        """Name a duplicate action, or one of `kinds`. It is empty if there is none."""
        for action, name in enumerate(self.geometry.game.actions):
            if self.geometry.kinds[action] in kinds:
                return f"{name!r} is {self.geometry.kinds[action]}"
            if self.geometry.originals[action] != action:
                return f"{name!r} is a duplicate"
        return ""

    def rescaled(self, losses: np.ndarray) -> np.ndarray:
        """Differences of losses in the units in which the game's span [0, 1]."""
        return np.ascontiguousarray(losses / np.ptp(self.geometry.loss))

    def observers(self) -> np.ndarray:
        """v_ij, rescaled, with a row for each signal and a column for each pair of neighbours."""
        return self.rescaled(np.array([weights for _, weights in self.geometry.observability]).T)

    def neighbourhoods(self) -> np.ndarray:
        """A mask of N_ij, with a row for each action and a column for each pair of neighbours."""
        mask = np.zeros((len(self.moves), len(self.geometry.neighbours)), bool)
        for edge, pair in enumerate(self.geometry.neighbours):
            mask[list(self.geometry.segment(*pair)), edge] = True
        return mask

    @virtual
    def pick(self) -> int:
        """This round's action."""
        return 0

    @virtual
    def update(self, row: int) -> None:
        """Take in the signal row that `action` showed."""

    @kernel
    def choose(self, move: Move) -> None:
        if not self.settled:
            self.action = self.pick()
        for slot in range(len(move.ids)):
            move.ids[slot] = self.moves[self.action, slot]
        self.pending += 1

    @kernel
    def learn(self, observation: Ints) -> None:
        if not self.pending:
            raise InputError("there is no action to observe: call act() first")
        if self.pending > 1:
            self.pending = 0
            raise InputError(
                "act() was called more than once, so this feedback's action is unknown and it is "
                "not learned: observe each action before the next"
            )
        row = self.rows[self.action, observation[0]]
        if row == _IMPOSSIBLE:
            raise InputError("the observation is a symbol that the last action cannot show")
        if not self.settled:
            self.update(row)
        self.t, self.pending = self.t + 1, 0
