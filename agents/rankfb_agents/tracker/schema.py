"""What a save file holds. docs/tracker.md describes it."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from rankfb_agents.tracker.belief import MOST_OVERRATED, N_FILTERS
from rankfb_agents.tracker.copies import LEAST_POWER, MOST_POWER
from rankfb_agents.tracker.evidence import WIDEST_TIE
from rankfb_agents.tracker.exploring import MOST_CUSUM

FORMAT, VERSION = "rankfb-tracker", 3

_LARGE = 1e18  # beyond any number that an agent reaches, and far from overflow

Count = Annotated[int, Meta(ge=0, le=2**62)]
Word = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Number = Annotated[float, Meta(ge=-_LARGE, le=_LARGE)]
Amount = Annotated[float, Meta(ge=0, le=_LARGE)]
Positive = Annotated[float, Meta(ge=1e-100, le=_LARGE)]
Share = Annotated[float, Meta(ge=0, le=1)]


class SavedSetting(Struct, forbid_unknown_fields=True):
    """`Setting` checks the values."""

    n_actions: Any
    k: Any
    tau: Any
    horizon: Any
    bandit: Any
    feedback: str
    rank_all: Any
    top: Any
    ties: Any
    delay: Any
    n_features: Any
    n_players: Any
    player: Any


class Moments(Struct, forbid_unknown_fields=True):
    u: list[Number]
    r: list[Number]
    uu: list[Positive]
    ur: list[Number]
    rr: list[Amount]


class SavedState(Struct, forbid_unknown_fields=True):
    """An entry that the setting has no use for is empty, or left at its default."""

    rounds: Count
    batched: Count
    awaiting: bool
    slope: list[Number]
    curvature: list[Number]
    prior: Positive
    chances: list[Share]
    filters: Annotated[list[Moments], Meta(min_length=N_FILTERS, max_length=N_FILTERS)]
    mixture: Moments
    shares: list[Share]
    random: tuple[Word, Word, Word, Word]
    overrated: Annotated[float, Meta(ge=-MOST_OVERRATED, le=MOST_OVERRATED)]
    tie_gap: Annotated[float, Meta(ge=0, le=WIDEST_TIE)] = 0.0
    tie_precision: Annotated[float, Meta(ge=1, le=_LARGE)] = 2.0
    copies_power: Annotated[float, Meta(ge=LEAST_POWER, le=MOST_POWER)] = 1.0
    copies_precision: Annotated[float, Meta(ge=1, le=_LARGE)] = 50.0
    counts: list[Amount] = []
    recent: list[Amount] = []
    cusum: list[Annotated[float, Meta(ge=0, le=MOST_CUSUM)]] = []
    past: list[Number] = []
    habit: list[Share] = []
    turnover: Annotated[float, Meta(ge=0, le=2)] | None = None
    turn: Count = 0
    proposals: list[Count] = []
    features: list[Annotated[float, Meta(ge=-1, le=1)]] = []
    weights: list[Number] = []
    covariances: list[Number] = []
    weight_prior: Positive | None = None
