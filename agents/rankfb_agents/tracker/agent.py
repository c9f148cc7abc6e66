"""The agent."""

from typing import Self

import numpy as np

from rankfb_agents.ranking_agent import RankingAgent
from rankfb_agents.requirements import require, require_room_to_wait
from rankfb_agents.tracker import files, saving
from rankfb_agents.tracker.belief import BATCH, Belief
from rankfb_agents.tracker.contexts import Regression
from rankfb_agents.tracker.copies import Copies
from rankfb_agents.tracker.evidence import Evidence
from rankfb_agents.tracker.exploring import Exploring
from rankfb_agents.tracker.greedy import Greedy
from rankfb_agents.tracker.in_games import AmongRivals, ByEmpiricalMeans
from rankfb_agents.tracker.policy import Policy
from rankfb_envs import limits
from rankfb_envs.compiled import FloatTable, Ints, IntTable, inline, kernel
from rankfb_envs.model.move import Move
from rankfb_envs.readers.files import FilePath
from rankfb_envs.setting import Setting

# A proposal is biased towards lucky actions. From a wider start, those raise the level against
# which the rest are judged.
_BANDIT_SPREAD = 0.32
_WIDEST_START = 0.55  # in log-weight, since a round's own luck blurs even exact rankings of it
_LEAST_UNIT, _MOST_UNIT = 0.1, 1e6  # tau sets the scale of the estimates only within this range


