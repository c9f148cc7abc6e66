"""The report's tables as text, which the page and the LaTeX files both show."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rankfb_envs.bench.report.markup import ABSENT, duration, number
from rankfb_envs.bench.report.summary import Cell, Summary
from rankfb_envs.bench.report.tuning import Sensitivity
from rankfb_envs.bench.results import GAME_MEASURES
from rankfb_envs.intervals import Estimate

_MOST_COLUMNS = 7  # beside the names, on a printed page


class Ranged(NamedTuple):
    """A number with the ends of its interval. The verdict is "better", "worse" or empty."""

    value: str
    low: str
    high: str
    verdict: str = ""


class Withheld(NamedTuple):
    """Why the rest of a row has no figures."""

    reason: str
    failed: bool = False


Item = str | Ranged | Withheld


class Tabular(NamedTuple):
    """The columns' headings, and each row's items after its name."""

    head: list[str]
    rows: Sequence[tuple[str, Sequence[Item]]]

    def blocks(self) -> Iterator["Tabular"]:
        """The table in parts that are narrow enough to print, each with the rows' names."""
        corner, *head = self.head
        for start in range(0, len(head), _MOST_COLUMNS):
            part = slice(start, start + _MOST_COLUMNS)
            yield Tabular([corner, *head[part]], [(name, row[part]) for name, row in self.rows])


def scores(summary: Summary) -> Tabular:
    failed = {agent for (_, agent), cell in summary.cells.items() if cell.failed}
    rows: dict[str, list[Item]] = {}
    for own in summary.standings:
        if own.score and (least := summary.cells[own.weakest, own.agent].score):
            weakest = f"{own.weakest} ({number(least.value, 3)})"
            rows[own.agent] = [_item(own.score, 3), weakest, duration(own.seconds_per_round)]
        else:
            rows[own.agent] = [Withheld(f"No score: {own.note}", own.agent in failed)]
    return Tabular(["Agent", "IQM score", "Weakest task", "Time a round"], list(rows.items()))


def improvement(summary: Summary) -> Tabular:
    def item(agent: str, other: str) -> Item:
        chance = summary.improvement.get((agent, other))
        if chance is None or chance.low is None or chance.high is None:
            return "" if agent == other else _item(chance, 2)
        verdict = "better" if chance.low > 0.5 else "worse" if chance.high < 0.5 else ""
        return _item(chance, 2, verdict)

    agents = summary.agents
    return Tabular(["", *agents], [(a, [item(a, other) for other in agents]) for a in agents])


def worst_cases(summary: Summary) -> Tabular:
    worst = summary.worst_cases
    groups = list(dict.fromkeys(group for group, _ in worst))
    rows = [(a, [number(worst.get((group, a))) for group in groups]) for a in summary.agents]
    return Tabular(["Agent", *map("; ".join, groups)], rows)


def regret(cells: Mapping[str, Cell], measure: str) -> Tabular:
    head = ["Agent", f"Mean {measure}", "IQM score", "Growth", "Time a round"]
    return Tabular(head, [(agent, _regret_row(cell)) for agent, cell in cells.items()])


def equilibrium(cells: Mapping[str, Cell]) -> Tabular:
    known = [key for key in GAME_MEASURES if any(key in cell.measures for cell in cells.values())]
    rows = [
        (agent, [_item(cell.measures.get(key)) for key in known])
        for agent, cell in cells.items()
        if cell.measures
    ]
    return Tabular(["Agent", *(GAME_MEASURES[key] for key in known)], rows)


def grid(sweep: Sensitivity) -> Tabular:
    def chosen(tasks: int) -> str:
        return f"{tasks:,} of {len(sweep.choices):,} tasks" if tasks else ""

    rows = [(own.options, [number(own.score, 3), chosen(own.chosen_for)]) for own in sweep.grid]
    return Tabular(["Options", "Mean score", "Chosen for"], rows)


def choices(sweep: Sensitivity) -> Tabular:
    rows = [
        (own.task, [own.options, *(number(score, 3) for score in (own.score, own.worst, own.best))])
        for own in sweep.choices
    ]
    return Tabular(["Task", "Choice", "Its score", "Grid's worst", "Grid's best"], rows)


def _regret_row(cell: Cell) -> list[Item]:
    if cell.declined is not None:
        return [Withheld(f"Does not apply: {cell.declined}")]
    if cell.regret is None:
        seeds = len(cell.runs) + cell.missing
        counts = {"failed": cell.failed, "not yet played": cell.missing}
        words = [f"{count} of {seeds} runs {what}" for what, count in counts.items() if count]
        return [Withheld("; ".join(words), cell.failed > 0)]
    pace = duration(cell.seconds_per_round)
    return [_item(cell.regret), _item(cell.score, 3), number(cell.exponent, 2), pace]


def _item(estimate: Estimate | None, decimals: int | None = None, verdict: str = "") -> Item:
    if estimate is None:
        return ABSENT
    value, low, high = (number(figure, decimals) for figure in estimate)
    return value if estimate.low is None else Ranged(value, low, high, verdict)
