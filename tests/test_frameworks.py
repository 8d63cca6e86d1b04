"""Test frameworks and languages: the right test runs, alone where that is safe."""

import pytest
from support.project import JUNIT4, JUNIT5, TESTNG, Project, plugin

NUMBERS = {
    "main/Numbers.java": """
        public class Numbers {
          public static int one() { return 1; }
          public static int two() { return 2; }
        }"""
}


def break_one(project):
    project.record()
    assert project.run().mode == "none"
    project.edit("main/Numbers.java", "return 1", "return -1")
    return project.run()


def pair(annotation="@Test", name="PairTest", head="", parent=""):
    return f"""{head} public class {name} {parent} {{
      {annotation} public void testOne() {{ assert Numbers.one() == 1; }}
      {annotation} public void testTwo() {{ assert Numbers.two() == 2; }}
    }}"""


@pytest.mark.parametrize(
    ("dependencies", "source"),
    [
        (["org.junit.jupiter:junit-jupiter:6.0.3"], pair()),
        (["org.junit.jupiter:junit-jupiter:5.7.2"], pair()),
        (["junit:junit:4.11"], pair()),
        ([JUNIT4, "org.junit.vintage:junit-vintage-engine:5.14.4"], pair()),
        (["junit:junit:3.8.2"], pair("", parent="extends junit.framework.TestCase")),
        ([JUNIT4], pair("", parent="extends junit.framework.TestCase")),
        (["org.testng:testng:6.14.3"], pair()),
    ],
    ids=["junit 6", "junit 5.7", "junit 4.11", "vintage", "junit 3", "junit 3 on 4", "testng 6"],
)
def test_one_method_is_selected(tmp_path, dependencies, source):
    outcome = break_one(Project(tmp_path, NUMBERS | {"test/PairTest.java": source}, dependencies))
    assert outcome.ran == outcome.failed == {"testOne"}


def test_a_platform_suite_is_filtered_and_may_be_emptied(tmp_path):
    files = NUMBERS | {
        "test/PairChecks.java": pair(name="PairChecks"),
        "test/AllTest.java": """import org.junit.platform.suite.api.*;
            @Suite @SelectPackages("app") @IncludeClassNamePatterns(".*Checks") class AllTest {}""",
    }
    project = Project(tmp_path, files, [JUNIT5, "org.junit.platform:junit-platform-suite:1.14.4"])
    assert break_one(project).ran == {"testOne"}
    project.reset().write({"test/Helper.java": "class Helper {}"})
    outcome = project.run()
    assert (outcome.status, outcome.ran) == (0, set())
    project.write({"test/MoreChecks.java": "class MoreChecks { @Test void more() {} }"})
    assert project.run().ran == {"more"}


@pytest.mark.parametrize(
    ("framework", "source"),
    [
        (JUNIT5, pair(head="@TestMethodOrder(MethodOrderer.MethodName.class)")),
        (JUNIT5, pair(head="@TestInstance(TestInstance.Lifecycle.PER_CLASS)")),
        (JUNIT4, pair(head="@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)")),
        (TESTNG, pair("@Test(priority = 1)")),
    ],
    ids=["ordered", "one instance", "fixed order", "priority"],
)
def test_methods_that_may_depend_on_each_other_run_together(tmp_path, framework, source):
    outcome = break_one(Project(tmp_path, NUMBERS | {"test/PairTest.java": source}, [framework]))
    assert (outcome.ran, outcome.failed) == ({"testOne", "testTwo"}, {"testOne"})


def test_parameterized_and_nested_tests_and_their_direct_reports(tmp_path):
    source = """
        import org.junit.jupiter.params.*;
        import org.junit.jupiter.params.provider.*;
        class ShapesTest {
          @ParameterizedTest @ValueSource(ints = {1, -1}) void rows(int n) { assert Math.abs(n) == Numbers.one(); }
          @Disabled @Test void off() {}
          @Test void assumed() { Assumptions.assumeTrue(Numbers.one() == 1); }
          @Nested class Inner { @Test void deep() { Objects.requireNonNull(Numbers.one() > 0 ? "" : null); } }
          @Nested @ParameterizedClass @ValueSource(ints = {1, 2}) class Each {
            @Parameter int n;
            @Test void each() { assert Numbers.two() >= n; }
          }
        }"""
    project = Project(tmp_path, NUMBERS | {"test/ShapesTest.java": source})
    outcome = break_one(project)
    assert (outcome.mode, outcome.ran) == ("direct", {"rows", "deep", "assumed"})
    direct = [case[1:] for case in project.reported()]
    project.maven("test")
    assert set(direct) <= {case[1:] for case in project.reported()}
    assert len(direct) == 4


