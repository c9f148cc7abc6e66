"""What the tracker estimates, and how it plays."""

import dataclasses
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

from rankfb_agents.baselines.thompson import Thompson
from rankfb_agents.paper import Paper
from rankfb_agents.tracker import Tracker
from rankfb_envs import InputError, Setting, play, readers, registry, schedules

every_setting = pytest.mark.parametrize("name", registry.SETTINGS)


def make(name, **options):
    return registry.make(f"RankFB-{name}-v0", **options)


def regret(env, build, seed):
    """One episode's regret a round; in a game, the largest."""
    if not hasattr(env, "settings"):
        return play(env, build(env.setting, seed), seed, reuse=True).regret / env.setting.horizon
    agents = {player: build(setting, seed) for player, setting in env.settings.items()}
    return max(play(env, agents, seed).regret.values()) / env.max_cycles


def mean_regret(env, build=Tracker, seeds=4):
    return np.mean([regret(env, build, seed) for seed in range(seeds)])


def trained(env, seed=0):
    agent = Tracker(env.setting, seed)
    play(env, agent, seed)
    return agent


def fed_with_ballots(file, rounds):
    """A tracker that has observed the ballots, shuffled afresh for each of `rounds` passes."""
    if not (folder := os.environ.get("RANKFB_TEST_DATA")):
        pytest.skip("RANKFB_TEST_DATA is not set")
    ballots, rng = readers.read_ballots(Path(folder, "preflib", file)), np.random.default_rng(0)
    rankings = np.repeat(np.argsort(-ballots.utilities), ballots.counts.astype(int), axis=0)
    agent = Tracker(Setting(n_actions=rankings.shape[1], bandit=False))
    for ranking in np.concatenate([rng.permutation(rankings) for _ in range(rounds)]):
        agent.observe(ranking)
    return agent


@pytest.mark.parametrize("tau", [0.5, 2.0])
def test_estimates_are_utilities_and_their_uncertainty_is_calibrated(tau):
    utility = np.linspace(-0.6, 1, 8)
    env = make("InstFull", schedule=utility, tau=tau, horizon=4000)
    agents = [trained(env, seed) for seed in range(40)]
    errors = [(agent.estimate - utility + utility.mean()) / agent.uncertainty for agent in agents]
    assert 0.7 < np.sqrt(np.mean(np.square(errors))) < 1.2
    assert np.median([agent.uncertainty for agent in agents]) < 0.03 * tau


def test_under_bandit_feedback_the_leaders_uncertainty_allows_for_the_unknown_level():
    """Given the level, these errors would be about three deviations."""
    env = make("InstBandit", schedule=np.linspace(-0.3, 0.3, 10), horizon=4000)
    agents = [trained(env, seed) for seed in range(60)]
    errors = [(agent.estimate[-1] - 0.3) / agent.uncertainty[-1] for agent in agents]
    assert 0.7 < np.sqrt(np.mean(np.square(errors))) < 1.8


@pytest.mark.parametrize("tau", [0.12, 8.0])
def test_estimates_keep_their_scale_at_extreme_temperatures(tau):
    agent = trained(make("InstFull", schedule=[0.1, -0.1], tau=tau, horizon=400_000))
    assert agent.estimate == pytest.approx([0.1, -0.1], abs=0.04)


def test_exact_rankings_are_scored_by_borda_count():
    """Action 0 comes first in 3 rankings of 5, and last in the others. Action 1 is never last."""
    agent = Tracker(Setting(n_actions=4, bandit=False, tau=0))
    agent.observe([0, 1, 2, 3])
    for ranking in 200 * (3 * [[0, 1, 2, 3]] + 2 * [[1, 2, 3, 0]]):
        agent.observe(ranking)
    assert agent.estimate.argmax() == 1


def test_an_average_of_few_terms_leaves_the_utility_uncertain():
    agent = Tracker(Setting(n_actions=2, k=2, feedback="average"))
    agent.observe([0, 1])
    still = agent.belief.filters[-1]
    assert np.all(still.ur**2 < 0.8 * still.uu * still.rr)


def test_the_present_utility_is_recovered_from_rankings_of_averages():
    """After the reversal the averages are (0.2, -0.2), but the utilities are (-1, 1)."""
    table = np.repeat([[1.0, -1.0], [-1.0, 1.0]], [60_000, 40_000], axis=0)
    agent = trained(make("AvgFull", schedule=table))
    assert agent.estimate == pytest.approx([-1, 1], abs=0.4)


def test_dots_ballots_give_choixs_fit():
    """The reference is choix 0.4.1's unregularised fit, centred."""
    estimate = fed_with_ballots("00024-00000001.soc", 4).estimate
    assert estimate == pytest.approx([0.322591, 0.034373, -0.050666, -0.306298], abs=0.01)


