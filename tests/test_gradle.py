"""Gradle, with each version that `FINERTS_TEST_GRADLES` lists, or else the one on PATH."""

import os
import shutil
from pathlib import Path

import pytest
from support.project import JUNIT4, JUNIT5, TESTNG, Project

GRADLES = [
    *filter(
        None, os.environ.get("FINERTS_TEST_GRADLES", shutil.which("gradle") or "").split(os.pathsep)
    )
]
pytestmark = pytest.mark.skipif(not GRADLES, reason="Gradle is not installed")
FILES = {
    "pom.xml": None,
    "gradle.properties": """org.gradle.caching=true
        org.gradle.parallel=true
        org.gradle.unsafe.configuration-cache=true
        org.gradle.daemon.idletimeout=60000""",
    "settings.gradle": "include 'core', 'app'\n",
    "build.gradle": f"""subprojects {{
          apply plugin: 'java'; apply plugin: 'jacoco'
          repositories {{ mavenCentral() }}
          jacoco.toolVersion = '0.8.13'
          dependencies {{
            testImplementation '{JUNIT5}'; testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
          }}
          tasks.withType(Test).configureEach {{ useJUnitPlatform(); maxParallelForks = 2 }}
        }}
        project(':app') {{
          dependencies {{ implementation project(':core') }}
          test {{ exclude '**/Slow*' }}
          tasks.register('slowTest', Test) {{
            testClassesDirs = sourceSets.test.output.classesDirs; classpath = sourceSets.test.runtimeClasspath
            include '**/Slow*'
          }}
        }}""",
    "core/main/Rates.java": """public class Rates { public static String mode = "plain";
        public static int tax() { return 1; } public static int fee() { return 2; } }""",
    "core/test/RatesTest.java": "class RatesTest { @Test void fee() { assert Rates.fee() == 2; } }",
    "app/test/CartTest.java": """class CartTest { @Test void tax() { assert Rates.tax() == 1; }
        @Test void mode() { assert Rates.mode != null; } }""",
    "app/test/OtherTest.java": "class OtherTest { @Test void other() {} }",
    "app/test/SlowTest.java": "class SlowTest { @Test void slow() { assert Rates.tax() > 0; } }",
}
RATES = "core/main/Rates.java"


def with_gradle(folder, files, gradle, dependencies=(JUNIT5,)):
    project = Project(folder, {}, dependencies)
    project.write(files)
    project.env["PATH"] = f"{Path(gradle).parent}{os.pathsep}{project.env['PATH']}"
    return project


def plain(project, *words):
    for report in project.root.rglob("TEST-*.xml"):
        report.unlink()
    built = project.command("gradle", *words)
    return built.returncode, {name.removesuffix("()") for _, name, *_ in project.reported()}


@pytest.mark.parametrize("gradle", GRADLES, ids=lambda path: Path(path).parent.parent.name)
def test_a_multi_project_build(tmp_path, gradle):
    project = with_gradle(tmp_path, FILES, gradle)
    both = ("--", "test", "slowTest")
    first = project.run(*both)
    assert (first.status, first.ran) == (0, {"fee", "tax", "mode", "other", "slow"}), first.err
    assert project.run(*both).ran == set()
    project.edit(RATES, "return 1", "return 3")
    outcome = project.run(*both, "--continue")
    assert (outcome.status, outcome.failed, outcome.ran) == (1, {"tax"}, {"tax", "slow"})
    project.edit(RATES, "return 3", "return Math.abs(1)")
    assert project.run().ran == {"tax"}
    assert plain(project, "test") == (0, {"fee", "tax", "mode", "other"}), (
        "a partial run was reused"
    )

    project.finerts("init")
    assert plain(project, "test") == (0, set())
    project.edit(RATES, "return 2", "return 5")
    assert plain(project, "test") == (1, {"fee"})
    project.edit(RATES, "return 5", "return 2")
    assert plain(project, "test", "-Dfinerts.all") == (0, {"fee", "tax", "mode", "other"})
    assert project.run().ran == set()


