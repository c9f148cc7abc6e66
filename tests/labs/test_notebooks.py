import asyncio
import subprocess
import sys

import nbformat
import pytest
from matplotlib import font_manager
from nbclient import NotebookClient

from rankfb_envs.labs import handout, kernel


def run(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)


async def execute(notebook):
    """Run alone in an empty folder. What a busy machine changes must not fail a test."""
    font_manager.findfont("sans")  # builds the font cache here; a slow build warns on stderr
    client = NotebookClient(notebook, timeout=300, coalesce_streams=True)  # a print can be split
    async with kernel.started(client, MPLBACKEND="module://matplotlib_inline.backend_inline"):
        for index, cell in enumerate(notebook.cells):
            await client.async_execute_cell(cell, index)


@pytest.mark.parametrize("lab", handout.notebooks(), ids="lab{}".format)
def test_solutions_pass_and_draw_every_plot(build, lab):
    notebook = build.notebook(build.SOURCES[lab - 1], solutions=True)
    asyncio.run(execute(notebook))
    checks = [cell for cell in notebook.cells if cell.metadata.get("tags") == ["check"]]
    assert len(checks) == len(handout.exercises(lab)) >= 4
    assert all([output.text for output in cell.outputs] == ["Correct.\n"] for cell in checks)
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        assert not [output.text for output in outputs if output.get("name") == "stderr"]
        if "plt.show()" in cell.source or "draw_cells(" in cell.source:
            assert sum("image/png" in output.get("data", {}) for output in outputs) == 1


@pytest.mark.parametrize("lab", handout.notebooks(), ids="lab{}".format)
def test_a_shipped_notebook_holds_no_answer(cells, lab):
    shipped = [cell.source for cell in nbformat.read(handout.notebooks()[lab], 4).cells]
    answers = cells(lab, "exercise", "solution")
    assert len(answers) == len(handout.exercises(lab)) + 1
    assert not set(answers) & set(shipped)


def test_without_the_package_the_first_cell_says_how_to_install(tmp_path):
    notebooks = [nbformat.read(path, 4) for path in handout.notebooks().values()]
    (first,) = {next(c.source for c in own.cells if c.cell_type == "code") for own in notebooks}
    assert "%pip install" in run("-I", "-S", "-c", first, cwd=tmp_path).stderr


def test_the_labs_command_writes_only_what_is_missing(tmp_path):
    (mine := tmp_path / "1-rankings.ipynb").write_text("my work")
    done = run("-m", "rankfb_envs", "labs", tmp_path)
    assert f"Kept {mine}" in done.stdout
    assert mine.read_text() == "my work"
    _, *others = handout.notebooks().values()
    assert len(list(tmp_path.iterdir())) == 1 + len(others)
    assert all((tmp_path / own.name).read_text("utf-8") == own.read_text("utf-8") for own in others)


def test_the_builder_needs_a_new_folder(build, tmp_path):
    script, folder = build.HERE / "build.py", tmp_path / "solutions"
    assert run(script, folder, "--solutions").returncode == 0
    first = folder / "1-rankings.ipynb"
    assert "**Answers.**" in first.read_text("utf-8")
    first.write_text("my work")
    assert "already exists" in run(script, folder).stderr
    assert "required" in run(script, cwd=folder).stderr
    assert first.read_text() == "my work"


def test_an_unclosed_marker_cannot_leak_an_answer(build, tmp_path):
    source = tmp_path / "lab.py"
    source.write_text("# %%\ndef answer():\n    # BEGIN SOLUTION\n    return 42\n")
    with pytest.raises(ValueError, match="malformed"):
        build.notebook(source, solutions=False)
