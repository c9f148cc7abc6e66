"""Figures, LaTeX tables, sweeps and measures, on made-up results."""

import csv
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from bench.helpers import SAMPLE
from rankfb_envs import InputError, bench
from rankfb_envs.bench.report import figures, latex
from rankfb_envs.bench.report.charts import Curve
from rankfb_envs.bench.report.contents import file_stems
from rankfb_envs.bench.report.drawing import WIDTH, Lettering, text_width
from rankfb_envs.plotting import draw_band, style

ROUNDS = np.arange(1, 11) * 100
LABELS = [
    r"\textbf{x} \\ \end{tabular}",
    "[1] 50% & $5 #1 a_b",
    '*^^41 ~<|>"--',
    "}{ !` τ=µ é 中😀",
    "</text><b>&amp; (",
    "W" * 200,
    "long name " * 19,
]


def made_up(folder, regrets, task=None, agent=None, info=None):
    """Results with one task, on which `regrets[label][seed]` grows evenly."""
    manifest = bench.read_results(SAMPLE).manifest
    suite, first = manifest["suite"], manifest["agents"][0]
    suite["tasks"] = [suite["tasks"][0] | {"name": "task"} | (task or {})]
    suite["seeds"] = len(regrets["uniform"])
    manifest["agents"] = [first | {"label": label} for label in regrets]
    manifest["agents"][0] |= agent or {}
    name = suite["tasks"][0]["name"]
    runs = [
        bench.Run(name, label, seed, 0, 0, "ok", ROUNDS, regret * ROUNDS / 1000, 1.0, True, own)
        for label, row in regrets.items()
        for seed, regret in enumerate(row)
        for own in [info(seed) if info else {}]
    ]
    return bench.Results(folder, manifest, runs)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    regrets = {label: [10.0 + 9 * index, 20.0] for index, label in enumerate(LABELS)}
    regrets |= {"bad": [1e12, 3e12], "uniform": [100.0, 100.0]}
    results = made_up(tmp_path_factory.mktemp("report"), regrets, {"name": LABELS[0]})
    return bench.write_report(results).parent


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"{missing} not on the PATH")


def output(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, check=True).stdout.decode()


def test_labels_stay_text_in_svg(awkward):
    for path in awkward.glob("figures/*.svg"):
        texts = [element.text for element in ElementTree.parse(path).findall(".//{*}text")]
        assert LABELS[4] in texts, path
    assert len(list(awkward.glob("figures/*.svg"))) == 3


@needs("pdftotext", "pdffonts", "pdfinfo")
def test_a_pdf_is_a_column_wide_with_its_labels_and_its_font(awkward):
    (path,) = awkward.glob("figures/regret-*.pdf")
    assert "234 x" in output("pdfinfo", path)
    assert {"Round", "Regret", LABELS[1], LABELS[4]} <= set(
        output("pdftotext", path, "-").split("\n")
    )
    (font,) = output("pdffonts", path).splitlines()[2:]
    assert font.split()[1:4] == ["TrueType", "WinAnsi", "yes"]


@needs("pdflatex", "pdftotext")
def test_the_tables_compile_and_print_their_labels(awkward):
    inputs = [f"\\input{{tables/{path.name}}}\\newpage" for path in awkward.glob("tables/*.tex")]
    preamble = r"\documentclass{article}\usepackage{booktabs}\pdfpagewidth=40in\begin{document}"
    (awkward / "paper.tex").write_text("\n".join([preamble, *inputs, r"\end{document}"]))
    output("pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex", cwd=awkward)
    printed = "".join(output("pdftotext", "-raw", awkward / "paper.pdf", "-").split())
    for text in (r"\textbf{x}\\\end{tabular}", "[1]50%&$5#1a", '<|>"--', "[U+4E2D][U+1F600]"):
        assert text in printed


def test_a_wide_table_is_printed_in_blocks_that_lose_no_column(awkward):
    source = (awkward / "tables" / "improvement.tex").read_text(encoding="utf-8")
    assert re.findall(r"begin\{tabular\}\{l(r+)\}", source) == ["r" * 7, "r" * 2]
    assert source.count("\nuniform & ") == 2


@pytest.mark.parametrize("name", ["runs.csv", "figures/scores.pdf"])
def test_a_file_that_is_open_elsewhere_is_named_and_nothing_is_lost(tmp_path, monkeypatch, name):
    """Windows will neither replace nor delete a file that a spreadsheet or a viewer has open."""

    def guarded(operation):
        def call(*paths):
            if paths[-1] == folder / name:
                raise PermissionError(13, "Access is denied", paths[0], None, *paths[1:])
            operation(*paths)

        return call

    def contents():
        return {path: path.read_bytes() for path in folder.rglob("*.*")}

    folder = shutil.copytree(SAMPLE, tmp_path / "results")
    bench.write_report(folder)
    before = contents()
    monkeypatch.setattr(os, "replace", guarded(os.replace))
    monkeypatch.setattr(os, "unlink", guarded(os.unlink))
    with pytest.raises(InputError, match=rf"cannot write \S+{name} .*runs are safe"):
        bench.write_report(folder)
    monkeypatch.undo()
    assert contents() == before


def test_latex_spells_what_it_would_obey():
    assert latex.escape(r"a_b 5% \é τ") == r"a\_b 5\% \textbackslash{}\'{e} $\tau$"


