"""Joins other stores into a project's own."""

import os
from functools import cache

from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from finerts.errors import UsageError
from finerts.facts.records import History
from finerts.store.database import FILE, FOLDER, Database
from finerts.store.histories import Histories, numbering


def open_other(name: str) -> Database:
    """Given a store's file, its folder, or the project that holds it."""

    def refuse(cause: str) -> None:
        raise UsageError(f"cannot merge `{name}`", cause)

    places = (os.path.join(name, FOLDER, FILE), os.path.join(name, FILE), name)
    path = next(filter(os.path.isfile, places), "")
    if not path or not os.path.getsize(path):
        refuse(f"it is not a store, or a folder with `{FILE}`")
    return Database(path, refuse, read_only=True)


def merge(own: Database, other: Database) -> None:
    """A failure stays until a store has a pass after it."""
    mine, theirs = Histories(own), Histories(other)
    histories = {task: (mine.of(task), theirs.of(task)) for task in theirs.tasks()}
    copied = ("debts", "paid", "runs", "members", "listings", "tasks")
    rows: dict[str, list[tuple[object, ...]]] = other.guarded(
        lambda: {t: other.sql.execute(f"SELECT * FROM {t}").fetchall() for t in copied}, {}
    )

    def write() -> None:
        with own.transaction() as sql:
            for table, its in rows.items():
                places = ", ".join("?" * len(its[0])) if its else ""
                for row in its:
                    sql.execute(f"INSERT OR IGNORE INTO {table} VALUES ({places})", row)
            sql.execute("DELETE FROM debts WHERE id IN (SELECT id FROM paid)")
            for task, (history, news) in histories.items():
                mine.add(task, history, _renumbered(news, history))
        mine.keep_within_bounds()

    own.guarded(write, None)


def _renumbered(news: History, like: History) -> History:
    number_of = numbering(like)
    numbers = {number: number_of(fact) for number, fact in news.facts.items()}
    moved = BitMap(old for old, new in numbers.items() if old != new)

    @cache
    def footprint(old: AbstractBitMap) -> FrozenBitMap:
        return FrozenBitMap((BitMap(old) - moved) | BitMap([numbers[n] for n in moved & old]))

    return History(
        facts={numbers[number]: fact for number, fact in news.facts.items()},
        passes={
            test: [each._replace(footprint=footprint(each.footprint)) for each in passes]
            for test, passes in news.passes.items()
        },
        inventories={
            root: [each._replace(footprint=footprint(each.footprint)) for each in inventories]
            for root, inventories in news.inventories.items()
        },
    )
