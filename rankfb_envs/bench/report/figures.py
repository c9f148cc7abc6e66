"""The report's figures, and the ranges that they show."""

import statistics
from collections.abc import Mapping, Sequence

import numpy as np

from rankfb_envs.bench.report import charts
from rankfb_envs.bench.report.charts import Axis, Bar, Curve
from rankfb_envs.bench.report.drawing import Drawing
from rankfb_envs.bench.report.statistics import profile
from rankfb_envs.bench.report.summary import Cell, SuiteScore
from rankfb_envs.bench.report.tuning import Sensitivity
from rankfb_envs.bench.results import Results
from rankfb_envs.intervals import Estimate
from rankfb_envs.plotting import Style, style

BASELINE_STYLE = Style("#7d858f", (3, 2.5))
_OUTLYING = 6  # times the median agent's regret
_SCORES_SHOWN = (-1.0, 3.0)
_NO_SCORES = "No score to show."


def agent_styles(results: Results, agents: Sequence[str]) -> dict[str, Style]:
    """Styles in the order of entry, so that an agent keeps its own as the scores change."""
    baseline = results.manifest["baseline"]
    others = [agent for agent in results.agents if agent != baseline and agent in agents]
    return {agent: style(index) for index, agent in enumerate(others)} | {baseline: BASELINE_STYLE}


def scores(standings: Sequence[SuiteScore], styles: Mapping[str, Style]) -> Drawing:
    bars = [Bar(own.agent, styles[own.agent], own.score) for own in standings if own.score]
    return _score_chart("Each agent's IQM score", "IQM score", bars)


def sensitivity(agent: str, sweep: Sensitivity) -> Drawing:
    bars = [
        Bar(own.options, style(0) if own.chosen_for else BASELINE_STYLE, Estimate(own.score))
        for own in sweep.grid
        if own.score is not None
    ]
    return _score_chart(f"The scores of {agent}'s grid", "Mean score on the tuning seeds", bars)


def performance_profile(standings: Sequence[SuiteScore], styles: Mapping[str, Style]) -> Drawing:
    description = "The share of each agent's runs that score above a threshold"
    tables = {own.agent: own.scores for own in standings if own.scores is not None}
    if not tables:
        return charts.notice(description, _NO_SCORES)
    x = _score_axis("Score threshold", np.array(list(tables.values())))
    thresholds = np.linspace(x.low, x.high, 201)
    curves = [
        Curve(agent, styles[agent], thresholds, *profile(table, thresholds))
        for agent, table in tables.items()
    ]
    return charts.curve_chart(description, curves, x, Axis("Share of runs above it", 0, 1))


def regret(
    task: str, measure: str, cells: Mapping[str, Cell], styles: Mapping[str, Style]
) -> Drawing:
    description, curves = f"Mean {measure} against rounds on {task}", []
    for agent, cell in cells.items():
        if cell.regret:
            rounds, mean, margin = (
                np.append(0, values) for values in (cell.runs[0].rounds, cell.curve, cell.margin)
            )
            curves.append(Curve(agent, styles[agent], rounds, mean, mean - margin, mean + margin))
    if not curves:
        return charts.notice(description, "No agent has finished this task.")
    x = Axis("Round", 0, float(curves[0].x[-1]))
    return charts.curve_chart(description, curves, x, regret_axis(measure.capitalize(), curves))


def regret_axis(label: str, curves: Sequence[Curve]) -> Axis:
    """A range that holds every mean but those of uniform play and of agents far above the rest."""
    sizes = [float(np.abs(curve.y).max()) for curve in curves if curve.style != BASELINE_STYLE]
    sizes = [size for size in sizes if size]
    usual = [size for size in sizes if size <= _OUTLYING * statistics.median_low(sizes)]
    high = min(max(curve.high.max() for curve in curves), 1.5 * max(usual, default=np.inf))
    deepest = min(curve.y.min() for curve in curves)
    low = max(min(curve.low.min() for curve in curves), 1.5 * deepest - 0.1 * high)
    low, high = np.nan_to_num([low, high]).clip(-1e300, 1e300).tolist()
    return Axis(label, low, high if high - low > 1e-300 else low + 1)


def _score_chart(description: str, label: str, bars: list[Bar]) -> Drawing:
    if not bars:
        return charts.notice(description, _NO_SCORES)
    ends = np.array([end or 0 for bar in bars for end in bar.estimate])
    return charts.interval_chart(description, bars, _score_axis(label, ends))


def _score_axis(label: str, scores: np.ndarray) -> Axis:
    """From 0 to 1, or as much further as the scores need, within limits."""
    shown = np.nan_to_num(scores).clip(*_SCORES_SHOWN)
    return Axis(label, min(float(shown.min()), 0) - 0.02, max(float(shown.max()), 1) + 0.02)
