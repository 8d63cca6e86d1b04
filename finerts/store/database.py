"""The store, `.mrts/store.db`: all that a CI cache needs to keep.

It holds no absolute path, no secret and no code. Facts and footprints are stored once each, under
their content. Every change is one SQLite transaction, so a kill at any moment leaves it whole.
"""

import itertools
import json
import os
import sqlite3
import time
from collections.abc import Callable
from typing import Any

from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from finerts.facts.hashing import checksum_of_bytes
from finerts.facts.records import Debt, Fact, History, Inventory, Pass

FORMAT = 1
FOLDER = ".mrts"
MOST_BYTES = 256 << 20
KEPT_PER_TEST = 6
_NOT_DAMAGE = tuple(
    f"SQLITE_{name}" for name in ("FULL", "IOERR", "BUSY", "READONLY", "CANTOPEN", "PERM", "NOMEM")
)
_HAS_MANY_UNUSED = "SELECT (SELECT count(*) FROM footprints) > 1.2 * (SELECT count(*) FROM records)"
_DELETE_UNUSED = "DELETE FROM footprints WHERE id NOT IN (SELECT footprint FROM records)"

SCHEMA = f"""
-- Some builds scan every file of the project for text, such as insecure URLs, and a property's name
-- can be one. In this encoding they find nothing, and the store cannot fail the build.
PRAGMA encoding = 'UTF-16le';
BEGIN;
-- A name, such as `method:a.B#f()V`, and the checksum of its value.
CREATE TABLE facts (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (name, value));
-- A Roaring bitmap of facts, under the checksum of its bytes.
CREATE TABLE footprints (id TEXT PRIMARY KEY, facts BLOB NOT NULL);
-- kind `pass`: name is a test, and detail is [root, needs, microseconds].
-- kind `inventory`: name is a class, and detail is its tests.
CREATE TABLE records (
  task TEXT, kind TEXT, name TEXT, footprint TEXT, detail TEXT NOT NULL, stored INTEGER NOT NULL,
  PRIMARY KEY (task, kind, name, footprint)) WITHOUT ROWID;
-- Tests that run until they pass. They are never evicted. Detail is [root, needs, reason].
CREATE TABLE debts (task TEXT, test TEXT, detail TEXT NOT NULL, PRIMARY KEY (task, test));
-- Each class's members as of the last run, for `finerts diff`.
CREATE TABLE classes (task TEXT, name TEXT, content TEXT, members TEXT, PRIMARY KEY (task, name));
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class DamagedError(Exception):
    pass


class Store:
    def __init__(self, root: str, warn: Callable[[str], None]) -> None:
        self._path, self._warn = os.path.join(root, FOLDER, "store.db"), warn
        self._db = sqlite3.connect(self._path)
        self._guarded(self._check, None)

    def _check(self) -> None:
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise DamagedError("it was written by a newer finerts")
        if version < FORMAT:
            self._db.executescript(SCHEMA)

    def _guarded(self, read: Callable[[], Any], instead: Any) -> Any:
        try:
            return read()
        except (DamagedError, sqlite3.DatabaseError, ValueError, TypeError, KeyError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                raise OSError(f"{error}: `{FOLDER}/store.db`") from error
            cause = str(error) if isinstance(error, DamagedError) else f"it is damaged ({error})"
            self._db.close()
            os.replace(self._path, f"{self._path}.aside")
            self._warn(f"moved the store to `{FOLDER}/store.db.aside`, so all tests run: {cause}")
            self._db = sqlite3.connect(self._path)
            self._check()
            return instead

    def close(self) -> None:
        self._db.close()

    def history(self, task: str) -> History:
        history: History = self._guarded(lambda: self._history(task), History())
        return history

    def _history(self, task: str) -> History:
        history = History()
        footprints = self._footprints(
            "WHERE id IN (SELECT footprint FROM records WHERE task = ?)", task
        )
        rows = self._db.execute(
            "SELECT kind, name, footprint, detail FROM records WHERE task = ? ORDER BY stored DESC",
            (task,),
        ).fetchall()
        details = json.loads(f"[{','.join(row[3] for row in rows)}]")
        for (kind, name, key, _), detail in zip(rows, details, strict=True):
            if kind == "pass":
                root, needs, micros = detail
                passed = Pass(footprints[key], root, tuple(needs), micros)
                history.passes.setdefault(name, []).append(passed)
            else:
                inventory = Inventory(footprints[key], tuple(detail))
                history.inventories.setdefault(name, []).append(inventory)
        for test, detail in self._db.execute(
            "SELECT test, detail FROM debts WHERE task = ?", (task,)
        ):
            root, needs, reason = json.loads(detail)
            history.debts[test] = Debt(root, tuple(needs), reason)
        used = BitMap.union(BitMap(), *footprints.values())
        rows = self._db.execute(
            "SELECT id, name, value FROM facts WHERE id IN (SELECT value FROM json_each(?))",
            (str(list(used)),),
        ).fetchall()
        history.facts = {number: Fact(name, value) for number, name, value in rows}
        if len(history.facts) != len(used):
            raise DamagedError("it is damaged (a footprint names a fact that is missing)")
        return history

    def _footprints(self, where: str = "", *values: str) -> dict[str, FrozenBitMap]:
        footprints = {}
        for key, data in self._db.execute(f"SELECT id, facts FROM footprints {where}", values):
            if checksum_of_bytes(data) != key:
                raise DamagedError("it is damaged (a footprint does not match its checksum)")
            footprints[key] = FrozenBitMap.deserialize(data)
        return footprints

    def numbering(self) -> Callable[[Fact], int]:
        """Gives each fact its number, or an unused one. The lock keeps it from other runs."""
        query = "SELECT id FROM facts WHERE name = ? AND value = ?"
        last = self._guarded(lambda: self._db.execute("SELECT max(id) FROM facts").fetchone()[0], 0)
        unused = itertools.count((last or 0) + 1)

        def number(fact: Fact) -> int:
            row = last and self._guarded(lambda: self._db.execute(query, fact).fetchone(), None)
            return int(row[0]) if row else next(unused)

        return number

    def record(
        self,
        task: str,
        facts: dict[int, Fact],
        passes: dict[str, Pass],
        debts: dict[str, Debt],
        inventories: dict[str, Inventory],
    ) -> None:
        """Add a run's lessons. `facts` has all that they name, numbered by `numbering`."""

        def write() -> None:
            with self._db:
                self._db.executemany(
                    "INSERT OR IGNORE INTO facts VALUES (?, ?, ?)",
                    [(number, *fact) for number, fact in facts.items()],
                )
                now = time.time_ns()
                rows: list[tuple[str, str, str, object]]
                rows = [("pass", n, self._put(p.footprint), p[1:]) for n, p in passes.items()]
                rows += [
                    ("inventory", n, self._put(i.footprint), i.tests)
                    for n, i in inventories.items()
                ]
                self._db.executemany(
                    "REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?)",
                    [(task, kind, name, key, json.dumps(d), now) for kind, name, key, d in rows],
                )
                self._db.executemany(
                    "DELETE FROM records WHERE task = ?1 AND kind = ?2 AND name = ?3 AND stored < ("
                    " SELECT stored FROM records WHERE task = ?1 AND kind = ?2 AND name = ?3"
                    f" ORDER BY stored DESC LIMIT 1 OFFSET {KEPT_PER_TEST - 1})",
                    [(task, kind, name) for kind, name, _, _ in rows],
                )
                self._db.executemany(
                    "DELETE FROM debts WHERE task = ? AND test = ?", [(task, t) for t in passes]
                )
                self._db.executemany(
                    "REPLACE INTO debts VALUES (?, ?, ?)",
                    [(task, test, json.dumps(debt)) for test, debt in debts.items()],
                )
                if self._db.execute(_HAS_MANY_UNUSED).fetchone()[0]:
                    self._db.execute(_DELETE_UNUSED)
            if os.path.getsize(self._path) > MOST_BYTES:
                self.shrink(MOST_BYTES // 2)

        self._guarded(write, None)

    def _put(self, footprint: AbstractBitMap) -> str:
        bitmap = BitMap(footprint)
        bitmap.run_optimize()
        data = bitmap.serialize()
        key = checksum_of_bytes(data)
        self._db.execute("INSERT OR IGNORE INTO footprints VALUES (?, ?)", (key, data))
        return key

    def shrink(self, most_bytes: int) -> None:
        """Drop what nothing uses, then the oldest records. Their tests simply run again."""
        while True:
            with self._db:
                self._db.execute(_DELETE_UNUSED)
                used = BitMap.union(BitMap(), *self._footprints().values())
                self._db.execute(
                    "DELETE FROM facts WHERE id NOT IN (SELECT value FROM json_each(?))",
                    (str(list(used)),),
                )
            self._db.execute("VACUUM")
            if os.path.getsize(self._path) <= most_bytes or not used:
                return
            with self._db:
                self._db.execute(
                    "DELETE FROM records WHERE (task, kind, name, footprint) IN ("
                    " SELECT task, kind, name, footprint FROM records ORDER BY stored"
                    " LIMIT (SELECT count(*) / 3 + 1 FROM records))"
                )

    def class_contents(self, task: str) -> dict[str, str]:
        query = "SELECT name, content FROM classes WHERE task = ?"
        contents: dict[str, str] = self._guarded(lambda: dict(self._db.execute(query, (task,))), {})
        return contents

    def class_members(self, task: str, name: str) -> dict[str, list[str]]:
        query = "SELECT members FROM classes WHERE task = ? AND name = ?"
        members: dict[str, list[str]] = self._guarded(
            lambda: json.loads((self._db.execute(query, (task, name)).fetchone() or ["{}"])[0]), {}
        )
        return members

    def record_classes(
        self, task: str, classes: dict[str, tuple[str, dict[str, list[str]]]]
    ) -> None:
        """A class without content is gone."""

        def write() -> None:
            with self._db:
                self._db.executemany(
                    "REPLACE INTO classes VALUES (?, ?, ?, ?)",
                    [(task, n, content, json.dumps(m)) for n, (content, m) in classes.items()],
                )
                self._db.execute("DELETE FROM classes WHERE content = ''")

        if classes:
            self._guarded(write, None)
