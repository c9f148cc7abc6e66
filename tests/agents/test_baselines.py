"""The reference agents' rules, against worked cases and plain transcriptions."""

import itertools

import numpy as np
import pytest
from scipy import special, stats

import rankfb_agents
from rankfb_envs import InputError, Setting, play, registry
from rankfb_envs.checks import Unsupported

REFERENCES = ["thompson", "elo", "borda-exp3"]
PARTIAL = [{"top": 1}, {"top": 2, "ties": 0.3}, {"ties": 0.5}, {"delay": 30}]


def taught(name, rankings, options=None, **setting):
    agent = rankfb_agents.make(name, Setting(**setting), 0, **options or {})
    for ranking in rankings:
        agent.observe(ranking)
    return agent


def test_thompson_takes_one_newton_step():
    agent = taught("thompson", [[2, 0, 1]], n_actions=4, k=3)
    # Among equals the choices have the shares 1/3 and 1/2.
    slopes = np.array([1 - 1 / 3 - 1 / 2, -1 / 3 - 1 / 2, 1 - 1 / 3, 0])
    variances = 1 / (1 / 0.4 + np.array([2 / 9 + 1 / 4, 2 / 9 + 1 / 4, 2 / 9, 0]))
    assert agent.variances == pytest.approx(variances)
    assert agent.means == pytest.approx(variances * slopes)


@pytest.mark.parametrize("width", [0.5, 2])
def test_thompson_draws_each_slot_from_its_belief(width):
    agent = taught("thompson", [[0, 1]] * 2, {"width": width}, n_actions=2, k=2)
    first = stats.norm.cdf(-np.diff(agent.means)[0] / width / agent.variances.sum() ** 0.5)
    counts = np.bincount([agent.act() @ [2, 1] for _ in range(6000)])
    expected = 6000 * np.outer([first, 1 - first], [first, 1 - first]).ravel()
    assert stats.chisquare(counts, expected).pvalue > 0.001


def test_thompson_follows_a_switch_only_with_drift():
    env = registry.make("RankFB-InstBandit-v0", schedule="switch")
    still, drifting = (
        sum(
            play(env, rankfb_agents.make("thompson", env.setting, s, drift=drift), s).dynamic_regret
            for s in range(4)
        )
        for drift in (0, 0.02)
    )
    assert drifting < 0.6 * still


def test_elo_moves_by_the_surprise_and_plays_the_softmax():
    options = {"step": 0.4, "temperature": 0.5}
    agent = taught("elo", [[2, 0, 1]], options, n_actions=3, bandit=False)
    assert agent.ratings == pytest.approx([0, -0.2, 0.2])
    assert agent.act() == pytest.approx(special.softmax([0, -0.4, 0.4]))


def test_elo_counts_a_tie_half_and_the_rest_not_at_all():
    for options, halves in [({"top": 2, "ties": 1}, 1), ({"top": 1}, 0)]:
        agent = taught("elo", [], {"step": 1}, n_actions=3, k=3, **options)
        agent.ratings[:] = 0, 1, 0
        agent.observe([0, 1, 2, 0, 1, 1])
        expected = 1 + (-special.expit(1) + halves * (0.5 - special.expit(1))) / 2
        assert agent.ratings[1] == pytest.approx(expected)


def test_borda_exp3s_losses_are_unbiased():
    """Over every proposal and an exact ranking, a loss is that against a draw from the play."""
    chances, mean = np.array([0.6, 0.3, 0.1]), np.zeros(3)
    for proposal in itertools.product(range(3), repeat=3):
        agent = taught("borda-exp3", [], n_actions=3, k=3)
        agent.chances[:] = chances
        agent.observe(sorted(proposal))
        mean += chances[list(proposal)].prod() * agent.losses
    assert mean == pytest.approx(np.cumsum(chances) - chances / 2 - 0.5)


def test_borda_exp3_is_hedge_under_full_information():
    agent = taught("borda-exp3", [[2, 0, 1, 0, 1, 1]], {"eta": 2}, n_actions=3, bandit=False, top=1)
    assert agent.act() == pytest.approx(special.softmax([-1.5, -1.5, 0]))


def test_fictitious_play_shares_a_tied_top_and_waits_for_a_ranking():
    setting = {"n_actions": 3, "bandit": False, "feedback": "average", "ties": 1, "delay": 1}
    agent = taught("fictitious-play", [[3] * 6, [0, 2, 1, 0, 0, 1]], **setting)
    assert agent.act().tolist() == [0.5, 0, 0.5]


@pytest.mark.parametrize("options", [{}, *PARTIAL], ids=str)
@pytest.mark.parametrize("setting", registry.SETTINGS)
@pytest.mark.parametrize("name", [*REFERENCES, "paper", "follow-the-leader"])
def test_it_finds_the_best_action_whatever_its_id(name, setting, options):
    utilities = [-0.2, -0.8, -0.2, 0.8, -0.3]
    env = registry.make(f"RankFB-{setting}-v0", schedule=utilities, k=3, tau=0.4, **options)
    results = [play(env, rankfb_agents.make(name, env.setting, s), s) for s in range(3)]
    assert np.median([result.late_play[3] for result in results]) > 0.6


