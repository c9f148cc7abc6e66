"""The manual's tables of `paper` with its defaults, on seeds that they were not fitted on.

python tests/benchmarks/regret_tables.py [SETTING ...]
"""

import sys

from rankfb_envs import registry
from rankfb_envs.bench import Entry
from rankfb_envs.bench.running.job import Job
from rankfb_envs.bench.running.threads import repeat
from rankfb_envs.intervals import mean_and_margin

POWERS = (4, 5, 6, 7)


def cell(name, horizon):
    job = Job(f"RankFB-{name}-v0", {"horizon": horizon}, [Entry("paper")])
    results = repeat(job, range(10), lambda rounds: None)
    values = [r.cce_gap if name.startswith("Game") else r.regret / horizon for r in results]
    return "{:.4f} ± {:.4f}".format(*mean_and_margin(values))


if __name__ == "__main__":
    print("| Setting |", " | ".join(f"T = 10^{power}" for power in POWERS), "|")
    print("|---|" + "--:|" * len(POWERS))
    for name in sys.argv[1:] or [game + own for game in ("", "Game") for own in registry.SETTINGS]:
        print(f"| {name} |", " | ".join(cell(name, 10**power) for power in POWERS), "|", flush=True)
