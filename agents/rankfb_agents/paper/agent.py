"""Algorithms 2 and 3."""

from typing import Any

import numpy as np

from rankfb_agents.paper.blocks import Blocks
from rankfb_agents.paper.oracles import ORACLES, Oracle, StableOracle
from rankfb_agents.paper.parameters import Parameters, practical_parameters, theorem_parameters
from rankfb_agents.paper.window import Window
from rankfb_agents.ranking_agent import RankingAgent
from rankfb_agents.requirements import require_room_to_wait
from rankfb_envs.checks import InputError, brief, choice, positive, real, whole
from rankfb_envs.compiled import Ints, IntTable, kernel
from rankfb_envs.model.move import Move
from rankfb_envs.readers import real_array
from rankfb_envs.setting import Setting


class Paper(RankingAgent):
    """The paper's Algorithm 2 for instantaneous utilities, or Algorithm 3 for averages.

    Algorithm 1 turns the last m rankings into an estimate. Algorithm 2 feeds each round's estimate
    to a no-regret oracle. Algorithm 3 asks the oracle for its strategy had every round so far been
    the estimated average. Under bandit feedback, proposals are K independent draws from that
    strategy, mixed with a share gamma of uniform play.

    Args:
        setting: What the learner may know.
        seed: The seed of its proposals.
        window: The rankings that Algorithm 1 sees, m. At the horizon or above, it sees all.
        gamma: The share of uniform exploration, under bandit feedback.
        block: The rounds in a block of eq. (I.1), M, for averages under bandit feedback.
        eta: The oracle's learning rate.
        oracle: "pgd" (Algorithm 2's default), "ftrl" (Algorithm 3's), "mwu", "regret-matching" or
            your own object. For Algorithm 2 that has `update(utility)`, and for Algorithm 3
            `respond(summed_utilities)`; either returns the next strategy.
        clip: The bound on Algorithm 1's estimates. The paper prints 1, which ties the top actions
            unless the last action's utility is 0.
        parameters: Where the values that you leave out come from: "practical", "theorem", or a
            `Parameters` such as `theorem_parameters` returns.

    Attributes:
        parameters: The values in use.
    """

    average: bool
    bandit: bool
    rank_all: bool
    gamma: float
    rounds: int
    cumulative_at: int  # the `rounds` at which `cumulative` was last known to be right
    t: int  # the rankings seen
    window: Window
    blocks: Blocks
    oracle: Oracle
    stable: StableOracle  # the oracle again, in Algorithm 3
    outsourced: bool  # whether a Python object does the oracle's work
    proposals: IntTable  # with `rank_all`: those whose rankings are still to come

    def __init__(
        self,
        setting: Setting,
        seed: int | None = None,
        *,
        window: int | None = None,
        gamma: float | None = None,
        block: int | None = None,
        eta: float | None = None,
        oracle: Any = None,
        clip: float = 2.0,
        parameters: str | Parameters = "practical",
    ) -> None:
        super().__init__("paper", setting, seed)
        require_room_to_wait("paper", setting, setting.k * setting.rank_all)
        self.average, self.bandit = setting.averaged, setting.bandit
        self.rank_all, n_actions = setting.rank_all, setting.n_actions
        base = _base_parameters(setting, parameters)
        self.parameters = Parameters(
            whole("window", base.window if window is None else window, 1),
            real("gamma", base.gamma if gamma is None else gamma, 0, 1),
            whole("block", base.block if block is None else block, 1),
            positive("eta", base.eta if eta is None else eta, 1e6),
        )
        self.gamma, self.cumulative_at = self.parameters.gamma, -2
        self.window = Window(setting, self.parameters.window, positive("clip", clip, 1e6), self.top)
        self.blocks = Blocks(n_actions, min(self.parameters.block, 2**62))
        self._take_oracle(("ftrl" if self.average else "pgd") if oracle is None else oracle)
        self.proposals = np.zeros(((setting.delay + 1) * self.rank_all, setting.k), np.int64)

    @property
    def estimate(self) -> np.ndarray:
        """What the oracle was last given: utilities less the last action's."""
        blockwise = self.average and self.bandit
        return (self.blocks.average if blockwise else self.window.estimator.utility).copy()

    @property
    def strategy(self) -> np.ndarray:
        """The oracle's strategy, before exploration is mixed in."""
        self.catch_up()
        return self.oracle.strategy.copy()

    @kernel
    def choose(self, move: Move) -> None:
        if self.bandit and self.oracle.still and self.cumulative_at + 1 >= self.rounds:
            self.rng.fill_picks(self.cumulative, self.n_actions, move.ids)
        else:
            self.offer(self.oracle.strategy, self.gamma, move)
        self.cumulative_at = self.rounds
        if self.rank_all:
            proposal = self.proposals[self.rounds % len(self.proposals)]
            for slot in range(len(proposal)):
                proposal[slot] = move.ids[slot]

    @kernel
    def learn(self, observation: Ints) -> None:
        self.rounds += 1
        if self.is_blank(observation):
            return
        self.t += 1
        self.window.slide(observation)
        estimate = self.window.estimator.utility
        if self.average and self.bandit:
            proposal = observation[: self.length]
            if self.rank_all:
                proposal = self.proposals[self.rounds % len(self.proposals)]
            if self.blocks.add(proposal):
                self.window.catch_up()
                self.blocks.close(estimate)
            estimate = self.blocks.average
        if self.outsourced:
            self.waiting = True
        elif self.average:
            self.stable.respond(estimate, self.t)
        else:
            self.oracle.update(estimate)

    def resume(self) -> None:
        """Ask the user's oracle."""
        own, estimate = self.own_oracle, self.estimate
        answer = own.respond(self.t * estimate) if self.average else own.update(estimate)
        strategy = real_array("the oracle's strategy", answer)
        if strategy.shape != estimate.shape or strategy.min() < 0 or abs(strategy.sum() - 1) > 1e-6:
            raise InputError(
                f"the oracle must return {len(estimate)} probabilities that sum to 1, "
                f"not {brief(answer)}"
            )
        self.oracle.strategy[:] = strategy

    def _take_oracle(self, oracle: Any) -> None:
        if isinstance(oracle, Oracle | type):
            raise InputError(f"oracle takes a name or your own object, not {brief(oracle)}")
        self.outsourced = not isinstance(oracle, str)
        kind = Oracle if self.outsourced else ORACLES[choice("oracle", oracle, ORACLES)]
        if self.average and not hasattr(oracle if self.outsourced else kind, "respond"):
            raise InputError(
                f"Algorithm 3 needs an oracle that meets Assumption 6.1, which {brief(oracle)} "
                f'does not: use "ftrl", "mwu" or an object with respond(summed_utilities)'
            )
        if self.outsourced and not (self.average or hasattr(oracle, "update")):
            raise InputError(f"an oracle needs a method update(utility); {brief(oracle)} has none")
        self.own_oracle = oracle
        self.oracle = kind(self.setting.n_actions, self.parameters.eta)
        if isinstance(self.oracle, StableOracle):
            self.stable = self.oracle


def _base_parameters(setting: Setting, parameters: str | Parameters) -> Parameters:
    if isinstance(parameters, Parameters):
        return parameters
    theorem = choice("parameters", parameters, ["practical", "theorem"]) == "theorem"
    return theorem_parameters(setting) if theorem else practical_parameters(setting)
