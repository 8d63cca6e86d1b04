"""The direct run with annotation processors, Java modules, generators and rewriters."""

import pytest
from support.project import JUNIT5, TESTNG, Project, plugin, pom

PROCESSOR = """package gen;
    import java.util.*; import javax.annotation.processing.*; import javax.lang.model.element.*;
    @SupportedAnnotationTypes("%s") public class Counter extends AbstractProcessor {
      public javax.lang.model.SourceVersion getSupportedSourceVersion() { return javax.lang.model.SourceVersion.latest(); }
      public boolean process(Set<? extends TypeElement> found, RoundEnvironment round) {
        System.out.println("processing");
        for (Element type : round.getElementsAnnotatedWith(Counted.class)) {
          Element parent = processingEnv.getTypeUtils().asElement(((TypeElement) type).getSuperclass());
          String name = type.getSimpleName() + "Count";
          try (java.io.Writer out = processingEnv.getFiler().createSourceFile("app." + name).openWriter()) {
            out.write("package app; class " + name + " { static int members() { return "
                + parent.getEnclosedElements().size() + "; } }");
          } catch (java.io.IOException e) { throw new RuntimeException(e); }
        }
        return !getSupportedAnnotationTypes().contains("*");
      }
    }"""
COUNTED = {
    "main/Base.java": "class Base { int one; }",
    "main/Order.java": "@gen.Counted class Order extends Base {}",
    "main/Spare.java": "@gen.Counted class Spare extends Base {}",
    "main/Plain.java": "class Plain { static int one() { return 1; } }",
    "test/CountTest.java": """class CountTest {
        @Test void members() { assert OrderCount.members() == 2; }
        @Test void plain() { assert Plain.one() == 1; }
      }""",
}


def direct(project, failing=(), said=""):
    outcome = project.run()
    assert (outcome.mode, outcome.failed) == ("direct", set(failing)), outcome.err
    assert said in outcome.err
    assert project.outputs() == project.outputs_of_a_clean_build()


def processor_module(supported):
    return {
        "gen/pom.xml": pom(name="gen").replace(
            "</properties>", "<maven.compiler.proc>none</maven.compiler.proc></properties>"
        ),
        "gen/src/main/java/gen/Counter.java": PROCESSOR % supported,
        "gen/src/main/java/gen/Counted.java": """package gen;
            @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.SOURCE)
            public @interface Counted {}""",
        "gen/src/main/resources/META-INF/services/javax.annotation.processing.Processor": "gen.Counter",
    }


def aggregator(*modules):
    listed = "".join(f"<module>{name}</module>" for name in modules)
    return pom(name="all", rest=f"<packaging>pom</packaging><modules>{listed}</modules>")


def test_a_processor_runs_again_only_when_what_it_reaches_changes(tmp_path):
    library = Project(tmp_path / "library", processor_module("gen.Counted"))
    assert library.maven("-f", "gen", "package").returncode == 0
    jar = f"""<dependency><groupId>sample</groupId><artifactId>gen</artifactId><version>1</version>
        <scope>system</scope><systemPath>{library.root}/gen/target/gen-1.jar</systemPath></dependency>"""
    files = COUNTED | {"pom.xml": pom(JUNIT5).replace("</dependencies>", jar + "</dependencies>")}
    strict = "<compilerArgs><a>-Xlint:processing,cast</a><a>-Werror</a></compilerArgs><showWarnings>true</showWarnings>"
    main = f"<executions><execution><id>default-compile</id><configuration>{strict}</configuration></execution></executions>"
    files["pom.xml"] = (
        files["pom.xml"]
        .replace("3.13.0</version>", f"3.13.0</version>{main}")
        .replace(
            "</properties>", "<maven.compiler.release>11</maven.compiler.release></properties>"
        )
    )
    project = Project(tmp_path, files).record()
    project.edit("main/Plain.java", "return 1", "return Math.abs(1)")
    direct(project, said="Compiled 1 source ")
    project.edit("main/Base.java", "int one;", "int one; private int two;")
    direct(project, ["members"])
    project.edit("main/Base.java", "int one;", "int one = (int) 1;")
    assert project.run().status == 3
    project.edit("main/Base.java", " = (int) 1", "")
    project.run()
    project.edit("main/Base.java", " private int two;", "")
    project.edit("main/Spare.java", "@gen.Counted ", "")
    direct(project)
    project.write({"rules.txt": "a file that a processor could read"})
    assert "which an annotation processor may read" in project.run().err


