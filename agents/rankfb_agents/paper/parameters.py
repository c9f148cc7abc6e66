"""The parameters of Algorithms 2 and 3: the theorems' formulas, and values that work."""

import math
from typing import NamedTuple

from rankfb_envs.checks import positive
from rankfb_envs.setting import Setting

_DEFAULT_WINDOW_IDS = 6_500_000  # 26 MB


class Parameters(NamedTuple):
    """The paper's m, gamma, M and learning rate. A setting may not use them all."""

    window: int
    gamma: float
    block: int
    eta: float


class PowerLaw(NamedTuple):
    """factor * (T / 10^4)^horizon * (A / 10)^actions * (K / 5)^k * tau^tau."""

    factor: float
    horizon: float = 0.0
    actions: float = 0.0
    k: float = 0.0
    tau: float = 0.0

    def at(self, setting: Setting) -> float:
        """The law's value. K and tau are held within the range that the laws were fitted on."""
        k, tau = min(max(setting.k, 2), 10), min(max(setting.tau, 0.25), 4.0)
        bases = setting.horizon / 1e4, setting.n_actions / 10, k / 5, tau
        return self.factor * math.prod(map(pow, bases, self[1:]))


Laws = dict[str, PowerLaw]

# Keyed by (averaged, bandit, in a game). The manual says how they were fitted.
PRACTICAL_LAWS: dict[tuple[bool, bool, bool], Laws] = {
    (False, False, False): {
        "window": PowerLaw(700, 0.75, 0.4, tau=0.8),
        "eta": PowerLaw(0.057, -0.5, tau=-0.4),
    },
    (False, True, False): {
        "window": PowerLaw(2500, 0.9, 0.4),
        "eta": PowerLaw(0.01, -0.5),
        "gamma": PowerLaw(0.1, -0.25, 0.3, -0.3),
    },
    (True, False, False): {
        "window": PowerLaw(180, 0.7, 0.4, tau=1.2),
        "eta": PowerLaw(0.08, -0.5),
    },
    (True, True, False): {
        "window": PowerLaw(40_000, 1),
        "eta": PowerLaw(0.002, -0.8),
        "gamma": PowerLaw(0.013, -0.2, tau=0.4),
        "block": PowerLaw(1, 0.5),
    },
    (False, False, True): {
        "window": PowerLaw(50, 0.3, tau=0.4),
        "eta": PowerLaw(0.0025, -0.5, tau=-0.4),
    },
    (False, True, True): {
        "window": PowerLaw(1000, 0.7, k=0.4),
        "eta": PowerLaw(0.01, -0.55),
        "gamma": PowerLaw(0.17, -0.38, 0.3, -0.3),
    },
    (True, False, True): {
        "window": PowerLaw(250, 0.5, -0.4, tau=0.4),
        "eta": PowerLaw(0.005, -0.75, -0.4),
    },
    (True, True, True): {
        "window": PowerLaw(7000, 0.72),
        "eta": PowerLaw(0.0004, -0.87),
        "gamma": PowerLaw(0.15),
        "block": PowerLaw(4, 1.15),
    },
}


def practical_parameters(setting: Setting, laws: Laws | None = None) -> Parameters:
    """The defaults: power laws in T, A, K and tau, fitted to give low regret."""
    laws = laws or PRACTICAL_LAWS[setting.averaged, setting.bandit, setting.n_players > 1]
    values = {"gamma": 0.0, "block": setting.horizon}
    values |= {name: law.at(setting) for name, law in laws.items()}
    window = min(math.ceil(values["window"]), setting.horizon)
    if window < setting.horizon:
        window = min(window, _DEFAULT_WINDOW_IDS // setting.observation_length)
    gamma, eta = min(values["gamma"], 1.0), min(values["eta"], 10.0)
    return Parameters(window, gamma, math.ceil(values["block"]), eta)


def theorem_parameters(
    setting: Setting, variation: float | None = None, delta: float = 0.05
) -> Parameters:
    """The values in Theorems F.1, G.1, H.1 and J.1. Most exceed any usable horizon.

    eta is T^-1/2 for Algorithm 2. For Algorithm 3 it is the L = T^-c of Assumption 6.1: c = 5/6
    balances Theorem 6.2's terms, and Theorem 6.3 takes the middle of 5/6 + q/2 < c < 1.

    Args:
        setting: It picks the theorem.
        variation: The bound P on eq. (4.1). The default is T^0.3.
        delta: The probability that the theorem's bound fails.
    """
    a, k, t = setting.n_actions, setting.k, setting.horizon
    p = t**0.3 if variation is None else max(positive("variation", variation), 1e-12)
    log_delta = math.log(positive("delta", delta, 1.0))
    confidence = math.log(2 * t) - log_delta
    gamma, block, eta = 0.0, float(t), t**-0.5
    if not setting.averaged and not setting.bandit:
        window = (t / p) ** (2 / 3) * confidence ** (1 / 3)
    elif not setting.averaged:
        window, gamma = 32 * (a / k) ** 4 * (t / p) ** (4 / 5) * confidence, (p / t) ** (1 / 5)
    elif not setting.bandit:
        window, eta = 2 * t ** (2 / 3) * confidence, t ** (-5 / 6)
    else:
        eta = max(t ** (-11 / 12) * p ** (-1 / 4), 1 / t)
        window = 2 * t ** (2 / 3) * a**4 * (math.log(6) - log_delta)
        block = 4 * t ** (5 / 6) * p ** (-1 / 2) * a**4 * (math.log(6 * a * t) - log_delta)
        gamma = eta ** (1 / 3) * t ** (5 / 18) * p ** (1 / 6)
    return Parameters(math.ceil(window), min(gamma, 1.0), math.ceil(block), eta)
