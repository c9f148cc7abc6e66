"""Markets with `tracker`, InstBandit, K = 3 and tau = 0.3, against as many single learners.

Each single learner faces steady utilities on as many actions, as a settled player does.
`python tests/benchmarks/markets.py SIDE ROUNDS SEEDS [SETTING]` prints how stable a matching ends.
"""

import bisect
import functools
import resource
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import rankfb_agents
from benchmarks.timing import Row, fastest
from rankfb_envs import play, registry
from rankfb_envs.games.equilibrium import favourites
from support import agents_for

OPTIONS = {"k": 3, "tau": 0.3}
MARGIN = 0.05


def market(game, side, horizon, setting="InstBandit"):
    sizes = {"n_players": side, "n_actions": side, "horizon": horizon}
    return registry.make(f"RankFB-Game{setting}-v0", game=game, **sizes, **OPTIONS)


def self_play(env):
    return lambda: play(env, agents_for(env, "tracker"))


def single_learners(count, horizon):
    sizes = {"n_actions": count, "horizon": horizon}
    env = registry.make("RankFB-InstBandit-v0", schedule="stationary", **sizes, **OPTIONS)
    return lambda: [
        play(env, rankfb_agents.make("tracker", env.setting, s), s) for s in range(count)
    ]


def rows():
    for game in ["stable-matching", "ride-sharing", "polymatrix"]:
        jobs = self_play(market(game, 100, 10_000)), single_learners(100, 10_000)
        ours, theirs = (seconds / 10_000 for seconds in fastest(*jobs, repeats=1))
        yield Row(f"{game}, 100 x 100", "round", ours, "100 single learners", theirs)
    for side, horizon in [(10, 100_000), (1000, 300)]:
        (seconds,) = fastest(
            self_play(market("stable-matching", side, horizon)), repeats=1, warm_up=False
        )
        yield Row(f"stable-matching, {side:,} x {side:,}, with set-up", "round", seconds / horizon)


def print_stability(side, horizon, seeds, setting="InstBandit"):
    print(f"| Seed | Blocking pairs | Over {MARGIN} | Most that both gain | CPU s | Peak MB |")
    for seed in range(int(seeds)):
        env, started = (
            market("stable-matching", int(side), int(horizon), setting),
            time.process_time(),
        )
        result = play(env, agents_for(env, "tracker", seed), seed)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        seconds, asks = time.process_time() - started, favourites(result.late_play.values())
        pairs = functools.partial(env.game.blocking_pairs, asks)
        most = (
            bisect.bisect(range(1000), False, key=lambda margin: not pairs(margin / 1000).size)
            / 1000
        )
        cells = [seed, len(pairs()), len(pairs(MARGIN)), most, round(seconds), round(peak)]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    print_stability(*sys.argv[1:])
