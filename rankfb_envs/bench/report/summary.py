"""A benchmark's figures. Each is computed from all the runs that it needs, or not at all."""

import contextlib
import itertools
import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rankfb_envs.bench.report import statistics
from rankfb_envs.bench.report.tuning import Sensitivity, sensitivity
from rankfb_envs.bench.results import GAME_MEASURES, ROUNDING, Results, Run
from rankfb_envs.intervals import Estimate, mean_and_margin, mean_estimate


@dataclass(eq=False)
class Cell:
    """One agent on one task. The figures are None unless every seed finished.

    Attributes:
        runs: The runs so far.
        failed: How many of them failed. Declining only some seeds counts as failing them.
        missing: The runs yet to be played.
        declined: Why the agent does not apply, if it does not.
        regret: The mean regret at the horizon, with Student's interval.
        score: The interquartile mean of the scores, with a bootstrap interval.
        exponent: The fitted growth exponent of the mean regret.
        seconds_per_round: The median over the runs.
        curve: The mean regret after each of the runs' `rounds`.
        margin: The half-width of that curve's band.
        regrets: Each seed's regret.
        scores: Each seed's score.
        rounding: The difference between two regrets that rounding alone could make.
        measures: In a game, the mean of each of `GAME_MEASURES` that all the runs have.
    """

    runs: list[Run] = field(repr=False)
    failed: int = 0
    missing: int = 0
    declined: str | None = None
    regret: Estimate | None = None
    score: Estimate | None = None
    exponent: float | None = None
    seconds_per_round: float | None = None
    curve: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    margin: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    regrets: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    scores: np.ndarray | None = field(default=None, repr=False)
    rounding: float = 0.0
    measures: dict[str, Estimate] = field(default_factory=dict)


@dataclass(frozen=True)
class SuiteScore:
    """One agent on the whole suite.

    Attributes:
        agent: Its label.
        score: The interquartile mean of its scores over all tasks and seeds.
        weakest: The task on which it scored least, which that mean may have left out.
        seconds_per_round: The median over the tasks.
        note: Why it has no score, if it has none.
        scores: Its runs' scores, by scored task and seed.
    """

    agent: str
    score: Estimate | None = None
    weakest: str = ""
    seconds_per_round: float | None = None
    note: str = ""
    scores: np.ndarray | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, eq=False)
class Summary:
    """All that the report shows.

    Attributes:
        standings: Each agent, best first.
        cells: The figures by (task, agent).
        improvement: By (agent, other), the chance of lower regret on the tasks that both play.
        worst_cases: By (tasks that differ only in `instance`, agent), the largest mean regret.
        unscored: The tasks with no scores, as uniform play lacks a positive regret on some seed.
        sweeps: By tuned agent, its grid and choices.
    """

    standings: list[SuiteScore]
    cells: dict[tuple[str, str], Cell]
    improvement: dict[tuple[str, str], Estimate]
    worst_cases: dict[tuple[tuple[str, ...], str], float]
    unscored: list[str]
    sweeps: dict[str, Sensitivity]

    @property
    def agents(self) -> list[str]:
        """The agents' labels, best first."""
        return [standing.agent for standing in self.standings]


def measure_of(task: dict[str, Any]) -> str:
    """Which regret a task's runs hold: "regret" or "dynamic_regret"."""
    return str(task.get("measure", "regret"))


@np.errstate(all="ignore")
def summarise(results: Results) -> Summary:
    """Compute the report's figures. The same results always give the same intervals."""
    runs = defaultdict(list)
    for run in results.runs:
        runs[run.task, run.agent].append(run)
    tasks, baseline = results.tasks, results.manifest["baseline"]
    cells: dict[tuple[str, str], Cell] = {}
    for task in results.manifest["suite"]["tasks"]:
        own = {agent: runs[task["name"], agent] for agent in results.agents}
        rounding = _rounding(task["options"], list(itertools.chain(*own.values())))
        cells |= {(task["name"], a): _cell(own[a], results.seeds, rounding) for a in own}
    for (task, _), cell in cells.items():
        _score(cell, cells[task, baseline])
    rows = {agent: {task: cells[task, agent] for task in tasks} for agent in results.agents}
    for agent in results.manifest["agents"]:
        if agent["reference"] and all(
            c.declined is not None for c in rows[agent["label"]].values()
        ):
            del rows[agent["label"]]
    standings = [_standing(agent, row, rows.get(baseline, {})) for agent, row in rows.items()]
    standings.sort(key=lambda standing: -standing.score.value if standing.score else np.inf)
    unscored = [t for t in tasks if cells[t, baseline].regret and not cells[t, baseline].score]
    sweeps = {
        agent["label"]: sensitivity(agent["tuning"], tasks)
        for agent in results.manifest["agents"]
        if agent.get("tuning") and agent["tuning"]["points"]
    }
    improvement, worst = _improvements(rows, results.seeds), _worst_cases(results, cells)
    return Summary(standings, cells, improvement, worst, unscored, sweeps)


def _rounding(options: dict[str, Any], runs: list[Run]) -> float:
    """The most regret a round that rounding could make on a task, in its units.

    A run records the `scale` of its utilities. In a folder that lacks it, the regrets, the
    variation and a game's stated payoffs show the units.
    """
    runs = [run for run in runs if run.status == "ok"]
    seen = max((float(np.abs(run.curve / run.rounds).max()) for run in runs), default=0.0)
    scales = [r.info.get("scale", r.info.get("variation", 0) / r.rounds[-1]) for r in runs]
    if isinstance(options.get("game"), list) and not any("scale" in run.info for run in runs):
        with contextlib.suppress(TypeError, ValueError):  # a list that is no array of numbers
            scales.append(np.ptp(options["game"]))
    most = ROUNDING * max(1.0, seen, *scales)
    return most if seen <= most else min(most, 1e-7 * seen)  # tiny utilities are not rescaled


