"""Everything that a report shows, under the names of its files."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable

from rankfb_envs.bench.report import figures, tables
from rankfb_envs.bench.report.summary import Summary, measure_of
from rankfb_envs.bench.results import Results


class Contents:
    """A report's figures and tables, by name. A task's or an agent's end in its `stems` entry."""

    def __init__(self, results: Results, summary: Summary) -> None:
        self.styles = styles = figures.agent_styles(results, summary.agents)
        self.references = {a["label"] for a in results.manifest["agents"] if a["reference"]}
        self.stems = file_stems([*results.tasks, *summary.sweeps])
        self.figures = {
            "scores": figures.scores(summary.standings, styles),
            "profile": figures.performance_profile(summary.standings, styles),
        }
        self.tables = {"scores": tables.scores(summary), "improvement": tables.improvement(summary)}
        if summary.worst_cases:
            self.tables["worst-cases"] = tables.worst_cases(summary)
        for agent, sweep in summary.sweeps.items():
            self.figures[f"grid-{self.stems[agent]}"] = figures.sensitivity(agent, sweep)
            self.tables[f"grid-{self.stems[agent]}"] = tables.grid(sweep)
            self.tables[f"choices-{self.stems[agent]}"] = tables.choices(sweep)
        for task in results.manifest["suite"]["tasks"]:
            name, stem = task["name"], self.stems[task["name"]]
            cells = {
                agent: summary.cells[name, agent]
                for agent in summary.agents
                if summary.cells[name, agent].declined is None or agent not in self.references
            }
            measure = measure_of(task).replace("_", " ")
            self.figures[f"regret-{stem}"] = figures.regret(name, measure, cells, styles)
            self.tables[f"regret-{stem}"] = tables.regret(cells, measure)
            if any(cell.measures for cell in cells.values()):
                self.tables[f"equilibrium-{stem}"] = tables.equilibrium(cells)
        self.svgs = {name: drawing.svg(name) for name, drawing in self.figures.items()}


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """Each name's letters and digits, for a file or a link, with a checksum if they are shared."""
    stems = {name: "-".join(re.findall("[a-z0-9]+", name.lower()))[:80] for name in names}
    counts = Counter(stems.values())
    return {
        name: stem if stem and counts[stem] == 1 else f"{stem}_{zlib.crc32(name.encode()):08x}"
        for name, stem in stems.items()
    }
