"""Finding the callable behind a registered name, `module:callable` or `file.py:callable`."""

import importlib
import importlib.util
import operator
import pickle
import sys
import traceback
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from rankfb_envs.bench.entries import is_file, split
from rankfb_envs.checks import InputError, choice


class Parcel(bytes):
    """A pickled callable, from the process that started the benchmark."""


def load(spec: Any) -> Callable[..., Any]:
    """The callable `(setting, seed, **options)` that `spec` names or is. This runs its module.

    A file can import its neighbours, and a module may be in the working folder.
    """
    if not isinstance(spec, str):
        return pickle.loads(spec) if isinstance(spec, Parcel) else spec
    home, name = split(spec)
    if not home:
        from rankfb_envs.agent import find

        return find(name)
    if is_file(home) and not Path(home).expanduser().is_file():
        raise InputError(f"no such agent file: {home}")
    try:
        module = _run_file(Path(home).expanduser()) if is_file(home) else _import(home)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {home}: {explain(error)}") from error
    try:
        factory = operator.attrgetter(name)(module)
    except AttributeError:
        own = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        factory = getattr(module, choice(f"callable in {home},", name, own))
    if not callable(factory):
        raise InputError(f"{spec} must be a class or a function that takes (setting, seed)")
    return factory


def explain(error: BaseException) -> str:
    """One line for an error in a user's code: its type, its message and where it was raised."""
    message = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:500]
    if not (frames := users_frames(error)):
        return message
    return f"{message} ({Path(frames[-1].filename).name}, line {frames[-1].lineno})"


def users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """The error's stack, less the frames of RankFB and of Python's import system."""
    ours = str(Path(__file__).parents[2]), "<frozen", importlib.__file__
    return [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(ours)]


def _import(name: str) -> ModuleType:
    _search(Path.cwd())
    return importlib.import_module(name)


def _run_file(file: Path) -> ModuleType:
    """Run the file afresh, under a name that can shadow no other module."""
    file = file.resolve()
    name = f"rankfb_file_{zlib.crc32(bytes(file)):08x}"
    specification = importlib.util.spec_from_file_location(name, file)
    assert specification is not None
    module = sys.modules[name] = importlib.util.module_from_spec(specification)
    _search(file.parent)
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module


def _search(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
