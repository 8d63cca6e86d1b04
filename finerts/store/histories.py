"""Reads and extends the history of each test task."""

import itertools
import json
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar, cast

from pyroaring import BitMap

from finerts.facts.hashing import checksum
from finerts.facts.records import Debt, Fact, History, Inventory, Pass
from finerts.store.database import DamagedError, Database
from finerts.store.schema import pack_facts, pack_records, unpack_facts, unpack_records

MOST_BYTES = 256 << 20
KEPT_PER_TEST = 6
_MOST_CHUNKS = 50
_MOST_PAID = 100_000
_TOKEN = 16
Record = TypeVar("Record", bound=Pass | Inventory)


class Histories:
    def __init__(self, database: Database) -> None:
        self._db = database

    def tasks(self) -> list[str]:
        query = "SELECT task FROM records UNION SELECT task FROM debts"
        return self._db.guarded(lambda: [row[0] for row in self._db.sql.execute(query)], [])

    def has_any(self) -> bool:
        query = "SELECT 1 FROM records LIMIT 1"
        return self._db.guarded(lambda: bool(self._db.sql.execute(query).fetchone()), False)

    def count_debts(self) -> int:
        query = "SELECT count(*) FROM (SELECT DISTINCT task, test FROM debts)"
        return self._db.guarded(lambda: int(self._db.sql.execute(query).fetchone()[0]), 0)

    def version(self, task: str) -> str:
        query = "SELECT max(version) FROM tasks WHERE task = ?"
        return self._db.guarded(lambda: self._db.sql.execute(query, [task]).fetchone()[0], "") or ""

    def of(self, task: str) -> History:
        return self._db.guarded(lambda: self._read(task), History())

    def _read(self, task: str) -> History:
        history, sql = History(), self._db.sql
        for root, data in sql.execute("SELECT root, content FROM records WHERE task = ?", [task]):
            unpack_records(root, data, history)
        for passes in history.passes.values():
            if passes[0].root != passes[-1].root:
                passes.sort(key=lambda each: -each.stored)
        for _, its_task, test, detail in self._debts():
            if its_task == task:
                root, needs, reason = json.loads(detail)
                history.debts[test] = Debt(root, tuple(needs), reason)
        facts: dict[int, Fact] = {}
        for (data,) in sql.execute("SELECT content FROM facts WHERE task = ?", [task]):
            facts |= unpack_facts(data)
        used = _used(history)
        if not used <= BitMap(facts):
            raise DamagedError("it is damaged (a footprint names a fact that is missing)")
        history.facts = facts if len(used) == len(facts) else {n: facts[n] for n in used}
        history.last_number = max(facts, default=0)
        return history

    def _debts(self) -> list[tuple[str, str, str, str]]:
        """One that was lost to damage would let a failing test off. Old ids have no checksum."""
        rows = self._db.sql.execute("SELECT * FROM debts").fetchall()
        is_whole = self._db.sql.execute("PRAGMA integrity_check(debts)").fetchone() == ("ok",)
        if not is_whole or any(row[0][_TOKEN:] not in ("", checksum(*row[1:])) for row in rows):
            raise DamagedError("it is damaged (a failure does not match its checksum)")
        return rows

    def record(self, task: str, history: History, news: History) -> None:
        """Add a run's lessons to the store and to `history`, which was read from it."""

        def write() -> None:
            with self._db.transaction() as sql:
                settled = [
                    (task, test) for test in history.debts.keys() & {*news.passes, *news.debts}
                ]
                where = "FROM debts WHERE task = ? AND test = ?"
                sql.executemany(f"INSERT OR IGNORE INTO paid SELECT id {where}", settled)
                sql.executemany(f"DELETE {where}", settled)
                sql.execute(
                    f"DELETE FROM paid WHERE rowid <= (SELECT max(rowid) FROM paid) - {_MOST_PAID}"
                )
                rows = ((task, test, json.dumps(debt)) for test, debt in news.debts.items())
                self.add_debts((new_token() + checksum(*row), *row) for row in rows)
                self.add(task, history, news, time.time_ns())
            self.keep_within_bounds()

        self._db.guarded(write, None)
        history.debts = {
            t: d for t, d in history.debts.items() if t not in news.passes
        } | news.debts

    def forgive(self, task: str, tests: Iterable[str]) -> None:
        """For failures in a trial whose own change would select the tests again."""

        def write() -> None:
            with self._db.transaction() as sql:
                rows = [(task, test) for test in tests]
                sql.executemany("DELETE FROM debts WHERE task = ? AND test = ?", rows)
                self._new_version(task)

        self._db.guarded(write, None)

    def add_debts(self, rows: Iterable[tuple[str, ...]]) -> None:
        self._db.sql.executemany("INSERT OR IGNORE INTO debts VALUES (?, ?, ?, ?)", rows)

    def add(self, task: str, history: History, news: History, now: int = 0) -> None:
        """Within a transaction. `news` are numbered by `numbering`, and dated `now` if given."""
        roots = {each.root for test in news.passes for each in history.passes.get(test, ())}
        roots.update(news.inventories, (p.root for passes in news.passes.values() for p in passes))
        _extend(history.passes, news.passes, now)
        _extend(history.inventories, news.inventories, now)
        by_root: dict[str, dict[str, list[Pass]]] = {root: defaultdict(list) for root in roots}
        for test, passes in history.passes.items():
            for each in passes:
                if each.root in by_root:
                    by_root[each.root][test].append(each)
        sql = self._db.sql
        sql.executemany(
            "REPLACE INTO records VALUES (?, ?, ?, ?)",
            (
                (task, root, time.time_ns(), pack_records(its, history.inventories.get(root, [])))
                for root, its in by_root.items()
            ),
        )
        added = {n: fact for n, fact in news.facts.items() if n not in history.facts}
        history.facts |= added
        history.last_number = max(history.last_number, max(added, default=0))
        chunks = sql.execute("SELECT count(*) FROM facts WHERE task = ?", [task]).fetchone()[0]
        if not 0 < chunks < _MOST_CHUNKS:
            self._compact(task, history)
        elif added:
            sql.execute("INSERT INTO facts VALUES (?, ?)", [task, pack_facts(added)])
        self._new_version(task)

    def _new_version(self, task: str) -> None:
        self._db.sql.execute(
            "INSERT INTO tasks VALUES (?1, ?2, '[]') ON CONFLICT DO UPDATE SET version = ?2",
            [task, new_token()],
        )

    def _compact(self, task: str, history: History) -> None:
        history.facts = {number: history.facts[number] for number in _used(history)}
        self._db.sql.execute("DELETE FROM facts WHERE task = ?", [task])
        self._db.sql.execute("INSERT INTO facts VALUES (?, ?)", [task, pack_facts(history.facts)])

    def keep_within_bounds(self) -> None:
        if self._db.size() > MOST_BYTES:
            self.shrink(MOST_BYTES // 2)

    def shrink(self, most_bytes: int) -> None:
        """Drop what nothing uses, then the oldest records. Their tests simply run again."""
        sql = self._db.sql
        while True:
            with self._db.transaction():
                for (task,) in sql.execute("SELECT DISTINCT task FROM facts").fetchall():
                    self._compact(task, self._read(task))
                for table in ("members", "listings", "summaries"):
                    sql.execute(f"DELETE FROM {table}")
                sql.execute("UPDATE tasks SET listings = '[]', version = ?", [new_token()])
            sql.execute("VACUUM")
            if self._db.size() <= most_bytes:
                return
            if not sql.execute(
                "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records ORDER BY stored"
                " LIMIT (SELECT count(*) / 3 + 1 FROM records))"
            ).rowcount:
                return


def numbering(history: History) -> Callable[[Fact], int]:
    """Gives each fact its number in a history, or an unused one."""
    known = {fact: number for number, fact in history.facts.items()}
    unused = itertools.count(history.last_number + 1)
    return lambda fact: known.get(fact) or known.setdefault(fact, next(unused))


def new_token() -> str:
    return os.urandom(_TOKEN // 2).hex()


def _used(history: History) -> BitMap:
    footprints = [each.footprint for kept in history.passes.values() for each in kept]
    footprints += [each.footprint for kept in history.inventories.values() for each in kept]
    return BitMap.union(BitMap(), *footprints)


def _extend(known: dict[str, list[Record]], news: Mapping[str, list[Record]], now: int) -> None:
    for name, records in news.items():
        dated: list[Record] = (
            [cast(Record, each._replace(stored=now)) for each in records] if now else records
        )
        kept: list[Record] = []
        for each in sorted([*dated, *known.get(name, ())], key=lambda each: -each.stored):
            if all(each.footprint != other.footprint for other in kept):
                kept.append(each)
        known[name] = kept[:KEPT_PER_TEST]
