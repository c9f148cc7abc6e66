"""The base class of every built-in agent."""

import sys
from typing import Any

from rankfb_envs.agent import CompiledAgent


class SealedAgent(CompiledAgent):
    """An agent whose attributes only its own methods, and RankFB's, may assign.

    Options are checked when the agent is built, and its arrays and rates are derived from them,
    so a later assignment would be ignored or go unchecked. A method may still be replaced.
    """

    def __setattr__(self, name: str, value: Any) -> None:
        caller = sys._getframe(1)
        ours = caller.f_globals.get("__name__", "").startswith(("rankfb_agents.", "rankfb_envs."))
        is_method = callable(getattr(type(self), name, None))
        if not (ours or is_method or caller.f_locals.get("self") is self):
            raise AttributeError(
                f"cannot assign {name}: an agent's options are fixed when it is built, "
                f"so build another with rankfb_agents.make(name, setting, seed, option=value)"
            )
        super().__setattr__(name, value)
