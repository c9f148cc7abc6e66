"""Writing to a results folder."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from rankfb_envs.bench.results import MANIFEST, RUNS, read_manifest, run_files
from rankfb_envs.checks import InputError
from rankfb_envs.writing import PARTIAL, atomically


class Store:
    """A results folder. Writing stops if another process has written its manifest meanwhile.

    Attributes:
        earlier: The manifest that the folder had, or None if it was unused.
    """

    def __init__(self, folder: Path, resume: bool = False) -> None:
        self.folder, self.earlier = folder, None
        self._stamp = self._current_stamp()
        if self._stamp is None:
            check_unused(folder)
        elif resume:
            self.earlier = read_manifest(folder)
        else:
            raise InputError(f"{folder} already holds results: choose another folder, or resume")
        self._saved = self.earlier

    def save_manifest(self, manifest: dict[str, Any]) -> None:
        self._check_alone()
        if manifest != self._saved:
            self.folder.mkdir(parents=True, exist_ok=True)
            with atomically(self.folder / MANIFEST, replace=self._stamp is not None) as file:
                json.dump(manifest, file, indent=2, allow_nan=False)
            self._saved, self._stamp = manifest, self._current_stamp()

    def save_run(self, place: tuple[int, int, int], record: dict[str, Any]) -> None:
        """Save the run of the (task, agent, seed) at `place` in the manifest."""
        (self.folder / RUNS).mkdir(parents=True, exist_ok=True)
        with atomically(self.folder / RUNS / "{}-{}-{}.json".format(*place)) as file:
            file.write(json.dumps(record, allow_nan=False, separators=(",", ":")))

    def tuning_folder(self, label: str) -> Path:
        return self.folder / "tuning" / hashlib.sha256(label.encode()).hexdigest()[:12]

    def forget(self, label: str, column: int) -> None:
        """Delete the runs of the agent at place `column` in the manifest."""
        self._check_alone()
        for (_, agent, _), path in run_files(self.folder):
            if agent == column:
                path.unlink()
        if self.tuning_folder(label).exists():
            shutil.rmtree(self.tuning_folder(label))

    def _check_alone(self) -> None:
        if self._current_stamp() != self._stamp:
            raise InputError(f"another process is writing to {self.folder}: resume when it is done")

    def _current_stamp(self) -> tuple[int, ...] | None:
        if not (self.folder / MANIFEST).exists():
            return None
        status = (self.folder / MANIFEST).stat()
        return status.st_ino, status.st_size, status.st_mtime_ns


def check_unused(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: choose a folder")
    if folder.exists() and any(path.suffix != PARTIAL for path in folder.iterdir()):
        raise InputError(f"{folder} is not empty: choose another folder")