def test_a_processor_of_the_project_itself(tmp_path):
    files = {f"app/{name}": text for name, text in COUNTED.items()} | processor_module("*")
    files |= {"pom.xml": aggregator("gen", "app"), "app/pom.xml": pom(JUNIT5, "sample:gen:1")}
    project = Project(tmp_path, files)
    fussy = 'if (processingEnv.getElementUtils().getTypeElement("app." + name) != null) throw new Error();'
    project.edit("gen/src/main/java/gen/Counter.java", "try (", f"{fussy} try (")
    project.record().edit("app/main/Base.java", "int one;", "int one, two;")
    direct(project, ["members"])
    project.edit("gen/src/main/java/gen/Counter.java", ".size()", ".size() / 3 * 2")
    outcome = project.run()
    assert (outcome.mode, outcome.failed) == ("build", set()), outcome.err


def test_copying_dependencies_leaves_a_run_direct(tmp_path):
    copying = plugin("maven-dependency-plugin:3.8.1", "copy-dependencies", phase="compile")
    files = {
        "main/Plain.java": COUNTED["main/Plain.java"],
        "test/PlainTest.java": "class PlainTest { @Test void one() { assert Plain.one() == 1; } }",
    }
    project = Project(tmp_path, files, plugins=copying).record()
    project.edit("main/Plain.java", "return 1", "return 2")
    direct(project, ["one"])


def test_lombok(tmp_path):
    files = {
        "main/Item.java": "@lombok.Value class Item { int price; int twice() { return getPrice() * 2; } }",
        "main/Shop.java": "class Shop { static int cost() { return new Item(2).getPrice(); } }",
        "test/ShopTest.java": """class ShopTest {
            @Test void cost() { assert Shop.cost() == 2; }
            @Test void twice() { assert new Item(1).twice() == 2; } }""",
    }
    project = Project(tmp_path, files, [JUNIT5, "org.projectlombok:lombok:1.18.42"]).record()
    project.edit("main/Item.java", "* 2", "* 3")
    direct(project, ["twice"], "Compiled 1 source ")


def test_java_modules(tmp_path):
    files = {
        "pom.xml": aggregator("core", "app"),
        "core/pom.xml": pom(name="core", java="11"),
        "core/src/main/java/module-info.java": "/* module no { */ module core { exports core; }",
        "core/src/main/java/core/Rates.java": """package core;
            public class Rates { public static final int BASE = 2; public static int tax() { return 1; } }""",
        "app/pom.xml": pom(JUNIT5, "sample:core:1", java="11"),
        "app/src/main/java/module-info.java": "module app { requires core; }",
        "app/main/Cart.java": "class Cart { static int total() { return core.Rates.BASE + Fee.of(); } }",
        "app/main/Fee.java": "class Fee { static int of() { return core.Rates.tax(); } }",
        "app/test/Help.java": "class Help { static String name() { return Help.class.getModule().getName(); } }",
        "app/test/CartTest.java": """class CartTest {
            @Test void total() { assert Cart.total() == 3; }
            @Test void named() { assert "app".equals(Help.name()); } }""",
    }
    project = Project(tmp_path, files).record()
    project.edit("core/src/main/java/core/Rates.java", "BASE = 2", "BASE = 3")
    direct(project, ["total"])
    project.edit("app/test/CartTest.java", "== 3", "== 4")
    project.edit("app/test/CartTest.java", "Help.name()", "Help.name().trim()")
    direct(project, said="Ran 2 of 2")
    project.write(
        {
            "app/src/test/java/more/MoreTest.java": """package more;
                class MoreTest { @org.junit.jupiter.api.Test void more() {} }"""
        }
    )
    outcome = project.run()
    assert (outcome.status, outcome.mode, outcome.ran) == (0, "build", {"more"}), outcome.err


def test_testng_with_a_suite_that_another_class_sets_up(tmp_path):
    files = {
        "main/Calc.java": "class Calc { static int one() { return 1; } }",
        "test/SetUpTest.java": """public class SetUpTest { static boolean up;
            @BeforeSuite public void start() { up = true; } @Test public void other() {} }""",
        "test/CalcTest.java": "public class CalcTest { @Test public void one() { assert SetUpTest.up && Calc.one() > 0; } }",
    }
    project = Project(tmp_path, files, [TESTNG]).record()
    project.edit("main/Calc.java", "return 1", "return 2")
    outcome = project.run()
    assert (outcome.status, outcome.mode, outcome.ran) == (0, "direct", {"one"}), outcome.err


