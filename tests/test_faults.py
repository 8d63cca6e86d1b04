"""Kills, rivals, a full disk and damage, between random edits whose failures are known.

With FINERTS_FAULTS=25 there are 200 kills and 50 pairs of runs.
"""

import contextlib
import json
import os
import random
import shlex
import signal
import sys
import time
from pathlib import Path

import pytest
from support.jdks import JDKS
from support.project import Project

from finerts.build.sandbox import why_not_isolated

TIMES, PARTS = int(os.environ.get("FINERTS_FAULTS", "1")), range(8)


class Edits:
    """`part0` to `part7` each have a test. `spare` is never edited, so it must never run again."""

    def __init__(self, folder):
        self.choose, self.broken = random.Random(1), set()
        tests = {
            f"test/Part{n}Test.java": f"class Part{n}Test {{ @Test void part{n}() {{ assert Part{n}.works(); }} }}"
            for n in PARTS
        }
        tests["test/SpareTest.java"] = "class SpareTest { @Test void spare() {} }"
        self.project = Project(
            folder,
            tests | {name: text for n in PARTS for name, text in self.source(n, 0, True).items()},
        ).record()

    @staticmethod
    def source(n, number, works):
        return {
            f"main/Part{n}.java": f"class Part{n} {{ static boolean works() {{ return Math.abs({number}) {'>=' if works else '<'} 0; }} }}"
        }

    def edit(self):
        """Few numbers, so that old code comes back, as when branches are switched."""
        for n in self.choose.sample(PARTS, 2):
            works = self.choose.random() < 0.6
            (self.broken.discard if works else self.broken.add)(f"part{n}")
            self.project.write(self.source(n, self.choose.randrange(20), works))

    def verify(self, store_is_whole=True):
        outcome = self.project.run()
        assert (outcome.failed, outcome.status) == (self.broken, bool(self.broken)), outcome.err
        assert outcome.json["tests"]["total"] == len(PARTS) + 1
        if store_is_whole:
            assert "spare" not in outcome.ran, outcome.err
            assert not self.project.path(".mrts/store.db.aside").exists()


@pytest.fixture(scope="module")
def edits(tmp_path_factory):
    return Edits(tmp_path_factory.mktemp("faults"))


def family(pid):
    with contextlib.suppress(OSError):
        for listing in list(Path(f"/proc/{pid}/task").glob("*/children")):
            for child in map(int, listing.read_text().split()):
                yield from family(child)
    yield pid


def test_a_kill_at_any_moment_loses_nothing(edits):
    took, choose = {}, edits.choose
    for way in ("--via-build", "--direct"):
        edits.edit()
        took[way] = edits.project.run(way).json["seconds"]["total"] + 0.2
    kills = 0
    while kills < 8 * TIMES:
        edits.edit()
        process = edits.project.start("run", way := "--direct" if kills % 8 else "--via-build")
        time.sleep(choose.uniform(0, took[way]))
        *children, own = family(process.pid)
        kills += process.poll() is None
        for pid in choose.choice([[own], [own, *children], children or [own]]):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, choose.choice([signal.SIGKILL] * 3 + [signal.SIGTERM]))
        process.communicate()
        assert process.returncode != 4
        assert process.returncode or not edits.broken
        edits.verify()


def test_two_runs_at_once_both_give_the_verdict(edits):
    for _ in range(2 * TIMES):
        edits.edit()
        first = edits.project.start("run", "--json")
        time.sleep(edits.choose.choice([0, 0, 0.3]))
        edits.verify()
        out, err = first.communicate()
        assert json.loads(out)["tests"]["failed"] == len(edits.broken), err