@pytest.mark.parametrize("options", PARTIAL[:3], ids=str)
@pytest.mark.parametrize("name", ["InstFull", "InstBandit"])
def test_papers_estimate_from_partial_rankings(name, options):
    """It is exact for any `top`, and for ties between two ids. Longer ties chain, which blurs."""
    utilities, k = [0.6, -0.4, 0.1, 0], 2 if "ties" in options else 4
    env = registry.make(f"RankFB-{name}-v0", schedule=utilities, k=k, horizon=150_000, **options)
    agent = rankfb_agents.make("paper", env.setting, 0, window=100_000, gamma=1)
    play(env, agent, 0)
    exact = "ties" not in options or name == "InstBandit"
    assert agent.estimate == pytest.approx(utilities, abs=0.04 if exact else 0.15)


@pytest.mark.parametrize("rank_all", [False, True])
def test_under_delay_paper_pairs_each_ranking_with_its_proposal(rank_all):
    setting = Setting(n_actions=3, k=3, feedback="average", rank_all=rank_all, delay=2)
    agent, proposals = rankfb_agents.make("paper", setting, 0), []
    for t in range(9):
        proposals.append(agent.act())
        agent.observe([3] * 3 if t < 2 else [0, 1, 2] if rank_all else proposals[t - 2])
    assert agent.blocks.counts.tolist() == np.bincount(np.ravel(proposals[:7])).tolist()


@pytest.mark.parametrize("delay", [0, 3])
def test_colstim_matches_its_pseudo_code(delay):
    """Dense linear algebra gives the estimate, the second arm and the reach of the first."""
    setting, rng = Setting(n_actions=4, k=2, n_features=2, delay=delay), np.random.default_rng(0)
    agent = rankfb_agents.make("colstim", setting, 0, width=0.8, step=3)
    gram, theta, waiting = np.eye(12), np.zeros(12), [None] * delay
    for t in range(60):
        context, available = rng.uniform(-1, 1, 2), rng.permutation([1, 1, 1, 0])
        features = np.kron(np.eye(4) - 1 / 4, np.append(1, context))

        def norms(rows, gram=gram):
            return np.sqrt(np.sum(rows @ np.linalg.inv(gram) * rows, axis=1))

        first, second = pair = agent.act(context, available)
        scores = np.where(available, features @ theta, -np.inf)
        assert agent.norms == pytest.approx(norms(features))
        assert (scores + 0.8 * norms(features))[first] >= (scores - 0.8 * norms(features)).max()
        bounds = scores + 0.8 * norms(features - features[first])
        assert bounds[second] == pytest.approx(bounds.max())
        winner, loser = ranking = rng.permutation(pair)
        waiting.append((ranking, features[winner] - features[loser]))
        ranking, contrast = waiting[t] or ([4, 4], np.zeros(12))
        agent.observe(ranking)
        gram += np.outer(contrast, contrast)
        theta += 3 * np.linalg.solve(gram, contrast) * special.expit(-contrast @ theta)
        assert agent.theta == pytest.approx(theta)


@pytest.mark.parametrize("options", [{}, *PARTIAL], ids=str)
def test_colstim_uses_the_context(options):
    env = registry.make("RankFB-Contextual-v0", horizon=5000, **options)
    seeing, blind = (
        play(env, rankfb_agents.make(name, env.setting, 0), 0).dynamic_regret
        for name in ("colstim", "thompson")
    )
    assert seeing < 0.5 * blind


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        *[(name, {"feedback": "duel"}) for name in [*REFERENCES, "colstim"]],
        ("elo", {"n_actions": 2000, "bandit": False}),
        ("colstim", {"bandit": False}),
        ("colstim", {"n_actions": 100, "n_features": 100}),
    ],
)
def test_a_setting_that_it_cannot_use_is_refused(name, setting):
    with pytest.raises(Unsupported, match=f"{name} needs"):
        rankfb_agents.make(name, Setting(**setting))


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("thompson", "drift"),
        ("thompson", "width"),
        ("elo", "step"),
        ("elo", "temperature"),
        ("borda-exp3", "eta"),
        ("borda-exp3", "gamma"),
        ("colstim", "width"),
        ("colstim", "explore"),
    ],
)
def test_a_negative_option_is_refused(name, option):
    with pytest.raises(InputError, match=option):
        rankfb_agents.make(name, Setting(), **{option: -1})


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("paper", {"k": 10_000, "feedback": "average", "rank_all": True}),
        ("tracker", {"k": 10_000, "feedback": "average", "rank_all": True}),
        ("colstim", {"k": 2, "n_features": 400}),
        ("tracker", {"k": 2, "n_features": 400}),
    ],
)
def test_a_delay_too_long_to_wait_out_is_refused(name, setting):
    with pytest.raises(Unsupported, match="a shorter delay"):
        rankfb_agents.make(name, Setting(n_actions=2, delay=10**6, **setting), 0)
