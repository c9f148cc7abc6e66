"""Linear programs over the simplex of outcome laws. SciPy is loaded by the first."""

from typing import Any

import numpy as np

_INFEASIBLE = 2
_ROUNDS, _RATE = 100, 4.0  # of `screen`; they decide its speed, and never an answer
_TIGHT = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


def minimise(cost: np.ndarray, **constraints: Any) -> np.ndarray | None:
    """The solution of `scipy.optimize.linprog`, or None if there is no feasible point.

    A solver that fails raises an error: failure is never taken for infeasibility.
    """
    from scipy.optimize import linprog

    for method, presolve in [("highs-ds", False), ("highs-ipm", True)]:
        solver: dict[str, Any] = {"method": method, "options": _TIGHT | {"presolve": presolve}}
        result = linprog(cost, **solver, **constraints)
        if result.status in (0, _INFEASIBLE):
            return result.x if result.status == 0 else None
    raise ArithmeticError(f"HiGHS could not solve a linear program: {result.message}")


def widest(
    strict: np.ndarray, *, weak: np.ndarray | None = None, level: np.ndarray | None = None
) -> tuple[float, np.ndarray]:
    """The largest slack s <= 1, with its law q: `strict` q >= s, `weak` q >= 0, `level` q = 0.

    If no law meets `weak` and `level`, the slack is minus infinity.
    """
    size = strict.shape[1]
    weak, level = (np.zeros((0, size)) if rows is None else rows for rows in (weak, level))
    below = np.block([[-strict, np.ones((len(strict), 1))], [-weak, np.zeros((len(weak), 1))]])
    equal = np.pad(np.vstack([np.ones(size), level]), ((0, 0), (0, 1)))
    solution = minimise(
        np.append(np.zeros(size), -1.0),
        A_ub=below,
        b_ub=np.zeros(len(below)),
        A_eq=equal,
        b_eq=np.eye(len(equal))[0],
        bounds=np.array([(0.0, np.inf)] * size + [(-np.inf, 1.0)]),
    )
    if solution is None:
        return -np.inf, np.full(size, 1 / size)
    return float(solution[-1]), solution[:-1]


def screen(rows: np.ndarray, flips: np.ndarray, margin: float) -> dict[int, np.ndarray | None]:
    """For as many f of `flips` as it quickly can: a law with row f negative and the rest positive.

    Each is a zero-sum game between laws and mixtures of rows, and all are played at once by
    optimistic Hedge. The result is None for an f whose mixture proves that there is no such law.
    """
    found: dict[int, np.ndarray | None] = {}
    signs = 1.0 - 2.0 * np.eye(len(rows))[flips]
    gains, values = np.zeros((len(flips), rows.shape[1])), np.zeros(signs.shape)
    total_gains, total_values = gains.copy(), values.copy()
    for _ in range(_ROUNDS):
        laws, mixtures = _softmax(total_gains + gains), _softmax(-total_values - values)
        gains, values = (mixtures * signs) @ rows, signs * (laws @ rows.T)
        total_gains += gains
        total_values += values
        met = values.min(axis=1) > margin
        refuted = np.minimum(gains.max(axis=1), total_gains.max(axis=1)) < -margin
        if (ended := met | refuted).any():
            found |= {flips[n]: laws[n] if met[n] else None for n in np.flatnonzero(ended)}
            games = flips, signs, gains, values, total_gains, total_values
            flips, signs, gains, values, total_gains, total_values = (own[~ended] for own in games)
        if not len(flips):
            break
    return found


def _softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(np.maximum(_RATE * (scores - scores.max(axis=1, keepdims=True)), -60.0))
    return weights / weights.sum(axis=1, keepdims=True)
