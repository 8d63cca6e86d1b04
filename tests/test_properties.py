"""Properties of the selection, the store and the readers, on generated input."""

import contextlib
import json
import os

from hypothesis import given, settings
from hypothesis import strategies as st
from pyroaring import BitMap

from finerts.build.patterns import matcher
from finerts.facts.records import Debt, Fact, History, Inventory, Pass
from finerts.selection.select import select
from finerts.store.database import KEPT_PER_TEST, Store
from finerts.store.journals import Journals
from finerts.workspace.anchors import Anchors

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
footprints = st.sets(st.integers(1, 12)).map(BitMap)
tests = st.sampled_from([f"a.T#t{n}" for n in range(6)])
passes = st.builds(
    Pass, footprints, st.just("a.T"), st.lists(tests, max_size=2).map(tuple), st.just(1)
)
FACTS = {n: Fact(f"method:a.B#m{n}()V", "value") for n in range(1, 13)}


@quick
@given(st.dictionaries(tests, st.lists(passes, min_size=1, max_size=3)), st.sets(tests), footprints)
def test_a_test_is_left_out_only_with_a_valid_footprint_and_no_debt(known, failed, stale):
    debts = dict.fromkeys(failed, Debt("a.T", (), "failed: it failed"))
    selection = select(History(FACTS, known, debts), stale, ["a.T"], lambda _: None)
    assert selection.unaffected | selection.selected.keys() == known.keys() | failed
    for test in selection.unaffected:
        assert test not in failed
        assert any(each.footprint.isdisjoint(stale) for each in known[test])
    for test, reasons in selection.selected.items():
        assert reasons
        needed = {name for each in known.get(test, ()) for name in each.needs}
        assert needed.isdisjoint(selection.unaffected)
    assert selection.needs_jvm, "a class without an inventory must be looked at"


@contextlib.contextmanager
def new_store(folder):
    (folder / ".mrts").mkdir()
    with contextlib.closing(Store(str(folder), warn=print)) as store:
        yield store


@quick
@given(runs=st.lists(st.dictionaries(tests, st.none() | passes), max_size=10))
def test_the_store_gives_back_the_latest_pass_and_keeps_failures(tmp_path_factory, runs):
    latest = {}
    with new_store(tmp_path_factory.mktemp("store")) as store:
        for run in runs:
            debts = {
                test: Debt("a.T", (), "failed: x") for test, passed in run.items() if not passed
            }
            store.record("task", FACTS, {t: p for t, p in run.items() if p}, debts, {})
            latest |= run
        history = store.history("task")
        assert history.debts.keys() == {test for test, passed in latest.items() if not passed}
        assert all(history.passes[test][0] == passed for test, passed in latest.items() if passed)
        assert all(len(kept) <= KEPT_PER_TEST for kept in history.passes.values())
        assert store.history("another task") == History()


def test_shrinking_drops_the_oldest_records_and_no_failure(tmp_path):
    with new_store(tmp_path) as store:
        store.record("task", {}, {}, {"a.T#red": Debt("a.T", (), "failed: x")}, {})
        for run in range(40):
            facts = {n: Fact(f"file:{n}", "v") for n in range(run * 500 + 1, run * 500 + 500)}
            store.record("task", facts, {}, {}, {f"a.T{run}": Inventory(BitMap(facts), ())})
        store.shrink(300_000)
        history = store.history("task")
    assert (tmp_path / ".mrts/store.db").stat().st_size <= 300_000
    assert "a.T39" in history.inventories
    assert "a.T0" not in history.inventories
    assert list(history.debts) == ["a.T#red"]


def test_a_checker_that_scans_every_file_finds_no_url_in_the_store(tmp_path):
    facts = {1: Fact("property:http://example.org/feature", "")}
    with new_store(tmp_path) as store:
        store.record("task", facts, {}, {}, {"a.T": Inventory(BitMap(facts), ())})
        assert store.history("task").facts == facts
    assert b"http:" not in (tmp_path / ".mrts/store.db").read_bytes()


JOURNAL = "".join(
    json.dumps(record) + "\n"
    for record in [
        ["mark", 0, "method", "a.B#f()V", "", None],
        ["open", 1, "test", "a.T#t", "a.T", 0],
        ["outcome", "a.T#t", "a.T", "passed"],
        ["close", 1, [0], 5],
        ["end"],
    ]
).encode()


@quick
@given(cut=st.integers(0, len(JOURNAL) - 1))
def test_a_journal_is_whole_only_once_all_of_it_has_arrived(tmp_path_factory, cut):
    path = tmp_path_factory.mktemp("journal") / "1.jsonl"
    journals = Journals(str(path.parent))
    path.write_bytes(JOURNAL[:cut])
    assert not journals.read()[0].is_whole
    path.write_bytes(JOURNAL)
    assert journals.read()[0].is_whole
    assert journals.read()[0].outcomes == {"a.T#t": "passed"}


names = st.lists(st.text("ab ü-", min_size=1, max_size=3), min_size=1, max_size=3)


@quick
@given(names, names, names)
def test_a_path_in_the_project_means_the_same_in_another_checkout(one, other, within):
    roots = [os.path.join(os.sep, "checkouts", *parts) for parts in (one, other)]
    here, there = (Anchors(root, "/repository") for root in roots)
    assert there.local(here.portable(os.path.join(roots[0], *within))) == os.path.join(
        roots[1], *within
    )


@quick
@given(names)
def test_a_single_star_stays_within_a_folder(parts):
    parts = [f"x{part}x" for part in parts]
    path = "/".join(parts)
    assert matcher([f"**/{parts[-1]}"], [])(path)
    assert matcher(["*"], [])(path) == (len(parts) == 1)
    assert not matcher([], [path])(path)
