"""Writing a save file without losing what another process wrote to it."""

import hashlib
import os
import shutil
from pathlib import Path

from rankfb_envs.checks import InputError, brief
from rankfb_envs.readers.files import FilePath
from rankfb_envs.writing import atomically

Digests = dict[str, bytes]  # what each file held when an agent last loaded or saved it

_PATIENCE = 60.0  # seconds to wait for another process's save


def digests_of(file: Path) -> Digests:
    """What `file` holds now. Take it before reading, so that a change in between is caught."""
    return {os.path.realpath(file): hashlib.sha256(file.read_bytes()).digest()}


def write(path: FilePath, text: str, known: Digests) -> None:
    """Replace the file in one step, keeping its permissions and any link to it.

    A file in `known` must still be as it was. A lock makes that check and the write one step.
    """
    from filelock import FileLock  # slow to import

    name = os.fspath(path) if isinstance(path, str | os.PathLike) else None
    if not isinstance(name, str) or "\0" in name or Path(name).suffix.lower() != ".json":
        raise InputError(f"a tracker is saved to a path that ends in .json, not {brief(path)}")
    file = Path(os.path.realpath(os.path.expanduser(name)))
    try:
        if file.exists() and not file.is_file():
            raise InputError(f"{name!r} cannot be written (it is not a regular file)")
        file.parent.stat()  # the lock would make a missing folder
        # The lock is empty and stays, so whoever else may replace the file must be able to take it.
        with FileLock(file.with_name(f".{file.name}.lock"), timeout=_PATIENCE, mode=0o666):
            if str(file) in known and file.exists() and known | digests_of(file) != known:
                raise InputError(
                    f"{name!r} has changed since this tracker loaded or saved it, and saving would "
                    f"lose those rankings; load it again and repeat yours, or use a Recommender"
                )
            with atomically(file) as stream:
                if file.exists():
                    shutil.copymode(file, stream.name)
                stream.write(text)
            known |= digests_of(file)
    except OSError as error:
        raise InputError(f"{name!r} cannot be written ({error.strerror or error})") from None
