"""Time every environment, schedule, agent, reader and report through each interface.

    python tests/benchmarks [SECTION ...]

Run it on an idle machine. A peer that is not installed leaves its columns empty.
"""

import importlib
import sys
from pathlib import Path

SECTIONS = ["authors", "steps", "sizes", "agents", "tracker", "dueling", "vector", "harness"]
SECTIONS += ["reports", "files", "votes", "arms", "commands"]
SECTIONS += ["recommender", "markets", "feedback", "contexts"]
SECTIONS += ["first_run", "classifying"]

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    from benchmarks.timing import show

    for section in sys.argv[1:] or SECTIONS:
        if section not in SECTIONS:
            sys.exit(f"Choose from: {', '.join(SECTIONS)}")
        module = importlib.import_module(f"benchmarks.{section}")
        print(f"\n### {section}\n\n{module.__doc__.splitlines()[0]}\n")
        show(module.rows())