def test_an_unknown_runner_runs_in_full_and_says_so(tmp_path):
    files = NUMBERS | {
        "test/Own.java": """public class Own extends org.junit.runners.BlockJUnit4ClassRunner {
            public Own(Class<?> type) throws Exception { super(type); } }""",
        "test/PairTest.java": pair(head="@org.junit.runner.RunWith(Own.class)"),
    }
    outcome = Project(tmp_path, files, [JUNIT4]).record().run()
    assert outcome.ran == {"testOne", "testTwo"}
    assert "`app.Own`, which finerts does not understand" in outcome.err


def test_an_unknown_engine_runs_in_full(tmp_path):
    rules = """import com.tngtech.archunit.junit.*;
        @AnalyzeClasses(packages = "app") class RulesTest {
          @ArchTest static void rule(com.tngtech.archunit.core.domain.JavaClasses classes) {}
        }"""
    files = NUMBERS | {"test/RulesTest.java": rules, "test/PairTest.java": pair()}
    project = Project(tmp_path, files, [JUNIT5, "com.tngtech.archunit:archunit-junit5:1.4.1"])
    outcome = project.record().run()
    assert outcome.ran == {"rule"}
    assert "archunit" in outcome.err


def test_a_test_that_launches_junit_itself_is_one_test(tmp_path):
    launching = """public class OuterTest { @Test public void launches() {
        assert org.junit.runner.JUnitCore.runClasses(PairTest.class).getRunCount() == 2; } }"""
    files = NUMBERS | {"test/PairTest.java": pair(), "test/OuterTest.java": launching}
    outcome = break_one(Project(tmp_path, files, [JUNIT4]))
    assert (outcome.ran, outcome.failed) == ({"testOne", "launches"}, {"testOne"})


@pytest.mark.parametrize(
    ("framework", "after"), [(JUNIT5, "AfterAll"), (JUNIT4, "AfterClass"), (TESTNG, "AfterClass")]
)
def test_a_failed_tear_down_stays_red(tmp_path, framework, after):
    source = f"""public class EndTest {{
        @{after} public static void end() {{ assert Numbers.one() == 1; }}
        @Test public void fine() {{}} }}"""
    project = Project(tmp_path, NUMBERS | {"test/EndTest.java": source}, [framework])
    assert break_one(project).status == 1
    assert project.run().status == 1


def test_testng_set_up_for_the_suite_reaches_other_classes(tmp_path):
    files = NUMBERS | {
        "test/SetUpTest.java": """public class SetUpTest { static int ready;
            @BeforeSuite public void prepare() { ready = 1; } @Test public void idle() {} }""",
        "test/UseTest.java": "public class UseTest { @Test public void use() { assert SetUpTest.ready == Numbers.one(); } }",
    }
    project = Project(tmp_path, files, [TESTNG]).record()
    project.edit("main/Numbers.java", "return 1", "return Math.abs(1)")
    outcome = project.run()
    assert (outcome.status, outcome.ran) == (0, {"use"})
    project.edit(
        "test/SetUpTest.java", "@Test", "@BeforeTest public void spoil() { ready = 0; } @Test"
    )
    assert project.run().failed == {"use"}


def test_a_pass_on_retry_is_not_remembered(tmp_path):
    source = "class FlakyTest { static int n; @Test void flaky() { assert n++ > 0; } }"
    retry = "<rerunFailingTestsCount>1</rerunFailingTestsCount>"
    project = Project(tmp_path, {"test/FlakyTest.java": source}, surefire=retry).record()
    outcome = project.run()
    assert (outcome.status, outcome.ran) == (0, {"flaky"})


def test_spock(tmp_path):
    specification = """
        package app
        class NumbersTest extends spock.lang.Specification {
          def "one is one"() { expect: Numbers.one() == n; where: n << [1, 1] }
          def "two is two"() { expect: Numbers.two() == 2 }
        }"""
    project = Project(
        tmp_path,
        NUMBERS | {"src/test/groovy/app/NumbersTest.groovy": specification},
        ["org.spockframework:spock-core:2.4-groovy-4.0"],
        plugins=plugin("org.codehaus.gmavenplus:gmavenplus-plugin:4.2.1", "compileTests"),
    )
    outcome = break_one(project)
    assert outcome.ran == outcome.failed == {"one is one"}


