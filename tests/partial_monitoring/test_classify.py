"""Classes and geometry, against the literature and against enumerated vertices."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.linalg import matrix_rank
from scipy.spatial import Delaunay

from rankfb_envs import InputError
from rankfb_envs.partial_monitoring import NAMED, Game, classify, geometry, programs, resolve
from rankfb_envs.partial_monitoring.duels import duel_geometry

REFERENCE = [
    *[(name, {"arms": k}, "easy") for name in ("dueling", "bandit") for k in (2, 3, 4)],
    ("full-information", {}, "easy"),
    ("apple-tasting", {}, "easy"),
    ("label-efficient", {"cost": 0}, "trivial"),
    *[("label-efficient", {"cost": cost}, "easy") for cost in (0.25, 0.5)],
    *[("label-efficient", {"cost": cost}, "hard") for cost in (0.75, 1)],
    *[("pricing", {"prices": n}, "easy") for n in (2, 3, 4, 5)],
    *[
        ("bartok-pricing", {"prices": n, "cost": cost}, "easy" if n == 2 else "hard")
        for n in (2, 3, 4, 5)
        for cost in (0.5, 1, 2)
    ],
    ("trivial", {}, "trivial"),
    ("trivial-degenerate", {}, "trivial"),
    ("hopeless", {}, "hopeless"),
    *[
        (f"dueling-{change}", {"arms": k}, "hopeless")
        for change in ("three-gains", "no-ties", "self-only")
        for k in (2, 3)
    ],
]


def test_the_reference_table_covers_every_name():
    assert {name for name, _, _ in REFERENCE} == set(NAMED)


@pytest.mark.parametrize(("name", "options", "kind"), REFERENCE, ids=str)
def test_reference_classes_survive_changes_of_form(name, options, kind):
    game, rng = resolve(name, **options), np.random.default_rng(0)
    assert classify(game).kind == kind
    for scale, shift in [(1e-12, 0), (0.1, 1e7), (3e40, -1e41)]:
        rows = rng.permutation([*range(game.n_actions), rng.integers(game.n_actions)])
        order = np.ix_(rows, rng.permutation(game.n_outcomes))
        loss = scale * game.loss + shift * rng.uniform(1, 2, game.n_outcomes)
        assert classify(Game(loss[order], game.codes[order])).kind == kind


def test_the_deciding_pair():
    assert classify("trivial").pair is None
    assert classify("label-efficient").pair == (1, 2)
    assert classify("bartok-pricing").pair == (0, 2)  # the prices that are not consecutive


def test_a_ruinous_action_hides_nothing():
    assert classify(Game([[1e15, 1e15], [0, 1], [1, 0]], [[1, 2], [0, 0], [0, 0]])).kind == "hard"


@pytest.mark.parametrize("gap", 10.0 ** -np.arange(3, 17))
def test_near_a_tie_the_class_is_that_of_one_side(gap):
    assert classify(resolve("label-efficient", cost=0.5 - gap)).kind == "easy"
    above = classify(resolve("label-efficient", cost=0.5 + gap)).kind
    assert above == "hard" or (gap <= 1e-9 and above == "easy")


def test_a_duplicate_lends_its_signals():
    cells = geometry(Game([[0, 1], [1, 0], [0, 1]], [[0, 0], [0, 0], [1, 2]]))
    assert (cells.originals, cells.neighbours) == ((0, 1, 0), ((0, 1),))
    assert classify(cells.game).kind == "easy"


def cell_vertices(loss):
    """Each action's optimal points, among all at which M - 1 ties or sides of the simplex meet."""
    size = loss.shape[1]
    planes = [a - b for a, b in itertools.combinations(loss, 2)] + list(np.eye(size))
    chosen = itertools.combinations(planes, size - 1)
    systems = np.array([[np.ones(size), *rows] for rows in chosen])
    points = np.linalg.inv(systems[abs(np.linalg.det(systems)) > 0.5])[:, :, 0]
    points = points[points.min(axis=1) > -1e-9]
    expected = loss @ points.T
    return points, expected < expected.min(axis=0) + 1e-9


