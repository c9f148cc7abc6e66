"""A disk cache for our own kernels that notices edits to the code that they call.

Users' kernels are not cached: they may read globals that change from one run to the next.
"""

import contextlib
import pickle
import re
import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

PACKAGES = {"rankfb_envs", "rankfb_agents"}

_IMPORT = re.compile(rb"^(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


_digests: dict[str, tuple[Any, bytes, set[str]]] = {}


def is_ours(module: str) -> bool:
    return module.partition(".")[0] in PACKAGES


def _digest(module: str) -> tuple[bytes, set[str]]:
    """A module's hash, and the names that it imports. It is read once for each load."""
    loaded = sys.modules[module]
    if module not in _digests or _digests[module][0] is not loaded.__spec__:
        source, names = Path(loaded.__file__ or "").read_bytes(), set()
        for package, members, plain in _IMPORT.findall(source):
            names.add(package or plain)
            names.update(b"%s.%s" % (package, member) for member in re.findall(rb"\w+", members))
        _digests[module] = loaded.__spec__, sha256(source).digest(), set(map(bytes.decode, names))
    return _digests[module][1:]


def fingerprint(module: str) -> str | None:
    """Hash a module with all that it imports, directly or not, from `PACKAGES`.

    Take it on import: by the time that a kernel compiles, its file may have changed.
    """
    if not is_ours(module):
        return None
    hashes, waiting = {}, {module}
    try:
        while waiting:
            name = waiting.pop()
            hashes[name], imported = _digest(name)
            new = (own for own in imported if own not in hashes and own in sys.modules)
            waiting.update(own for own in new if is_ours(own))
    except OSError:  # no source file, as in a zipped install
        return None
    return sha256(b"".join(sorted(hashes.values()))).hexdigest()


class _KernelFile:
    """One kernel's code, in a file whose name says which machine and which source it is for.

    The file starts with the hash of the rest, so that damage is found before anything is loaded.
    """

    def __init__(self, folder: str, function: Callable[..., Any], stamp: str) -> None:
        machine = cpu_target.target_context.codegen().magic_tuple(), numba.config.BOUNDSCHECK
        build = _short(machine, sys.version, numba.__version__, int(numba.config.OPT))
        self.prefix = f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}.{build}"
        self.path = Path(folder, f"{self.prefix}.{_short(stamp)}.nbc")

    def load(self, key: Any) -> Any:
        with contextlib.suppress(OSError):
            data = self.path.read_bytes()
            if data[:32] == sha256(data[32:]).digest():
                return pickle.loads(data[32:])

    def save(self, key: Any, compiled: Any) -> None:
        data = dumps(compiled)
        for outdated in self.path.parent.glob(f"{self.prefix}.*.nbc"):
            outdated.unlink(missing_ok=True)
        self.path.write_bytes(sha256(data).digest() + data)


def _short(*facts: Any) -> str:
    return sha256(repr(facts).encode()).hexdigest()[:16]


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any], stamp: str) -> None:
        super().__init__(function)
        self._cache_file = _KernelFile(self.cache_path, function, stamp)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs only the next start's speed
            super().save_overload(signature, compiled)


def cache_for(function: Callable[..., Any], stamp: str | None) -> Any:
    """The cache of one kernel; none if it has no fingerprint or no folder is writable."""
    try:
        return _KernelCache(function, stamp) if stamp else NullCache()
    except RuntimeError:
        return NullCache()
