"""Each case edits a lab's solution as a student might, and runs the lab's checks on the result."""

import itertools

import matplotlib
import pytest

from rankfb_envs.labs import handout
from rankfb_envs.labs.checks.marking import NotYet

# For each lab: a piece of the solution, what replaces it, and the advice that this must earn.
MISTAKES = {
    1: [
        ("weights[k:].sum()", "weights.sum()", "must leave the later denominators"),
        ("range(len(weights))", "range(1)", "only the first place"),
        ("range(len(weights))", "range(2)", "any number of actions"),
        ("utility[ranking]", "utility[ranking[::-1]]", "best action first"),
        ("utility[ranking]", "utility[np.argsort(ranking)]", "not the place of action k"),
        ("utility[ranking]", "utility", "in the ranking's order"),
        ("utility[ranking] / tau", "utility[ranking]", "ignores tau"),
        ("utility[ranking] / tau", "utility[ranking] * tau", "you multiplied"),
        ("return np.prod", "np.prod", "`return` missing"),
        ("return np.prod", "return np.array", "should be one number"),
        ("[0.45, 0.2, -0.25, 0.0]", "[0.35, 0.1, -0.35, -0.1]", "last utility must be 0"),
        ("[0.45, 0.2, -0.25, 0.0]", "[0.9, 0.4, -0.5, 0]", "Rescale"),
        ("[0.45, 0.2, -0.25, 0.0]", "[1.8, 0.8, -1, 0]", "wrong way"),
        ("[0.45, 0.2, -0.25, 0.0]", "[0.35, 0.1, -0.35, 0]", "Each difference"),
        ("places < places", "places > places", "the losses"),
        ("places < places", "places <= places", "never ahead of itself"),
        ("places < places[:, -1:]", "places == 0", "not only first"),
        ("np.argsort(rankings, axis=1)", "rankings", "actions, not places"),
        (".mean(axis=0)", ".sum(axis=0)", "Those are counts"),
        ("places[:, -1:]", "places[:, 2:3]", "the last action is 3"),
        ("differences[-1] = 0", "differences[2] = 0", "the last action is 3"),
        ("tau * logit", "logit", "Multiply the logit by tau"),
        ("tau * logit", "-tau * logit", "sign is reversed"),
        ("differences[-1] = 0", "", "0 by definition"),
        ("-2, 2)", "-1, 1)", "Clip to"),
        ("-2, 2)", "-np.inf, np.inf)", "logarithm of 0"),
        (
            "(places < places[:, -1:]).mean(axis=0)",
            "list((places < places[:, -1:]).mean(0))",
            "is a list",
        ),
        ("return differences", "return tuple(differences)", "is a tuple"),
        (
            "weights = np.exp(utility[ranking] / tau)",
            "utility /= tau; weights = np.exp(utility[ranking])",
            "changes an array",
        ),
        ("[0.45, 0.2, -0.25, 0.0]", "['0.45', '0.2', '-0.25', '0']", "should be an array"),
    ],
    2: [
        ("/ len(self.held)", "/ self.size", "Until the window is full"),
        ("self.counts / len(self.held)", "self.counts", "Those are counts"),
        ("> self.size", ">= self.size", "one ranking too few"),
        ("> self.size", "> np.inf", "Drop the oldest"),
        ("self.counts -= wins(self.held.popleft())", "self.held.popleft()", "still in your counts"),
        ("held.popleft())", "held.pop())", "last `size` rankings"),
        ("(2 * drift)", "drift", "two terms equal"),
        ("** (2 / 3)", "** (3 / 2)", "power 2/3"),
        ("self.strategy + self.eta", "self.strategy - self.eta", "downhill"),
        ("project(self.strategy + ", "project(", "not from scratch"),
        ("self.strategy = project(", "self.strategy = (", "not a distribution"),
        ("self.strategy = project(", "project(", "did not move"),
        ("estimate(self.tau)", "estimate(1)", "eta and of tau"),
        ("estimate(self.tau)", "estimate(0.5)", "eta and of tau"),
        ("strategy = project(", "strategy = (lambda p: p - p.mean() + 1 / 3)(", "Use `project`"),
        (
            "strategy = project(",
            "strategy = (lambda p: (q := (p - p.mean() + 1 / 3).clip(0)) / q.sum())(",
            "leaves the simplex",
        ),
        ("p=mixture", "p=None if rng.random() < gamma else strategy", "draws are independent"),
        ("mixture = (1", "mixture = strategy[:] = (1", "You changed `strategy`"),
        ("size=k", "size=3", "With k=2"),
        ("p=mixture", "p=strategy", "Mix in exploration"),
        ("p=mixture", "p=mixture, replace=False", "with replacement"),
        ("(1 - gamma) * strategy + gamma", "gamma * strategy + (1 - gamma)", "the weight gamma"),
        ("return rng.choice", "return np.random.default_rng(0).choice", "the given rng"),
        ("size=k, p=mixture)", "size=1, p=mixture).repeat(k)", "separate draws"),
        ("self.counts / len(self.held)", "list(self.counts / len(self.held))", "is a list"),
        (
            "return (noise / (2 * drift)) ** (2 / 3)",
            "return round((noise / (2 * drift)) ** (2 / 3))",
            "do not round",
        ),
        ("gamma / len(strategy)", "0.4 / 4 if gamma == 0.4 else strategy", "any gamma"),
    ],
    3: [
        ("ranking[0] == 0", "ranking[0] == 1", "or the loser"),
        ("[chance, 1 - chance]", "[1, 0]", "favour one action"),
        ("[chance, 1 - chance]", "[0.5, 0.5]", "move it further"),
        ("[chance, 1 - chance]", "[chance, 1]", "sum to 1"),
        ("[chance, 1 - chance]", "int(chance < 0.5)", r"shape \(2,\)"),
        ("(sig(high / tau) - win_rate)", "(win_rate - sig(low / tau))", "chance of the high"),
        (" / tau)", ")", "Solve x"),
        (" / tau)", " / 0.1)", "Use the given tau"),
        *(
            ("self.lead = 0.0", f"self.lead, self.act = 0.0, lambda: {act}", "multiply or divide")
            for act in [
                "sig(np.array([9, -9]) * self.lead * setting.tau)",
                "sig(np.array([9, -9]) * (self.lead / setting.tau))",
                "sig(np.array([9, -9]) * self.lead * (1 + setting.tau * np.log(setting.tau)))",
            ]
        ),
        ("gap_1 * gap_2 / (gap_1 + gap_2)", "max(gap_1, gap_2) / 2", "x = 1/2"),
        ("gap_1 * gap_2 /", "gap_2 /", "the best x"),
        (" / 2.0**-j", "", "You know that k >= j"),
        ("np.maximum(proposed.sum(axis=0), 1)", "len(proposals)", "own proposals"),
        ("proposals[:, None] == [0, 1]", "np.ones((len(proposals), 2))", "Use only the rounds"),
        ("np.maximum(proposed.sum(axis=0), 1)", "proposed.sum(axis=0)", "division by 0"),
        (
            "self.lead += 0.05 * ((1 if ranking[0] == 0 else -1) - self.lead)",
            "self.lead += 0.1 if ranking[0] == 0 else -0.1\n"
            "        self.act = lambda: np.exp([self.lead, 0]) / np.exp([self.lead, 0]).sum()",
            "overflows",
        ),
        (
            "gap_1 * gap_2 / (gap_1 + gap_2)",
            "{0.3: 0.075, 0.2: 0.1}.get(gap_1, 0)",
            "where they meet",
        ),
    ],
    4: [
        ("payoffs[0] @ y", "payoffs[0] @ x", "the other's strategy"),
        ("x @ payoffs[1]", "payoffs[1] @ x", "other's axis"),
        ("x @ payoffs[1]", "x @ payoffs[0]", r"Use payoffs\[1\]"),
        ("payoffs[0] @ y, x @ payoffs[1]", "x @ payoffs[0] @ y", "Return two vectors"),
        ("xs.T @ ys / len(xs)", "np.outer(xs.mean(0), ys.mean(0))", "product of the averages"),
        ("xs.T @ ys", "ys.T @ xs", "transposed"),
        (" / len(xs)", "", "number of rounds"),
        ("max(0, *(", "max((", "Floor the gap"),
        ("max(0, *(", "sum((", "not their sum"),
        ("in range(2)", "in range(1)", "Try both players"),
        ("[p] * joint", "[p] * np.outer(joint.sum(1), joint.sum(0))", "not from its marginals"),
        ("[[1 / 2, 1 / 4], [1 / 4, 0]]", "[[1, 0], [0, 0]]", "not a CCE"),
        ("[[1 / 2, 1 / 4], [1 / 4, 0]]", "[[0, 0.5], [0.5, 0]]", "only 9.0 together"),
        ("[[1 / 2, 1 / 4], [1 / 4, 0]]", "[[2, 1], [1, 0]]", "sum to 4"),
        (
            "[[1 / 2, 1 / 4], [1 / 4, 0]]",
            "[[0.6, 0.25], [0.25, -0.1]]",
            "negative, but one is -0.1",
        ),
        ("[[1 / 2, 1 / 4], [1 / 4, 0]]", "[[0.33, 0.33], [0.34, 0]]", "only 9.99 together"),
        *(
            (
                "return max(0, *(",
                f"return max({total}((j @ u.T).max(1) - (j * u).sum(1)) for u, j in "
                "[(payoffs[0], joint), (payoffs[1].T, joint.T)])  # ",
                f"correlated equilibrium.*swapped {swapped}",
            )
            for total, swapped in [("max", "one"), ("sum", "each")]
        ),
        (
            "payoffs[0] @ y, x @ payoffs[1]",
            "payoffs[0][:2, :2] @ y[:2], x[:2] @ payoffs[1][:2, :2]",
            "utility_vectors.*should be",
        ),
        ("xs.T @ ys / len(xs)", "xs[:, :2].T @ ys[:, :2] / len(xs)", "average_joint.*should be"),
        ("xs.T @ ys / len(xs)", "xs.T @ ys / 4", "any number of rounds"),
        ("xs.T @ ys / len(xs)", "(xs.T @ ys / len(xs)).tolist()", "is a list"),
    ],
    5: [
        ("gamma * sign", "-gamma * sign", "first arm won"),
        ("gamma * sign", "gamma", "first arm lost"),
        ("scores[second] -=", "scores[second] +=", "must fall"),
        ("chances[second]", "chances[first]", "second arm's chance"),
        ("(2 * len(scores))", "2", "number of arms"),
        (".astype(int)", ".astype(int).T", "transposed"),
        ("(np.unique(symbols)[:, None] == symbols).astype(int)", "[[1, 0], [1]]", "of shape"),
        ("np.unique(symbols)", "np.array([-1, 0, 1])", "each distinct symbol"),
        ("for k in using", "for k in range(game.n_actions)", "just the signals of `using`"),
        ("for k in using", "for k in using[:1]", "Stack every action"),
        (
            "    signals = np.vstack(",
            "    if len(using) > 1:\n"
            "        return any(observable(game, i, j, [k]) for k in using)\n"
            "    signals = np.vstack(",
            "Neither duel is enough alone",
        ),
        ("game.loss[i] - game.loss[j]", "game.loss[i]", "should be True"),
        (" == np.linalg.matrix_rank(signals)", "", "not True or False"),
        ("(2 * len(scores))", "8", "any number of arms"),
        ("highest_easy_cost = 0.5", "highest_easy_cost = 0.75", "is hard"),
        ("highest_easy_cost = 0.5", "highest_easy_cost = 0.25", "stays easy"),
    ],
    6: [
        (
            "np.add.at(points, (first, second), score)",
            "points[first, second] += score",
            "repeated pair",
        ),
        ("np.add.at(points, (second, first), 1 - score)", "", "rest of the point"),
        ("    return points\n", "    return points.T\n", "transposed"),
        ("rating[:, None] - rating", "rating - rating[:, None]", "sign is reversed"),
        ("(points + points.T) * sig", "points * sig", "all of a pair's meetings"),
        ("points > points.T", "points >= points.T", "is no win"),
        ("points > points.T", "points < points.T", "the defeats"),
        ("points[:, champion] / met", "points[champion] / met", "took from the champion"),
        ("hope[meetings == 0] = np.inf", "", "never met"),
        ("hope[champion] = 0.5", "hope[champion] = 0", "No model is a threat"),
        ("(2 * met)", "met", "against the formula"),
        ("hope.argmax()", "hope.max()", "a model's id"),
    ],
    7: [
        ("applicants].argmax()", "applicants].argmin()", "higher priority"),
        ("np.full(len(asks), -1)", "np.full(len(asks), -1.0)", "cannot index"),
        ("]) & (", "]) | (", "both of a pair"),
        ("matching >= 0", "matching >= -1", "does not mean the last"),
        ("np.full(len(priorities), -np.inf)", "np.zeros(len(priorities))", "either sign"),
        ("free.append(loser)", "", "applies to the next best"),
        ("np.argsort(own)", "np.argsort(-own)", "displaces"),
        ("[[1, 2], [2, 1]]", "[[1, 2], [1, 2]]", r"block: \[\[1, 1\]\]"),
        ("[[1, 2], [2, 1]]", "[[1, 1], [2, 1]]", "equally"),
    ],
}

