"""What is true only of this machine, in the user's cache folder. Losing it costs only time."""

import contextlib
import marshal
import os
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

from platformdirs import user_cache_dir

from finerts.errors import UsageError
from finerts.facts.hashing import checksum
from finerts.shipped import AGENT_JAR

FORMAT = 3
"""Raise it when what is cached changes. Installing finerts again also starts a new cache."""
MOST_BYTES = 512 << 20
_KEPT_DAYS = 30


class Cache:
    """A project's cache: built-in values by key. Writes are kept until `save`."""

    def __init__(self, root: str) -> None:
        self.folder = cache_folder(root)
        self._pending: dict[str, bytes] = {}
        self._remembered: dict[str, Any] = {}
        self._path = os.path.join(self.folder, "cache.db")
        try:
            if not os.path.isdir(self.folder):
                _remove_unused(os.path.dirname(self.folder))
                # Launch commands may hold secrets.
                os.makedirs(self.folder, mode=0o700, exist_ok=True)
            os.utime(self.folder)
        except OSError as error:
            raise UsageError(
                f"cannot use the cache folder `{self.folder}`", error.strerror or str(error)
            ) from error
        try:
            self._db = self._open()
        except sqlite3.DatabaseError:
            os.remove(self._path)
            self._db = self._open()

    def _open(self) -> sqlite3.Connection:
        if os.path.exists(self._path) and os.path.getsize(self._path) > MOST_BYTES:
            os.remove(self._path)
        db = sqlite3.connect(self._path)
        try:
            db.execute("PRAGMA synchronous = OFF")
            installed = checksum(FORMAT, sys.version, os.stat(AGENT_JAR).st_mtime_ns)
            version = int(installed[:7], 16)
            if db.execute("PRAGMA user_version").fetchone()[0] != version:
                db.executescript(f"DROP TABLE IF EXISTS cache; PRAGMA user_version = {version}")
            db.execute("CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value BLOB)")
        except sqlite3.DatabaseError:
            db.close()
            raise
        return db

    def get(self, key: str) -> Any:
        try:
            data = self._pending.get(key)
            if data is None:
                row = self._db.execute("SELECT value FROM cache WHERE key = ?", (key,)).fetchone()
                data = row and row[0]
            return marshal.loads(data) if data else None
        except (sqlite3.DatabaseError, ValueError, EOFError, TypeError):
            return None

    def put(self, key: str, value: Any) -> None:
        self._pending[key] = marshal.dumps(value)

    def remember(self, key: str, compute: Callable[[], object]) -> Any:
        """For a value that follows from its key, and that nobody changes."""
        if key not in self._remembered:
            value = self.get(key)
            if value is None:
                self.put(key, value := compute())
            self._remembered[key] = value
        return self._remembered[key]

    def save(self) -> None:
        """All or nothing. If it cannot be written it is dropped, so that nothing stale is read."""
        try:
            with self._db:
                self._db.executemany("REPLACE INTO cache VALUES (?, ?)", self._pending.items())
        except sqlite3.DatabaseError:
            self._db.close()
            with contextlib.suppress(FileNotFoundError):
                os.remove(self._path)
        else:
            self._pending.clear()

    def close(self) -> None:
        self.save()
        self._db.close()


def cache_folder(root: str) -> str:
    return os.path.join(user_cache_dir("finerts", appauthor=False), checksum(root))


def remove_folders(folders: Iterable[str]) -> None:
    import shutil

    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_unused(parent: str) -> None:
    if os.path.isdir(parent):
        oldest = time.time() - _KEPT_DAYS * 86400
        with os.scandir(parent) as entries:
            remove_folders([entry.path for entry in entries if entry.stat().st_mtime < oldest])
