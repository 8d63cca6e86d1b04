"""Work that one test does and another one uses is charged to both, wherever it is kept."""

import pytest
from support.project import JUNIT5, Project, check

WAYS = {
    "initialiser": "Kept.Eager.VALUE",
    "lazy": "Kept.lazy()",
    "wrapped": "Kept.wrapped()",
    "aliased": "Kept.aliased()",
    "guava": 'Kept.GUAVA.getUnchecked("key")',
    "weak": "Kept.weak()",
    "local": "Kept.LOCAL.get()",
    "classValue": "Kept.BY_CLASS.get(String.class)",
    "stored": None,
    "enumField": "Kept.Mode.ON.value()",
    "leaked": "Kept.leaked()",
    "busy": "Kept.busy(0)",
    "busyLoader": "Kept.BUSY.getUnchecked(0)",
    "handedOn": None,
    "future": "Kept.later().get()",
    "registry": "Kept.registry()",
    "reflected": "Kept.reflected()",
}
FILES = {
    "main/Source.java": "public class Source {\n"
    + "".join(f"static int[] {name}() {{ return new int[] {{1, 1}}; }}\n" for name in WAYS)
    + "}",
    "main/Registry.java": """
        public class Registry {
          private static final Map<String, int[]> ALL = new HashMap<>();
          static int[] get(String key) { return ALL.get(key); }
          static void put(String key, int[] value) { ALL.put(key, value); }
        }""",
    "main/Kept.java": """
        import com.google.common.cache.*;
        import java.lang.ref.SoftReference;
        import java.util.concurrent.*;
        public class Kept {
          static class Eager { static final int[] VALUE = Source.initialiser(); }
          private static int[] lazy;
          static int[] lazy() { return lazy == null ? lazy = Source.lazy() : lazy; }
          static int[] wrapped() {
            if (Registry.get("k") == null) Registry.put("k", Source.wrapped());
            return Registry.get("k");
          }
          private static final List<int[]> INNER = new ArrayList<>();
          private static final List<int[]> VIEW = Collections.unmodifiableList(INNER);
          static int[] aliased() { if (VIEW.isEmpty()) fill(); return VIEW.get(0); }
          private static void fill() { INNER.add(Source.aliased()); }
          static final LoadingCache<String, int[]> GUAVA =
              CacheBuilder.newBuilder().build(CacheLoader.from(Source::guava));
          private static SoftReference<int[]> weak = new SoftReference<>(null);
          static int[] weak() {
            if (weak.get() == null) weak = new SoftReference<>(Source.weak());
            return weak.get();
          }
          static final ThreadLocal<int[]> LOCAL = new ThreadLocal<int[]>() {
            protected int[] initialValue() { return Source.local(); }
          };
          static final ClassValue<int[]> BY_CLASS = new ClassValue<int[]>() {
            protected int[] computeValue(Class<?> type) { return Source.classValue(); }
          };
          enum Mode {
            ON;
            private int[] value;
            int[] value() { return value == null ? value = Source.enumField() : value; }
          }
          private static final Map<String, int[]> OPEN = new TreeMap<>();
          static Map<String, int[]> open() { return OPEN; }
          static int[] leaked() { return open().computeIfAbsent("k", key -> Source.leaked()); }
          private static final Map<Integer, int[]> MANY = new ConcurrentHashMap<>();
          static int[] busy(int key) {
            return MANY.computeIfAbsent(key, k -> k == 0 ? Source.busy() : new int[0]);
          }
          static final LoadingCache<Integer, int[]> BUSY = CacheBuilder.newBuilder().build(
              new CacheLoader<Integer, int[]>() {
                public int[] load(Integer k) { return k == 0 ? Source.busyLoader() : new int[0]; }
              });
          static int[] registry() {
            String kept = java.security.Security.getProperty("kept");
            if (kept == null) java.security.Security.setProperty("kept", kept = "" + Source.registry()[0]);
            return new int[] {Integer.parseInt(kept), Integer.parseInt(kept)};
          }
          static class Slot { static int[] value; }
          static int[] reflected() throws Exception {
            if (Slot.value == null) Slot.class.getDeclaredField("value").set(null, Source.reflected());
            return Slot.value;
          }
          private static final Map<Integer, int[]> HANDED = new HashMap<>();
          static class Client {
            private final Map<Integer, int[]> map = HANDED;
            int[] get(int key) { return map.computeIfAbsent(key, k -> k == 0 ? Source.handedOn() : new int[0]); }
          }
          private static Future<int[]> later;
          static synchronized Future<int[]> later() {
            return later == null ? later = CompletableFuture.supplyAsync(Source::future) : later;
          }
        }""",
    "test/Stored.java": """
        import org.junit.jupiter.api.extension.*;
        public class Stored implements ParameterResolver {
          public boolean supportsParameter(ParameterContext p, ExtensionContext c) { return true; }
          public Object resolveParameter(ParameterContext p, ExtensionContext c) {
            return c.getRoot().getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent("key", key -> Source.stored());
          }
        }""",
    "test/FillingTest.java": "class FillingTest {"
    + "".join(f"@Test void fill{n}() {{ Kept.busy({n}); }}" for n in range(1, 12))
    + "".join(f"@Test void load{n}() {{ Kept.BUSY.getUnchecked({n}); }}" for n in range(1, 12))
    + "".join(f"@Test void fillOn{n}() {{ new Kept.Client().get({n}); }}" for n in range(1, 12))
    + "}",
    "test/PlainTest.java": "class PlainTest { @Test void plain() { assert Kept.class != null; } }",
}
for title, index in (("First", 0), ("Second", 1)):
    methods = [
        f"@Test void {name}{title}() throws Exception {{ assert {way}[{index}] == 1; }}"
        for name, way in WAYS.items()
        if way
    ]
    methods.append(
        "@org.junit.jupiter.api.extension.ExtendWith(Stored.class) "
        f"@Test void stored{title}(int[] value) {{ assert value[{index}] == 1; }}"
    )
    FILES[f"test/Client{title}Test.java"] = f"""class Client{title}Test {{
        final Kept.Client client = new Kept.Client();
        @Test void handedOn{title}() {{ assert client.get(0)[{index}] == 1; }} }}"""
    FILES[f"test/{title}Test.java"] = f"class {title}Test {{ {' '.join(methods)} }}"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    dependencies = [JUNIT5, "com.google.guava:guava:33.4.0-jre"]
    return Project(tmp_path_factory.mktemp("shared"), FILES, dependencies).record()


