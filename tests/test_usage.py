"""`finerts usage mine`, `generate` and `check`, on a small library and its clients."""

import shutil

import pytest
from support.project import JUNIT5, Project
from support.repository import compile_jar

LIBRARY = {
    "lib.Getters": """public class Getters {
        public String text() { return "a"; } public char letter() { return 'a'; } public int number() { return 1; }
        public double fraction() { return 0.5; } public boolean truth() { return true; } }""",
    "lib.Joiner": """import java.util.*; public class Joiner {
        private String separator; private boolean skips;
        public static Joiner on(String s) { Joiner j = new Joiner(); j.separator = s; return j; }
        public Joiner skipNulls() { skips = true; return this; }
        public String join(List<?> items) {
            StringJoiner all = new StringJoiner(separator);
            for (Object item : items) if (item != null || !skips) all.add("" + item);
            return all.toString(); } }""",
    "lib.Tools": """import java.io.*; public class Tools {
        public static int parse(String s) { return s.length() > 4000 ? -1 : s.equals("yes") ? 1 : 0; }
        public static void sort(int[] numbers) { java.util.Arrays.sort(numbers); }
        public static Object half(int n) { return n / 2; }
        public static String moody() { return "" + Math.random() + new Object() + System.nanoTime(); }
        public static boolean coin() { return Math.random() < 0.5; }
        public static boolean wipe(String path) { return new File(path).delete(); }
        public static long size(File file) { return file.length(); }
        public static void start(String program) throws IOException { new ProcessBuilder(program).start(); }
        public static void quit() { System.exit(1); }
        public static void old() {} }""",
}
GETTERS = {
    '"a"': '"b"',
    "'a'": "'b'",
    "return 1;": "return 2;",
    "0.5; } public b": "0.6; } public b",
    "true; } }": "false; } }",
}
SUBTLE = {
    '"yes") ? 1': '"yes") || s.equals("aye") ? 1',
    "return n / 2;": "return (long) n / 2;",
    "java.util.Arrays.sort(numbers);": "",
    "public static void old() {}": "",
}
FIRST = """import java.util.*; import lib.*; public class Main {
    private static final Joiner COMMAS = Joiner.on(", ").skipNulls();
    String names(List<String> names) { return COMMAS.join(names); }
    static int flag(String text) { return Tools.parse(text); }
    void all(boolean b, java.io.File file) throws Exception {
        Getters g = new Getters();
        if (b) { g.text(); g.letter(); } else { g.number(); }
        g.fraction(); g.truth();
        flag("no"); Tools.sort(new int[] {3, 1}); Tools.half(8); Tools.moody(); Tools.coin(); Tools.old();
        Tools.wipe("VICTIM"); Tools.size(file); Tools.start("sh"); Tools.quit();
    } }"""
SECOND = """import lib.*; public class Main {
    Joiner make() { return Joiner.on("*/ \\\\u000a \\"x").skipNulls(); }
    String a(java.util.List<?> items) { return make().join(items); }
    String b(java.util.List<?> items) { return make().join(items); } }"""


def changed(edits):
    sources = dict(LIBRARY)
    for old, new in edits.items():
        (name,) = (name for name, text in sources.items() if old in text)
        sources[name] = sources[name].replace(old, new)
    return sources


@pytest.fixture(scope="module")
def project(repository, tmp_path_factory):
    for version, edits in {"1": {}, "2": GETTERS, "3": SUBTLE}.items():
        repository.publish(f"lib:{version}", changed(edits))
    made = Project(
        tmp_path_factory.mktemp("usage"), {"victim.txt": "mine"}, [JUNIT5, repository("lib:1")]
    )
    repository.publish(
        "first:1", {"first.Main": FIRST.replace("VICTIM", str(made.path("victim.txt")))}, ["lib:1"]
    )
    compile_jar(
        made.path("second client.jar"),
        {"second.Main": SECOND},
        [repository.jar("lib:1")],
        repository.scratch,
    )
    made.mine = [
        "usage",
        "mine",
        "--library",
        repository("lib:1"),
        "--client",
        repository("first:1"),
        "--client",
        "second client.jar",
    ]
    made.mined = made.finerts(*made.mine, "--json").json
    return made


def check(project, repository, new, *words):
    return project.finerts(
        "usage", "check", "--old", repository("lib:1"), "--new", repository(f"lib:{new}"), *words
    )


def test_patterns_follow_fields_helpers_and_branches(project):
    support = {each["java"]: each["support"] for each in project.mined["patterns"]}
    chain = "Joiner joiner = Joiner.on(someString);\nJoiner joiner2 = joiner.skipNulls();\njoiner2.join(someList);"
    assert (support[chain], support["Tools.parse(someString);"]) == (2, 1)
    assert any("letter" in java and "truth" in java for java in support)
    assert not any("letter" in java and "number" in java for java in support)
    assert (
        "second client.jar in `second.Main#a(List), line 3`"
        in project.path("finerts-usage/patterns.md").read_text()
    )


