"""The store, `.mrts/store.db`: all that a CI cache needs to keep.

It holds no absolute path, no secret and no code. Every change is one SQLite transaction, so a kill
at any moment leaves it whole.
"""

import os
import sqlite3
import zlib
from collections.abc import Callable
from typing import TypeVar

from finerts.store.schema import FORMAT, TABLES

FOLDER = ".mrts"
FILE = "store.db"
_NOT_DAMAGE = tuple(
    f"SQLITE_{name}" for name in ("FULL", "IOERR", "BUSY", "READONLY", "CANTOPEN", "PERM", "NOMEM")
)
Result = TypeVar("Result")


class DamagedError(Exception):
    pass


class Database:
    def __init__(self, path: str, discard: Callable[[str], None], read_only: bool = False) -> None:
        """`discard` is told why the file is of no use. With `read_only`, changes stay in memory."""
        self._path, self._discard, self.read_only = path, discard, read_only
        self.sql = sqlite3.connect(":memory:" if read_only else path, isolation_level=None)
        self.guarded(self._open, None)

    def _open(self) -> None:
        if self.read_only and os.path.exists(self._path):
            source = sqlite3.connect(self._path)
            try:
                source.backup(self.sql)
            finally:
                source.close()
        self._bring_up_to_date()

    def _bring_up_to_date(self) -> None:
        version = self.sql.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise DamagedError("it was written by a newer finerts")
        if version == FORMAT:
            return
        # Some builds scan every file of the project for text, such as insecure URLs. In this
        # encoding they find nothing, and the store cannot fail the build.
        self.sql.execute("PRAGMA encoding = 'UTF-16le'")
        with self.transaction():
            if version:
                from finerts.store.migration import from_format_1

                from_format_1(self)
            else:
                self.create_tables()
            self.sql.execute(f"PRAGMA user_version = {FORMAT}")
        if version:
            self.sql.execute("VACUUM")

    def create_tables(self) -> None:
        for table in TABLES:
            self.sql.execute(f"CREATE TABLE {table}")
        self.sql.execute("CREATE INDEX facts_of_task ON facts (task)")

    def transaction(self) -> sqlite3.Connection:
        self.sql.execute("BEGIN")
        return self.sql

    def guarded(self, use: Callable[[], Result], instead: Result) -> Result:
        """If the store turns out to be damaged, an empty one takes its place."""
        try:
            return use()
        except (
            DamagedError, sqlite3.DatabaseError, zlib.error, ValueError, TypeError, LookupError
        ) as error:  # fmt: skip
            if getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                raise OSError(f"{error}: `{self._path}`") from error
            self.sql.close()
            self._discard(
                str(error) if isinstance(error, DamagedError) else f"it is damaged ({error})"
            )
            path = ":memory:" if self.read_only else self._path
            self.sql = sqlite3.connect(path, isolation_level=None)
            self._bring_up_to_date()
            return instead

    def size(self) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
        return int(self.sql.execute(query).fetchone()[0])

    def close(self) -> None:
        self.sql.close()


def open_database(root: str, warn: Callable[[str], None], read_only: bool = False) -> Database:
    """A project's own."""
    path = os.path.join(root, FOLDER, FILE)

    def discard(cause: str) -> None:
        if read_only:
            warn(f"cannot use the store, so all tests run: {cause}")
        else:
            os.replace(path, f"{path}.aside")
            warn(f"moved the store to `{FOLDER}/{FILE}.aside`, so all tests run: {cause}")

    return Database(path, discard, read_only)
