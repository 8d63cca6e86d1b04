"""Versions of Maven, Surefire and the JDK, and the ways in which builds are set up."""

import shutil
import tarfile

import pytest
from support.jdks import JDKS
from support.project import JUNIT4, JUNIT5, Project, plugin, pom

JUNIT_5_7 = "org.junit.jupiter:junit-jupiter:5.7.2"
# Surefire's provider for parallel runs, on one thread: tests that overlap would share their hits.
ONE_THREAD = "<parallel>classes</parallel><threadCount>1</threadCount><perCoreThreadCount>false</perCoreThreadCount>"
CALC = "main/Calc.java"
FILES = {
    CALC: "public class Calc { static int one() { return 1; } static int two() { return 2; } }",
    "test/OneTest.java": """public class OneTest {
        @Test public void one() { assert Calc.one() == 1; }
        @Test public void sibling() { assert Calc.two() == 2; } }""",
    "test/TwoTest.java": "public class TwoTest { @Test public void two() { assert Calc.two() == 2; } }",
}


def check_selects_one(project, *words):
    project.record(*words).edit(CALC, "return 1", "return 0")
    outcome = project.run(*words)
    assert (outcome.status, outcome.ran) == (1, {"one"}), outcome.err
    assert project.reported() == [("app.OneTest", "one", "failure")]
    return outcome


@pytest.mark.parametrize(
    ("framework", "version", "settings"),
    [
        (JUNIT4, "2.12.4", ""),
        (JUNIT4, "2.12.4", "<forkMode>never</forkMode>"),
        (JUNIT4, "2.19.1", "<forkCount>2</forkCount><failIfNoTests>true</failIfNoTests>"),
        (JUNIT4, "2.22.2", ONE_THREAD),
        (JUNIT_5_7, "2.22.2", "<useSystemClassLoader>false</useSystemClassLoader>"),
        (JUNIT5, "3.2.5", "<reuseForks>false</reuseForks><argLine>-Da='b c' -Xmx99m</argLine>"),
        (JUNIT5, "3.5.3", "<forkCount>0</forkCount>"),
        (JUNIT4, "3.6.1", ""),
    ],
)
def test_surefire(tmp_path, framework, version, settings):
    project = Project(tmp_path, FILES, [framework], version=version, surefire=settings)
    check_selects_one(project, "--via-build")


@pytest.mark.parametrize("version", ["3.6.3", "3.9.16", "4.0.0-rc-6"])
def test_maven_through_the_projects_wrapper(tmp_path, version):
    project = Project(tmp_path, FILES)
    fetched = project.maven(
        "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy",
        f"-Dartifact=org.apache.maven:apache-maven:{version}:tar.gz:bin",
        f"-DoutputDirectory={tmp_path}",
    )
    assert fetched.returncode == 0, fetched.stdout
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        archive.extractall(tmp_path, filter="data")
    project.write({"mvnw": f'exec "{tmp_path}/apache-maven-{version}/bin/mvn" -V "$@"\n'})
    assert f"Apache Maven {version}" in check_selects_one(project, "--via-build", "-v").err


@pytest.mark.parametrize("jdk", JDKS)
@pytest.mark.parametrize("framework", [JUNIT4, JUNIT5])
def test_jdk(tmp_path, jdk, framework):
    project = Project(tmp_path, FILES, [framework]).record()
    project.env["JAVA_HOME"] = jdk
    assert project.finerts("clean").status == 0
    shutil.rmtree(project.root / "target")
    assert check_selects_one(project).mode == "direct"


@pytest.mark.skipif(len(JDKS) < 2, reason="needs two JDKs")
def test_another_jdk_runs_everything(tmp_path):
    project = Project(tmp_path, FILES).record()
    project.run(JAVA_HOME=JDKS[0])
    project.finerts("clean")
    assert len(project.run(JAVA_HOME=JDKS[0]).ran) == 3
    assert len(project.run("--", f"-Djvm={JDKS[1]}/bin/java", JAVA_HOME=JDKS[0]).ran) == 3
    assert project.run(JAVA_HOME=JDKS[0]).ran == set()


def test_failsafe_sees_the_packaged_jar_and_forgets_old_verdicts(tmp_path):
    integration = (
        "class JarIT { @Test void fromJar() { assert Calc.three() == 3; } @Test void idle() {} }"
    )
    failsafe = plugin("maven-failsafe-plugin:3.5.3", "integration-test", "verify")
    project = Project(tmp_path, FILES | {"test/JarIT.java": integration}, plugins=failsafe)
    project.edit(CALC, "static int two", "static int three() { return 3; } static int two")
    project.record("--", "verify")
    assert project.run("--", "verify").mode == "none"
    project.edit(CALC, "return 3", "return 4")
    outcome = project.run("--", "verify")
    assert (outcome.status, outcome.ran) == (1, {"fromJar"})
    assert project.reset().run("--", "verify").status == 0