@pytest.mark.parametrize(
    ("framework", "files", "listed"),
    [
        (
            TESTNG,
            {
                "test/Base.java": "@Test public abstract class Base { public void inherited() {} }",
                "test/AllTest.java": """public class AllTest extends Base { public void own() {}
                    @BeforeMethod public void up() {} public int value() { return 1; } void help() {} }""",
            },
            ["app.AllTest#inherited", "app.AllTest#own"],
        ),
        (
            JUNIT4,
            {
                "test/Part.java": "public class Part { @Test public void part() {} }",
                "test/AllTest.java": """@org.junit.runner.RunWith(org.junit.runners.Suite.class)
                    @org.junit.runners.Suite.SuiteClasses(Part.class) public class AllTest {}""",
            },
            ["app.AllTest"],
        ),
    ],
    ids=["annotated class", "suite"],
)
def test_select_lists_what_has_never_run(tmp_path, framework, files, listed):
    helper = {"test/TestHelp.java": "public class TestHelp { public void help() {} }"}
    project = Project(tmp_path, files | helper, [framework])
    assert project.finerts("select").out.split() == listed
    assert len(project.run().ran) == len(listed)
    assert project.finerts("select").out == ""


def test_kotlin(tmp_path):
    source = """
        package app
        import org.junit.jupiter.api.Test
        object Config { val size by lazy { Numbers.one() } }
        inline fun twice(n: Int) = 2 * n
        class KotlinTest {
          @Test fun `size is one`() = assert(Config.size == 1)
          @Test fun `size is positive`() = assert(Config.size > 0)
          @Test fun `twice two`() = assert(twice(Numbers.two()) == 4)
        }"""
    name = "../beside it/app/Kotlin.kt"
    folders = "<sourceDirs><sourceDir>${project.basedir}/../beside it</sourceDir></sourceDirs>"
    kotlin = "org.jetbrains.kotlin:kotlin-maven-plugin:2.2.21"
    project = Project(
        tmp_path,
        NUMBERS | {name: source},
        [JUNIT5, "org.jetbrains.kotlin:kotlin-stdlib:2.2.21"],
        plugins=plugin(kotlin, "test-compile", configuration=folders),
    )
    project.record().edit(name, "2 * n", "3 * n")
    assert project.run().ran == {"twice two"}
    project.write({"README.md": "No compiler reads this."})
    again = project.run()
    assert (again.mode, again.ran, again.failed) == ("direct", {"twice two"}, {"twice two"})
    project.edit("main/Numbers.java", "return 1", "return -1")
    outcome = project.run()
    assert outcome.ran == outcome.failed == {"size is one", "size is positive", "twice two"}


def test_mockito_beside_jacoco(tmp_path):
    source = """import static org.mockito.Mockito.*;
        class MockTest {
          @Test void real() {
            try (org.mockito.MockedStatic<Numbers> m = mockStatic(Numbers.class, CALLS_REAL_METHODS)) {
              assert Numbers.one() == 1;
            }
          }
          @Test void after() { assert Numbers.two() == 2; }
        }"""
    project = Project(
        tmp_path,
        NUMBERS | {"test/MockTest.java": source},
        [JUNIT5, "org.mockito:mockito-core:5.20.0"],
        plugins=plugin("org.jacoco:jacoco-maven-plugin:0.8.13", "prepare-agent"),
    )
    outcome = break_one(project)
    assert outcome.ran == outcome.failed == {"real"}
    assert (project.root / "target/jacoco.exec").stat().st_size > 0


def test_spring_contexts_lazy_beans_and_caches(tmp_path):
    files = {
        "main/Source.java": """public class Source {
            static int eager() { return 1; } static int lazy() { return 2; }
            static int field() { return 3; } static int cached() { return 4; } }""",
        "main/Store.java": """public class Store {
            private Integer field;
            public int field() { return field == null ? field = Source.field() : field; }
            @org.springframework.cache.annotation.Cacheable("c") public int cached() { return Source.cached(); } }""",
        "main/Config.java": """import org.springframework.context.annotation.*;
            @Configuration @org.springframework.cache.annotation.EnableCaching public class Config {
              @Bean int[] eager() { return new int[] {Source.eager()}; }
              @Bean @Lazy long[] lazy() { return new long[] {Source.lazy()}; }
              @Bean Store store() { return new Store(); }
              @Bean org.springframework.cache.CacheManager caches() {
                return new org.springframework.cache.concurrent.ConcurrentMapCacheManager(); } }""",
        "test/PlainTest.java": "class PlainTest { @Test void plain() {} }",
    }
    for name in "AB":
        files[f"test/{name}Test.java"] = f"""
            @org.springframework.test.context.junit.jupiter.SpringJUnitConfig(Config.class) class {name}Test {{
              @org.springframework.beans.factory.annotation.Autowired org.springframework.context.ApplicationContext c;
              @Test void eager{name}() {{ assert c.getBean(int[].class)[0] == 1; }}
              @Test void lazy{name}() {{ assert c.getBean(long[].class)[0] == 2; }}
              @Test void field{name}() {{ assert c.getBean(Store.class).field() == 3; }}
              @Test void cached{name}() {{ assert c.getBean(Store.class).cached() == 4; }} }}"""
    spring = [f"org.springframework:spring-{part}:6.2.11" for part in ("context", "test")]
    project = Project(tmp_path, files, [JUNIT5, *spring], java="17").record()
    for value, way in enumerate(["eager", "lazy", "field", "cached"], 1):
        project.reset().edit("main/Source.java", f"return {value}", "return 0")
        outcome = project.run()
        assert outcome.failed == {f"{way}A", f"{way}B"}
        assert "plain" not in outcome.ran


