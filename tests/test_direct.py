"""The direct run leaves the same classes as Maven, and steps aside when it could not."""

import re
import shutil
import subprocess
import sys
import time

import pytest
from support.project import JUNIT4, Project, plugin

FILES = {
    "main/Limits.java": "public class Limits { public static final int BASE = 2; }",
    "main/Derived.java": "public class Derived { public static final int MAX = Limits.BASE * 2; }",
    "main/Hidden.java": "class Hidden { public int size() { return 1; } }",
    "main/Shown.java": "public class Shown extends Hidden {}",
    "main/Jobs.java": """public class Jobs {
        static Runnable job() { return new Runnable() { public void run() {} }; }
        static String kind(Object value) { return "object"; }
      }
      class Secondary {}""",
    "main/Unused.java": "class Unused {}",
    "src/main/resources/name.txt": "one",
    "test/UseTest.java": """class UseTest {
        @Test void max() { assert Derived.MAX > 0; }
        @Test void kind() { assert Jobs.kind("text") != null; }
        @Test void name() { assert new Scanner(getClass().getResourceAsStream("/name.txt")).hasNext(); }
      }""",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("direct"), FILES).record()


def test_after_each_edit_the_classes_equal_those_of_a_clean_build(project):
    edits = [
        lambda: project.edit("main/Limits.java", "= 2", "= 3"),
        lambda: project.edit(
            "main/Jobs.java",
            "static String",
            "static String kind(String s) { return s; } static String",
        ),
        lambda: project.edit(
            "main/Hidden.java", "public int", "public void bridged() {} public int"
        ),
        lambda: project.edit("main/Jobs.java", "new Runnable() { public void run() {} }", "null"),
        lambda: project.write(
            {
                "main/Scanner.java": "class Scanner { Scanner(Object in) {} boolean hasNext() { return true; } }"
            }
        ),
        lambda: project.edit("main/Jobs.java", "class Secondary {}", ""),
        lambda: project.write({"main/Unused.java": None, "src/main/resources/name.txt": "two"}),
    ]
    project.reset().run()
    for edit in edits:
        edit()
        outcome = project.run()
        assert (outcome.status, outcome.mode) == (0, "direct"), outcome.err
        assert project.outputs() == project.outputs_of_a_clean_build()


def test_a_compile_error_changes_nothing(project):
    project.reset().run()
    before = project.outputs()
    project.edit("main/Jobs.java", "String kind", "String sort")
    outcome = project.finerts("run")
    assert outcome.status == 3
    assert "UseTest.java" in outcome.err
    assert project.outputs() == before
    assert project.maven("test").returncode != 0


def test_plain_maven_later_removes_a_test_that_a_direct_run_compiled(project):
    project.reset().write(
        {"test/BadTest.java": "class BadTest { @Test void bad() { assert false; } }"}
    )
    assert project.run().failed == {"bad"}
    project.write({"test/BadTest.java": None})
    assert project.maven("test").returncode == 0


def test_a_class_that_failed_runs_first(tmp_path):
    source = """class %sTest { @Test void run() { System.out.println("ran %s"); assert Calc.of("%s"); } }"""
    files = {f"test/{name}Test.java": source % (name, name, name) for name in "ABCD"}
    files["main/Calc.java"] = "class Calc { static boolean of(String name) { return true; } }"
    project = Project(tmp_path, files).record()
    for before, failing in (("true", "A"), ('!name.equals("A")', "D")):
        project.edit("main/Calc.java", before, f'!name.equals("{failing}")')
        project.run()
        project.edit("main/Calc.java", "name) {", 'name) { name += "";')
        assert re.findall(r"ran (\w)", project.run("-v").err)[0] == failing


def test_junit4_classes_that_ran_together_do_not_rely_on_each_other(tmp_path):
    source = "public class %sTest { @Test public void %s() { assert Calc.one() > 0; } }"
    files = {f"test/{name}Test.java": source % (name, name.lower()) for name in "AB"}
    files["main/Calc.java"] = "class Calc { static int one() { return 1; } }"
    project = Project(tmp_path, files, [JUNIT4]).record()
    project.edit("main/Calc.java", "1;", "2;")
    assert project.run().ran == {"a", "b"}
    project.edit("test/ATest.java", "@Test", "@Test public void more() {} @Test")
    assert project.run().ran == {"more"}


