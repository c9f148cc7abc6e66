"""How much the copies of an action add to its chance of winning."""

import math

import numpy as np

from rankfb_agents.tracker.evidence import Evidence
from rankfb_envs.compiled import Floats, Ints, State, kernel

LEAST_POWER, MOST_POWER = -0.5, 1.5  # wide enough that errors about 0 and 1 are even


class Copies(State):
    """Reads winners as in a nested logit model: m copies of an action weigh m^`power` times one.

    Plackett-Luce has the power 1. Copies that share a round's luck have less, and a person who
    sees them as one item has 0. Were that ignored, whatever is proposed most would seem too weak.
    Borda weights make a whole ranking safe from this, but a winner alone has no such cure.
    """

    power: float
    precision: float
    logs: Floats  # scratch, by action: the logarithm of its copies; all zero between calls
    weights: Floats  # scratch, by position: the weight of one copy alone

    def __init__(self, n_actions: int, length: int) -> None:
        self.power, self.precision = 1.0, 50.0
        self.logs, self.weights = np.zeros(n_actions), np.zeros(length)

    @kernel
    def observe(self, evidence: Evidence, ids: Ints, places: Ints) -> None:
        """Add a winner to `evidence`, and take a Newton step on the power.

        The leader has the most copies. A power that is too high makes two close actions keep
        trading the lead, so each is then seen with many copies and with few.
        """
        logs, weights = self.logs, evidence.weights
        for position, action in enumerate(ids):
            self.weights[position] = weights[action]
            logs[action] += 1.0
        for position, action in enumerate(ids):
            if logs[action] > 0.0:  # negative marks an action as done
                logs[action] = -math.log(logs[action])
                weights[action] = self.weights[position] * math.exp((1 - self.power) * logs[action])
        evidence.observe(ids, places, 1)
        total = first = second = won = winners = 0.0
        for position, action in enumerate(ids):
            log_copies = -logs[action]
            total += weights[action]
            first += weights[action] * log_copies
            second += weights[action] * log_copies * log_copies
            if places[position] == 0:
                won, winners = won + log_copies, winners + 1.0
        self.precision += max(second / total - (first / total) ** 2, 0.0)
        step = (won / winners - first / total) / self.precision
        self.power = min(max(self.power + step, LEAST_POWER), MOST_POWER)
        for position, action in enumerate(ids):
            weights[action], logs[action] = self.weights[position], 0.0