OTHER_RIGHT_ANSWERS = [
    (1, "np.exp(utility[ranking] / tau)", "np.exp((utility[ranking] - utility.max()) / tau)"),
    (2, "size=k, p=mixture)", "size=k, p=mixture).tolist()"),
    (
        2,
        "rng.choice(len(strategy), size=k, p=mixture)",
        "[rng.choice(len(strategy), p=None if rng.random() < gamma else strategy) "
        "for _ in range(k)]",
    ),
    (3, "[chance, 1 - chance]", "np.eye(2)[int(self.lead < 0)]"),
    (4, "[[1 / 2, 1 / 4], [1 / 4, 0]]", "[[1 / 3, 1 / 3], [1 / 3, 0]]"),
    (4, "[[1 / 2, 1 / 4], [1 / 4, 0]]", "[[0.3333, 0.3333], [0.3334, 0]]"),
    (4, "[[1 / 2, 1 / 4], [1 / 4, 0]]", "[[0.333, 0.333], [0.333, 0]]"),
    (5, "np.unique(symbols)", "np.unique(symbols)[::-1]"),
    (5, "scores.copy()", "scores"),
]


@pytest.fixture
def attempt(cells):
    def run(lab, right, edited):
        code = "\n".join(cells(lab, "setup", "exercise", "check"))
        assert right in code
        with matplotlib.rc_context():
            exec(code.replace(right, edited), {})

    return run


