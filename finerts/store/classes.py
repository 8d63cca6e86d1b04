"""The classes that each task had at its last run, and their members."""

import json
from collections.abc import Callable, Mapping
from itertools import zip_longest

from finerts.facts.hashing import checksum
from finerts.store.database import Database
from finerts.store.schema import pack, unpack

Listing = dict[str, str]
"""For each class of one entry of a class path, the checksum of its bytes."""
Members = dict[str, list[str]]


class StoredClasses:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._listings: dict[str, Listing] = {}

    def _one(self, query: str, key: str, decode: Callable[[bytes], object]) -> object:
        def read() -> object:
            row = self._db.sql.execute(query, [key]).fetchone()
            return row and decode(row[0])

        return self._db.guarded(read, None)

    def listings_of(self, task: str) -> list[str]:
        found = self._one("SELECT listings FROM tasks WHERE task = ?", task, json.loads)
        return found if isinstance(found, list) else []

    def listing(self, key: str) -> Listing:
        if key not in self._listings:
            found = self._one("SELECT content FROM listings WHERE id = ?", key, unpack)
            self._listings[key] = found if isinstance(found, dict) else {}
        return self._listings[key]

    def differences(
        self, keys: list[str], listings: list[tuple[str, Listing]]
    ) -> dict[str, tuple[str, str]]:
        """Between a stored class path and a present one: each class's checksum then and now."""
        self._listings.update(listings)
        paths = keys, [key for key, _ in listings]
        pairs = [pair for pair in zip_longest(*paths, fillvalue="") if pair[0] != pair[1]]
        names = {n for a, b in pairs for n, _ in self.listing(a).items() ^ self.listing(b).items()}

        def content(name: str, path: list[str]) -> str:
            return next((each[name] for each in map(self.listing, path) if name in each), "")

        found = ((name, content(name, paths[0]), content(name, paths[1])) for name in names)
        return {name: (old, new) for name, old, new in found if old != new}

    def members(self, name: str, content: str) -> Members:
        query = "SELECT content FROM members WHERE id = ?"
        found = self._one(query, checksum(name, content), unpack)
        return found if isinstance(found, dict) else {}

    def summary(self, key: str) -> object:
        query = "SELECT content FROM summaries WHERE id = ?"
        return self._one(query, key, lambda data: _with_tuples(unpack(data)))

    def keep_summaries(self, summaries: Mapping[str, Callable[[], object]]) -> None:
        def write() -> None:
            with self._db.transaction() as sql:
                known = {row[0] for row in sql.execute("SELECT id FROM summaries")}
                rows = ((key, pack(summaries[key]())) for key in summaries.keys() - known)
                sql.executemany("INSERT INTO summaries VALUES (?, ?)", rows)

        if not self._db.read_only:
            self._db.guarded(write, None)

    def record(
        self, task: str, listings: list[tuple[str, Listing]], members_of: Callable[[str], Members]
    ) -> None:
        def write() -> None:
            with self._db.transaction():
                self.put(task, listings, members_of)

        if self.listings_of(task) != [key for key, _ in listings]:
            self._db.guarded(write, None)

    def put(
        self, task: str, listings: list[tuple[str, Listing]], members_of: Callable[[str], Members]
    ) -> None:
        """Within a transaction."""
        sql = self._db.sql
        for key, listing in listings:
            if sql.execute("SELECT 1 FROM listings WHERE id = ?", [key]).fetchone():
                continue
            sql.execute("INSERT INTO listings VALUES (?, ?)", [key, pack(listing)])
            for name, content in listing.items():
                row = checksum(name, content)
                if not sql.execute("SELECT 1 FROM members WHERE id = ?", [row]).fetchone():
                    sql.execute("INSERT INTO members VALUES (?, ?)", [row, pack(members_of(name))])
        sql.execute(
            "INSERT INTO tasks VALUES (?1, '', ?2) ON CONFLICT DO UPDATE SET listings = ?2",
            [task, json.dumps([key for key, _ in listings])],
        )
        sql.execute(
            "DELETE FROM listings WHERE id NOT IN (SELECT value FROM tasks, json_each(listings))"
        )


def _with_tuples(value: object) -> object:
    if isinstance(value, dict):
        return {key: _with_tuples(item) for key, item in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