def test_the_compiler_starts_from_an_archive_once_there_is_one(tmp_path):
    many = {f"main/Part{n}.java": f"class Part{n} {{}}" for n in range(30)}
    project = Project(tmp_path, FILES | many).record()
    project.edit("main/Limits.java", "= 2", "= 3")
    project.run()
    deadline = time.monotonic() + 60
    while not [path for path in tmp_path.glob("*/finerts/jvm-*/*") if not path.suffix]:
        assert time.monotonic() < deadline, "no archive was written"
        time.sleep(0.1)
    project.edit("main/Limits.java", "= 3", "= 0")
    outcome = project.run()
    assert (outcome.mode, outcome.failed) == ("direct", {"max"})


def test_no_change_needs_no_java(project):
    project.reset().run()
    code = "import sys; from finerts.cli.main import _status; sys.argv[1:] = ['run']; "
    code += "sys.addaudithook(lambda event, _: event == 'subprocess.Popen' and sys.exit(9)); "
    code += "sys.exit(_status() or 'jpype' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=project.root, env=project.env).returncode
        == 0
    )


@pytest.mark.parametrize(
    ("disturb", "reason"),
    [
        (
            lambda p: p.edit("pom.xml", "</project>", "<!-- a comment --></project>"),
            "`pom.xml` changed",
        ),
        (lambda p: shutil.rmtree(p.root / "target"), "was changed by others"),
        (lambda p: p.write({".mvn/jvm.config": "-Xss2m"}), "`.mvn/jvm.config` changed"),
    ],
)
def test_other_changes_go_through_maven_and_run_no_test(project, disturb, reason):
    project.reset().run()
    disturb(project)
    outcome = project.run()
    assert (outcome.mode, outcome.ran) == ("build", set())
    assert reason in outcome.err


@pytest.mark.parametrize(
    ("settings", "mode", "said"),
    [
        ({"surefire": "<reuseForks>false</reuseForks>"}, "build", "`reuseForks` is in use"),
        (
            {"plugins": plugin("maven-antrun-plugin:3.1.0", "run", phase="process-classes",
                               configuration="<target><touch file='target/x'/></target>")},
            "build",
            "`antrun:run` may change class files",
        ),
        (
            {"plugins": plugin("maven-enforcer-plugin:3.5.0", "enforce",
                               configuration="<rules><alwaysPass/></rules>")},
            "direct",
            "only `--via-build` runs: enforcer",
        ),
    ],
)  # fmt: skip
def test_plugins_and_settings(tmp_path, settings, mode, said):
    project = Project(tmp_path, FILES, **settings).record()
    project.edit("main/Limits.java", "= 2", "= 0")
    outcome = project.run()
    assert (outcome.mode, outcome.failed) == (mode, {"max"})
    assert said in outcome.err


def test_files_that_configure_the_build_are_noticed(tmp_path):
    profile = """<profiles><profile><id>off</id><activation><file><exists>${basedir}/off</exists></file>
        </activation><properties><skipTests>true</skipTests></properties></profile></profiles>"""
    files = FILES | {
        "skip.txt": "**/BadTest.java",
        "test/BadTest.java": "class BadTest { @Test void bad() { assert false; } }",
    }
    project = Project(
        tmp_path, files, rest=profile, surefire="<excludesFile>skip.txt</excludesFile>"
    )
    project.record().write({"off": ""})
    assert "`off` may activate a profile" in project.run().err
    project.reset().run()
    project.write({"skip.txt": "**/Other.java"})
    assert project.run().failed == {"bad"}


def test_a_resource_counts_whatever_its_folder_is_called(project):
    project.reset().run()
    project.write({"src/test/resources/node_modules/rule.js": "1"})
    project.run()
    assert project.path("target/test-classes/node_modules/rule.js").read_text() == "1"


def test_the_test_jvm_is_set_up_as_surefire_does(tmp_path):
    source = """class SetUpTest {
        @Test void same() {
          assert Limits.BASE > 0;
          Assertions.assertEquals("a b|pom\\nline|env|sub", System.getProperty("line") + "|"
              + System.getProperty("pom") + "|" + System.getenv("FROM") + "|"
              + new java.io.File("").getAbsoluteFile().getName());
          Assertions.assertTrue(getClass().desiredAssertionStatus());
        }
        @Tag("slow") @Test void slow() { assert Limits.BASE < 0; }
      }"""
    surefire = """<argLine>"-Dline=a b"</argLine><excludedGroups>slow</excludedGroups>
        <systemPropertyVariables><pom>pom&#10;line</pom></systemPropertyVariables>
        <environmentVariables><FROM>env</FROM></environmentVariables>
        <workingDirectory>target/sub</workingDirectory>"""
    project = Project(tmp_path, FILES | {"test/SetUpTest.java": source}, surefire=surefire).record()
    outcome = project.run("--all")
    assert (outcome.mode, outcome.status) == ("direct", 0), outcome.err
    assert outcome.ran == {"same", "max", "kind", "name"}
