"""Playing one of a benchmark's runs again, in this process."""

import dataclasses
from typing import Any

from rankfb_envs.bench import manifests
from rankfb_envs.bench.entrants import Entrant, entry_of, line_up
from rankfb_envs.bench.results import Results, Run, read_results
from rankfb_envs.bench.running.trial import Trial, failing_round
from rankfb_envs.checks import InputError, choice, whole
from rankfb_envs.readers.files import FilePath


def replay(
    folder: FilePath, agent: Any = None, task: str | None = None, seed: int | None = None
) -> Any:
    """Play a run again with the code as it is now, and return what `play` does.

    Of the runs that match, it takes the first that failed, or else the first. It seeds `random`
    and NumPy as a worker does, has no time limit and writes nothing. An agent's exception passes
    through, with a note of its round.

    Args:
        folder: A results folder. This runs the agent that it names.
        agent: A label, or the callable or `Entry` that was entered.
        task: A task's name.
        seed: Which of the task's runs, from 0.
    """
    results, given = read_results(folder), None
    if agent is not None and not isinstance(agent, str):
        (entrant,) = line_up([agent], [])
        agent, given = entrant.label, getattr(agent, "agent", agent)
    return play_again(prepare(results, choose_run(results, agent, task, seed), given))[1]


def choose_run(results: Results, agent: str | None, task: str | None, seed: int | None) -> Run:
    agents = results.agents if agent is None else [choice("agent", agent, results.agents)]
    tasks = results.tasks if task is None else [choice("task", task, results.tasks)]
    seeds = range(results.seeds) if seed is None else [whole("seed", seed, 0, results.seeds - 1)]
    runs = [r for r in results.runs if r.agent in agents and r.task in tasks and r.seed in seeds]
    if not runs:
        raise InputError("no such run has been played")
    return min(runs, key=lambda run: ("failed", "ok", "declined").index(run.status))


def prepare(results: Results, run: Run, factory: Any = None) -> Trial:
    """The trial behind `run`, with `factory` in place of the agent that the folder names."""
    suite = manifests.suite_of(results.manifest)
    record = results.manifest["agents"][results.agents.index(run.agent)]
    entrant = Entrant(entry_of(record, factory), run.agent)
    entrant.tuning = record.get("tuning")
    entry = entrant.entry_on(run.task)
    task = suite.tasks[results.tasks.index(run.task)]
    job = suite.job(task, dataclasses.replace(entry, agent=factory or entry.agent))
    return Trial(job, run.seed, measure=task.measure)


def play_again(trial: Trial) -> tuple[dict[str, Any], Any]:
    """The outcome that a worker would report, and what `play` returned."""
    env = trial.set_up()
    players = trial.job.players(env, trial.seed)
    try:
        result = trial.play(env, players)
    except Exception as error:
        error.add_note(f"It was raised in round {failing_round(error, env):,}.")
        raise
    return trial.measured(result, env), result
