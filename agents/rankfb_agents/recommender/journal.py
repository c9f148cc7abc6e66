"""One SQLite file of events, which several processes append to."""

import contextlib
import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rankfb_envs.checks import InputError, brief

Event = dict[str, Any]

APPLICATION_ID, VERSION = int.from_bytes(b"RkFB"), 1
_SCHEMA = (
    "CREATE TABLE events (id INTEGER PRIMARY KEY, time REAL NOT NULL, event TEXT NOT NULL, "
    "checksum INTEGER NOT NULL)",
    "CREATE TABLE snapshot (position INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)
_PATIENCE = 60.0  # seconds to wait for another process
_MOST_CHECKED = 16_000_000  # bytes; in a larger file only what is read is checked


class Journal:
    """Events are numbered from 1, and never change. Each is on the disk when `writing` ends."""

    def __init__(self, path: Any, first: list[Event] | None) -> None:
        """Open the file, or start a missing one with the events `first`, if they are given."""
        if not isinstance(path, str | os.PathLike) or "\0" in str(path):
            raise InputError(f"path must name a file, not {brief(path)}")
        self.path = Path(path).expanduser().absolute()
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        if first is None and not self.path.exists():
            raise InputError(f"{self.path} does not exist; give the items' names to start it")
        with self._reporting():
            if first is not None and self._is_empty():
                with self.writing():
                    if self._is_empty():  # another process may have been first
                        self._start(first)
            self._check()
            self._value("PRAGMA journal_mode = WAL")

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_connection": None}

    def close(self) -> None:
        """Close the connection. The next use opens another."""
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that keeps other writers out. An exception undoes it."""
        with self._reporting():
            self._check_in_place()
            try:
                self._execute("BEGIN IMMEDIATE")
                yield
                self._execute("COMMIT")
            finally:
                if self._connection:
                    self._connection.rollback()

    def append(self, position: int, event: Event) -> None:
        text = json.dumps(event, ensure_ascii=False)
        row = position, time.time(), text, _checksum(position, text)
        self._execute("INSERT INTO events VALUES (?, ?, ?, ?)", *row)

    def since(self, position: int, most: int = -1) -> Iterator[Event]:
        """The events after `position`."""
        query = "SELECT id, event, checksum FROM events WHERE id > ? ORDER BY id LIMIT ?"
        with self._reporting():
            rows = self._execute(query, position, most)
            for expected, (number, text, checksum) in enumerate(rows, position + 1):
                if number != expected or checksum != _checksum(number, text):
                    raise self.damage(f"event {expected} is missing or altered")
                yield json.loads(text)

    def event(self, position: int) -> Event:
        for event in list(self.since(position - 1, 1)):
            return event
        raise self.damage(f"event {position} is missing")

    def snapshot(self) -> bytes:
        with self._reporting():
            return self._value("SELECT (SELECT data FROM snapshot)") or b""

    def snapshot_position(self) -> int:
        return self._value("SELECT max(position) FROM snapshot") or 0

    def replace_snapshot(self, position: int, data: bytes) -> None:
        self._execute("DELETE FROM snapshot")
        self._execute("INSERT INTO snapshot VALUES (?, ?)", position, data)

    def damage(self, cause: object) -> InputError:
        return InputError(f"{self.path} is damaged, or is no Recommender's file: {cause}")

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self._check_in_place()
            database = sqlite3.connect(self.path, 0, isolation_level=None, check_same_thread=False)
            database.execute("PRAGMA synchronous = FULL")
            self._connection, self._inode = database, self.path.stat().st_ino
        return self._connection

    def _value(self, query: str) -> Any:
        return self._execute(query).fetchall()[0][0]

    def _is_empty(self) -> bool:
        return self._value("SELECT count(*) FROM sqlite_master") == 0

    def _start(self, events: list[Event]) -> None:
        for statement in _SCHEMA:
            self._execute(statement)
        for position, event in enumerate(events, 1):
            self.append(position, event)

    def _check(self) -> None:
        if self._value("PRAGMA application_id") != APPLICATION_ID:
            raise self.damage("it lacks RankFB's mark")
        if (version := self._value("PRAGMA user_version")) != VERSION:
            raise InputError(f"{self.path} has format {version}; upgrade RankFB to open it")
        small = self.path.stat().st_size <= _MOST_CHECKED
        if small and (verdict := self._value("PRAGMA quick_check(1)")) != "ok":
            raise self.damage(verdict)

    def _check_in_place(self) -> None:
        """SQLite would go on writing to a file that is no longer there."""
        if self._inode is not None:
            with contextlib.suppress(FileNotFoundError):
                if self.path.stat().st_ino == self._inode:
                    return
            raise InputError(f"{self.path} was moved, deleted or replaced while it was open")

    def _execute(self, statement: str, *values: Any) -> sqlite3.Cursor:
        """Wait for other processes here: SQLite's own waits grow long, and starve a writer."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                return self._connect().execute(statement, values)
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.001)

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if _code(error) in (
                sqlite3.SQLITE_CORRUPT,
                sqlite3.SQLITE_NOTADB,
                sqlite3.SQLITE_ERROR,
            ):
                raise self.damage(error) from None
            raise InputError(f"cannot use {self.path}: {error}") from None


def _code(error: Exception) -> int:
    """SQLite's primary code. Python's own errors here are about text that it cannot decode."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF


def _checksum(position: int, text: str) -> int:
    return zlib.crc32(f"{position} {text}".encode())
