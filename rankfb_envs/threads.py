"""One thread at a time uses an environment or an agent.

A short call, such as `step`, waits for another thread's to end. During `play`, whose kernels run
without the GIL, any call from another thread raises.
"""

import _thread
import contextlib
import functools
from collections.abc import Iterator
from typing import Any, ClassVar

from rankfb_envs.checks import InputError

_IN_PLAY = (
    "this environment or agent is already in play: make one for each thread, "
    "and use play's progress= to save or read one on the way"
)


class Guarded:
    """An object whose methods change or save it only `with self.thread_guard`."""

    bound_lookups: ClassVar[tuple[str, ...]] = ()  # cached calls, which a copy must not share

    @functools.cached_property
    def thread_guard(self) -> Any:
        return vars(self).setdefault("thread_guard", _Lock())  # atomic, if two threads are first

    def __getstate__(self) -> dict[str, Any]:
        hold = _Hold()
        hold.enter_context(self.thread_guard)
        attributes = dict(super().__getstate__())  # type: ignore[call-overload]
        for name in ("thread_guard", *self.bound_lookups):  # the guard must come last
            attributes.pop(name, None)
        return attributes | {"thread_guard": hold}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        restore = getattr(super(), "__setstate__", vars(self).update)
        restore(attributes | {"thread_guard": _Lock()})


class _Lock(_thread.RLock):  # type: ignore[misc]
    def __reduce__(self) -> tuple[Any, ...]:
        return _Lock, ()


class _Hold(contextlib.ExitStack):
    """Keeps a guard until a pickler, having copied every other attribute, reaches it or fails."""

    def __reduce__(self) -> tuple[Any, ...]:
        self.close()
        return _Lock, ()

    __del__ = contextlib.ExitStack.close


class _Claim:
    """Stands in for the lock of an object in play."""

    def __init__(self) -> None:
        self.thread = _thread.get_ident()

    def __enter__(self) -> None:
        if _thread.get_ident() != self.thread:
            raise InputError(_IN_PLAY)

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        pass


_claiming = _thread.allocate_lock()
_in_play: set[int] = set()


@contextlib.contextmanager
def in_play(*parts: object) -> Iterator[None]:
    """Keep `parts` from any other `play`, and those that are `Guarded` from any other thread."""
    claimed = {id(part): part for part in parts}
    with contextlib.ExitStack() as stack:
        with _claiming:
            if claimed.keys() & _in_play:
                raise InputError(_IN_PLAY)
            stack.callback(_in_play.difference_update, claimed)
            _in_play.update(claimed)
        for part in claimed.values():
            if isinstance(part, Guarded):
                stack.enter_context(part.thread_guard)
                stack.callback(object.__setattr__, part, "thread_guard", part.thread_guard)
                part.thread_guard = _Claim()
        yield