@pytest.mark.skipif(bool(why_not_isolated()), reason="the system has no user namespaces")
@pytest.mark.parametrize("place", [".mrts", "../a cache", "target"])
def test_a_full_disk_is_an_error_or_costs_only_time(edits, place):
    folder, aside = (shlex.quote(str(edits.project.root / name)) for name in (place, "../aside"))
    for spare in (0, 12):
        edits.edit()
        script = f"""cp -a {folder} {aside} && mount -t tmpfs -o size=64m none {folder} && cp -a {aside}/. {folder}
            head -c {spare}k /dev/zero > {folder}/spare; cat /dev/zero > {folder}/filler; rm {folder}/spare
            {shlex.quote(sys.executable)} -m finerts run; status=$?
            rm -r {folder}/filler {aside}; cp -a {folder} {aside}; umount {folder}; rm -r {folder}; mv {aside} {folder}
            exit $status"""
        done = edits.project.command("unshare", "-Urm", "sh", "-c", script)
        assert done.returncode in (2, 3, bool(edits.broken)), done.stderr
        assert "Traceback" not in done.stderr
        edits.verify()


def test_a_journal_that_is_cut_short_teaches_nothing_wrong(edits):
    scratch = Path(edits.project.env["XDG_CACHE_HOME"])
    for _ in range(3):
        edits.edit()
        process = edits.project.start("run")
        while process.poll() is None:
            with contextlib.suppress(OSError):
                for journal in scratch.glob("finerts/*/scratch/*/*.jsonl"):
                    if (size := journal.stat().st_size) > 2000:
                        os.truncate(journal, edits.choose.randrange(size))
            time.sleep(0.02)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode or not edits.broken
        edits.verify()


@pytest.mark.parametrize(
    "harm",
    [
        "journal.delete();",
        'try (java.io.RandomAccessFile f = new java.io.RandomAccessFile(journal, "rw")) { f.setLength(0); }',
    ],
    ids=["removed", "emptied"],
)
def test_a_failure_that_is_lost_with_the_journal_is_no_success(tmp_path, harm):
    test = f"""class LossTest {{
        static void lose() throws Exception {{
          for (java.io.File journal : java.nio.file.Files.walk(java.nio.file.Paths.get(System.getenv("XDG_CACHE_HOME")))
              .map(path -> path.toFile()).filter(file -> file.getName().endsWith(".jsonl")).toArray(java.io.File[]::new)) {{ {harm} }}
        }}
        @BeforeAll static void up() throws Exception {{ }}
        @Test void works() {{ assert true; }} }}"""
    project = Project(tmp_path, {"test/LossTest.java": test}).record()
    project.edit("test/LossTest.java", "assert true", "assert false")
    project.edit(
        "test/LossTest.java", "up() throws Exception { }", "up() throws Exception { lose(); }"
    )
    outcome = project.finerts("run")
    assert outcome.status == 3, outcome.err
    assert "journal" in outcome.err
    project.edit("test/LossTest.java", "{ lose(); }", "{ }")
    assert project.run().failed == {"works"}


@pytest.mark.skipif(len(JDKS) < 2, reason="needs two JDKs")
def test_switching_jdk_and_branch_between_runs_keeps_the_verdict(tmp_path):
    edits = Edits(tmp_path)
    project, broken_on = edits.project, {}
    project.write({".gitignore": "target"})
    for branch in ("one", "two"):
        edits.edit()
        project.commit(branch).git("branch", branch)
        broken_on[branch] = set(edits.broken)
    for step, (branch, jdk) in enumerate([("one", 0), ("two", 1), ("one", 1), ("two", 0)]):
        project.git("checkout", branch)
        project.env["JAVA_HOME"], edits.broken = JDKS[jdk], broken_on[branch]
        edits.verify(store_is_whole=step > 1)


def test_a_store_or_cache_that_is_cut_short_runs_what_it_must(edits):
    root = edits.project.root
    for path in (*root.parent.glob("a cache/finerts/*/cache.db"), root / ".mrts/store.db"):
        edits.edit()
        os.truncate(path, edits.choose.randrange(path.stat().st_size))
        edits.verify(store_is_whole=path.name == "cache.db")
