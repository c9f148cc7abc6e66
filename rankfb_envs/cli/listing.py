"""`rankfb list`."""

import inspect

from rankfb_envs import registry
from rankfb_envs.cli.common import console


def list_all() -> None:
    """List the environments, agents, schedules and games."""
    from rich.table import Table

    from rankfb_envs import agent, games, partial_monitoring, schedules

    sections = {
        "Environments": {env_id: registry.env_class(env_id) for env_id in registry.IDS},
        "Agents": {name: _loaded(name) for name in agent.registered()},
        "Schedules": schedules.NAMED | schedules.DATASETS,
        "Games": games.NAMED,
        "Partial monitoring games": partial_monitoring.NAMED,
    }
    for heading, members in sections.items():
        table = Table(heading, "", box=None)
        table.columns[0].no_wrap, table.columns[0].min_width = True, max(map(len, registry.IDS))
        for name, member in members.items():
            text = member if isinstance(member, str) else inspect.getdoc(member) or ""
            table.add_row(name, text.partition("\n")[0].replace("`", ""))
        console().print(table, "")


def _loaded(name: str) -> object:
    from rankfb_envs import agent

    try:
        return agent.find(name)
    except Exception as error:  # another package's broken agent must not hide the rest
        return f"Cannot be loaded: {error}"
