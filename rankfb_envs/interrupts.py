"""Ctrl-C during the `rankfb` command's first imports, which come before any of its own code."""

import os
import signal
import sys

_PROGRAM = os.path.basename(sys.argv[0]) if sys.argv else ""
_IS_COMMAND = _PROGRAM in ("rankfb", "rankfb.exe") or (
    _PROGRAM == "-m" and sys.orig_argv[-len(sys.argv)] == "rankfb_envs"
)

if _IS_COMMAND and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # nothing has been written yet: just stop


def raise_from_now_on() -> None:
    """Have Ctrl-C raise `KeyboardInterrupt` again, so that a command can tidy up."""
    if _IS_COMMAND and signal.getsignal(signal.SIGINT) is signal.SIG_DFL:
        signal.signal(signal.SIGINT, signal.default_int_handler)