def test_spring_boot_binds_a_map_from_variables_that_nothing_looked_up(tmp_path):
    files = {
        "main/Shop.java": """import org.springframework.boot.context.properties.*;
            @org.springframework.boot.autoconfigure.SpringBootApplication @ConfigurationProperties("shop")
            public class Shop {
              private final Map<String, String> rates = new HashMap<>();
              public Map<String, String> getRates() { return rates; } }""",
        "test/ShopTest.java": """@org.springframework.boot.test.context.SpringBootTest class ShopTest {
            @org.springframework.beans.factory.annotation.Autowired Shop shop;
            @Test void noRates() { assert shop.getRates().isEmpty(); } }""",
    }
    boot = [
        f"org.springframework.boot:spring-boot-{part}:3.5.6" for part in ("starter", "starter-test")
    ]
    project = Project(tmp_path, files, [JUNIT5, *boot], java="17").record()
    assert project.run(BUILD_NUMBER="2").mode == "none"
    assert project.run(SHOP_RATES_OSLO="25").failed == {"noRates"}


@pytest.mark.parametrize(
    ("junit", "version"),
    [("junit:junit:3.8.2", "2.19.1"), ("junit:junit:3.8.2", "3.5.3"), (JUNIT4, "3.5.3")],
)
def test_junit3_suites_that_only_gather_classes_are_selected_by_method(tmp_path, junit, version):
    def case(name, body):
        suite = f"public static Test suite() {{ return new TestSuite({name}.class); }}"
        return f"import junit.framework.*; import junit.framework.Test; public class {name} extends TestCase {{ {suite} {body} }}"

    gather = "TestSuite all = new TestSuite(); all.addTest(Ones.suite()); all.addTestSuite(Twos.class); return all;"
    files = {
        "test/Ones.java": case(
            "Ones",
            "public void testOne() { assertEquals(1, Numbers.one()); } public void testNone() {}",
        ),
        "test/Twos.java": case("Twos", "public void testTwo() { assertEquals(2, Numbers.two()); }"),
        "test/AllTest.java": f"import junit.framework.*; import junit.framework.Test; public class AllTest extends TestCase {{ public static Test suite() {{ {gather} }} }}",
    }
    project = Project(tmp_path, NUMBERS | files, [junit], version=version)
    outcome = break_one(project)
    assert outcome.failed == {"testOne"}
    assert "testTwo" not in outcome.ran
    assert project.reset().run().ran == set()
    project.edit(
        "test/Twos.java",
        "public void testTwo",
        "public void testNew() { fail(); } public void testTwo",
    )
    assert project.run().failed == {"testNew"}
    project.reset().edit(
        "test/AllTest.java", "(Ones.suite())", "(new junit.extensions.TestSetup(Ones.suite()))"
    )
    assert project.run().ran == {"testOne", "testNone", "testTwo"}


@pytest.mark.parametrize("framework", [TESTNG, "org.testng:testng:6.14.3"])
def test_a_testng_set_up_that_skips_is_no_failure_and_hides_none(tmp_path, framework):
    source = """public class OldTest {
        @BeforeMethod public void check() { if (Numbers.one() == 1) throw new org.testng.SkipException("old"); }
        @Test public void first() { assert false; } @Test public void second() { assert false; } }"""
    project = Project(tmp_path, NUMBERS | {"test/OldTest.java": source}, [framework]).record()
    project.edit("main/Numbers.java", "return 1", "return 2")
    assert project.run().failed == {"first", "second"}