@pytest.mark.filterwarnings("ignore:invalid value", "ignore:divide by zero", "ignore:overflow")
@pytest.mark.parametrize(
    ("lab", "right", "wrong", "advice"),
    [(lab, *case) for lab, cases in MISTAKES.items() for case in cases],
)
def test_a_mistake_earns_its_advice(attempt, lab, right, wrong, advice):
    with pytest.raises(NotYet, match=advice):
        attempt(lab, right, wrong)


@pytest.mark.parametrize(("lab", "right", "other"), OTHER_RIGHT_ANSWERS)
def test_another_right_answer_passes(attempt, capsys, lab, right, other):
    attempt(lab, right, other)
    assert capsys.readouterr().out.count("Correct.") >= 4


@pytest.mark.parametrize("lab", handout.notebooks())
def test_the_solutions_pass_on_other_seeds(cells, capsys, lab):
    with matplotlib.rc_context():
        exec("\n".join(cells(lab, "setup", "exercise")), names := {})
    exercises = handout.exercises(lab)
    for (check, answer), seed in itertools.product(exercises, range(1, 4)):
        getattr(names["check"], check)(names[answer], seed=seed)
    assert capsys.readouterr().out == "Correct.\n" * 3 * len(cells(lab, "exercise"))


@pytest.mark.parametrize("lab", handout.notebooks())
def test_checks_reject_the_blanks_without_a_traceback(cells, lab):
    with matplotlib.rc_context():
        exec("\n".join(cells(lab, "setup", "exercise", solutions=False)), names := {})
    for check in cells(lab, "check"):
        with pytest.raises(NotYet) as refusal:
            exec(check, names)
        (line,) = refusal.value._render_traceback_()
        assert line.startswith("Not yet. Part of this exercise is blank")


def test_a_crash_in_the_students_code_keeps_its_traceback(attempt):
    with pytest.raises(NameError, match="utilty"):
        attempt(1, "utility[ranking]", "utilty[ranking]")
