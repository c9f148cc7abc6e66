"""Lab 2: Algorithm 2 and its window."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from rankfb_envs.agent import make
from rankfb_envs.labs.checks.marking import (
    CASES,
    ask,
    check,
    close,
    compare,
    compare_strictly,
    numbers,
    rankings_with,
    require,
    show,
)
from rankfb_envs.setting import Setting

_RANKINGS = [[0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 1, 0], [1, 2, 0], [0, 2, 1], [0, 1, 2]]


@check
def window(answer: Callable[..., Any], rng: Generator) -> None:
    size, tau = 4, 0.5
    own = answer(3, size)
    for t, ranking in enumerate(_RANKINGS, 1):
        own.add(np.array(ranking))
        what = f"With size {size}, after adding {_RANKINGS[:t]}, win_rates()"
        held = min(t, size)
        mistakes = {
            "Until the window is full, divide by the rankings that it holds, not by its size.": (
                _rates(t, size) * held / size
            ),
            "Drop the oldest ranking, and take its wins off the counts.": _rates(t, t),
            "The oldest ranking's wins are still in your counts.": _rates(t, t) * t / held,
            "Your window holds one ranking too few.": _rates(t, size - 1),
            "Those are counts. Divide by the number of rankings held.": _rates(t, size) * held,
        }
        hint = "Keep each action's wins over the last action, in the last `size` rankings only."
        compare(what, own.win_rates(), _rates(t, size), hint, mistakes)
    own.add(np.array([1, 2, 0]))  # the win rates are now 1/2 and 3/4
    compare("estimate()", own.estimate(tau), [0, tau * np.log(3), 0], "Restore it.")
    for _ in range(CASES):
        n_actions, size = int(rng.integers(2, 7)), int(rng.integers(1, 9))
        ahead = rng.random((12, n_actions)) < 0.5
        ahead[:, -1] = False
        own, rankings = answer(n_actions, size), rankings_with(ahead, rng)
        for t, ranking in enumerate(rankings, 1):
            own.add(ranking.copy())
            what = f"With size {size}, after adding {rankings[:t].tolist()}, win_rates()"
            hint = "Allow any size and any number of actions, and let each Window start empty."
            compare_strictly(what, own.win_rates(), ahead[:t][-size:].mean(axis=0), hint)


def _rates(t: int, size: int) -> np.ndarray:
    held = _RANKINGS[:t][-size:]
    return np.mean([[own.index(a) < own.index(2) for a in range(3)] for own in held], axis=0)


@check
def best_window(answer: Callable[..., Any], rng: Generator) -> None:
    mistakes = {
        "That makes the two terms equal. Set the derivative of their sum to 0.": 2000 ** (2 / 3),
        "The derivative gives m^(3/2), so the last step is the power 2/3.": 1000**1.5,
        "Faster drift needs a shorter window: your ratio is upside down.": 4000 ** (-2 / 3),
    }
    hint = "The derivative of noise / sqrt(m) is -noise / (2 m^(3/2))."
    compare("best_window(2, 0.001)", answer(2, 0.001), 100, hint, mistakes)
    compare("best_window(1, 0.0625)", answer(1, 0.0625), 4, hint)
    for _ in range(CASES):
        size, drift = rng.uniform(2, 500), rng.uniform(0.001, 0.1)
        asked = ask("best_window", answer, 2 * drift * size**1.5, drift)
        compare_strictly(*asked, size, "Return a real number: do not round it.")


@check
def algorithm_2(answer: Callable[..., Any], rng: Generator) -> None:
    _follow_paper(answer, size=4, eta=0.1, tau=0.5)  # these steps stay inside the simplex
    _follow_paper(answer, size=3, eta=0.3, tau=2.0)  # and these reach its boundary
    for n_actions in (2, 3, 5):
        rankings = [rng.permutation(n_actions).tolist() for _ in range(8)]
        eta, tau = rng.uniform(0.05, 1, 2).round(2).tolist()
        _follow_paper(answer, int(rng.integers(1, 6)), eta, tau, rankings)


def _follow_paper(
    answer: Callable[..., Any],
    size: int,
    eta: float,
    tau: float,
    rankings: list[list[int]] = _RANKINGS,
) -> None:
    n_actions = len(rankings[0])
    setting = Setting(n_actions=n_actions, bandit=False, tau=tau)
    own = answer(setting, window=size, eta=eta)
    reference = make("paper", setting, 0, window=size, eta=eta, oracle="pgd", clip=2)
    compare("The first strategy", own.act(), reference.act(), "Start from the uniform strategy.")
    for t, ranking in enumerate(rankings, 1):
        before = reference.act()
        own.observe(np.array(ranking))
        reference.observe(ranking)
        what = f"With window={size}, eta={eta} and tau={tau}, the strategy after {rankings[:t]}"
        strategy = numbers(what, own.act(), (n_actions,))
        require(
            strategy.min() >= 0 and np.isclose(strategy.sum(), 1),
            f"{what} is {show(strategy)}, which is not a distribution. Use `project`.",
        )
        step = eta * reference.estimate
        mistakes = {
            "It did not move. Add the ranking first, then estimate, then store the step.": before,
            "You stepped downhill. These are utilities, not losses.": before - step + step.mean(),
            "Step from the current strategy, not from scratch.": 1 / n_actions + step - step.mean(),
        }
        hint = f"The estimate is {show(reference.estimate)}. Check your use of eta and of tau."
        if reference.act().min() == 0:
            hint += " This step leaves the simplex: store what `project` returns."
        compare(what, strategy, reference.act(), hint, mistakes)


@check
def propose(answer: Callable[..., Any], rng: Generator) -> None:
    strategy = np.array([0.75, 0.25, 0.0, 0.0])
    given = strategy.copy()
    answer(given, 0.4, 3, rng)
    require(np.array_equal(given, strategy), "You changed `strategy`. Mix it into a new array.")
    draws = [answer(given, 0.4, 3, rng) for _ in range(3000)]
    ids = np.array([numbers("With k=3, a proposal", draw, (3,)) for draw in draws])
    require(np.isin(ids, range(4)).all(), f"A proposal holds action ids, not {show(ids[0])}.")
    distinct = np.array([len(set(row)) for row in ids.tolist()])
    require(len(np.unique(ids, axis=0)) > 1, "Every proposal is the same. Draw with the given rng.")
    require(distinct.min() < 3, "No proposal repeats an action. Draw with replacement.")
    require(distinct.max() > 1, "Every proposal is one action, repeated. Make k separate draws.")
    shares, expected = np.bincount(ids.astype(int).ravel(), minlength=4) / ids.size, [11, 5, 2, 2]
    require(shares.min() > 0, "An action of probability 0 is never proposed. Mix in exploration.")
    require(
        abs(shares - np.divide(expected, 20)).max() < 0.03,
        f"With strategy {show(strategy)} and gamma=0.4, the actions' shares should be near "
        f"{show(np.divide(expected, 20))}, but are {show(shares)}.\n"
        "Uniform play gets the weight gamma, and the strategy gets the rest.",
    )
    together = (ids < 2).all(axis=1).mean()
    require(
        abs(together - 0.8**3) < 0.05,
        f"Each draw is action 0 or 1 with chance 0.8, so all three should be in {0.8**3:.0%} of "
        f"the proposals, but are in {together:.0%}.\n"
        "The draws are independent: do not decide once for the whole proposal whether to explore.",
    )
    numbers("With k=2, a proposal", answer(given, 0.4, 2, rng), (2,))
    for n_actions, gamma in [(3, 0.0), (3, 1.0), (6, rng.uniform(0.2, 0.8))]:
        strategy, k = rng.dirichlet(np.full(n_actions, 0.5)), int(rng.integers(4, 7))
        what = f"With strategy {show(strategy)}, gamma={gamma:.2f} and k={k}"
        draws = [answer(strategy.copy(), gamma, k, rng) for _ in range(1000)]
        ids = np.array([numbers(f"{what}, a proposal", draw, (k,)) for draw in draws])
        shares = (ids[..., None] == np.arange(n_actions)).mean(axis=(0, 1))
        wanted = np.average([np.full(n_actions, 1 / n_actions), strategy], 0, [gamma, 1 - gamma])
        require(
            close(shares.sum(), 1) and abs(shares - wanted).max() < 0.045,  # 5.7 standard errors
            f"{what}, the actions' shares should be near {show(wanted)}, but are {show(shares)}.\n"
            "Allow any number of actions, and any gamma from 0 to 1.",
        )
