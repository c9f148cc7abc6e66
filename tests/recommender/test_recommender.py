"""What a Recommender learns, proposes and refuses, in memory."""

import itertools
import threading

import choix
import numpy as np
import pytest
from scipy import special, stats

from benchmarks.log_loss import Elo, log_loss, read, recommender
from rankfb_agents import Recommender
from rankfb_agents.recommender.ratings import pair_weight
from rankfb_envs import InputError
from support import COPIERS, outside_file

DISHES = ["soup", "salad", "curry", "stew"]
TASTE = dict(zip(DISHES, [0.2, -0.4, 0.9, -0.7], strict=True))


def ask(shown, taste, rng):
    return sorted(shown, key=lambda name: -taste[name] - rng.gumbel())


def estimates(menu):
    return {row.name: row.estimate for row in menu.standings()}


def test_one_pair_worked_by_hand():
    menu = Recommender(["a", "b", "c"])
    menu.record(["b", "a"])
    # The curvature is 1/4, so the variance falls from 1 to 0.8, and the step is 0.8 / 2.
    assert estimates(menu) == pytest.approx({"b": 0.4, "c": 0, "a": -0.4})
    assert [(row.name, row.count) for row in menu.standings()] == [("b", 1), ("c", 0), ("a", 1)]
    assert 0.64 < menu.chance("b", "a") < special.expit(0.8)
    assert menu.chance("a", "b") + menu.chance("b", "a") == pytest.approx(1)


@pytest.mark.parametrize(("told", "length"), [(2, 2), (1, 5), (2, 5), (5, 5)])
def test_a_pairs_weight_makes_the_curvature_the_variance_of_the_slope(told, length):
    """Exact enumeration among equal items, for item 0."""
    slopes, curvatures = [], []
    for order in itertools.permutations(range(length)):
        places = np.minimum(order, told)
        signs = np.sign(places[1:] - places[0])
        slopes.append(pair_weight(told, length) * signs.sum() / 2)
        curvatures.append(pair_weight(told, length) * abs(signs).sum() / 4)
    assert np.var(slopes) == pytest.approx(np.mean(curvatures))


@pytest.mark.parametrize("chronological", [True, False])
def test_neither_a_tie_nor_the_rest_is_ordered(chronological):
    menu = Recommender(DISHES, chronological=chronological)
    for _ in range(20):
        menu.record(["curry"], shown=DISHES)
        menu.record([("soup", "salad", "stew")])
    assert menu.standings()[0].name == "curry"
    assert menu.chance("soup", "stew") == pytest.approx(0.5)


@pytest.mark.parametrize("chronological", [True, False])
@pytest.mark.parametrize("told", [1, 3])
def test_intervals_cover_the_truth(told, chronological):
    rng, errors = np.random.default_rng(told), []
    for _ in range(25):
        menu = Recommender(DISHES, chronological=chronological)
        for _ in range(300):
            shown = rng.permutation(DISHES)[:3]
            menu.record(ask(shown, TASTE, rng)[:told], shown)
        errors += [(row.estimate - TASTE[row.name]) / row.uncertainty for row in menu.standings()]
    assert 0.6 < np.sqrt(np.mean(np.square(errors))) < 1.25


def test_order_is_time_unless_it_is_said_not_to_be():
    ballots = [["a", "b"]] * 900 + [["b", "a"]] * 100
    timed, untimed, backwards = (
        Recommender(["a", "b"], chronological=c) for c in (True, False, False)
    )
    for ballot, mirrored in zip(ballots, reversed(ballots), strict=True):
        timed.record(ballot)
        untimed.record(ballot)
        backwards.record(mirrored)
    assert timed.chance("a", "b") < 0.1
    assert untimed.chance("a", "b") == pytest.approx(0.9, abs=0.003)
    assert estimates(untimed) == pytest.approx(estimates(backwards), abs=1e-5)


def test_without_time_it_is_choixs_fit():
    rng, menu, pairs = np.random.default_rng(0), Recommender(DISHES, chronological=False), []
    for _ in range(200):
        pair = ask(rng.permutation(DISHES)[:2], TASTE, rng)
        menu.record(pair)
        pairs.append([DISHES.index(name) for name in pair])
    expected = choix.opt_pairwise(4, pairs, alpha=0.5, tol=1e-9)  # a prior variance of 1
    assert estimates(menu) == pytest.approx(dict(zip(DISHES, expected, strict=True)), abs=1e-4)


@pytest.mark.parametrize("chronological", [True, False])
def test_chance_is_given_no_tie(chronological):
    rng, menu = np.random.default_rng(0), Recommender(["a", "b"], chronological=chronological)
    chances = []
    for outcome in rng.choice(3, 3000, p=[0.4, 0.1, 0.5]):
        menu.record([["a", "b"], ["b", "a"], [("a", "b")]][outcome])
        chances += [menu.chance("a", "b")] if rng.random() < 0.02 else []
    assert np.mean(chances[20:]) == pytest.approx(0.8, abs=0.04)  # counting ties half gives 0.65


