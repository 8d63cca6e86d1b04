"""Situations in which users of other selection tools have reported a wrong result."""

import os
import re
import sys
import zipfile

import pytest
from support.project import JUNIT4, JUNIT5, TESTNG, Project, plugin, pom

CALC = {
    "main/Calc.java": "public class Calc { public static int one() { return 1; } public static int two() { return 2; } }"
}
TESTS = "@Test public void one() { assert Calc.one() == 1; } @Test public void two() { assert Calc.two() == 2; }"
FILES = CALC | {"test/CalcTest.java": f"public class CalcTest {{ {TESTS} }}"}


def break_one(project, *words, **options):
    project.edit("main/Calc.java", "return 1", "return 0")
    outcome = project.run(*words, **options)
    return outcome.failed, outcome.ran


def test_a_class_moves_from_the_tests_to_the_main_sources(tmp_path):
    project = Project(
        tmp_path,
        {
            "test/Calc.java": CALC["main/Calc.java"],
            "main/Other.java": "class Other {}",
            "test/CalcTest.java": FILES["test/CalcTest.java"],
        },
    ).record()
    project.write({"test/Calc.java": None} | CALC)
    assert break_one(project)[0] == {"one"}


def test_a_resource_of_the_tests_comes_to_hide_one_of_the_main_code(tmp_path):
    test = """class WordTest { @Test void word() throws Exception { assert getClass().getResourceAsStream("/word.txt").read() == 'a'; } @Test void other() {} }"""
    project = Project(
        tmp_path, {"src/main/resources/word.txt": "a", "test/WordTest.java": test}
    ).record()
    project.write({"src/test/resources/word.txt": "b"})
    outcome = project.run()
    assert outcome.failed == outcome.ran == {"word"}


def test_output_folders_of_its_own_and_an_arg_line_on_the_command_line(tmp_path):
    folders = "<build><outputDirectory>bin/main</outputDirectory><testOutputDirectory>bin/tests</testOutputDirectory>"
    project = Project(tmp_path, FILES | {"pom.xml": pom(JUNIT5).replace("<build>", folders)})
    words = ["--", "-DargLine=-Xmx200m -Dspaced='a b'"]
    assert project.record(*words).run(*words).mode == "none"
    assert break_one(project, *words) == ({"one"}, {"one"})
    assert project.run(*words).mode == "direct"


def test_a_run_that_skips_tests_or_tags_takes_none_as_passed(tmp_path):
    tagged = FILES["test/CalcTest.java"].replace(
        "@Test public void one", '@Tag("slow") @Test public void one'
    )
    project = Project(tmp_path, FILES | {"test/CalcTest.java": tagged}).record()
    assert break_one(project, "--", "-DskipTests") == (set(), set())
    assert project.run("--", "-DexcludedGroups=slow").ran == set()
    assert project.run().failed == {"one"}


def test_tests_that_overlap_through_a_shared_executor(tmp_path):
    shared = """import java.util.concurrent.*; class Shared { static final CyclicBarrier BOTH = new CyclicBarrier(2);
        static final ExecutorService POOL = Executors.newFixedThreadPool(1, r -> { Thread t = new Thread(r); t.setDaemon(true); return t; });
        static void meet() { try { BOTH.await(1, TimeUnit.SECONDS); } catch (Exception alone) {} } }"""
    settings = "enabled=true mode.classes.default=concurrent config.strategy=fixed config.fixed.parallelism=2"
    files = {
        "test/Shared.java": shared,
        "test/OneTest.java": "class OneTest { @Test void one() throws Exception { Shared.meet(); assert Shared.POOL.submit(Calc::one).get() == 1; Shared.meet(); } }",
        "test/TwoTest.java": "class TwoTest { @Test void two() { Shared.meet(); assert Calc.two() == 2; Shared.meet(); } }",
        "src/test/resources/junit-platform.properties": "\n".join(
            f"junit.jupiter.execution.parallel.{each}" for each in settings.split()
        ),
    }
    assert break_one(Project(tmp_path, CALC | files).record())[0] == {"one"}


def test_a_testng_factory_that_a_data_provider_feeds(tmp_path):
    test = f"""public class CalcTest {{ @DataProvider public static Object[][] rows() {{ return new Object[][] {{{{1}}, {{2}}}}; }}
        @Factory(dataProvider = "rows") public CalcTest(int row) {{}} {TESTS} }}"""
    project = Project(tmp_path, CALC | {"test/CalcTest.java": test}, [TESTNG]).record()
    assert project.run().ran == set()
    assert break_one(project)[0] == {"one"}


