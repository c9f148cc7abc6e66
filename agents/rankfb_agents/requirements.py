"""Telling a user that an agent does not apply, and which one does."""

from rankfb_envs.checks import Unsupported
from rankfb_envs.setting import Setting

_SUGGESTIONS = {"instant": "tracker", "average": "tracker", "duel": "dts", "signal": "cbp"}
_WORDS = {"duel": "duels", "signal": "partial monitoring signals"}


def require(name: str, holds: bool, needs: str, instead: str) -> None:
    """Refuse to build the agent `name` unless its precondition `holds`."""
    if not holds:
        raise Unsupported(f"{name} needs {needs}; try {instead}")


def require_feedback(name: str, setting: Setting, *kinds: str) -> None:
    """Refuse to build the agent `name` unless the feedback is one of `kinds`."""
    wanted = " or ".join(dict.fromkeys(_WORDS.get(kind, "rankings") for kind in kinds))
    needs = f"{wanted}, but this setting gives {_WORDS.get(setting.feedback, 'rankings')}"
    require(name, setting.feedback in kinds, needs, _SUGGESTIONS[setting.feedback])
