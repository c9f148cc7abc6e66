"""Each schedule, ranking agent and oracle through `play`, at the default sizes."""

import numpy as np

from benchmarks.jobs import round_time
from benchmarks.timing import Row
from rankfb_agents.paper.oracles import ORACLES
from rankfb_envs import registry, schedules

HORIZON = 200_000


def rows():
    table = np.random.default_rng(0).uniform(0, 5, (10_000, 10))
    others = {"table": table, "voters": schedules.Voters(table), "function": lambda t: table[0] / 5}
    for name, schedule in ({name: name for name in schedules.NAMED} | others).items():
        seconds = round_time("RankFB-InstBandit-v0", HORIZON // 4, "uniform", schedule=schedule)
        yield Row(f"InstBandit, `uniform`, {name}", "round", seconds)
    for name in registry.SETTINGS:
        yield Row(f"Hard{name}, `paper`", "round", round_time(f"RankFB-Hard{name}-v0", HORIZON))
    for agent in ("uniform", "follow-the-leader", "fictitious-play", "paper", "tracker"):
        yield Row(
            f"GameAvgFull, `{agent}`", "round", round_time("RankFB-GameAvgFull-v0", HORIZON, agent)
        )
    for oracle in ORACLES:
        seconds = round_time("RankFB-InstFull-v0", HORIZON, agent_options={"oracle": oracle})
        yield Row(f"InstFull, `paper` with {oracle}", "round", seconds)
    for tau in (0, 1):
        seconds = round_time("RankFB-InstFull-v0", HORIZON, schedule="alternate", tau=tau)
        yield Row(f"InstFull, `paper`, alternate, tau = {tau}", "round", seconds)
