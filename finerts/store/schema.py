"""The store's tables, and the form of what they hold.

Whatever is large is compressed, and zlib's checksum tells when it is damaged.
"""

import json
import zlib
from collections.abc import Mapping
from typing import Any

from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from finerts.facts.records import Fact, History, Inventory, Pass

FORMAT = 2
TABLES = [
    # Some of a task's facts: their numbers, names, such as `method:a.B#f()V`, and checksums.
    "facts (task TEXT NOT NULL, content BLOB NOT NULL)",
    # The passes and inventories of one test class. A footprint is a Roaring bitmap of facts.
    "records (task TEXT, root TEXT, stored INTEGER, content BLOB, PRIMARY KEY (task, root))",
    # Tests that run until they pass. They are never evicted. Detail is [root, needs, reason].
    "debts (id TEXT PRIMARY KEY, task TEXT NOT NULL, test TEXT NOT NULL, detail TEXT NOT NULL)",
    # Debts that a later result settled, so that a merge does not bring them back.
    "paid (id TEXT PRIMARY KEY)",
    # A token that changes with the task's history, and its class path's listings at its last run.
    "tasks (task TEXT PRIMARY KEY, version TEXT, listings TEXT)",
    # The classes of one entry of a class path, each with the checksum of its bytes.
    "listings (id TEXT PRIMARY KEY, content BLOB NOT NULL)",
    # The members of a class with those bytes, for `finerts diff`.
    "members (id TEXT PRIMARY KEY, content BLOB NOT NULL)",
    # What the static graphs are made of: what a class with those bytes declares and names.
    "summaries (id TEXT PRIMARY KEY, content BLOB NOT NULL)",
    # The figures of recent runs, for `finerts report`.
    "runs (ended INTEGER PRIMARY KEY, content BLOB NOT NULL)",
]


def pack(value: object, tail: bytes = b"") -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode() + b"\n" + tail, 1)


def unpack(data: bytes) -> Any:
    return json.loads(zlib.decompress(data))


def pack_facts(facts: Mapping[int, Fact]) -> bytes:
    return pack([list(facts), *zip(*facts.values(), strict=True)] if facts else [[], [], []])


def unpack_facts(data: bytes) -> dict[int, Fact]:
    numbers, names, values = unpack(data)
    return dict(zip(numbers, map(Fact._make, zip(names, values, strict=True)), strict=True))


def pack_records(passes: Mapping[str, list[Pass]], inventories: list[Inventory]) -> bytes:
    """A line of JSON that gives the size of each footprint, and then the footprints."""
    bitmaps: list[bytes] = []

    def size(footprint: AbstractBitMap) -> int:
        bitmap = BitMap(footprint, optimize=True)
        bitmaps.append(bitmap.serialize())
        return len(bitmaps[-1])

    head = (
        [(t, size(p.footprint), p.needs, p.micros, p.stored) for t in passes for p in passes[t]],
        [(size(each.footprint), each.tests, each.stored) for each in inventories],
    )
    return pack(head, b"".join(bitmaps))


def unpack_records(root: str, data: bytes, into: History) -> None:
    head, _, bitmaps = zlib.decompress(data).partition(b"\n")
    passes, inventories = json.loads(head)
    read, end = FrozenBitMap.deserialize, 0
    for test, size, needs, micros, stored in passes:
        footprint = read(bitmaps[end : (end := end + size)])
        into.passes.setdefault(test, []).append(Pass(footprint, root, tuple(needs), micros, stored))
    for size, tests, stored in inventories:
        footprint = read(bitmaps[end : (end := end + size)])
        into.inventories.setdefault(root, []).append(Inventory(footprint, tuple(tests), stored))
