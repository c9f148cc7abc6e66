import shutil
import subprocess
import sys
import tempfile

import nbformat
import pytest
from matplotlib import font_manager
from nbclient import NotebookClient

each_lab = pytest.mark.parametrize("lab", range(5), ids=lambda lab: f"lab{lab + 1}")


def run_build(build, *arguments):
    command = [sys.executable, build.HERE / "build.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def solutions(build, tmp_path_factory):
    """An instructor's folder, away from the checkout."""
    folder = tmp_path_factory.mktemp("labs") / "solutions"
    assert run_build(build, folder, "--solutions").returncode == 0
    return folder


def tagged(notebook, *tags):
    return [cell for cell in notebook.cells if set(tags) & set(cell.metadata.get("tags", []))]


def execute(notebook, folder, **options):
    """Run in a kernel of its own. What a busy machine changes must not fail a test."""
    font_manager.findfont("sans")  # builds the font cache here; a slow build warns on stderr
    client = NotebookClient(
        notebook,
        timeout=300,
        resources={"metadata": {"path": folder}},
        coalesce_streams=True,  # one `print` can arrive in two pieces
        **options,
    )
    with tempfile.TemporaryDirectory() as sockets:
        if sys.platform != "win32":  # kernels that start together can pick the same TCP port
            manager = client.create_kernel_manager()
            manager.transport, manager.ip = "ipc", f"{sockets}/kernel"
        client.execute()


@each_lab
def test_solutions_pass_and_draw_every_plot(build, solutions, lab, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(solutions / f"{build.SOURCES[lab].stem}.ipynb", 4)
    execute(notebook, solutions)
    checks = tagged(notebook, "check")
    assert len(checks) == len(tagged(notebook, "exercise")) >= 4
    assert all([output.text for output in cell.outputs] == ["Correct.\n"] for cell in checks)
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        assert not [output.text for output in outputs if output.get("name") == "stderr"]
        if "plt.show()" in cell.source or "draw_cells(" in cell.source:
            assert sum("image/png" in output.get("data", {}) for output in outputs) == 1


@each_lab
def test_checks_reject_the_blanks_without_a_traceback(build, solutions, lab):
    notebook = build.notebook(build.SOURCES[lab], solutions=False)
    assert not tagged(notebook, "solution")
    notebook.cells = tagged(notebook, "setup", "exercise", "check")
    execute(notebook, solutions, allow_error_names=["NotYet"])
    for cell in tagged(notebook, "check"):
        ((line,),) = [output.traceback for output in cell.outputs]
        assert line.startswith("Not yet. Part of this exercise is blank")


def test_a_handout_has_no_answers_and_replaces_no_work(build, tmp_path):
    folder = tmp_path / "handout"
    assert run_build(build, folder).returncode == 0
    notebooks = [f"{source.stem}.ipynb" for source in build.SOURCES]
    assert sorted(path.name for path in folder.iterdir()) == [*notebooks, "checks"]
    first = folder / notebooks[0]
    assert first.read_text("utf-8") == (build.HERE / first.name).read_text("utf-8")
    first.write_text("my work")
    assert "already exists" in run_build(build, folder).stderr
    assert first.read_text() == "my work"


def test_a_students_copy_of_the_builder_keeps_their_answers(build, tmp_path):
    copy = shutil.copytree(build.HERE, tmp_path / "labs")
    (copy / "1-rankings.ipynb").write_text("my work")
    for arguments in [[], ["."], ["--solutions"]]:
        command = [sys.executable, "build.py", *arguments]
        assert subprocess.run(command, cwd=copy, capture_output=True).returncode == 2
    assert (copy / "1-rankings.ipynb").read_text() == "my work"


def test_an_unclosed_marker_cannot_leak_an_answer(build, tmp_path):
    source = tmp_path / "lab.py"
    source.write_text("# %%\ndef answer():\n    # BEGIN SOLUTION\n    return 42\n")
    with pytest.raises(ValueError, match="malformed"):
        build.notebook(source, solutions=False)
