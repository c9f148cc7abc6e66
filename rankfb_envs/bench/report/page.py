"""The report's page: one HTML file that loads nothing and has no script."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from rankfb_envs.bench.fields import spelled
from rankfb_envs.bench.report.contents import Contents
from rankfb_envs.bench.report.drawing import swatch
from rankfb_envs.bench.report.export import CSV_FILES
from rankfb_envs.bench.report.markup import ABSENT, Content, table, tag
from rankfb_envs.bench.report.summary import Summary, measure_of
from rankfb_envs.bench.report.tables import Item, Ranged, Withheld
from rankfb_envs.bench.results import Results, Run

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MOST_FAILURES = 50
_LONGEST_UNBROKEN = 14  # characters in a cell


class Page:
    """The report's sections, each a method that yields its elements."""

    def __init__(self, results: Results, summary: Summary, contents: Contents) -> None:
        self.results, self.summary, self.contents = results, summary, contents
        self.suite = results.manifest["suite"]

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
        sections += [self.worst_cases, self.sweeps, self.tasks, self.provenance]
        body = [element for section in sections for element in section()]
        return tag("html", head, tag("body", tag("main", tag("h1", title), *body)), lang="en")

    def overview(self) -> Iterator[Element]:
        results = self.results
        sizes = f"Tasks: {len(results.tasks):,}. Seeds on each: {results.seeds:,}."
        key = (
            "Intervals and bands are 95%. A name is bold if the agent was entered, not a reference."
        )
        yield tag("p", self.suite["description"], f" {sizes} {key}")
        yield _links({name: name for name in CSV_FILES})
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
            "is uniform play, and 1 is no regret. The interquartile mean (IQM) is the mean of the "
            "middle half of an agent's scores, over all tasks and seeds. Intervals come from "
            "resampling seeds within each task."
        )
        yield self.table("scores", self.name)
        if self.summary.unscored:
            reason = "Not scored, as uniform play lacks a positive regret on some seed: "
            yield _note(f"{reason}{'; '.join(self.summary.unscored)}.")
        profile = (
            "The performance profile shows the runs that the IQM leaves out too. A curve that is "
            "never below another's is better at every threshold."
        )
        yield tag("section", self.figure("scores"), self.figure("profile", profile), class_="pair")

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
            what = _long(stack if runs[0].detail else message)
            rows.append([self.name(agent), cause, f"{len(runs):,}", what, _long(where + more)])
        yield tag("h2", "Failures", id="failures")
        yield table(["Agent", "Cause", "Runs", "What happened", "Where"], rows, "prose")
        if len(groups) > _MOST_FAILURES:
            yield _note(f"runs.csv has these and {len(groups) - _MOST_FAILURES:,} more messages.")

    def improvement(self) -> Iterator[Element]:
        yield tag("h2", "Probability of improvement")
        yield _note(
            "The chance that the row's agent has lower regret than the column's, over the tasks "
            "that both play. A tie counts half. The comparison is paired: a run meets only the "
            "other agent's run on the same instance, whereas rliable compares it with all of them. "
            "A cell is shaded blue if its whole interval is above 0.5, and orange if it is below."
        )
        yield _note(
            "This can disagree with the IQM, because it counts wins and ignores their size. An "
            "agent that wins narrowly on most instances and loses badly on the rest leads here, "
            "and may have the lower IQM."
        )
        yield self.table("improvement", self.name)

    def worst_cases(self) -> Iterator[Element]:
        if self.summary.worst_cases:
            yield tag("h2", "Worst case over instances")
            yield _note(
                "The lower bounds are on the larger mean regret of the two instances. For "
                "HardAvgBandit it is the largest mean regret over both instances and the three "
                "phase ends."
            )
            yield self.table("worst-cases", self.name)

    def sweeps(self) -> Iterator[Element]:
        for agent, sweep in self.summary.sweeps.items():
            stem = self.contents.stems[agent]
            scope = "for each task" if sweep.per_task else "once for the suite"
            yield tag("h2", "Tuning of ", tag("bdi", agent))
            yield _note(
                f"The options were chosen {scope}, on seeds that no other section uses "
                f"({sweep.seeds:,} a task). The scores here come from the mean regret on those "
                "seeds, so they flatter the choice. The wider the gap from the grid's worst to its "
                "best, the more the agent depends on tuning. A candidate that failed a run has no "
                "score."
            )
            grid = self.figure(f"grid-{stem}", "Chosen options are in colour.")
            yield tag("section", grid, self.table(f"grid-{stem}"), class_="pair")
            yield self.table(f"choices-{stem}")

    def tasks(self) -> Iterator[Element]:
        yield tag("h2", "Tasks")
        yield _note(
            "Curves are mean regret, with Student's band. Uniform play, and any agent far above "
            "the rest, may run off the top of a chart: the legend then gives its last value. "
            "Growth is the exponent b in regret ∝ rounds^b, fitted from a tenth of the horizon on: "
            "1 is linear. Time includes the environment's step."
        )
        if any(cell.measures for cell in self.summary.cells.values()):
            yield _note(
                "In self-play, regret is the largest among the players. A gap is the most that any "
                "player would gain a round by deviating: to one fixed action (CCE), by swapping "
                "actions (CE), or from late play (Nash). A blocking pair is a player and a partner "
                "who prefer each other to their matches. Each is 0 at its kind of equilibrium."
            )
        yield from map(self.task, self.suite["tasks"])

    def task(self, task: dict[str, Any]) -> Element:
        stem, remark = self.contents.stems[task["name"]], ""
        if measure_of(task) == "dynamic_regret":
            remark = "Dynamic regret is against each round's best action, not the best fixed one."
        names = [f"{kind}-{stem}" for kind in ("regret", "equilibrium")]
        tables = [self.table(name, self.name) for name in names if name in self.contents.tables]
        return tag(
            "section",
            tag("h3", task["name"]),
            _note(" · ".join([task["env"], *spelled(task["options"])])),
            self.figure(f"regret-{stem}", remark),
            tag("div", *tables),
            class_="pair task",
        )

    def provenance(self) -> Iterator[Element]:
        manifest = self.results.manifest
        rows: list[list[Content]] = [
            [
                tag("bdi", agent["label"]),
                _long(agent["spec"]),
                _long(" ".join(spelled(agent["options"])) or ABSENT),
                agent["fingerprint"][:12],
            ]
            for agent in manifest["agents"]
        ]
        yield tag("h2", "What was run")
        yield table(["Agent", "Source", "Options", "Fingerprint"], rows, "prose")
        libraries = ", ".join(
            f"{name} {version}" for name, version in manifest["libraries"].items()
        )
        rules = f"Seed {self.suite['seed']}; time limit {self.suite['time_limit']:g} s a run"
        yield _note(f"Begun {manifest['created']}. {rules}. {libraries}.")

    def figure(self, name: str, remark: str = "") -> Element:
        links = _links({kind.upper(): f"figures/{name}.{kind}" for kind in ("pdf", "svg")})
        return tag("figure", self.contents.svgs[name], _note(remark) if remark else "", links)

    def table(self, name: str, heading: Callable[[str], Element] | None = None) -> Element:
        """The table of that name, with its rows' names made into headings by `heading`."""
        blocks = []
        for head, rows in self.contents.tables[name].blocks():
            lines = [
                [heading(own) if heading else tag("bdi", own), *(_cell(item, head) for item in row)]
                for own, row in rows
            ]
            blocks.append(table(head, lines))
        return tag("div", *blocks, _links({"LaTeX": f"tables/{name}.tex"}))

    def name(self, agent: str) -> Element:
        kind = "reference" if agent in self.contents.references else "entered"
        return tag("span", swatch(self.contents.styles[agent]), tag("bdi", agent), class_=kind)


def _cell(item: Item, head: list[str]) -> Element:
    if isinstance(item, Withheld):
        kind = "failed" if item.failed else "withheld"
        return tag("td", item.reason, colspan=len(head) - 1, class_=f"long {kind}")
    if isinstance(item, Ranged):
        interval = tag("small", f"{item.low} to {item.high}")
        return tag("td", item.value, " ", interval, class_=item.verdict)
    return _long(item) if len(item) > _LONGEST_UNBROKEN else tag("td", item)


def _long(content: Content) -> Element:
    """A cell whose text may wrap."""
    return tag("td", content, class_="long")


def _links(targets: dict[str, str]) -> Element:
    return tag("p", *(tag("a", text, href=path) for text, path in targets.items()), class_="links")


def _note(text: str) -> Element:
    return tag("p", text, class_="note")
