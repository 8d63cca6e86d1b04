"""Plain Maven after `finerts init`, and builds that must run all their tests."""

import shutil

import pytest
from support.project import Project, plugin

FILES = {
    "main/Calc.java": """class Calc { static String mode = "plain";
        static int one() { return 1; } static int two() { return 2; } }""",
    "test/ATest.java": "class ATest { @Test void one() { assert Calc.one() == 1; } }",
    "test/BTest.java": """class BTest { @Test void two() { assert Calc.two() == 2; }
        @Test void mode() { assert Calc.mode.equals("plain"); } }""",
}
ALL = {"one", "two", "mode"}
ORDERED = "<runOrder>alphabetical</runOrder>"


def plain(project, *words):
    shutil.rmtree(project.root / "target/surefire-reports", ignore_errors=True)
    built = project.maven(*words)
    return built.returncode, {name for _, name, *_ in project.reported()}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("init"), FILES, surefire=ORDERED)
    assert "+-Dmaven.ext.class.path=.finerts/" in project.finerts("init").out
    return project.record()


def test_plain_maven_and_finerts_share_what_they_record(project):
    assert plain(project.reset(), "test") == (0, set())
    project.edit("main/Calc.java", "return 2", "return 3")
    assert plain(project, "test") == (1, {"two"})
    assert project.run().failed == {"two"}
    project.edit("main/Calc.java", "return 3", "return Math.abs(2)")
    assert plain(project, "test") == (0, {"two"})
    assert project.run().ran == set()


def test_a_test_that_reads_new_state_runs_in_the_same_build(project):
    project.reset().edit("main/Calc.java", "return 1", 'mode = "odd"; return 1')
    assert plain(project, "test") == (1, ALL)
    assert ("app.BTest", "mode", "failure") in project.reported()


@pytest.mark.parametrize("switch", ["finerts.all", "ekstazi.forceall=true", "finerts.skip"])
def test_switches_run_everything(project, switch):
    store = project.reset().root / ".mrts/store.db"
    before = store.read_bytes()
    assert plain(project, "test", f"-D{switch}") == (0, ALL)
    assert (store.read_bytes() == before) == switch.endswith("skip")


def test_a_copy_of_the_checkout_uses_its_own_store(project, tmp_path):
    copy = Project(tmp_path, {})
    shutil.copytree(
        project.reset().root, copy.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target")
    )
    assert plain(copy, "test") == (0, set())


def test_a_build_that_deploys_runs_everything(project):
    assert plain(project.reset(), "test", "-DperformRelease") == (0, ALL)


def test_the_build_runs_everything_where_finerts_is_gone(project):
    project.reset().write({".finerts/maven-command": "/no/such/python"})
    assert plain(project, "test") == (0, ALL)
    project.write({".finerts/maven-command": "false"})
    assert plain(project, "test") == (0, ALL)
    (project.root / ".finerts/finerts-maven.jar").unlink()
    assert plain(project, "test") == (0, ALL)


@pytest.mark.parametrize(
    ("name", "before"),
    [
        (".mvn/maven.config", None),
        (".mvn/maven.config", b"-B\r\n-Dname=\xe9\r\n"),
        (".mvn/maven.config", b"-B"),
        (".mvn/maven.config", b"-Dmaven.ext.class.path=own.jar\n-B\n"),
        ("settings.gradle", b"\xef\xbb\xbfinclude 'a'\r\n"),
        ("settings.gradle.kts", b'include("a") // no line ending'),
    ],
)
def test_remove_gives_back_the_same_bytes(tmp_path, name, before):
    project = Project(tmp_path, {name: ""} if before else {})
    if before:
        project.path(name).write_bytes(before)
    tool = ["--build-tool", "gradle" if "gradle" in name else "maven"]
    original = {path: path.is_file() and path.read_bytes() for path in project.root.rglob("*")}
    assert ".finerts/" in project.finerts("init", *tool).out
    assert project.finerts("init", *tool).out == ""
    assert project.path(name).read_bytes().startswith((before or b"")[:25])
    assert project.finerts("init", "--remove", *tool).status == 0
    assert {p: p.is_file() and p.read_bytes() for p in project.root.rglob("*")} == original


def test_a_coverage_gate_sees_every_test(tmp_path):
    rule = """<rules><rule><limits><limit><counter>METHOD</counter><minimum>0.7</minimum>
        </limit></limits></rule></rules><append>false</append>"""
    jacoco = plugin(
        "org.jacoco:jacoco-maven-plugin:0.8.13", "prepare-agent", "check", configuration=rule
    )
    project = Project(tmp_path, FILES, plugins=jacoco)
    assert "finerts init" in project.run().err
    project.edit("main/Calc.java", "return 1", "return Math.abs(1)")
    outcome = project.run()
    assert (outcome.ran, "Coverage data is partial" in outcome.err) == ({"one"}, True)
    outcome = project.run("--shard", "1/2", "--", "verify")
    assert (outcome.status, outcome.ran) == (0, ALL), outcome.err
    assert "enforces JaCoCo coverage" in outcome.err


def test_an_ekstazi_plugin_is_turned_off(tmp_path):
    ekstazi = plugin("org.ekstazi:ekstazi-maven-plugin:5.3.0", "select")
    project = Project(tmp_path, FILES, plugins=ekstazi).record()
    assert not (project.root / ".ekstazi").exists()
    assert project.run("--all", "--via-build").ran == ALL
