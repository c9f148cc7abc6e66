"""A disk cache for our own kernels that notices edits to the code that they call.

Users' kernels are not cached: they may read globals that change from one run to the next.
"""

import contextlib
import functools
import pickle
import re
import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

from rankfb_envs.compiled.building import Code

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
    return sha256(b"".join(sorted(hashes.values()))).hexdigest()[:16]


class Cache:
    """One kernel's files, whose names say which machine and which source they are for.

    A file starts with the hash of the rest, so that damage is found before anything is loaded.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.stamp = function, fingerprint(function.__module__)

    def fetch(self, stage: str, build: Callable[[], Code]) -> Code:
        """The stored code of one stage, or else that of `build`, which is stored if it can be."""
        folder = self.stamp and _folder(self.function)
        if not folder:
            return build()
        module = self.function.__module__.rpartition(".")[2]
        prefix = f"{module}.{self.function.__qualname__}.{stage}.{_machine()}"
        path = Path(folder, f"{prefix}.{self.stamp}.nbc")
        with contextlib.suppress(OSError):
            data = path.read_bytes()
            if data[:32] == sha256(data[32:]).digest():
                return pickle.loads(data[32:])
        code = build()
        with contextlib.suppress(OSError):  # a full disk costs only the next start's speed
            for outdated in path.parent.glob(f"{prefix}.*.nbc"):
                outdated.unlink(missing_ok=True)
            if code.portable:
                data = dumps(code)
                path.write_bytes(sha256(data).digest() + data)
        return code


def _folder(function: Callable[..., Any]) -> str | None:
    """Where numba would cache the function: beside its source, in the user's folder or nowhere."""
    try:
        return FunctionCache(function).cache_path
    except RuntimeError:
        return None


@functools.cache
def _machine() -> str:
    """A hash of all but the source that decides what the machine code is."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    options = numba.config.BOUNDSCHECK, int(numba.config.OPT)
    versions = sys.version, numba.__version__, np.__version__
    return sha256(repr((processor, options, versions)).encode()).hexdigest()[:16]
