"""Telling a user that an agent does not apply, and which one does."""

from rankfb_envs import limits
from rankfb_envs.checks import Unsupported
from rankfb_envs.feedback.base import Feedback
from rankfb_envs.feedback.duels import Duels
from rankfb_envs.feedback.rankings import Rankings
from rankfb_envs.feedback.signals import Signals
from rankfb_envs.setting import Setting

_SUGGESTIONS = {Rankings: "tracker", Duels: "dts", Signals: "cbp"}


def require(name: str, holds: bool, needs: str, instead: str) -> None:
    """Refuse to build the agent `name` unless its precondition `holds`."""
    if not holds:
        raise Unsupported(f"{name} needs {needs}; try {instead}")


def require_feedback(name: str, setting: Setting, *kinds: type[Feedback]) -> None:
    """Refuse to build the agent `name` unless the feedback is one of `kinds`."""
    wanted = " or ".join(kind.plural for kind in kinds)
    needs = f"{wanted}, but this setting gives {setting.kind.plural}"
    suited = (agent for kind, agent in _SUGGESTIONS.items() if isinstance(setting.kind, kind))
    require(name, isinstance(setting.kind, kinds), needs, next(suited, "uniform"))


def require_room_to_wait(name: str, setting: Setting, numbers: int) -> None:
    """Refuse a delay too long for an agent that keeps `numbers` until a round's ranking comes."""
    needs = f"at most {limits.MAX_DELAYED_IDS:,} numbers to wait for their rankings"
    require(name, setting.delay * numbers <= limits.MAX_DELAYED_IDS, needs, "a shorter delay")
