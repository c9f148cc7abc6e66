"""Writing a report's files."""

import os
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import tostring

import numpy as np

from rankfb_envs.bench.report import latex
from rankfb_envs.bench.report.contents import Contents
from rankfb_envs.bench.report.export import write_csv_files
from rankfb_envs.bench.report.page import Page
from rankfb_envs.bench.report.summary import Summary, summarise
from rankfb_envs.bench.results import Results, read_results
from rankfb_envs.bench.store import check_unused
from rankfb_envs.checks import InputError
from rankfb_envs.readers.files import FilePath
from rankfb_envs.writing import atomically


@np.errstate(all="ignore")
def write_report(
    results: Results | FilePath, out: FilePath | None = None, summary: Summary | None = None
) -> Path:
    """Write report.html, the CSV files, figures/ and tables/, and return the page's path.

    Args:
        results: A results folder, or what was read from one. It may be unfinished.
        out: A new or empty folder for the files. By default they are renewed beside the results.
        summary: The results' summary, if you have it already.
    """
    results = results if isinstance(results, Results) else read_results(results)
    folder = results.folder if out is None else Path(os.path.expanduser(out))
    if folder.resolve() != results.folder.resolve():
        check_unused(folder)
    try:
        _write_files(results, summary or summarise(results), folder)
    except PermissionError as error:
        raise InputError(
            f"cannot write {error.filename2 or error.filename} ({error.strerror}). The runs are "
            "safe: close any program that has it open and run `rankfb report`, or give that --out"
        ) from None
    return folder / "report.html"


def _write_files(results: Results, summary: Summary, folder: Path) -> None:
    for part in ("figures", "tables"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    write_csv_files(results, summary, folder)
    contents = Contents(results, summary)
    for name, content in _attachments(contents):
        (folder / name).unlink(missing_ok=True)
        (folder / name).write_bytes(content)  # there are many, so they do not wait for the disk
    page = tostring(Page(results, summary, contents).html(), "unicode", method="html")
    with atomically(folder / "report.html") as file:
        file.write(f"<!DOCTYPE html>\n{page}\n")


def _attachments(contents: Contents) -> Iterator[tuple[str, bytes]]:
    for name, drawing in contents.figures.items():
        yield f"figures/{name}.svg", tostring(contents.svgs[name], "utf-8")
        yield f"figures/{name}.pdf", drawing.pdf()
    for name, table in contents.tables.items():
        yield f"tables/{name}.tex", latex.tabular(table).encode()