@pytest.mark.parametrize("name", WAYS)
def test_both_users_of_a_kept_value_run(project, name):
    made = f"{name}() {{ return new int[] "
    project.reset().edit("main/Source.java", made + "{1, 1}", made + "{2, 2}")
    outcome = project.run()
    assert outcome.failed == {f"{name}First", f"{name}Second"}
    others = {
        test for test in outcome.ran - outcome.failed if not test.startswith(("fill", "load"))
    }
    assert not others, outcome.err


ORDERED = "<runOrder>alphabetical</runOrder>"
LEAKY = {
    "main/Site.java": """
        public class Site {
          static final List<String> PAGES = new ArrayList<>();
          static String upper(String text) { return text.toUpperCase(); }
        }""",
    "test/ATest.java": "class ATest { @Test void first() { /* leak */ } }",
    "test/BTest.java": """
        class BTest {
          @Test void pages() { assert Site.PAGES.isEmpty(); }
          @Test void upper() { assert Site.upper("i").equals("I"); }
          @Test void mode() { assert System.getProperty("site.mode") == null; }
        }""",
}


@pytest.fixture(scope="module")
def leaky(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("leaky"), LEAKY, surefire=ORDERED).record()


@pytest.mark.parametrize(
    ("leak", "victim"),
    [
        ('Site.PAGES.add("home");', "pages"),
        ('Locale.setDefault(new Locale("tr"));', "upper"),
        ('System.setProperty("site.mode", "dark");', "mode"),
    ],
)
def test_a_new_leak_runs_its_victims_and_stays_red(leaky, leak, victim):
    leaky.reset().edit("test/ATest.java", "/* leak */", leak)
    assert leaky.run().failed == {victim}
    assert leaky.run().failed == {victim}


def test_a_test_that_lives_on_leftovers_is_not_run_alone(tmp_path):
    project = Project(tmp_path, LEAKY, surefire=ORDERED)
    project.edit("test/ATest.java", "/* leak */", 'Site.PAGES.add("home");')
    project.edit("test/BTest.java", "Site.PAGES.isEmpty()", "!Site.PAGES.isEmpty()")
    project.record().edit("test/BTest.java", "!Site.PAGES.isEmpty()", "Site.PAGES.size() == 1")
    outcome = project.run()
    assert (outcome.status, outcome.ran) == (0, {"first", "pages"})


def test_a_default_that_a_class_puts_back_is_passed_on_to_nobody(tmp_path):
    files = {
        "main/Names.java": 'class Names { static Locale turkish() { return new Locale("tr"); } }',
        "test/ATest.java": """class ATest { static Locale old = Locale.getDefault();
            @BeforeAll static void set() { Locale.setDefault(Names.turkish()); }
            @AfterAll static void back() { Locale.setDefault(old); }
            @Test void inside() {} }""",
        "test/BTest.java": 'class BTest { @Test void upper() { assert "i".toUpperCase().equals("I"); } }',
    }
    project = Project(tmp_path, files, surefire="<runOrder>alphabetical</runOrder>").record()
    check(project, ("main/Names.java", '"tr"', '"az"'), set(), {"inside"})
    check(
        project, ("test/ATest.java", "Locale.setDefault(old);", ""), {"upper"}, {"inside", "upper"}
    )