def test_modules_in_parallel_by_name_by_profile_and_directly(tmp_path):
    modules = """<packaging>pom</packaging><modules><module>core</module><module>web</module></modules>
        <profiles><profile><id>more</id><modules><module>more</module></modules></profile></profiles>"""
    files = {f"core/{name}": text for name, text in FILES.items()}
    files |= {"pom.xml": pom(rest=modules), "core/pom.xml": pom(JUNIT5, name="core")}
    for name in ("web", "more"):
        files[f"{name}/pom.xml"] = pom(JUNIT5, "sample:core:1", name=name)
        files[f"{name}/test/UseTest.java"] = (
            f"class UseTest {{ @Test void {name}() {{ assert Calc.LIMIT == 9; }} }}"
        )
    project = Project(tmp_path, files)
    project.edit(f"core/{CALC}", "static int two", "static final int LIMIT = 9; static int two")
    everything = ["--", "-T", "2", "-P", "more", "-fae"]
    project.record(*everything).edit(f"core/{CALC}", "= 9", "= 8")
    outcome = project.run(*everything)
    assert (outcome.mode, outcome.ran, outcome.failed) == (
        "direct",
        {"web", "more"},
        {"web", "more"},
    )
    assert project.run("--", "-pl", "core", folder=project.root / "core/src").ran == set()
    assert project.run("--", "-pl", "web", "-am").failed == {"web"}


def test_a_filtered_run_leaves_the_other_affected_tests_due(tmp_path):
    project = Project(tmp_path, FILES).record()
    project.edit(CALC, "return 2", "return Math.abs(2)")
    assert project.run("--", "-Dtest=OneTest#sibling").ran == {"sibling"}
    assert project.run("--", "-DskipTests").ran == set()
    assert project.run().ran == {"two"}


def test_tests_that_the_agent_cannot_see_are_never_taken_as_passed(tmp_path):
    plain = "public class PojoTest { public void testPlain() { assert Calc.one() == 1; } }"
    project = Project(tmp_path, {CALC: FILES[CALC], "test/PojoTest.java": plain}, [])
    assert "the agent saw no test" in project.run().err
    project.edit(CALC, "return 1", "return 0")
    assert project.run().status != 0


@pytest.mark.parametrize("way", ["--direct", "--via-build"])
def test_a_test_that_exits_the_jvm_hides_no_other(tmp_path, way):
    exiting = "class ATest { @Test void exits() { } @Test void bad() { } }"
    project = Project(
        tmp_path, FILES | {"test/ATest.java": exiting}, surefire="<runOrder>alphabetical</runOrder>"
    )
    project.record().edit(CALC, "return 1", "return 0")
    project.write(
        {
            "test/ATest.java": "class ATest { @Test void bad() { assert false; } @Test void exits() { System.exit(0); } }"
        }
    )
    assert project.run(way).status == 1
    project.write({"test/ATest.java": exiting})
    assert project.run(way).failed == {"one"}


def test_a_jvm_that_exits_between_tests_gives_no_verdict(tmp_path):
    set_up = "class ATest { @BeforeAll static void up() { } @Test void a() { } }"
    project = Project(tmp_path, {"test/ATest.java": set_up}).record()
    project.edit("test/ATest.java", "up() { }", "up() { System.exit(0); }")
    outcome = project.run()
    assert (outcome.mode, outcome.status) == ("direct", 3), outcome.err


def test_a_shutdown_hook_that_hangs_does_not_hold_up_the_verdict(tmp_path):
    hook = "Runtime.getRuntime().addShutdownHook(new Thread(() -> { for (;;) java.util.concurrent.locks.LockSupport.park(); }));"
    project = Project(tmp_path, {"test/ATest.java": "class ATest { @Test void a() { } }"}).record()
    project.edit("test/ATest.java", "a() { }", f"a() {{ {hook} }}")
    outcome = project.run()
    assert (outcome.mode, outcome.status, outcome.ran) == ("direct", 0, {"a"}), outcome.err


def test_javac_has_stack_enough_for_a_long_expression(tmp_path):
    long = "class Long { static String text(String s) { return s" + " + s" * 1500 + "; } }"
    project = Project(tmp_path, FILES | {"main/Long.java": long}).record()
    project.edit("main/Long.java", "return s", "return 1 + s")
    outcome = project.run()
    assert (outcome.status, outcome.mode) == (0, "direct"), outcome.err


def test_a_store_restored_elsewhere_still_skips(tmp_path):
    recorded = Project(tmp_path / "one", FILES).record()
    restored = Project(tmp_path / "other", FILES)
    shutil.copytree(recorded.root / ".mrts", restored.root / ".mrts")
    restored.edit(CALC, "return 1", "return 0")
    assert restored.run(CI="true").ran == {"one"}


def test_the_store_passes_a_licence_check_that_ignores_gitignore(tmp_path):
    only_ours = "<includes><include>.mrts/**</include></includes>"
    rat = plugin(
        "org.apache.rat:apache-rat-plugin:0.15", "check", configuration=only_ours, phase="validate"
    )
    project = Project(
        tmp_path, {"test/OneTest.java": "class OneTest { @Test void one() {} }"}, plugins=rat
    )
    project.write({".mrts/lock": ""})
    assert project.record().run("--via-build").status == 0


def test_only_tests_that_are_known_to_be_brief_get_the_quick_jit(tmp_path):
    test = """class JitTest { @Test void jit() { assert false == java.lang.management.ManagementFactory
        .getRuntimeMXBean().getInputArguments().contains("-XX:TieredStopAtLevel=1"); } }"""
    project = Project(tmp_path, {"test/JitTest.java": test})
    project.env.pop("JAVA_TOOL_OPTIONS", None)
    project.record().edit("test/JitTest.java", "false ==", "true ==")
    outcome = project.run("--via-build")
    assert (outcome.ran, outcome.failed) == ({"jit"}, set())
    project.edit(
        "pom.xml",
        "3.5.3</version><configuration>",
        "3.5.3</version><configuration><argLine>-XX:+TieredCompilation</argLine>",
    )
    assert project.run().failed == {"jit"}
