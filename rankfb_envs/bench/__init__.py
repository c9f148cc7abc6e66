"""Fair comparisons of agents: `run` a suite, then read, summarise and report its results."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rankfb_envs.bench.entries import Entry
    from rankfb_envs.bench.merging import merge
    from rankfb_envs.bench.replaying import replay
    from rankfb_envs.bench.report.folder import write_report
    from rankfb_envs.bench.report.summary import Summary, summarise
    from rankfb_envs.bench.results import Results, Run, read_results
    from rankfb_envs.bench.runner import run
    from rankfb_envs.bench.suites import Suite, read_suite

__all__ = [
    "Entry",
    "Results",
    "Run",
    "Suite",
    "Summary",
    "merge",
    "read_results",
    "read_suite",
    "replay",
    "run",
    "summarise",
    "write_report",
]

_HOMES = {
    "Entry": "entries",
    "Results": "results",
    "Run": "results",
    "Suite": "suites",
    "Summary": "report.summary",
    "merge": "merging",
    "replay": "replaying",
    "read_results": "results",
    "read_suite": "suites",
    "run": "runner",
    "summarise": "report.summary",
    "write_report": "report.folder",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
