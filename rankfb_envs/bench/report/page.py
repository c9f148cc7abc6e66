"""The report: one HTML file that loads nothing and has no script."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from rankfb_envs.bench.fields import spelled
from rankfb_envs.bench.report import charts
from rankfb_envs.bench.report.markup import ABSENT, Content, duration, estimate, number, table, tag
from rankfb_envs.bench.report.summary import Cell, Summary
from rankfb_envs.bench.results import Results, Run

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MOST_FAILURES = 50


class Page:
    """The report's sections, each a method that yields its elements."""

    def __init__(self, results: Results, summary: Summary) -> None:
        self.results, self.summary, self.suite = results, summary, results.manifest["suite"]
        self.agents = [standing.agent for standing in summary.standings]
        baseline = results.manifest["baseline"]
        others = [label for label in results.agents if label != baseline and label in self.agents]
        self.styles = {label: charts.style(index) for index, label in enumerate(others)}
        self.styles[baseline] = charts.style(None)
        self.references = {a["label"] for a in results.manifest["agents"] if a["reference"]}

    def html(self) -> Element:
        title = f"RankFB benchmark: {self.suite['name']}, version {self.suite['version']}"
        head = tag(
            "head",
            tag("meta", charset="utf-8"),
            tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
            tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
            tag("title", title),
            tag("style", Path(__file__).with_name("report.css").read_text(encoding="utf-8")),
        )
        sections = [self.overview, self.standings, self.failures, self.improvement]
        sections += [self.worst_cases, self.tasks, self.provenance]
        body = [element for section in sections for element in section()]
        return tag("html", head, tag("body", tag("main", tag("h1", title), *body)), lang="en")

    def overview(self) -> Iterator[Element]:
        results = self.results
        sizes = f"Tasks: {len(results.tasks):,}. Seeds on each: {results.seeds:,}."
        yield tag("p", self.suite["description"], f" {sizes} Intervals and bands are 95%.")
        if results.missing:
            text = f"Unfinished. Runs not yet played: {results.missing:,}. Continue with --resume."
            yield tag("p", text, class_="alert")
        if failed := sum(cell.failed for cell in self.summary.cells.values()):
            text = f"Failed runs: {failed:,}. Every figure that needs one of them is withheld. "
            yield tag("p", text, tag("a", "See the causes.", href="#failures"), class_="alert")

    def standings(self) -> Iterator[Element]:
        yield tag("h2", "Scores")
        yield _note(
            "A run scores 1 \N{MINUS SIGN} regret / uniform play's regret on the same instance: 0 "
            "is uniform play, and 1 matches the best fixed action. The interquartile mean (IQM) is "
            "over all tasks and seeds. Intervals come from resampling seeds within each task."
        )
        figures = [standing.score or () for standing in self.summary.standings]
        ends = np.nan_to_num([0, 1, *(end or 0 for figure in figures for end in figure)])
        axis = charts.Axis(max(ends.min(), -3), min(ends.max(), 3), 6, 214)
        rows: list[list[Content]] = []
        for own in self.summary.standings:
            if own.score is None:
                failed = any(self.summary.cells[t, own.agent].failed for t in self.results.tasks)
                rows.append([self.name(own.agent), _withheld(f"No score: {own.note}", failed)])
                continue
            bar = charts.interval_bar(own.score, axis, self.styles[own.agent])
            least = self.summary.cells[own.weakest, own.agent].score
            weakest = tag(
                "span", tag("small", own.weakest), " ", number(least.value if least else None, 3)
            )
            pace = duration(own.seconds_per_round)
            rows.append([self.name(own.agent), estimate(own.score, 3), bar, weakest, pace])
        yield table(
            ["Agent", "IQM score", "Lines at 0 and 1", "Weakest task", "Time a round"], rows
        )
        if self.summary.unscored:
            reason = "Not scored, as uniform play lacks a positive regret on some seed: "
            yield _note(f"{reason}{'; '.join(self.summary.unscored)}.")

    def failures(self) -> Iterator[Element]:
        groups: dict[tuple[str, str, str], list[Run]] = defaultdict(list)
        for cell in self.summary.cells.values():
            for run in cell.runs if cell.failed else ():
                if run.status != "ok":
                    groups[run.agent, run.cause or run.status, run.message].append(run)
        if not groups:
            return
        rows: list[list[Content]] = []
        for (agent, cause, message), runs in list(groups.items())[:_MOST_FAILURES]:
            where = "; ".join(f"{run.task}, seed {run.seed}" for run in runs[:3])
            more = f"; and {len(runs) - 3:,} more" if len(runs) > 3 else ""
            stack = tag("details", tag("summary", message), tag("pre", runs[0].detail))
            what = stack if runs[0].detail else message
            rows.append([self.name(agent), cause, f"{len(runs):,}", what, where + more])
        yield tag("h2", "Failures", id="failures")
        yield table(["Agent", "Cause", "Runs", "What happened", "Where"], rows, "prose")
        if len(groups) > _MOST_FAILURES:
            yield _note(f"runs.csv has these and {len(groups) - _MOST_FAILURES:,} more messages.")

    def improvement(self) -> Iterator[Element]:
        def cell(agent: str, other: str) -> Content:
            chance = self.summary.improvement.get((agent, other))
            if chance is None or chance.low is None or chance.high is None:
                return "" if agent == other else estimate(chance, 2)
            verdict = "better" if chance.low > 0.5 else "worse" if chance.high < 0.5 else ""
            return tag("td", estimate(chance, 2), class_=verdict)

        yield tag("h2", "Probability of improvement")
        yield _note(
            "The chance that the row's agent has lower regret than the column's on the same "
            "instance, over the tasks that both play. A tie counts half. A cell is shaded if its "
            "interval excludes 0.5."
        )
        rows = [[self.name(a), *(cell(a, other) for other in self.agents)] for a in self.agents]
        yield table(["", *self.agents], rows, "matrix")

    def worst_cases(self) -> Iterator[Element]:
        worst = self.summary.worst_cases
        if groups := list(dict.fromkeys(group for group, _ in worst)):
            yield tag("h2", "Worst case over instances")
            yield _note(
                "The lower bounds are on the larger mean regret of the two instances. For "
                "HardAvgBandit it is the largest mean regret over both instances and the three "
                "phase ends."
            )
            rows: list[list[Content]] = [
                [self.name(agent), *(number(worst.get((group, agent))) for group in groups)]
                for agent in self.agents
            ]
            yield table(["Agent", *("\n".join(group) for group in groups)], rows, "lines")

    def tasks(self) -> Iterator[Element]:
        yield tag("h2", "Tasks")
        yield _note(
            "Curves are mean regret, with Student's band. Growth is the exponent b in regret ∝ "
            "rounds^b, fitted from a tenth of the horizon on: 1 is linear. Time includes the "
            "environment's step. Uniform play may run off the top of a chart. In self-play, "
            "regret is the largest among the players."
        )
        yield from map(self.task, self.suite["tasks"])

    def task(self, task: dict[str, Any]) -> Element:
        cells = {agent: self.summary.cells[task["name"], agent] for agent in self.agents}
        complete = {agent: cell for agent, cell in cells.items() if cell.regret}
        rows = [
            [self.name(agent), *_figures(cell)]
            for agent, cell in cells.items()
            if cell.declined is None or agent not in self.references
        ]
        return tag(
            "section",
            tag("h3", task["name"]),
            _note(" · ".join([task["env"], *spelled(task["options"])])),
            *([charts.regret_chart(task["name"], complete, self.styles)] if complete else []),
            table(["Agent", "Mean regret", "IQM score", "Growth", "Time a round"], rows, "matrix"),
            class_="task",
        )

    def provenance(self) -> Iterator[Element]:
        manifest = self.results.manifest
        rows = [
            [
                a["label"],
                a["spec"],
                " ".join(spelled(a["options"])) or ABSENT,
                a["fingerprint"][:12],
            ]
            for a in manifest["agents"]
        ]
        yield tag("h2", "What was run")
        yield table(["Agent", "Source", "Options", "Fingerprint"], rows, "prose")
        libraries = ", ".join(
            f"{name} {version}" for name, version in manifest["libraries"].items()
        )
        rules = f"Seed {self.suite['seed']}; time limit {self.suite['time_limit']:g} s a run"
        yield _note(f"Begun {manifest['created']}. {rules}. {libraries}.")

    def name(self, agent: str) -> Element:
        kind = "reference" if agent in self.references else "entered"
        return tag("span", charts.swatch(self.styles[agent]), tag("bdi", agent), class_=kind)


def _figures(cell: Cell) -> list[Content]:
    if cell.declined is not None:
        return [_withheld(f"Does not apply: {cell.declined}", failed=False)]
    if cell.regret is None:
        seeds = len(cell.runs) + cell.missing
        counts = {"failed": cell.failed, "not yet played": cell.missing}
        words = [f"{count} of {seeds} runs {what}" for what, count in counts.items() if count]
        return [_withheld("; ".join(words), cell.failed > 0)]
    pace = duration(cell.seconds_per_round)
    return [estimate(cell.regret), estimate(cell.score, 3), number(cell.exponent, 2), pace]


def _withheld(reason: str, failed: bool) -> Element:
    return tag("td", reason, colspan=4, class_="failed" if failed else "withheld")


def _note(text: str) -> Element:
    return tag("p", text, class_="note")