def test_proposals_find_the_best_and_follow_a_change():
    rng, taste = np.random.default_rng(0), dict(zip("abcdefgh", np.linspace(1, -1, 8), strict=True))
    menu = Recommender(taste, seed=0)
    for best in "ah":
        taste[best], slates = 2, []
        for _ in range(3000):
            slates.append(menu.propose(2))
            menu.record(ask(slates[-1], taste, rng))
        taste[best] = 1
        assert np.mean([best in slate for slate in slates[-500:]]) > 0.9
        assert np.mean([best == slate[0] for slate in slates[-500:]]) == pytest.approx(
            0.5, abs=0.08
        )


@pytest.mark.parametrize("size", [12, 600])
def test_equal_items_are_proposed_equally_and_retired_ones_never(size):
    menu = Recommender(map(str, range(size)), seed=0)
    menu.propose(6)
    menu.retire("0", "1")
    menu.add("0", str(size))
    counts = np.bincount([int(name) for _ in range(2000) for name in menu.propose(6)])
    assert counts[1] == 0
    assert stats.chisquare(np.delete(counts, 1)).pvalue > 0.001


def test_a_large_catalogue_comes_to_propose_its_best():
    rng = np.random.default_rng(0)
    taste = {str(item): value for item, value in enumerate(rng.normal(size=600))}
    menu, shown = Recommender(taste, seed=0), []
    for _ in range(5000):
        shown.append(menu.propose(5))
        menu.record(ask(shown[-1], taste, rng))
    best = np.sort(list(taste.values()))[-5:].mean()
    assert np.mean([taste[name] for slate in shown[-500:] for name in slate]) > 0.8 * best


def test_a_retired_item_takes_late_rankings_and_comes_back_with_them():
    menu = Recommender(DISHES)
    menu.retire("stew")
    menu.record(["stew", "soup"])
    assert "stew" not in estimates(menu)
    assert sorted(menu.propose(2, among=["stew", "soup", "curry"])) == ["curry", "soup"]
    menu.add("stew")
    assert menu.standings()[0].name == "stew"


@pytest.mark.parametrize("with_file", [False, True])
@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("record", [["soup", "pizza"]], "unknown item 'pizza'"),
        ("record", [["soup", ("stew", "soup")]], "'soup' is repeated"),
        ("record", [["soup", 3]], "must be text"),
        ("record", [["soup", ()]], "must be text"),
        ("record", [["soup", [["stew"]]]], "must be text"),
        ("record", ["soup"], "must be a list"),
        ("record", [{"soup", "stew"}], "must be a list, best first"),
        ("record", [[]], "at least one"),
        ("record", [["soup"], ["stew", "curry"]], "'soup' is ranked, but not in shown"),
        ("record", [["soup"], ["soup", "stew", "stew"]], "repeated"),
        ("add", ["pasta", "soup"], "'soup' is already an item"),
        ("add", ["pasta", ""], "not empty"),
        ("add", ["\ud800"], "not valid Unicode"),
        ("add", [["pasta"]], "must be text"),
        ("retire", ["soup", "pizza"], "unknown item"),
        ("propose", [5], "4 are available"),
        ("propose", [0], "at least 1"),
        ("propose", [1, []], "0 are available"),
        ("propose", [1, ["pizza"]], "unknown item"),
        ("chance", ["soup", "soup"], "repeated"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(method, arguments, message, with_file, tmp_path):
    menu, twin = (
        Recommender(DISHES, tmp_path / "a.db" if with_file else None, 0),
        Recommender(DISHES, seed=0),
    )
    with pytest.raises(InputError, match=message):
        getattr(menu, method)(*arguments)
    assert (menu.standings(), menu.propose(3)) == (twin.standings(), twin.propose(3))


def test_a_ranking_past_the_limit_is_refused():
    names = list(map(str, range(1001)))
    with pytest.raises(InputError, match="at most 1,000"):
        Recommender(names).record(names[:1], shown=names)


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
def test_a_copy_continues_as_the_original(copier):
    def serve(menu):
        for _ in range(50):
            menu.record(sorted(menu.propose(3)))
        return menu.standings()

    menu = Recommender(map(str, range(600)))
    serve(menu)
    assert serve(copier(menu)) == serve(menu)


def test_threads_lose_no_ranking():
    menu = Recommender(DISHES)

    def serve():
        for _ in range(2000):
            menu.record(menu.propose(2))

    threads = [threading.Thread(target=serve) for _ in range(4)]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, threads))
    assert sum(row.count for row in menu.standings()) == 16_000


@pytest.mark.parametrize(("name", "factor"), [("llmfao", 0.3), ("football", 0.3), ("f1", 0.6)])
def test_it_predicts_real_votes_better_than_elo_at_its_best_factor(name, factor):
    outside_file("real")
    log = read(name)
    assert log_loss(recommender(log), log) < log_loss(Elo(factor), log)
