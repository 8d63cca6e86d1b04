"""The store: what it gives back, its bound, and stores of an earlier format."""

import contextlib
import json
import sqlite3

from hypothesis import given
from hypothesis import strategies as st
from pyroaring import BitMap
from support.strategies import FACTS, passes, quick, tests

from finerts.facts.hashing import checksum_of_bytes
from finerts.facts.records import Debt, Fact, History, Inventory, Pass
from finerts.store.classes import StoredClasses
from finerts.store.database import open_database
from finerts.store.histories import KEPT_PER_TEST, Histories

FAILED = Debt("a.T", (), "failed: x")


@contextlib.contextmanager
def store_in(folder):
    (folder / ".mrts").mkdir(exist_ok=True)
    with contextlib.closing(open_database(str(folder), warn=print)) as database:
        yield Histories(database)


def record(store, facts, passed=(), debts=(), inventories=()):
    news = History(
        facts,
        {test: [each] for test, each in dict(passed).items()},
        dict(debts),
        {root: [each] for root, each in dict(inventories).items()},
    )
    store.record("task", history := store.of("task"), news)
    return history


@quick
@given(runs=st.lists(st.dictionaries(tests, st.none() | passes), max_size=10))
def test_the_store_gives_back_the_latest_pass_and_keeps_failures(tmp_path_factory, runs):
    latest = {}
    with store_in(tmp_path_factory.mktemp("store")) as store:
        for run in runs:
            debts = {test: FAILED for test, passed in run.items() if not passed}
            kept = record(store, FACTS, {t: p for t, p in run.items() if p}, debts)
            assert (kept.passes, kept.debts) == (store.of("task").passes, store.of("task").debts)
            latest |= run
        history = store.of("task")
        assert history.debts.keys() == {test for test, passed in latest.items() if not passed}
        for test, passed in latest.items():
            assert not passed or history.passes[test][0][:4] == passed[:4]
        assert all(len(kept) <= KEPT_PER_TEST for kept in history.passes.values())
        assert store.of("another task") == History()


def test_shrinking_drops_the_oldest_records_and_no_failure(tmp_path):
    with store_in(tmp_path) as store:
        record(store, {}, debts={"a.T#red": FAILED})
        for run in range(60):
            numbers = range(run * 500 + 1, run * 500 + 500)
            facts = {n: Fact(f"file:{n}", checksum_of_bytes(b"%d" % n)) for n in numbers}
            record(store, facts, inventories={f"a.T{run}": Inventory(BitMap(facts), ())})
        store.shrink(300_000)
        history = store.of("task")
    assert (tmp_path / ".mrts/store.db").stat().st_size <= 300_000
    assert "a.T59" in history.inventories
    assert "a.T0" not in history.inventories
    assert list(history.debts) == ["a.T#red"]


def test_a_checker_that_scans_every_file_finds_no_url_in_the_store(tmp_path):
    facts = {1: Fact("property:http://example.org/feature", "")}
    debt = Debt("a.T", (), "state: `a.T#t` leaves the property `http://example.org` changed")
    with store_in(tmp_path) as store:
        record(store, facts, {}, {"a.T#u": debt}, {"a.T": Inventory(BitMap(facts), ())})
        assert store.of("task").facts == facts
    assert b"http:" not in (tmp_path / ".mrts/store.db").read_bytes()


FORMAT_1 = """
PRAGMA encoding = 'UTF-16le';
CREATE TABLE facts (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (name, value));
CREATE TABLE footprints (id TEXT PRIMARY KEY, facts BLOB NOT NULL);
CREATE TABLE records (
  task TEXT, kind TEXT, name TEXT, footprint TEXT, detail TEXT NOT NULL, stored INTEGER NOT NULL,
  PRIMARY KEY (task, kind, name, footprint)) WITHOUT ROWID;
CREATE TABLE debts (task TEXT, test TEXT, detail TEXT NOT NULL, PRIMARY KEY (task, test));
CREATE TABLE classes (task TEXT, name TEXT, content TEXT, members TEXT, PRIMARY KEY (task, name));
PRAGMA user_version = 1;
"""


def test_a_store_of_format_1_is_carried_over_whole(tmp_path):
    (tmp_path / ".mrts").mkdir()
    old, new, members = BitMap([1, 2]), BitMap([2, 3]), {"a.B": ["shape", "header"]}
    keys = {checksum_of_bytes(each.serialize()): each.serialize() for each in (old, new)}
    first, second = keys
    with contextlib.closing(sqlite3.connect(tmp_path / ".mrts/store.db")) as db, db:
        db.executescript(FORMAT_1)
        db.executemany("INSERT INTO facts VALUES (?, ?, ?)", [(n, *f) for n, f in FACTS.items()])
        db.executemany("INSERT INTO footprints VALUES (?, ?)", keys.items())
        db.executemany(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)",
            [
                ("task", "pass", "a.T#t", first, '["a.T", ["a.U#u"], 7]', 10),
                ("task", "pass", "a.T#t", second, '["a.T", [], 8]', 20),
                ("task", "inventory", "a.T", first, '["a.T#t", "a.T#red"]', 10),
                ("other", "pass", "b.T#t", second, '["b.T", [], 1]', 5),
            ],
        )
        db.execute("INSERT INTO debts VALUES ('task', 'a.T#red', ?)", [json.dumps(FAILED)])
        db.execute("INSERT INTO classes VALUES ('task', 'a.B', 'bytes', ?)", [json.dumps(members)])
    for _ in range(2):
        with contextlib.closing(open_database(str(tmp_path), warn=print)) as database:
            assert Histories(database).of("task") == History(
                {n: FACTS[n] for n in (1, 2, 3)},
                {"a.T#t": [Pass(new, "a.T", (), 8, 20), Pass(old, "a.T", ("a.U#u",), 7, 10)]},
                {"a.T#red": FAILED},
                {"a.T": [Inventory(old, ("a.T#t", "a.T#red"), 10)]},
                last_number=3,
            )
            assert list(Histories(database).of("other").passes) == ["b.T#t"]
            classes = StoredClasses(database)
            assert classes.listing(*classes.listings_of("task")) == {"a.B": "bytes"}
            assert classes.members("a.B", "bytes") == members
    assert not (tmp_path / ".mrts/store.db.aside").exists()
