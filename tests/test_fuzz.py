"""Damaged files of finerts's own formats give a clear error, or a value that can be trusted."""

import contextlib
import random

from hypothesis import given
from hypothesis import strategies as st
from pyroaring import BitMap
from support.strategies import FACTS, quick

from finerts.ecosystem.clients import named_clients
from finerts.ecosystem.upgrades.poms import read_pom
from finerts.errors import UsageError
from finerts.facts.records import Debt, History, Pass
from finerts.facts.usage import Pattern, Step, Usage, member_of
from finerts.selection.select import select
from finerts.settings import load_settings
from finerts.store.database import Database
from finerts.store.histories import Histories
from finerts.usage.folder import Folder

damages = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3)), min_size=1, max_size=3
)


def damaged(data, edits):
    for where, length, new in edits:
        at = int(where * len(data))
        data = data[:at] + new + data[at + length :]
    return data


@quick
@given(
    edits=damages, name=st.sampled_from(["finerts.toml", "clients.txt", "pom.xml", "patterns.json"])
)
def test_text_files(tmp_path_factory, edits, name):
    folder = tmp_path_factory.mktemp("text")
    pattern = Pattern((Step(member_of("static,a.B,f,(I)V"), (None,)),), {"c": "d"}, [(("I", 1),)])
    Folder(folder).save(Usage("a:b:1", ["c"], [pattern], {("TYPE", "a.B", ""): {"c": "d"}}))
    texts = {
        "finerts.toml": b'always-run = ["*IT"]\nmember-graph = true',
        "clients.txt": b"a:b:1 # c\n.",
    }
    texts |= {
        "pom.xml": b"<project><version>1</version></project>",
        "patterns.json": (folder / "patterns.json").read_bytes(),
    }
    (path := folder / name).write_bytes(damaged(texts[name], edits))
    readers = {
        "finerts.toml": lambda: load_settings(str(folder)),
        "clients.txt": lambda: named_clients([], [str(path)], needed=True),
        "pom.xml": lambda: read_pom(str(path)),
        "patterns.json": Folder(folder).load,
    }
    with contextlib.suppress(UsageError):
        assert readers[name]()


@quick
@given(seed=st.integers())
def test_a_damaged_store_never_lets_a_failed_test_off(tmp_path_factory, seed):
    path, discarded = tmp_path_factory.mktemp("store") / "store.db", []
    passes = {test: [Pass(BitMap([1, 2]), "a.T", (), 1)] for test in ("a.T#green", "a.T#red")}
    with contextlib.closing(Database(str(path), print)) as database:
        Histories(database).record("task", History(), History(FACTS, passes))
        debts = {"a.T#red": Debt("a.T", (), "failed: it failed")}
        Histories(database).record("task", Histories(database).of("task"), History(debts=debts))
    content = bytearray(path.read_bytes())
    used = [at for at, byte in enumerate(content) if byte]
    choose = random.Random(seed)
    for at in choose.sample(used, 4):
        content[at] ^= choose.randrange(1, 256)
    path.write_bytes(content)
    with (
        contextlib.suppress(OSError),
        contextlib.closing(Database(str(path), discarded.append, read_only=True)) as database,
    ):
        history = Histories(database).of("task")
        assert "a.T#red" not in select(history, BitMap(), ["a.T"], lambda _: None).unaffected
