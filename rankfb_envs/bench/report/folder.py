"""Writing the report and the CSV files."""

import os
from pathlib import Path
from xml.etree.ElementTree import tostring

import numpy as np

from rankfb_envs.bench.report.export import write_tables
from rankfb_envs.bench.report.page import Page
from rankfb_envs.bench.report.summary import Summary, summarise
from rankfb_envs.bench.results import Results, read_results
from rankfb_envs.bench.store import check_unused
from rankfb_envs.readers.files import FilePath
from rankfb_envs.writing import atomically


def write_report(
    results: Results | FilePath, out: FilePath | None = None, summary: Summary | None = None
) -> Path:
    """Write report.html, runs.csv, curves.csv and summary.csv, and return the report's path.

    Args:
        results: A results folder, or what was read from one. It may be unfinished.
        out: A new or empty folder for the files. By default they are renewed beside the results.
        summary: The results' summary, if you have it already.
    """
    results = results if isinstance(results, Results) else read_results(results)
    folder = results.folder if out is None else Path(os.path.expanduser(out))
    if folder.resolve() != results.folder.resolve():
        check_unused(folder)
        folder.mkdir(parents=True, exist_ok=True)
    summary = summary or summarise(results)
    write_tables(results, summary, folder)
    with atomically(folder / "report.html") as file, np.errstate(all="ignore"):
        page = tostring(Page(results, summary).html(), "unicode", method="html")
        file.write(f"<!DOCTYPE html>\n{page}\n")
    return folder / "report.html"
