"""What may be shown of a round with too many players for a panel each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankfb_envs.envs.rendering.panel import Panel
from rankfb_envs.model.seat import Seat
from rankfb_envs.setting import Setting

_MOST_PANELS = 6

Shown = tuple[str, Setting, Sequence[str], Seat, np.ndarray]  # the arguments of `Panel.of`


@dataclass(frozen=True)
class Overview:
    """A row for each player. As in a `Panel`, hidden numbers are left out unless revealed."""

    heading: str
    players: Sequence[str]
    panels: Sequence[Panel]
    actions: Sequence[str]
    played: np.ndarray  # [player, action]
    utility: np.ndarray | None


View = Sequence[Panel] | Overview


def view_of(learners: Sequence[Shown]) -> View:
    """A panel for each of a few players, or an overview of many."""
    panels = [Panel.of(*learner) for learner in learners]
    if len(panels) <= _MOST_PANELS:
        return panels
    players, settings, names, seats, utilities = zip(*learners, strict=True)
    ledgers = [seat.ledger for seat in seats]
    heading = f"{len(players):,} players, round {ledgers[0].t:,} of {settings[0].horizon:,}"
    played, actions = side_by_side([ledger.played for ledger in ledgers], names)
    utility = None
    if panels[0].utility is not None:
        heading += f", largest regret {max(ledger.regret() for ledger in ledgers):,.4g}"
        rows = [ledger.in_units(own) for ledger, own in zip(ledgers, utilities, strict=True)]
        utility = side_by_side(rows, names)[0]
    return Overview(heading, players, panels, actions, played, utility)


def side_by_side(
    rows: Sequence[np.ndarray], names: Sequence[Sequence[str]]
) -> tuple[np.ndarray, Sequence[str]]:
    """The players' rows as a table, padded with NaN, and the names of its columns.

    Those are the actions' names if all the players share them, and numbers if not.
    """
    table = np.full((len(rows), max(map(len, rows))), np.nan)
    for padded, row in zip(table, rows, strict=True):
        padded[: len(row)] = row
    shared = all(own == names[0] for own in names)
    return table, names[0] if shared else [str(action) for action in range(table.shape[1])]