@pytest.mark.skipif("FINERTS_TEST_JDKS" not in os.environ, reason="PowerMock needs JDK 8")
def test_powermock_keeps_its_outcomes_and_a_spied_method_counts(tmp_path):
    spied = re.sub(
        r"assert (.*?);", r"Assert.assertTrue(\1);", TESTS
    )  # Its loader ignores `assert`.
    test = f"""@org.junit.runner.RunWith(org.powermock.modules.junit4.PowerMockRunner.class)
        @org.powermock.core.classloader.annotations.PrepareForTest(Calc.class) public class CalcTest {{
        @Before public void spy() {{ org.powermock.api.mockito.PowerMockito.spy(Calc.class); }} {spied} }}"""
    powermock = [
        f"org.powermock:powermock-{name}:2.0.9" for name in ("module-junit4", "api-mockito2")
    ]
    project = Project(tmp_path, CALC | {"test/CalcTest.java": test}, [JUNIT4, *powermock])
    project.maven("test")  # To download, with the JDK that the machine trusts.
    project.env["JAVA_HOME"] = os.environ["FINERTS_TEST_JDKS"].split(os.pathsep)[0]
    first = project.run()
    assert (first.status, first.ran) == (0, {"one", "two"}), first.err
    assert break_one(project)[0] == {"one"}


def test_a_class_from_a_future_jdk_among_the_resources(tmp_path):
    project = Project(tmp_path, FILES).record()
    data = bytearray(project.path("target/classes/app/Calc.class").read_bytes())
    data[6:8] = (200).to_bytes(2)
    project.write({"src/main/resources/future/Calc.class": ""})
    project.path("src/main/resources/future/Calc.class").write_bytes(data)
    assert break_one(project)[0] == {"one"}


def test_a_tests_jar_and_a_bom_from_a_subfolder_of_a_linked_work_tree(tmp_path, repository):
    for version in "12":
        repository.publish(
            f"lib:{version}",
            {
                "lib.Lib": f"public class Lib {{ public static int version() {{ return {version}; }} }}"
            },
        )
    managed = "<dependencyManagement><dependencies><dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>1</version>{}</dependency></dependencies></dependencyManagement>"
    app = pom(
        JUNIT5,
        "sample:core:1",
        repository("lib:0"),
        rest=managed.format("sample", "bom", "<type>pom</type><scope>import</scope>"),
    )
    app = app.replace("<version>0</version>", "").replace(
        "core</artifactId>", "core</artifactId><type>test-jar</type>"
    )
    modules = "".join(f"<module>{name}</module>" for name in ("bom", "core", "app"))
    files = {
        "pom.xml": pom(name="all", rest=f"<packaging>pom</packaging><modules>{modules}</modules>"),
        "bom/pom.xml": pom(
            name="bom",
            rest="<packaging>pom</packaging>" + managed.format(repository.group, "lib", ""),
        ),
        "core/pom.xml": pom(
            JUNIT5, name="core", plugins=plugin("maven-jar-plugin:3.4.2", "test-jar")
        ),
        "core/test/Helper.java": "class Helper { static int one() { return 1; } }",
        "app/pom.xml": app,
        "app/test/AppTest.java": "class AppTest { @Test void helps() { assert Helper.one() == 1; } @Test void version() { assert lib.Lib.version() == 1; } }",
    }
    project = Project(tmp_path, files).commit()
    project.git("worktree", "add", str(linked := tmp_path / "linked"))
    project.root = linked
    assert project.record().run("--", "package").ran == set()
    assert zipfile.is_zipfile(linked / "core/target/core-1-tests.jar")
    project.edit("core/test/Helper.java", "return 1", "return 2")
    assert project.run(folder=linked / "app").failed == {"helps"}
    project.edit("bom/pom.xml", "lib</artifactId><version>1", "lib</artifactId><version>2")
    assert project.run("--", "package", folder=linked / "app").failed == {"helps", "version"}


@pytest.mark.skipif(os.cpu_count() < 2 or sys.platform != "linux", reason="it takes a core away")
def test_a_selected_test_that_something_else_hides_is_reported_and_stays_due(tmp_path):
    # The number of processors stands for whatever finerts cannot see.
    hider = """import org.junit.platform.engine.*; public class Hider implements org.junit.platform.launcher.PostDiscoveryFilter {
        public FilterResult apply(TestDescriptor test) { return FilterResult.includedIf(!test.isTest() || Runtime.getRuntime().availableProcessors() > 1); } }"""
    services = (
        "src/test/resources/META-INF/services/org.junit.platform.launcher.PostDiscoveryFilter"
    )
    launcher = "org.junit.platform:junit-platform-launcher:1.14.4"
    project = Project(
        tmp_path, FILES | {"test/Hider.java": hider, services: "app.Hider"}, [JUNIT5, launcher]
    ).record()
    project.edit("main/Calc.java", "return 1", "return 0")
    hidden = project.command("taskset", "-c", "0", sys.executable, "-m", "finerts", "run")
    assert "the runner left out a selected test of `app.CalcTest`" in hidden.stderr
    assert project.run().failed == {"one"}