COPY_CLASS = """<outputDirectory>target/test-classes/kept</outputDirectory><resources><resource>
    <directory>target/classes/app</directory><includes><include>Kept.class</include></includes>
    </resource></resources>"""
COPY_LICENCE = """<target><copy todir="target/notes"><fileset dir="${basedir}">
    <include name="LICENCE.md"/></fileset></copy></target>"""


@pytest.fixture(scope="module")
def copying(tmp_path_factory):
    files = {
        "main/Kept.java": "class Kept { int one() { return 1; } }",
        "main/Free.java": "class Free { int one() { return 1; } }",
        "test/OneTest.java": "class OneTest { @Test void one() {} }",
        "LICENCE.md": "1",
        "notes.txt": "1",
    }
    plugins = plugin(
        "maven-antrun-plugin:3.1.0", "run", phase="validate", configuration=COPY_LICENCE
    )
    text = pom(JUNIT5, plugins=plugins).replace(
        "<version>3.3.1</version><configuration></configuration>",
        "<version>3.3.1</version><executions><execution><id>keep</id><phase>process-classes</phase>"
        f"<goals><goal>copy-resources</goal></goals><configuration>{COPY_CLASS}</configuration>"
        "</execution></executions>",
    )
    return Project(tmp_path_factory.mktemp("copying"), files | {"pom.xml": text}).record()


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("main/Free.java", "direct"),
        ("notes.txt", "none"),
        ("main/Kept.java", "build"),
        ("LICENCE.md", "build"),
    ],
)
def test_only_what_another_step_reads_goes_through_maven(copying, name, mode):
    copying.edit(name, "1", "2")
    assert copying.run().mode == mode


def test_a_copied_class_that_compiles_to_the_same_bytes_stays_direct(copying):
    copying.edit("main/Kept.java", "} }", "} } // a comment")
    direct(copying)


def test_a_second_step_that_takes_only_stale_sources_leaves_those_of_the_first(tmp_path):
    again = """<version>3.13.0</version><configuration><useIncrementalCompilation>false
        </useIncrementalCompilation></configuration><executions><execution><id>newer</id>
        <goals><goal>compile</goal></goals><configuration><release>11</release></configuration>
        </execution></executions>"""
    files = {
        "pom.xml": pom(JUNIT5).replace(
            "<version>3.13.0</version><configuration></configuration>", again
        ),
        "main/Calc.java": "class Calc { static int one() { return 1; } }",
        "test/CalcTest.java": "class CalcTest { @Test void one() { assert Calc.one() == 1; } }",
    }
    project = Project(tmp_path, files).record()
    project.edit("main/Calc.java", "return 1", "return 2")
    direct(project, ["one"], "Compiled 1 source ")


def test_a_build_that_takes_only_stale_sources_does_not_keep_an_old_constant(tmp_path):
    only_stale = "<useIncrementalCompilation>false</useIncrementalCompilation></configuration>"
    files = {
        "pom.xml": pom(JUNIT5).replace("3.13.0</version><configuration></configuration>", f"3.13.0</version><configuration>{only_stale}"),
        "main/Limits.java": "class Limits { static final int MOST = 1; }",
        "main/Calc.java": "class Calc { static int most() { return Limits.MOST; } }",
        "test/CalcTest.java": "class CalcTest { @Test void most() { assert Calc.most() == 1; } }",
    }  # fmt: skip
    project = Project(tmp_path, files).record()
    project.edit("main/Limits.java", "= 1", "= 2")
    assert project.run("--via-build").failed == {"most"}
    assert project.outputs() == project.outputs_of_a_clean_build()


def test_a_filtered_resource_is_copied_only_while_filtering_would_change_nothing(tmp_path):
    filtered = "<build><resources><resource><directory>src/main/resources</directory><filtering>true</filtering></resource></resources>"
    only_at = "3.3.1</version><configuration><delimiters><delimiter>@</delimiter></delimiters><useDefaultDelimiters>false</useDefaultDelimiters>"
    files = {
        "pom.xml": pom(JUNIT5)
        .replace("<build>", filtered)
        .replace("3.3.1</version><configuration>", only_at),
        "src/main/resources/app.properties": "a=1\n",
        "test/OneTest.java": "class OneTest { @Test void one() {} }",
    }
    project = Project(tmp_path, files).record()
    for text, needs_maven in (
        ("a=${project.version}\r\nb=c:\\d", False),
        ("a=@project.version@", True),
    ):
        project.write({"src/main/resources/app.properties": text})
        assert (project.run().mode == "build") == needs_maven
        assert project.outputs() == project.outputs_of_a_clean_build()