@pytest.mark.parametrize("unit", [1e-9, 1, 1e100])
def test_no_text_leaves_a_figure(tmp_path, unit):
    regrets = {label: [-unit, 3 * unit] for label in LABELS} | {"uniform": [9 * unit, 9 * unit]}
    summary = bench.summarise(results := made_up(tmp_path, regrets))
    styles = figures.agent_styles(results, summary.agents)
    cells = {agent: cell for (_, agent), cell in summary.cells.items()}
    for drawing in (
        figures.regret("task", "regret", cells, styles),
        figures.scores(summary.standings, styles),
        figures.performance_profile(summary.standings, styles),
    ):
        for mark in drawing.marks:
            if isinstance(mark, Lettering) and not mark.turned:
                width = text_width(mark.text)
                left = mark.x - width * ["start", "middle", "end"].index(mark.anchor) / 2
                assert 0 <= left <= WIDTH - width, mark
                assert 5 <= mark.y <= drawing.height - 1.5, mark


@pytest.mark.parametrize(
    ("ends", "top"),
    [
        ([10, 20, 5000], 30),
        ([10, 5000], 15),
        ([10, 40], 60),
        ([0, 0, 100], 150),
        ([1, 100, 200], 300),
        ([0], 900),
    ],
)
def test_one_bad_agent_does_not_flatten_the_other_curves(ends, top):
    styles = [*map(style, range(len(ends))), figures.BASELINE_STYLE]
    lines = [np.array([0, end]) for end in [*ends, 900]]
    curves = [Curve("", own, y, y, y, y) for own, y in zip(styles, lines, strict=True)]
    assert figures.regret_axis("Regret", curves) == ("Regret", 0, top)


def test_a_curve_that_leaves_the_chart_gives_its_last_value(awkward):
    (path,) = awkward.glob("figures/regret-*.svg")
    assert "bad (↑ 2e+12)" in path.read_text(encoding="utf-8")


def test_names_that_differ_get_files_that_differ():
    stems = file_stems(["InstFull tau=0.5", "b=1", "B=-1", "../中", "文"])
    assert stems["InstFull tau=0.5"] == "instfull-tau-0-5"
    assert len(set(stems.values())) == 5
    assert all(stem.replace("-", "").replace("_", "").isalnum() for stem in stems.values())


def test_a_games_measures_are_averaged_where_every_run_has_them(tmp_path):
    def info(seed):
        known = {"cce_gap": 1e-17, "nash_gap": 0.1 + 0.2 * seed, "blocking_pairs": 3.0 * seed}
        return known | ({"ce_gap": 1.0} if seed else {})

    results = made_up(tmp_path, {"mine": [1, 2], "uniform": [9, 9]}, info=info)
    measures = bench.summarise(results).cells["task", "mine"].measures
    values = {key: estimate.value for key, estimate in measures.items()}
    assert values == {"cce_gap": 0, "nash_gap": pytest.approx(0.2), "blocking_pairs": 1.5}
    bench.write_report(results)
    table = (tmp_path / "tables" / "equilibrium-task.tex").read_text()
    assert "Agent & CCE gap & Nash gap & Blocking pairs" in table
    with (tmp_path / "summary.csv").open(encoding="utf-8") as file:
        assert next(csv.DictReader(file))["blocking_pairs"] == "1.5"


def test_a_tasks_measure_is_named(tmp_path):
    regrets = {"mine": [1, 2], "uniform": [9, 9]}
    page = bench.write_report(made_up(tmp_path, regrets, {"measure": "dynamic_regret"}))
    assert ">Mean dynamic regret<" in page.read_text(encoding="utf-8")
    assert ">Dynamic regret<" in (tmp_path / "figures" / "regret-task.svg").read_text("utf-8")


def test_a_sweep_shows_its_grid_choice_and_sensitivity(tmp_path):
    points = [
        {"options": {"explore": explore}, "score": score, "regrets": {}, "scores": {"task": score}}
        for explore, score in [(0.01, 0.25), (0.1, 0.75), (0.3, None)]
    ]
    tuning = {"by": "suite", "seeds": 5, "grid": {}, "points": points, "chosen": {"task": 1}}
    results = made_up(tmp_path, {"mine": [1, 2], "uniform": [9, 9]}, agent={"tuning": tuning})
    sweep = bench.summarise(results).sweeps["mine"]
    assert [point.chosen_for for point in sweep.grid] == [0, 1, 0]
    assert sweep.choices == [("task", "explore=0.1", 0.75, 0.25, 0.75)]
    assert "once for the suite" in bench.write_report(results).read_text(encoding="utf-8")
    assert "explore=0.1 & $0.750$ & 1 of 1" in (tmp_path / "tables" / "grid-mine.tex").read_text()


def test_a_band_is_students_interval():
    from matplotlib.figure import Figure

    axes = Figure().subplots()
    draw_band(axes, [1, 2], [[0, 1], [0, 3]], "two seeds")
    draw_band(axes, [1, 2], [[0, 1]])
    assert axes.lines[0].get_ydata().tolist() == [0, 2]
    top = axes.collections[0].get_paths()[0].vertices[:, 1].max()
    assert top == pytest.approx(2 + 12.706, abs=1e-3)  # t(0.975) with one degree of freedom
    assert axes.lines[0].get_color() != axes.lines[1].get_color()
