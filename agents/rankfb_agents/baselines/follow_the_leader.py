"""The greedy baseline."""

import numpy as np

from rankfb_agents.ranking_agent import RankingAgent
from rankfb_envs.compiled import Floats, Ints, kernel
from rankfb_envs.model.move import Move
from rankfb_envs.setting import Setting


class FollowTheLeader(RankingAgent):
    """Plays the action with the best mean place so far: the Borda winner.

    Among equals it takes the one that was ranked higher last. Under bandit feedback it first
    proposes every action once. Then it fills each proposal with the leader, except for one slot
    for the runner-up, without which a ranking would say nothing. A ranking of a single action,
    however often repeated, is ignored.
    """

    places: Floats  # summed over an action's appearances; 0 is first
    appearances: Floats
    latest: Floats  # the last place
    tried: int  # the actions below this one have been proposed

    def __init__(self, setting: Setting, seed: int | None = None) -> None:
        super().__init__("follow-the-leader", setting, seed)
        self.places, self.appearances, self.latest = (np.zeros(setting.n_actions) for _ in range(3))

    @kernel
    def choose(self, move: Move) -> None:
        best = self._leader(-1)
        if len(move.ids) == 0:
            move.weights[:] = 0.0
            move.weights[best] = 1.0
        elif self.tried < move.n_actions:
            for slot in range(len(move.ids)):
                move.ids[slot] = (self.tried + slot) % move.n_actions
            self.tried += len(move.ids)
        else:
            move.ids[:] = best
            if len(move.ids) > 1 and move.n_actions > 1:
                move.ids[-1] = self._leader(best)

    @kernel
    def learn(self, observation: Ints) -> None:
        informative = False  # a blank observation, too, is one id throughout
        for action in observation[: self.length]:
            informative |= action != observation[0]
        self.locate(observation)
        for i in range(self.length if informative else 0):
            action, place = observation[i], self.positions[i]
            self.places[action] += place
            self.appearances[action] += 1.0
            self.latest[action] = place

    @kernel
    def _leader(self, excluded: int) -> int:
        best, lowest = 0, (np.inf, np.inf)
        for action in range(len(self.places)):
            standing = self.places[action] / max(self.appearances[action], 1.0), self.latest[action]
            if action != excluded and standing < lowest:
                best, lowest = action, standing
        return best