def test_a_unanimous_first_place_keeps_a_finite_estimate():
    agent = fed_with_ballots("00009-00000001.soc", 50)
    assert agent.estimate.argmax() == 8
    assert np.all(np.abs(np.r_[agent.estimate, agent.uncertainty]) < 20)


@every_setting
@pytest.mark.parametrize("kind", ["stationary", "noisy", "walk", "switch", "alternate"])
def test_regret_is_small(name, kind):
    bound = 0.02 if "Bandit" in name else 0.008
    assert mean_regret(make(name, schedule=kind, horizon=50_000)) < bound


@every_setting
def test_the_adversary_costs_less_than_it_costs_paper(name):
    env = make(name, schedule="adversary", horizon=50_000)
    assert mean_regret(env) < 0.5 * max(mean_regret(env, Paper), 0)


@every_setting
@pytest.mark.parametrize(("tau", "stated"), [(0, 0), (1e-300, 1e-300), (0, 1), (1, 0), (1, 1e300)])
def test_it_learns_whatever_the_stated_temperature(name, tau, stated):
    def build(setting, seed):
        return Tracker(dataclasses.replace(setting, tau=stated), seed)

    assert mean_regret(make(name, schedule="stationary", tau=tau), build) < 0.04


@pytest.mark.parametrize("name", ["InstBandit", "AvgBandit"])
@pytest.mark.parametrize("stated", [1, 10**9])
def test_it_learns_whatever_the_stated_horizon(name, stated):
    def build(setting, seed):
        return Tracker(dataclasses.replace(setting, horizon=stated), seed)

    assert mean_regret(make(name, schedule="stationary", horizon=50_000), build, 12) < 0.03


def test_it_notices_a_neglected_action_that_rises():
    table = np.repeat([[0.5, 0.2, 0, -1], [0.5, 0.2, 0, 1]], [2000, 8000], axis=0)
    assert mean_regret(make("InstBandit", schedule=table), seeds=12) < -0.05


def test_it_notices_the_worst_of_ten_become_the_best():
    table = np.tile(np.linspace(0.5, -1, 10), (100_000, 1))
    table[20_000:, -1] = 1
    env = make("InstBandit", schedule=table)
    assert sum(play(env, Tracker(env.setting, s), s).late_play[-1] > 0.5 for s in range(40)) >= 27


@pytest.mark.parametrize("options", [{"delay": 10_000}, {"feedback": "average", "n_players": 2}])
def test_rankings_of_one_id_leave_it_uniform(options):
    agent = Tracker(Setting(n_actions=10, k=1, **options), 0)
    for _ in range(200):
        agent.observe(agent.act())
    assert agent.strategy == pytest.approx(0.1)


def test_it_beats_thompson_sampling_among_language_models():
    envs = [make(name, schedule="mmlu-pro", k=4) for name in ("InstBandit", "AvgBandit")]
    ours, theirs = (sum(mean_regret(env, b, 300) for env in envs) for b in (Tracker, Thompson))
    assert theirs > 1.15 * ours


def test_self_play_by_empirical_means_comes_near_equilibrium():
    assert mean_regret(make("GameAvgBandit", horizon=200_000), seeds=16) < 0.04


def test_many_actions_are_no_gift_to_the_adversary_under_averages():
    """Plain greedy play loses over 0.2 a round here."""
    env = make("AvgFull", schedule="adversary", n_actions=50, tau=1.5, horizon=15_000)
    assert mean_regret(env, seeds=8) < 0.09


@pytest.mark.parametrize("name", ["InstFull", "InstBandit"])
def test_self_play_in_large_games_beats_every_fixed_action(name):
    assert mean_regret(make(f"Game{name}", n_actions=40, k=8, horizon=15_000), seeds=8) < -0.02


def test_people_who_keep_copies_together_do_not_entrench_the_leader():
    """One in a hundred, and the very first, ranks at random and may part them."""
    taste, right = np.array([0.4, 0.2, 0.2, 0.1, 0, -0.3]), 0
    for seed in range(20):
        agent, rng = Tracker(Setting(n_actions=6, k=5), seed), np.random.default_rng(seed)
        agent.observe([5, 4, 5, 3, 2])
        for mood in taste + rng.gumbel(size=(3000, 6)):
            shown = agent.act()
            careless = rng.random() < 0.01
            agent.observe(rng.permutation(shown) if careless else shown[np.argsort(-mood[shown])])
        right += agent.estimate.argmax() == 0
    assert right >= 17


def test_one_proposal_is_enough_when_all_are_ranked():
    assert mean_regret(make("AvgBandit", k=1, rank_all=True, schedule="stationary")) < 0.02