def test_settings_narrow_it_and_mining_again_gives_the_same_files(project, tmp_path):
    before = project.path("finerts-usage/patterns.json").read_bytes()
    assert project.finerts(*project.mine).out.endswith("shows all\n")
    assert project.path("finerts-usage/patterns.json").read_bytes() == before
    narrow = [
        *project.mine,
        "--folder",
        str(tmp_path),
        "--json",
        "--min-support",
        "2",
        "--max-length",
        "2",
    ]
    found = [
        project.finerts(*narrow, "--miner", miner).json["patterns"]
        for miner in ("ccspan", "prefixspan", "spam")
    ]
    assert found[1] == found[2]
    assert [len(each) for each in found] == [5, 6, 6]


def test_generated_tests_pass_in_a_real_build_and_touch_nothing(project):
    outcome = project.finerts("usage", "generate", "--json")
    assert sorted(outcome.json["untested"]) == [
        f"lib.Tools#{name}" for name in ("coin()", "moody()", "quit()", "start(String)")
    ]
    tests = project.path("finerts-usage/tests")
    written = {path.name: path.read_text() for path in tests.rglob("*.java")}
    assert 'assertEquals(0, Tools.parse("no"));' in written["ToolsUsageTest.java"]
    assert "assertArrayEquals(new int[] {1, 3}, array);" in written["ToolsUsageTest.java"]
    project.finerts("usage", "generate")
    assert {path.name: path.read_text() for path in tests.rglob("*.java")} == written
    shutil.copytree(tests, project.path("src/test/java"))
    built = project.maven("test")
    assert (built.returncode, len(project.reported())) == (0, outcome.json["tests"]), built.stdout
    assert project.path("victim.txt").read_text() == "mine"


def test_five_getters_that_change_their_value_are_caught(project, repository):
    outcome = check(project, repository, 2, "--json")
    found = {
        each["member"].partition("#")[2]: (each["old"], each["new"])
        for each in outcome.json["breaks"]
    }
    assert found == {
        "text()": ('gives "a"', 'gives "b"'),
        "letter()": ("gives 'a'", "gives 'b'"),
        "number()": ("gives 1", "gives 2"),
        "fraction()": ("gives 0.5", "gives 0.6"),
        "truth()": ("gives true", "gives false"),
    }
    assert outcome.status == 1
    assert outcome.json["patterns"]["affected"] < outcome.json["patterns"]["total"] / 2


def test_new_inputs_types_arguments_and_links(project, repository):
    project.write({"finerts-usage/opt-out.txt": "second*"})
    found = check(project, repository, 3, "--json", "--out", "out").json
    by_name = {each["member"].partition("#")[2]: each for each in found["breaks"]}
    assert by_name.keys() == {"parse(String)", "half(int)", "sort(int[])"}
    assert by_name["parse(String)"]["statements"] == 'assertEquals(0, Tools.parse("aye"));'
    assert (by_name["half(int)"]["new"], by_name["half(int)"]["input"]) == (
        "gives 4L",
        "a client's literals",
    )
    assert [(each["member"], [*each["clients"]]) for each in found["links"]] == [
        ("lib.Tools#old()", [repository("first:1")])
    ]
    (draft,) = project.path("out/notices").iterdir()
    assert 'Tools.parse("aye")' in draft.read_text()
    assert len(list(project.path("out/usage").iterdir())) == 3


def test_accepted_changes_are_silent(project, repository):
    project.path("finerts-usage/accepted.txt").write_bytes(
        "\ufefflib.Tools#sort(int[])  # meant\r\nlib.Tools#*(String)\r\n*#half(int)\r\n*old()".encode()
    )
    outcome = check(project, repository, 3)
    project.write({"finerts-usage/accepted.txt": None})
    assert (outcome.status, outcome.out.splitlines()[-1]) == (0, "Found no break")


def test_a_version_does_not_break_itself(project, repository):
    outcome = check(project, repository, 1, "--all", "--json")
    assert (outcome.status, outcome.json["breaks"]) == (0, [])
    assert outcome.json["cases"] > 1000
    assert project.path("victim.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "a newer finerts"),
        ('"I", 8', '"I", "8); evil("', "is not a value"),
        ('"patterns"', "<<<<<<<", "damaged"),
    ],
)
def test_a_damaged_folder_is_refused(project, tmp_path, old, new, message):
    (tmp_path / "patterns.json").write_text(
        project.path("finerts-usage/patterns.json").read_text().replace(old, new)
    )
    outcome = project.finerts("usage", "generate", "--folder", str(tmp_path))
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err