class Tracker(RankingAgent):
    """Tracks the utilities behind the rankings, learns how fast they move, and plays the best.

    It has no options, and may be played past the horizon. `observe` needs no `act` before it.

    Args:
        setting: What the learner may know. Any kind of ranking feedback will do.
        seed: The seed of its proposals.
    """

    t: int  # rankings seen
    shortest_batch: int  # so that the work on all actions costs a round no more than a ranking does
    belief: Belief
    regression: Regression
    copies: Copies
    policy: Policy
    explorer: Exploring  # the policy again, in a contextual setting
    turn: int  # this round's row in the next two, which hold what awaits a late ranking
    proposals: IntTable  # with `rank_all`; `n_actions` stands for an unknown one
    features: FloatTable  # a context and then 1; without contexts, nothing

    def __init__(self, setting: Setting, seed: int | None = None) -> None:
        super().__init__("tracker", setting, seed)
        _check_size(setting)
        n_actions, n_features = setting.n_actions, setting.n_features
        self.policy = _policy_for(setting)
        if isinstance(self.policy, Exploring):
            self.explorer = self.policy
        drift, temperature = self.policy.drift, self.policy.temperature
        prior = _first_spread(setting, self.policy) ** 2
        self.regression = Regression(n_actions, n_features, prior)
        self.copies = Copies(n_actions if self.top == 1 else 0, self.length)
        evidence = Evidence(n_actions, self.length, setting.ties / temperature)
        evidence.borda = not setting.ranks_everything or setting.tau < temperature
        own_prior = 1e-12 if n_features else prior
        self.belief = Belief(evidence, own_prior, drift, temperature, setting.averaged)
        self.shortest_batch = n_actions // max(self.length, 4)
        rows = setting.delay + 1 if setting.rank_all or n_features else 1
        self.proposals = np.full((rows, setting.k * setting.rank_all), n_actions)
        self.features = np.zeros((rows, n_features + 1 if n_features else 0))
        self.features[:, -1:] = 1.0
        self._unit = min(max(setting.tau, _LEAST_UNIT), _MOST_UNIT)
        self._digests: files.Digests = {}
        self.accumulate_shares()

    @property
    def estimate(self) -> np.ndarray:
        """Each action's utility now, less the mean over actions, which no ranking reveals."""
        return self._unit * self._centred()[0]

    @property
    def uncertainty(self) -> np.ndarray:
        """The standard deviation of each `estimate`."""
        return self._unit * np.sqrt(self._centred()[1])

    @property
    def strategy(self) -> np.ndarray:
        """Each action's share of play: the strategy, or the expected share of a proposal."""
        return self.policy.shares.copy()

    @property
    def tie_gap(self) -> float:
        """The estimate of `setting.ties`, from how often ties have occurred."""
        return self._unit * self.belief.evidence.tie_gap

    @property
    def awaiting(self) -> bool:
        """Whether it has acted since the last observation."""
        return self.pending > 0

    @awaiting.setter
    def awaiting(self, acted: bool) -> None:
        self.pending = int(acted)

    def _centred(self) -> tuple[np.ndarray, np.ndarray]:
        """With contexts, the utilities are those in the context of the latest ranking or `act`."""
        if not self.setting.n_features:
            return self.belief.centred()
        linear, doubts = self.regression.at(self.features[self.turn])
        means = self.belief.mixture.u + linear
        return means - means.mean(), self.belief.mixture.uu + doubts

    def save(self, path: FilePath) -> None:
        """Write everything to a `.json` file. A failure leaves any earlier file as it was.

        Raises `InputError` if the file has changed since this agent loaded or saved it.
        """
        with self.thread_guard:
            self.catch_up()
            saving.save(self, path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """The agent that `save` wrote, which continues exactly as the original would."""
        return saving.load(cls, path)

    def resume(self) -> None:
        """With contexts, `learn` asks for this whenever the rankings have doubled."""
        self.regression.refit_prior()

    @kernel
    def choose(self, move: Move) -> None:
        if len(move.context):
            features = self.features[self.turn]
            for feature in range(len(move.context)):
                features[feature] = move.context[feature]
            explorer = self.explorer
            self.regression.predict(features, move.available, explorer.offsets, explorer.doubts)
            explorer.allot(self.belief)
            self.accumulate_shares()
        for action in range(len(move.weights)):
            move.weights[action] = self.policy.shares[action]
        self._propose(move.ids)
        for slot in range(self.proposals.shape[1]):
            self.proposals[self.turn, slot] = move.ids[slot]
        self.pending += 1

    @kernel
    def learn(self, observation: Ints) -> None:
        acted = self.pending > 0
        self.take_turn()
        if not acted:  # another copy of this agent may have acted: skip what it drew
            for _ in range(2 * len(self._move.ids)):
                self.rng.uniform()
        self.turn = self.turn + 1 if self.turn + 1 < len(self.proposals) else 0
        if self.is_blank(observation):
            return
        belief, ids, places = self.belief, observation[: self.length], observation[self.length :]
        self.t += 1
        self.waiting = self.features.shape[1] > 0 and self.t >= 64 and self.t & (self.t - 1) == 0
        if not _all_the_same(ids):
            self._weigh(ids, places)
        if belief.averaged:
            proposal = self.proposals[self.turn]
            for action in proposal if len(proposal) and proposal[0] < self.n_actions else ids:
                belief.recent[action] += 1.0
            proposal[:] = self.n_actions
        rounds = self.t - belief.t
        if rounds >= max(min(1 + self.t // 16, BATCH), self.shortest_batch):
            belief.judge_play(self.policy.shares)
            belief.update(rounds)
            if self.length > 1:  # a ranking of one id says nothing
                self.policy.revise(belief, rounds)
            belief.evidence.open(belief.mixture.r)
            self.accumulate_shares()

    @inline
    def _weigh(self, ids: Ints, places: Ints) -> None:
        evidence, features = self.belief.evidence, self.features[self.turn]
        if len(features):
            self.regression.prepare(evidence, features, ids)
        if self.top == 1 and len(places):
            self.copies.observe(evidence, ids, places)
        else:
            evidence.observe(ids, places, self.top)
        if len(features):
            self.regression.correct(evidence, features, ids)

    @kernel
    def accumulate_shares(self) -> None:
        total, shares = 0.0, self.policy.shares
        for action in range(len(shares)):
            total += shares[action]
            self.cumulative[action] = total

    @inline
    def _propose(self, ids: Ints) -> None:
        """Draw one id from each of K equal slices of the shares, and put them in random order."""
        cumulative, action = self.cumulative, 0
        width = cumulative[self.n_actions - 1] / max(len(ids), 1)
        for slot in range(len(ids)):
            target = (slot + self.rng.uniform()) * width
            if cumulative[action] < target:
                action, left = 0, self.n_actions
                while left > 1:  # bisection, with no branch to mispredict
                    half = left // 2
                    action += half * (cumulative[action + half - 1] < target)
                    left -= half
            other = self.rng.below(slot + 1)
            ids[slot] = ids[other]
            ids[other] = action


@inline
def _all_the_same(ids: Ints) -> bool:
    others = 0
    for action in ids:
        others += action != ids[0]
    return others == 0


def _policy_for(setting: Setting) -> Policy:
    if setting.n_players == 1:
        return (Exploring if setting.bandit else Greedy)(setting)
    return (ByEmpiricalMeans if setting.bandit and setting.averaged else AmongRivals)(setting)


def _first_spread(setting: Setting, policy: Policy) -> float:
    """The standard deviation of a log-weight before any ranking."""
    if setting.ranks_everything:
        return policy.drift.spread / policy.temperature
    spread = _BANDIT_SPREAD / policy.temperature
    return spread if setting.averaged else min(spread, _WIDEST_START)


def _check_size(setting: Setting) -> None:
    """Refuse contexts that it cannot use, and a state too large to hold."""
    size, most = setting.n_features + 1, limits.MAX_CELLS
    if setting.n_features:
        alone = setting.bandit and not setting.averaged and setting.n_players == 1
        require(
            "tracker", alone, "to play alone, on instant bandit feedback, to use contexts", "elo"
        )
        needs = f"n_actions * (n_features + 1)^2 to be at most {most:,}"
        require("tracker", setting.n_actions * size**2 <= most, needs, "fewer features")
    kept = size if setting.n_features else setting.k * setting.rank_all
    require_room_to_wait("tracker", setting, kept)
