"""Size limits, each set above real use. Past one, a request is refused before it allocates."""

MAX_ACTIONS = 100_000
"""Actions of one learner."""

MAX_K = 10_000
"""Proposals in one round."""

MAX_FEATURES = 4_096
"""Numbers in a round's context."""

MAX_DELAYED_IDS = 50_000_000
"""Integers that wait to be delivered: `delay` times the length of an observation."""

MAX_PLAYERS = 1_000
"""Players in a game."""

MAX_TENSOR_PLAYERS = 16
"""Players in a `.nfg` file, or in a random game with a tensor."""

MAX_GAME_ACTIONS = 2_000_000
"""Actions of all a game's players together."""

MAX_EDGES = 100_000
"""Edges of a polymatrix game."""

MAX_SWAPPED_ACTIONS = 2_000
"""Actions of a player in a game that gets a `ce_gap`."""

MAX_HORIZON = 10**12
"""Rounds in an episode."""

MAX_UTILITY = 1e100
"""The size of a utility or payoff, so that no sum or variance overflows."""

MAX_SEEDS = 100_000
"""Seeds in one `rankfb run` or `rankfb reproduce`."""

MAX_COPIES = 65_536
"""Copies in a vector environment."""

MAX_THREADS = 1_024
"""Threads of a vector environment."""

MAX_WINDOW_IDS = 250_000_000
"""Ids that the paper's agent stores: its window times the length of a ranking."""

MAX_ITEMS = 1_000_000
"""Items of a `Recommender`, the retired ones included."""

MAX_RANKED = 1_000
"""Items in one ranking, for a `Recommender` or `elo`. Both compare every pair."""

MAX_COLSTIM = {"weights": 2_000, "proposals": 100}
"""The size of a problem for `colstim`. Each action has one weight more than there are features."""

MAX_CELLS = 50_000_000
"""Numbers in a table of utilities, a set of ballots or a game's payoffs."""

MAX_VOTES = 20_000_000
"""Votes in a log."""

MAX_RATED_NAMES = 3_000
"""Names in a log of votes that is rated, or played as duels."""

MAX_FILE_BYTES = 1_000_000_000
"""Bytes in a data file."""

MAX_MONITORING_CELLS = 1_000_000
"""Actions times outcomes in a partial monitoring game."""

MAX_ANALYSED = {"actions": 100, "outcomes": 1_024, "signal rows": 2_048}
"""The size of a partial monitoring game that is classified, or solved for an agent."""

MAX_MONITORED_ARMS = 40
"""Arms that a partial monitoring agent duels. It treats each pair as an action."""

MAX_PAIRWISE_ARMS = 3_000
"""Arms of a dueling agent that keeps a record for every pair, or of a preference matrix."""

MAX_TASKS = 1_000
"""Tasks in a benchmark suite."""

MAX_BENCH_AGENTS = 100
"""Agents in a benchmark, the reference agents included."""

MAX_RUNS = 1_000_000
"""Runs in a benchmark: tasks times agents times seeds."""

MAX_VECTOR_BYTES = 4_000_000_000
"""Bytes of state in all the copies of a vector environment."""
