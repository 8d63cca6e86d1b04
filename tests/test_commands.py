"""What the commands print, and how they meet bad input."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from support.project import Project

SAMPLES = Path(__file__).parents[1] / "sample-projects"
SHIPPING = "src/main/java/shop/Shipping.java"
AFFECTED = "shop.CartTest#addsShipping\nshop.ShippingTest#isFreeFromFiftyEuros\n"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("shop"), {})
    shutil.copytree(SAMPLES / "shop", project.root, dirs_exist_ok=True)
    return project.record()


@pytest.fixture
def shop(recorded):
    return recorded.reset()


def test_the_readmes_demo(tmp_path):
    env = Project(tmp_path, {}).env
    done = subprocess.run(
        [sys.executable, SAMPLES / "demo.py"], env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Selected 2 of 6 tests" in done.stderr


def test_run_shows_reasons_failures_and_one_summary(shop):
    shop.edit(SHIPPING, ">= 5000", "> 5000")
    outcome = shop.finerts("run")
    assert (outcome.status, outcome.out) == (1, "")
    assert re.sub(r"\d+\.\d+s", "Ns", outcome.err) == (
        "Compiled 1 source in Ns\n"
        "Selected 2 of 6 tests\n"
        "  2: `shop.Shipping#fee(int)` changed\n\n"
        "FAILED shop.ShippingTest#isFreeFromFiftyEuros\n"
        "  org.opentest4j.AssertionFailedError: expected: <0> but was: <490>\n"
        "    at shop.ShippingTest.isFreeFromFiftyEuros(ShippingTest.java:10)\n\n"
        "Ran 2 of 6 tests in Ns: 1 passed, 1 failed, 4 unaffected\n"
    )
    counts = {"total": 6, "selected": 1, "passed": 0, "failed": 1, "skipped": 0, "unaffected": 5}
    assert shop.run().json["tests"] == counts


def test_select_why_and_diff_run_nothing(shop):
    shop.edit(SHIPPING, ">= 5000", "> 5000")
    shop.edit(SHIPPING, "private Shipping() {}", "private Shipping() {} static void unused() {}")
    assert shop.finerts("select").out == AFFECTED
    assert shop.finerts("why", "CartTest#addsShipping").out == (
        "shop.CartTest#addsShipping would run: `shop.Shipping#fee(int)` changed\n"
    )
    assert "would not run" in shop.finerts("why", "shop.CartTest#sumsPrices").out
    assert shop.finerts("diff").out == (
        "shop.Shipping#fee(int) edited: needs 2 tests\nshop.Shipping#unused() added: needs no test\n"
    )
    assert shop.finerts("select", "--via-build").out == AFFECTED
    assert len(shop.run().ran) == 2


def test_select_lists_new_tests_and_not_deleted_ones(shop):
    shop.edit("src/test/java/shop/CartTest.java", "countsItems", "countsThings")
    assert shop.finerts("select").out == "shop.CartTest#countsThings\n"


@pytest.mark.parametrize("name", ["Shipping#fee", "shop.Shipping#fee(int)"])
def test_impacted_by_a_member(shop, name):
    assert shop.finerts("impacted", name).out == AFFECTED


@pytest.mark.parametrize("name", ["Shipping", SHIPPING])
def test_impacted_by_a_class_or_its_file(shop, name):
    assert len(shop.finerts("impacted", name, "--json").json["tests"]) == 3


def test_impacted_refuses_a_name_that_means_nothing(shop):
    outcome = shop.finerts("impacted", "Shiping")
    assert (outcome.status, outcome.out) == (2, "")


def test_why_suggests_a_near_name(shop):
    outcome = shop.finerts("why", "shop.CartTest#sumPrices")
    assert outcome.status == 2
    assert "did you mean `shop.CartTest#sumsPrices`?" in outcome.err


def test_audit_reports_what_finerts_cannot_see(tmp_path):
    source = """class ClockTest {
        @Test void early() { assert new java.io.File("pom.xml").lastModified() > 9_000; }
        @Test void other() {} }"""
    project = Project(tmp_path, {"test/ClockTest.java": source}).record()
    os.utime(project.root / "pom.xml", (1, 1))
    assert project.run().status == 0
    audit = project.run("--audit")
    assert (audit.status, audit.json["audit"]["missed"]) == (1, ["app.ClockTest#early"])
    assert audit.json["audit"]["would_leave_out"] == 2
    assert project.run().failed == {"early"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"always-run = [", "finerts.toml"),
        (b"always_run = []", "`always_run` is not a setting"),
        (b'always-run = "x"', "must be a list of strings"),
        ('always-run = ["x"]'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_settings(shop, content, cause):
    (shop.root / "finerts.toml").write_bytes(content)
    outcome = shop.finerts("run")
    assert outcome.status == 2
    assert cause in outcome.err


def test_settings_as_windows_saves_them(shop):
    (shop.root / "finerts.toml").write_bytes(
        b'\xef\xbb\xbfalways-run = [\r\n"shop.ShippingTest"]\r\n'
    )
    assert shop.run().ran == {"isFreeFromFiftyEuros", "expressTakesOneDay"}


def test_no_pom_no_jdk_and_a_malformed_pom(shop, tmp_path):
    outcome = shop.finerts("run", folder=tmp_path)
    assert (outcome.status, "no `pom.xml`" in outcome.err) == (2, True)
    outcome = shop.finerts("run", JAVA_HOME=str(tmp_path))
    assert (outcome.status, "cannot find a JDK" in outcome.err) == (3, True)
    shop.edit("pom.xml", "</dependencies>", "")
    outcome = shop.finerts("run")
    assert (outcome.status, "Non-parseable POM" in outcome.err) == (3, True)


@pytest.mark.parametrize("damage", ["garbage", "truncated", "newer"])
def test_an_unusable_store_is_set_aside_and_everything_runs(shop, damage):
    store = shop.root / ".mrts/store.db"
    if damage == "newer":
        with sqlite3.connect(store) as db:
            db.execute("PRAGMA user_version = 99")
    else:
        store.write_bytes(store.read_bytes()[:9000] if damage == "truncated" else b"x" * 5000)
    outcome = shop.run()
    assert (outcome.status, len(outcome.ran)) == (0, 6)
    assert "store.db.aside" in outcome.err
    assert shop.run().ran == set()


def test_two_runs_at_once_run_each_test_once(shop):
    shop.edit(SHIPPING, "express ? 1 : 4", "express ? 1 : 5")
    runs = [shop.start("run"), shop.start("run")]
    said = sorted(each.communicate()[1].splitlines()[-1][:12] for each in runs)
    assert said == ["No tests aff", "Ran 1 of 6 t"]


@pytest.mark.skipif(sys.platform != "linux", reason="looks for the JVM in /proc")
@pytest.mark.parametrize("way", ["--direct", "--via-build"])
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_process_and_no_false_pass(shop, tmp_path, way, sent):
    shop.run()
    pid = tmp_path / "pid"
    hang = f"""try {{ java.nio.file.Files.write(java.nio.file.Paths.get("{pid}"),
        new java.io.File("/proc/self").getCanonicalFile().getName().getBytes());
        if (System.getenv("HANG") != null) Thread.sleep(99_000); }} catch (Exception e) {{}} return 0;"""
    shop.edit(SHIPPING, "return express ? 1 : 4;", hang)
    process = shop.start("run", way, HANG="1")
    assert eventually(lambda: pid.exists() and pid.read_text())
    process.send_signal(sent)
    process.communicate()
    assert process.returncode == (130 if sent == signal.SIGINT else -sent)
    command = Path("/proc", pid.read_text(), "cmdline")
    assert eventually(lambda: not command.exists() or not command.read_bytes())
    outcome = shop.run()
    assert outcome.ran == outcome.failed == {"expressTakesOneDay"}


def test_watch_runs_on_each_save_and_outlives_a_compile_error(shop):
    def prints(text):
        return any(text in line for line in iter(process.stderr.readline, ""))

    process = shop.start("run", "--watch")
    deadline = threading.Timer(120, process.kill)
    deadline.start()
    try:
        assert prints("Watching for changes")
        shop.edit(SHIPPING, "? 1 : 4;", "? 2 : 4")
        assert prints("do not compile")
        shop.edit(SHIPPING, "? 2 : 4", "? 2 : 4;")
        assert prints("FAILED shop.ShippingTest#expressTakesOneDay")
    finally:
        deadline.cancel()
        process.terminate()
        process.communicate()
    assert process.returncode == 130


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_clean_forgets_everything(shop):
    assert shop.finerts("clean").status == 0
    assert not (shop.root / ".mrts").exists()
    assert len(shop.run().ran) == 6
