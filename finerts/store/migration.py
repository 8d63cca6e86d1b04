"""Carries a store of format 1 over, whole."""

import json

from pyroaring import FrozenBitMap

from finerts.facts.hashing import checksum, checksum_of_bytes
from finerts.facts.records import Fact, History, Inventory, Pass
from finerts.store.classes import StoredClasses
from finerts.store.database import DamagedError, Database
from finerts.store.histories import Histories

_TABLES = ("facts", "footprints", "records", "debts", "classes")


def from_format_1(database: Database) -> None:
    """Within a transaction."""
    sql = database.sql
    old = {table: sql.execute(f"SELECT * FROM {table}").fetchall() for table in _TABLES}
    for table in _TABLES:
        sql.execute(f"DROP TABLE {table}")
    database.create_tables()
    if any(checksum_of_bytes(data) != key for key, data in old["footprints"]):
        raise DamagedError("it is damaged (a footprint does not match its checksum)")
    facts = {number: Fact(name, value) for number, name, value in old["facts"]}
    footprints = {key: FrozenBitMap.deserialize(data) for key, data in old["footprints"]}

    tasks: dict[str, History] = {}
    for task, kind, name, key, detail, stored in old["records"]:
        news, footprint = tasks.setdefault(task, History()), footprints[key]
        news.facts.update((number, facts[number]) for number in footprint)
        if kind == "pass":
            root, needs, micros = json.loads(detail)
            passed = Pass(footprint, root, tuple(needs), micros, stored)
            news.passes.setdefault(name, []).append(passed)
        else:
            inventory = Inventory(footprint, tuple(json.loads(detail)), stored)
            news.inventories.setdefault(name, []).append(inventory)
    histories = Histories(database)
    for task, news in tasks.items():
        histories.add(task, History(), news)
    histories.add_debts((checksum(row), *row) for row in old["debts"])

    for task in {row[0] for row in old["classes"]}:
        listing = {name: content for its, name, content, _ in old["classes"] if its == task}
        members = {name: json.loads(text) for its, name, _, text in old["classes"] if its == task}
        key = checksum(sorted(listing.items()))
        StoredClasses(database).put(task, [(key, listing)], members.__getitem__)
