"""`rankfb play`."""

import contextlib
import random
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer
from rich.table import Column, Table

from rankfb_envs.checks import Unsupported, whole
from rankfb_envs.cli.common import EnvOptions, console, parse_options, progress_bar, say

if TYPE_CHECKING:
    from rankfb_envs.cli.match import Match
    from rankfb_envs.cli.person import Person


def play(
    env_id: Annotated[str, typer.Argument(metavar="ID", help="An id from `rankfb list`.")],
    options: EnvOptions = None,
    seed: Annotated[
        int | None, typer.Option(help="The instance to play. By default it is a new one.")
    ] = None,
) -> None:
    """Be the learner yourself, then compare your regret with the reference agents'."""
    from rankfb_envs.cli.match import OPPONENT, Match
    from rankfb_envs.cli.person import Person, Stopped
    from rankfb_envs.envs.rendering.panel import decimals

    seed = random.randrange(1_000_000) if seed is None else whole("--seed", seed, 0)
    given = parse_options(options)
    match = Match(env_id, given, seed)
    person = Person(match.setting, match.names, getattr(match.env, "feature_names", None))
    has_rivals = match.setting.n_players > 1
    say(
        f"{env_id}: you are {match.env.possible_agents[0]}, against {OPPONENT}"
        if has_rivals
        else env_id
    )
    if given.keys() & {"schedule", "preferences"}:
        for note in getattr(match.env, "notes", []):
            if not note.startswith(f"{len(match.names):,} actions:"):  # the rules list them
                say(note)
    person.explain()
    say()
    history: list[dict[str, Any]] = []
    with contextlib.suppress(Stopped):
        match.play(lambda setting, seed: person, lambda t, info: history.append(info))
    if not history:
        say("No round was played, so there is nothing to compare.")
        return
    utilities = np.array([info["utility"] for info in history])
    places = decimals(utilities)
    _show_utilities(person, utilities, places)
    _show_regrets(match, len(history), places)
    say(f"To play this instance again, use --seed {seed}.")


def _show_utilities(person: "Person", utilities: np.ndarray, places: int) -> None:
    from rankfb_envs.envs.rendering.panel import MOST_ROWS

    means = np.mean(utilities, axis=0)
    best_first = sorted(range(len(means)), key=lambda action: -means[action])
    table = _table("Action", "Mean", "First round", "Last round", "Your play")
    for place, action in enumerate(best_first):
        if place < MOST_ROWS or person.plays[action]:
            values = means[action], utilities[0][action], utilities[-1][action]
            share = f"{person.plays[action] / len(utilities):.0%}"
            figures = (f"{value:+z.{places}f}" for value in values)
            table.add_row(person.menu.labels[action], *figures, share)
    omitted = len(means) - table.row_count
    say()
    say("The hidden utilities, best first" + f" ({omitted:,} more left out)" * bool(omitted) + ":")
    console().print(table)


def _show_regrets(match: "Match", rounds: int, places: int) -> None:
    from rankfb_envs.cli.match import references

    regrets = {"you": match.regrets}
    with progress_bar() as bar:
        for name in bar.track(references(), description="The reference agents are playing"):
            with contextlib.suppress(Unsupported):
                match.play(name, lambda t, info: t < rounds)
                regrets[name] = match.regrets
    table = _table("Learner", "Regret", "Dynamic regret")
    for name in sorted(regrets, key=lambda name: regrets[name][match.setting.n_features > 0]):
        figures = (f"{regret:z.{places}f}" for regret in regrets[name])
        table.add_row(name, *figures, style="bold" if name == "you" else None)
    say()
    played = f"{rounds} round{'s' * (rounds > 1)}"
    say(f"Regret against the best fixed action, and each round's best, after {played}:")
    console().print(table)
    if match.setting.n_players > 1:
        say("Each learner met new opponents, which reacted to its own play.")
    say()


def _table(label: str, *figures: str) -> Table:
    columns = (Column(figure, justify="right", no_wrap=True) for figure in figures)
    return Table(Column(label, overflow="fold"), *columns, box=None)