def by_enumeration(game):
    points, optimal = cell_vertices(game.loss)
    size, loss = game.n_outcomes, game.loss

    def rank(mask):
        return matrix_rank(points[mask], 1e-9) if mask.any() else 0

    def observable(i, j, actions):
        signals = np.vstack([game.signal_matrix(k) for k in actions])
        return matrix_rank(np.vstack([signals, loss[i] - loss[j]])) == matrix_rank(signals)

    kinds = [{0: "dominated", size: "strong"}.get(rank(own), "degenerate") for own in optimal]
    firsts = sorted(np.unique(loss, axis=0, return_index=True)[1].tolist())
    strong = [action for action in firsts if kinds[action] == "strong"]
    nearby = {
        (i, j): tuple(np.flatnonzero(optimal[:, optimal[i] & optimal[j]].all(axis=1)).tolist())
        for i, j in itertools.combinations(strong, 2)
    }
    edges = [(i, j) for i, j in nearby if rank(optimal[i] & optimal[j]) == size - 1]
    kind = "easy" if edges else "trivial"
    if not all(observable(*pair, nearby[pair]) for pair in edges):
        kind = "hard" if all(observable(*p, range(len(loss))) for p in edges) else "hopeless"
    return tuple(kinds), tuple(edges), nearby, kind


def random_game(rng):
    shape = rng.integers(2, 6), rng.integers(2, 5)
    return Game(rng.integers(0, 4, shape), rng.integers(0, 3, shape) * (rng.random(shape) < 0.4))


def test_random_games_with_many_ties_match_enumeration():
    rng, seen = np.random.default_rng(1), set()
    for _ in range(200):
        game = random_game(rng)
        kinds, edges, nearby, kind = by_enumeration(game)
        cells = geometry(game)
        assert (cells.kinds, cells.neighbours, classify(game).kind) == (kinds, edges, kind)
        assert {pair: cells.neighbourhood(*pair) for pair in nearby} == nearby
        seen |= {kind, *kinds}
    assert len(seen) == 7


@pytest.mark.parametrize("seed", range(4))
def test_neighbours_among_many_actions_are_a_delaunay_triangulations_edges(seed):
    """Squared distances to outcomes at the corners of a huge square give Voronoi cells."""
    rng = np.random.default_rng(seed)
    angles = np.arange(6) * np.pi / 3
    fence = 3 * np.column_stack([np.cos(angles), np.sin(angles)])
    sites = np.vstack([rng.uniform(-1, 1, (24, 2)), fence])
    outcomes = np.vstack(
        [rng.normal(size=(9, 2)), 50 * np.array([*itertools.product((-1, 1), repeat=2)])]
    )
    loss = ((sites[:, None] - outcomes) ** 2).sum(axis=2)
    triangles = np.sort(Delaunay(sites).simplices).tolist()
    edges = {edge for corners in triangles for edge in itertools.combinations(corners, 2)}
    assert geometry(Game(loss, np.zeros(loss.shape))).neighbours == tuple(sorted(edges))


def test_a_dense_random_game_needs_no_program_for_its_pairs(monkeypatch):
    rng = np.random.default_rng(0)
    cells = geometry(Game(rng.random((20, 256)), rng.integers(2, size=(20, 256))))
    assert len(cells.strong) == 20
    monkeypatch.delattr("scipy.optimize.linprog")
    assert (len(cells.neighbours), classify(cells).kind) == (190, "hopeless")


@pytest.mark.parametrize("arms", [2, 3, 5])
def test_the_closed_form_for_duels_matches_the_programs(arms):
    closed, solved = duel_geometry(arms), geometry(resolve("dueling", arms=arms))
    assert (closed.kinds, closed.neighbours) == (solved.kinds, solved.neighbours)
    for pair in solved.neighbours:
        assert closed.segment(*pair) == solved.segment(*pair)
        assert closed.observer(*pair) == pytest.approx(solved.observer(*pair))
    assert matrix_rank(closed.signals) == matrix_rank(solved.signals)
    rng, edges = np.random.default_rng(2), np.array(solved.neighbours)
    for _ in range(40):
        verdicts = rng.permuted(edges[rng.random(len(edges)) < 0.5], axis=1)
        for ours, theirs in zip(
            *(own.survivors(verdicts) for own in (closed, solved)), strict=True
        ):
            assert ours.tolist() == theirs.tolist()


def test_eight_arms_are_classified_and_eleven_are_refused(monkeypatch):
    assert classify(resolve("dueling", arms=8)).kind == "easy"
    monkeypatch.delattr("scipy.optimize.linprog")
    with pytest.raises(InputError, match="2,048 outcomes; the limit is 1,024"):
        classify(resolve("dueling", arms=11))


def test_a_solver_failure_is_not_taken_for_infeasibility(monkeypatch):
    failure = SimpleNamespace(status=4, message="numerical trouble")
    monkeypatch.setattr("scipy.optimize.linprog", lambda *_, **__: failure)
    with pytest.raises(ArithmeticError, match="numerical trouble"):
        programs.widest(np.eye(2))