def _cell(runs: list[Run], seeds: int, rounding: float) -> Cell:
    if runs and all(run.status == "declined" for run in runs):
        return Cell(runs, missing=seeds - len(runs), declined=runs[0].message)
    cell = Cell(runs, sum(run.status != "ok" for run in runs), seeds - len(runs))
    if cell.failed or cell.missing:
        return cell
    rounds, curves = runs[0].rounds, np.array([run.curve for run in runs])
    curves[np.abs(curves) <= rounding * rounds] = 0
    cell.regrets, cell.rounding = curves[:, -1], rounding * rounds[-1]
    cell.curve, cell.margin = mean_and_margin(curves)
    cell.regret = mean_estimate(cell.regrets)
    cell.exponent = statistics.growth_exponent(rounds, cell.curve)
    cell.seconds_per_round = float(np.median([run.seconds / run.rounds[-1] for run in runs]))
    for key in GAME_MEASURES:
        if all(key in run.info for run in runs):
            values = np.array([run.info[key] for run in runs])
            noise = rounding if key.endswith("_gap") else 0
            cell.measures[key] = mean_estimate(np.where(np.abs(values) > noise, values, 0))
    return cell


def _score(cell: Cell, uniform: Cell) -> None:
    if cell.regret and uniform.regret:
        cell.scores = statistics.scores(cell.regrets, uniform.regrets)
    if cell.scores is not None:
        cell.score = statistics.stratified_iqm(cell.scores[None])


def _standing(agent: str, row: dict[str, Cell], uniform: dict[str, Cell]) -> SuiteScore:
    cells = list(row.values())
    runs = sum(len(cell.runs) + cell.missing for cell in cells if cell.declined is None)
    failed, missing = sum(c.failed for c in cells), sum(c.missing for c in cells)
    applies = sum(cell.declined is None for cell in cells)
    notes = {
        f"{failed:,} of {runs:,} runs failed": failed,
        f"{missing:,} runs not yet played" if missing != 1 else "1 run not yet played": missing,
        f"applies to {applies} of {len(cells)} tasks": applies < len(cells),
    }
    if any(notes.values()):
        return SuiteScore(agent, note="; ".join(note for note, holds in notes.items() if holds))
    if not uniform or not all(cell.regret for cell in uniform.values()):
        return SuiteScore(agent, note="uniform play has not finished")
    scored = {task: cell.score.value for task, cell in row.items() if cell.score}
    if not scored:
        return SuiteScore(agent, note="uniform play lacks a positive regret on every task")
    table = np.array([row[task].scores for task in scored])
    pace = float(np.median(np.array([cell.seconds_per_round for cell in cells])))
    weakest = min(scored, key=scored.__getitem__)
    return SuiteScore(agent, statistics.stratified_iqm(table), weakest, pace, scores=table)


def _improvements(rows: dict[str, dict[str, Cell]], seeds: int) -> dict[tuple[str, str], Estimate]:
    """For each pair of agents that have both finished all the tasks that they share."""
    agents, table = list(rows), [list(row.values()) for row in rows.values()]
    applies = np.array([[cell.declined is None for cell in row] for row in table])
    finished = np.array([[cell.regret is not None for cell in row] for row in table])
    pairs = [
        (one, other)
        for one, other in itertools.combinations(range(len(agents)), 2)
        if (both := applies[one] & applies[other]).any()
        and (finished[one] & finished[other])[both].all()
    ]
    if not pairs:
        return {}
    regrets = np.array([[c.regrets if c.regret else np.zeros(seeds) for c in row] for row in table])
    rounding = np.array([[[cell.rounding] for cell in row] for row in table])
    won = np.array([statistics.wins(regrets[a], regrets[b], rounding[a]) for a, b in pairs])
    shared = np.array([applies[a] & applies[b] for a, b in pairs])
    chances = {}
    for (one, other), chance in zip(pairs, statistics.improvements(won, shared), strict=True):
        _, low, high = (None if figure is None else 1 - figure for figure in chance)
        chances[agents[one], agents[other]] = chance
        chances[agents[other], agents[one]] = Estimate(1 - chance.value, high, low)
    return chances


def _worst_cases(
    results: Results, cells: dict[tuple[str, str], Cell]
) -> dict[tuple[tuple[str, ...], str], float]:
    """What the lower bounds are about: the worst instance's mean regret."""
    groups = defaultdict(list)
    for task in results.manifest["suite"]["tasks"]:
        if "instance" in task["options"]:
            rest = json.dumps(task["options"] | {"instance": None}, sort_keys=True)
            groups[task["env"], measure_of(task), rest].append(task["name"])
    worst = {}
    for group, agent in itertools.product(groups.values(), results.agents):
        members = [cells[task, agent] for task in group]
        if len(group) > 1 and all(cell.regret for cell in members):
            worst[tuple(group), agent] = max(map(_bounded_regret, members))
    return worst


def _bounded_regret(cell: Cell) -> float:
    """The mean regret at the horizon or, for Theorem 4.4, its largest at the three phase ends."""
    if "phase_regret" in cell.runs[0].info:
        return statistics.largest_at_phase_ends(cell.runs[0].rounds, [cell.curve])
    return float(cell.curve[-1])
