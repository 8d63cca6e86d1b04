"""Properties of the selection, the store and the readers, on generated input."""

import json
import os
import time

from hypothesis import given
from hypothesis import strategies as st
from support.strategies import FACTS, footprints, passes, quick, tests

from finerts.build.direct.outside import MOST_BYTES, TOO_LARGE, UNSETTLED, doubt_about
from finerts.build.maven.inputs import paths_among
from finerts.build.patterns import matcher
from finerts.facts.records import Debt, History
from finerts.selection.select import select
from finerts.store.journals import Journals
from finerts.workspace.anchors import Anchors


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


@quick
@given(st.lists(st.integers(0, len(JOURNAL) - 1), min_size=3, max_size=3).map(sorted))
def test_a_journal_with_a_hole_never_counts_as_ended(tmp_path_factory, places):
    """A file that is cut while it is being written is filled up with zeros."""
    start, end, first_read = places
    damaged = JOURNAL[:start] + bytes(end + 1 - start) + JOURNAL[end + 1 :]
    path = tmp_path_factory.mktemp("journal") / "1.jsonl"
    journals = Journals(str(path.parent))
    for size in (first_read, len(damaged) - len(b'["end"]\n'), len(damaged)):
        path.write_bytes(damaged[:size])
        assert not journals.read()[0].ended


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
@given(names, st.sampled_from(["{}", "{}/*.yaml", "{}/**/x", "@{}", "file:{}", "\n  {}\n"]))
def test_a_path_is_found_in_a_setting(parts, form):
    path = "/".join(f"x{part}x" for part in parts)
    for given_as in (f"../{path}", f"/repo/{path}"):
        assert f"/repo/{path}" in paths_among([form.format(given_as)], "/repo/app")


def test_a_path_is_found_among_arguments_and_the_top_of_the_disk_is_none():
    found = paths_among(["--spec=../api.yaml -I '../proto'", "/", "/*"], "/repo/app")
    assert {path for path in found if "/app" not in path} == {"/repo/api.yaml", "/repo/proto"}


def test_a_folder_outside_is_doubted_if_it_is_large_or_was_written_since(tmp_path):
    (tmp_path / "file").touch()
    later = time.time_ns() + 10**9
    assert doubt_about(str(tmp_path), later, lambda _: False) == ""
    assert doubt_about(str(tmp_path), 0, lambda _: False) == UNSETTLED
    os.truncate(tmp_path / "file", MOST_BYTES + 1)
    assert doubt_about(str(tmp_path), later, lambda _: False) == TOO_LARGE


@quick
@given(names)
def test_a_single_star_stays_within_a_folder(parts):
    parts = [f"x{part}x" for part in parts]
    path = "/".join(parts)
    assert matcher([f"**/{parts[-1]}"], [])(path)
    assert matcher(["*"], [])(path) == (len(parts) == 1)
    assert not matcher([], [path])(path)