@every_setting
@pytest.mark.parametrize("tau", [0.0, 1.0, 1.7e308])
@pytest.mark.parametrize(("n_actions", "k"), [(1, 1), (1, 3), (2, 1), (2, 2), (3, 200), (400, 2)])
def test_extreme_sizes_stay_finite(name, tau, n_actions, k):
    agent = trained(make(name, n_actions=n_actions, k=k, tau=tau, horizon=300, schedule="noisy"))
    assert np.isfinite(np.r_[agent.estimate, agent.uncertainty]).all()
    assert agent.strategy.sum() == pytest.approx(1)


@every_setting
def test_self_play_approaches_equilibrium(name):
    short, long = (make(f"Game{name}", game="zero-sum", horizon=t) for t in (1000, 200_000))
    assert mean_regret(long, seeds=2) < 0.6 * mean_regret(short, seeds=2)


@every_setting
def test_three_players_do_better_than_with_paper(name):
    env = make(f"Game{name}", n_players=3, n_actions=4)
    assert mean_regret(env) < mean_regret(env, Paper)


@pytest.mark.parametrize("name", ["HardInstFull", "HardInstBandit"])
def test_it_cannot_tell_the_instances_of_theorem_4_1_apart(name):
    """Playing a with share p costs 0.05 p in one and 0.03037 (1 - p) in the other."""
    first, second = (mean_regret(make(name, instance=instance), seeds=16) for instance in (1, 2))
    assert first / 0.05 + second / 0.03037 == pytest.approx(1, abs=0.06)


def test_it_has_every_agents_regret_under_theorem_4_3():
    total = 1000 * mean_regret(make("HardAvgFull", horizon=1000), seeds=400)
    assert total == pytest.approx(51.4, abs=15)


def test_its_regret_under_theorem_4_4_is_linear():
    for horizon in (4000, 40_000):
        envs = [make("HardAvgBandit", instance=instance, horizon=horizon) for instance in (1, 2)]
        worst = max(play(env, Tracker(env.setting, 0)).info["phase_regret"] for env in envs)
        assert worst > 0.01 * horizon


@every_setting
def test_steps_and_pickling_change_nothing(name):
    env = make(name, horizon=300)
    expected = play(env, Tracker(env.setting, 5), seed=5).regret
    agent = Tracker(env.setting, 5)
    env.reset(seed=5)
    for t in range(300):
        ranking, *_, info = env.step(agent.act())
        agent = pickle.loads(pickle.dumps(agent)) if t == 203 else agent
        agent.observe(ranking)
    assert info["regret"] == expected


@pytest.mark.parametrize(
    "options",
    [{}, {"bandit": False}, {"feedback": "average"}, {"feedback": "average", "rank_all": True}],
)
def test_observe_needs_no_act(options):
    agent = Tracker(Setting(n_actions=3, k=3, **options))
    for _ in range(50):
        agent.observe([1, 2, 0])
    assert np.argsort(-agent.estimate).tolist() == [1, 2, 0]


def test_proposals_follow_the_strategy():
    agent = trained(make("InstBandit", n_actions=6, k=3, horizon=5))
    shares = np.bincount(np.ravel([agent.act() for _ in range(10_000)])) / 30_000
    assert shares == pytest.approx(agent.strategy, abs=0.01)


def test_it_refuses_duels():
    with pytest.raises(InputError, match="tracker needs rankings"):
        Tracker(Setting(feedback="duel"))


@pytest.mark.parametrize(("name", "tau"), [("InstBandit", 0.5), ("AvgBandit", 1.0)])
def test_it_seldom_locks_on_to_a_runner_up_among_language_models(name, tau):
    """The runners-up lose over 0.11 a round."""
    env = make(name, schedule="mmlu-pro", k=3, tau=tau, horizon=20_000)
    late = np.array([play(env, Tracker(env.setting, s), s).late_play for s in range(120)])
    assert np.sum(late[:, late.mean(axis=0).argmax()] < 0.5) <= 9


def test_winners_alone_give_choixs_fit_and_intervals_that_cover():
    choix, utility, covered = pytest.importorskip("choix"), np.linspace(-0.7, 0.7, 6), []
    for seed in range(25):
        rng, agent, picks = (
            np.random.default_rng(seed),
            Tracker(Setting(n_actions=6, k=3, top=1)),
            [],
        )
        for _ in range(2000):
            shown = rng.permutation(6)[:3]
            winner = shown[np.argmax(utility[shown] + rng.gumbel(size=3))]
            picks.append((winner, sorted(set(shown) - {winner})))
            agent.observe([winner, *picks[-1][1], 0, 1, 1])
        covered.extend(np.abs(agent.estimate - utility) < 1.96 * agent.uncertainty)
    assert agent.estimate == pytest.approx(choix.ilsr_top1(6, picks), abs=0.05)
    assert 0.9 < np.mean(covered) < 0.995


