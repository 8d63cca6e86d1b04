"""One run at a time in a checkout: two would fight over its build folders too."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from finerts.errors import FinertsError
from finerts.store.database import FOLDER

_FILE = "lock.dat"
"""By this name, Apache RAT takes it for binary, and asks for no licence in it."""


def can_lock(root: str) -> bool:
    """Without making or changing a file."""
    return os.access(os.path.join(root, FOLDER, _FILE), os.W_OK)


@contextmanager
def locked(root: str, note: Callable[[str], None], wait: bool = True) -> Iterator[None]:
    """Make the store's folder and hold its lock.

    SQLite's lock works on every platform, and the system releases it when its holder is killed.
    """
    folder = os.path.join(root, FOLDER)
    os.makedirs(folder, exist_ok=True)
    ignore = os.path.join(folder, ".gitignore")
    if not os.path.exists(ignore) or not os.path.getsize(ignore):
        with open(ignore, "w", encoding="ascii") as file:
            file.write("*\n")
    path = os.path.join(folder, _FILE)
    with suppress(FileNotFoundError):
        os.remove(os.path.join(folder, "lock"))  # Left by 0.2.0, and it would fail that check.
    if os.path.exists(path) and os.path.getsize(path):
        os.truncate(path, 0)
    with closing(sqlite3.connect(path, timeout=0.2, isolation_level=None)) as lock:
        waiting = False
        while not _take(lock):
            if not wait:
                raise FinertsError("another finerts run is at work in this project")
            if not waiting:
                note("Waiting for another finerts run in this project")
            waiting = True
        yield


def _take(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise OSError(f"{error}: `{FOLDER}/{_FILE}`") from error
        return False
    return True
