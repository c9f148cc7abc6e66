"""When an episode may stay in compiled code: only if that cannot change its outcome."""

from typing import Any

from rankfb_envs.agent import CompiledAgent


def keeps_methods(instance: object, base: type, *names: str) -> bool:
    """Whether `instance` is a `base` whose methods `names` nobody has replaced."""
    return isinstance(instance, base) and all(
        getattr(type(instance), name) is getattr(base, name) and name not in vars(instance)
        for name in names
    )


def is_compiled(agent: Any) -> bool:
    """Whether calling the agent does nothing but run its kernels."""
    bases = (base for base in type(agent).__mro__ if vars(base).get("bypassable"))
    return keeps_methods(agent, next(bases, CompiledAgent), "act", "observe")