@pytest.mark.parametrize("n_actions", [2, 5])
def test_it_estimates_how_often_ties_occur(n_actions):
    utility = np.linspace(-0.5, 0.5, n_actions)
    env = make("InstFull", schedule=utility, ties=0.6, horizon=20_000)
    agent = Tracker(dataclasses.replace(env.setting, ties=0.1), 0)
    for _ in range(env.setting.horizon):
        agent.observe(env.step(np.ones(n_actions))[0] if agent.t else first_ranking(env))
    assert agent.tie_gap == pytest.approx(0.6, abs=0.04)
    assert agent.estimate == pytest.approx(utility, abs=0.03 if n_actions == 2 else 0.15)


def first_ranking(env):
    env.reset(seed=0)
    return env.step(np.ones(env.setting.n_actions))[0]


@every_setting
@pytest.mark.parametrize(
    "options", [{"top": 1}, {"ties": 0.5}, {"top": 2, "ties": 0.3, "delay": 40}]
)
def test_it_learns_from_feedback_as_people_give_it(name, options):
    assert mean_regret(make(name, schedule="stationary", horizon=20_000, **options)) < 0.03


def test_position_does_not_favour_low_ids():
    env = make("InstBandit", schedule=[0, 0, 0, 0.3], k=3, position_bias=1.5, horizon=5000)
    assert mean_regret(env, seeds=8) < 0.06


def test_late_rankings_of_all_are_credited_to_the_proposals_that_they_followed():
    env = make("AvgBandit", rank_all=True, delay=7, k=2, n_actions=4, horizon=60)
    agent, proposed = Tracker(env.setting, 0), []
    env.reset(seed=0)
    for _ in range(60):
        proposed.append(agent.act())
        agent.observe(env.step(proposed[-1])[0])
    terms = np.bincount(np.ravel(proposed[:-7]), minlength=4)
    assert np.array_equal(agent.belief.counts + agent.belief.recent, terms)


@pytest.mark.parametrize("options", [{}, {"delay": 30}, {"top": 1, "ties": 0.2}])
def test_it_uses_contexts(options):
    """Uniform play loses 0.66 a round."""
    env = make("Contextual", horizon=20_000, **options)
    loss = play(env, Tracker(env.setting, 0), 0).dynamic_regret / 20_000
    assert loss < (0.12 if "top" in options else 0.06)


def test_it_proposes_only_what_is_available():
    agent = Tracker(Setting(n_actions=5, k=4, n_features=1), 0)
    assert set(np.ravel([agent.act([0.5], [0, 1, 0, 1, 0]) for _ in range(50)])) == {1, 3}
    assert set(agent.act([0.5], [0] * 5)) <= set(range(5))


def test_features_that_say_nothing_are_shrunk_away():
    contexts = np.random.default_rng(0).uniform(-1, 1, (20_000, 4))
    table = schedules.Replay(np.tile(np.linspace(0, 0.3, 6), (20_000, 1)), contexts=contexts)
    regression = trained(make("Contextual", schedule=table)).regression
    assert regression.prior < regression.first_guess / 30


def test_a_large_catalogue_is_searched():
    """Uniform play loses 1 a round."""
    env = make("InstBandit", schedule="stationary", n_actions=2000, horizon=100_000)
    assert mean_regret(env, seeds=1) < 0.2


def test_the_estimate_counts_the_open_batch():
    agent = Tracker(Setting(n_actions=1000, k=2))
    agent.observe([7, 3])
    assert agent.belief.t == 0
    assert (agent.estimate.argmax(), agent.estimate.argmin()) == (7, 3)


@pytest.mark.parametrize(("apart", "low", "high"), [(True, 0.7, 1.3), (False, -0.3, 0.3)])
def test_it_learns_what_copies_add_to_a_winners_chance(apart, low, high):
    taste, rng = np.array([0.3, 0.25, 0, -0.2]), np.random.default_rng(0)
    agent = Tracker(Setting(n_actions=4, k=5, top=1), 0)
    for mood in rng.gumbel(size=(6000, 5)):
        shown = agent.act()
        winner = np.argmax(taste[shown] + (mood if apart else mood[shown]))
        agent.observe([shown[winner], *np.sort(np.delete(shown, winner)), 0, 1, 1, 1, 1])
    assert low <= agent.copies.power <= high
    assert agent.strategy[:2].sum() > 0.9


def test_a_small_market_ends_stable():
    sizes = {"n_players": 8, "n_actions": 8, "k": 3, "tau": 0.3, "horizon": 40_000}
    env = make("GameInstBandit", game="stable-matching", **sizes)
    pairs = [
        play(env, {p: Tracker(own, seed) for p, own in env.settings.items()}, seed).blocking_pairs
        for seed in range(6)
    ]
    assert pairs.count(0) >= 5