@pytest.fixture(scope="module")
def kotlin_dsl(tmp_path_factory):
    files = {
        "pom.xml": None,
        "gradle.properties": "org.gradle.daemon.idletimeout=60000",
        "build.gradle.kts": f"""plugins {{ java; jacoco }}
            repositories {{ mavenCentral() }}
            dependencies {{ testImplementation("{JUNIT4}") }}""",
        "main/Calc.java": 'class Calc { static String mode = "plain"; static int one() { return 1; } }',
        "test/CalcTest.java": """public class CalcTest { @Test public void a() { assert Calc.one() == 1; }
            @Test public void b() { assert Calc.mode.equals("plain"); } }""",
    }
    project = with_gradle(tmp_path_factory.mktemp("kotlin"), files, GRADLES[0], [JUNIT4])
    project.finerts("init")
    assert plain(project, "test") == (0, {"a", "b"})
    return project


def test_a_coverage_gate_and_a_filter(kotlin_dsl):
    assert kotlin_dsl.run("--", "--tests", "app.CalcTest.a").ran == set()
    outcome = kotlin_dsl.run("--", "test", "jacocoTestCoverageVerification")
    assert (outcome.ran, "enforces JaCoCo coverage" in outcome.err) == ({"a", "b"}, True)


def test_errors_of_the_build_are_shown(kotlin_dsl):
    kotlin_dsl.edit("main/Calc.java", "return 1", "return one")
    outcome = kotlin_dsl.run()
    kotlin_dsl.edit("main/Calc.java", "return one", "return 1")
    assert (outcome.status, "cannot find symbol" in outcome.err) == (3, True)


def test_plain_gradle_runs_a_test_that_reads_new_state(kotlin_dsl):
    kotlin_dsl.edit("main/Calc.java", "return 1", 'mode = "odd"; return 1')
    assert plain(kotlin_dsl, "test") == (1, {"a", "b"})
    kotlin_dsl.edit("main/Calc.java", 'mode = "odd"; ', "")


def test_brief_tests_get_the_quick_jit(tmp_path):
    files = {
        "pom.xml": None,
        "gradle.properties": "org.gradle.daemon.idletimeout=10000",
        "build.gradle": f"""plugins {{ id 'java' }}
            repositories {{ mavenCentral() }}
            dependencies {{ testImplementation '{JUNIT4}' }}""",
        "test/JitTest.java": """public class JitTest { @Test public void jit() {
            assert false == java.lang.management.ManagementFactory.getRuntimeMXBean()
                .getInputArguments().contains("-XX:TieredStopAtLevel=1"); } }""",
    }
    project = with_gradle(tmp_path, files, GRADLES[0], [JUNIT4])
    project.env.pop("JAVA_TOOL_OPTIONS", None)
    project.record().edit("test/JitTest.java", "false ==", "true ==")
    outcome = project.run()
    assert (outcome.ran, outcome.failed) == ({"jit"}, set())


def test_testng(tmp_path):
    files = {
        "pom.xml": None,
        "gradle.properties": "org.gradle.daemon.idletimeout=60000",
        "build.gradle": f"""apply plugin: 'java'; repositories {{ mavenCentral() }}
            dependencies {{ testImplementation '{TESTNG}' }}; test {{ useTestNG() }}""",
        "main/Calc.java": "class Calc { static int one() { return 1; } }",
        "test/CalcTest.java": """public class CalcTest { @Test public void a() { assert Calc.one() == 1; }
            @Test public void b() {} }""",
    }
    project = with_gradle(tmp_path, files, GRADLES[0], [TESTNG])
    assert project.run().ran == {"a", "b"}
    project.edit("main/Calc.java", "return 1", "return 2")
    outcome = project.run()
    assert (outcome.status, outcome.ran) == (1, {"a"})


def test_the_sample(tmp_path):
    project = with_gradle(tmp_path, {"pom.xml": None}, GRADLES[0])
    sample = Path(__file__).parent.parent / "sample-projects/library"
    shutil.copytree(sample, project.root, dirs_exist_ok=True)
    assert len(project.run().ran) == 3
    project.commit()
    project.edit("rules/src/main/java/library/Loans.java", "* 20", "* 25")
    static = project.finerts("select", "--json", "--since", "HEAD")
    assert static.ran == {"chargesNothingOnTime", "chargesForEachLateDay"}, static.out
    assert project.run().failed == {"chargesForEachLateDay"}
