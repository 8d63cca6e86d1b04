"""Static selection, the published techniques, and export."""

import shutil
import zlib

import pytest
from support.project import Project

FILES = {
    ".gitignore": "target\n*.log\n",
    "main/Shape.java": "interface Shape { int area(); }",
    "main/Base.java": "abstract class Base implements Shape { int sides() { return 4; } }",
    "main/Square.java": """class Square extends Base { public int area() { return 9; }
        public String toString() { return "square"; } }""",
    "main/Calc.java": """class Calc {
        static int one() { return 1; }
        static int two() { return 2; }
        static int pick(boolean first) { return first ? one() : two(); }
        static Shape never() { return new Square(); }
        static int spare() { return 0; } }""",
    "main/Lazy.java": "class Lazy { static java.util.function.IntSupplier three() { return () -> 3; } }",
    "test/OneTest.java": """class OneTest { @Test void one() { assert Calc.one() == 1; }
        @Test void three() { assert Lazy.three().getAsInt() == 3; } }""",
    "test/PickTest.java": "class PickTest { @Test void pick() { assert Calc.pick(true) == 1; } }",
    "test/ShapeTest.java": """class ShapeTest {
        @Test void area() { Shape shape = new Square(); assert shape.area() == 9; }
        @Test void sides() { Base base = new Square(); assert base.sides() == 4; } }""",
    "test/FileTest.java": 'class FileTest { @Test void file() { assert !new java.io.File("off").exists(); } }',
    "src/main/resources/name.txt": "one",
}
ONE, PICK, SHAPE = {"one", "three"}, {"pick"}, {"area", "sides"}
ALL = ONE | PICK | SHAPE | {"file"}
CALC, SQUARE = "main/Calc.java", "main/Square.java"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("static"), FILES).commit().record()


def selected(project, *words):
    outcome = project.finerts("select", "--json", *words)
    assert outcome.status == 0, outcome.err
    return outcome.ran


def edited(project, name, old, new):
    project.reset().write({name: new}) if old is None else project.reset().edit(name, old, new)
    return project


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        pytest.param((CALC, "return 2", "return 5"), (ONE | PICK, PICK, ONE | PICK, PICK), id="reachable but not run"),
        pytest.param((CALC, "static int spare", "int more() { return 1; } static int spare"), (ONE | PICK, set(), ONE | PICK, set()), id="added method"),
        pytest.param((SQUARE, '"square"', '"box"'), (SHAPE, SHAPE, ONE | PICK | SHAPE, ONE | PICK | SHAPE), id="called by the JDK"),
        pytest.param((CALC, "class Calc {", "class Calc {\n// a comment\n"), (set(),) * 4, id="comment"),
    ],
)  # fmt: skip
def test_techniques(project, edit, expected):
    edited(project, *edit)
    names = ("ekstazi", "fine-ekstazi", "starts", "fine-starts")
    assert tuple(selected(project, "--technique", name) for name in names) == expected


def test_without_the_member_graph_an_edited_class_runs_all_its_users(project):
    edited(project, CALC, "return 0", "return 7").write({"finerts.toml": "member-graph = false"})
    outcome = project.run("--technique", "fine-ekstazi")
    assert (outcome.status, outcome.ran) == (0, ONE | PICK), outcome.err


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        pytest.param((CALC, "return 1", "return 5"), {"one", "pick"}, id="body"),
        pytest.param((CALC, "return 0", "return 5"), set(), id="unreachable"),
        pytest.param(("main/Lazy.java", "-> 3", "-> 4"), {"three"}, id="lambda"),
        pytest.param((SQUARE, "return 9", "return 8"), {"area"}, id="two levels down"),
        pytest.param((SQUARE, "{ public int", "{ int sides() { return 3; } public int"), {"sides"}, id="new override"),
        pytest.param((SQUARE, 'public String toString() { return "square"; }', ""), SHAPE, id="lost toString"),
        pytest.param((CALC, "{\n", '{ static { Thread.yield(); }\n'), {"one", "pick"}, id="new initialiser"),
        pytest.param(("test/PickTest.java", "@Test", "@Test void more() {} @Test"), {"more"}, id="new test"),
        pytest.param(("off", None, ""), {"file"}, id="other file"),
        pytest.param(("notes.log", None, ""), set(), id="ignored file"),
        pytest.param(("src/main/resources/name.txt", "one", "two"), ALL, id="resource"),
    ],
)  # fmt: skip
def test_since(project, edit, expected):
    shutil.rmtree(edited(project, *edit).root / ".mrts")
    assert selected(project, "--since", "HEAD") == expected


def test_run_since_says_that_it_was_static_and_leaves_git_alone(project):
    shutil.rmtree(edited(project, CALC, "return 1", "return 5").root / ".mrts")
    before = {p: p.read_bytes() for p in (project.root / ".git").rglob("*") if p.is_file()}
    outcome = project.run("--since", "HEAD", "--read-only")
    assert (outcome.status, outcome.ran, outcome.json["since"]) == (1, {"one", "pick"}, "HEAD")
    assert "The choice was static" in outcome.err
    assert {p: p.read_bytes() for p in (project.root / ".git").rglob("*") if p.is_file()} == before
    assert not (project.root / ".mrts").exists()


def test_the_graph_comes_from_the_store_where_the_cache_is_empty(project, tmp_path):
    edited(project, CALC, "return 2", "return 5")
    assert selected(project, "--technique", "fine-starts") == PICK
    words = ("select", "--json", "--technique", "fine-starts")
    assert project.finerts(*words, XDG_CACHE_HOME=str(tmp_path)).ran == PICK


def test_export(project):
    project.reset().finerts("export", "--format", "ekstazi")
    project.finerts("export", "--format", "starts")
    calc = project.root / "target/classes/app/Calc.class"
    url, crc = calc.as_uri().replace("///", "/"), zlib.crc32(calc.read_bytes())
    header, *lines = (project.root / ".ekstazi/app.PickTest.clz").read_text().splitlines()
    assert (header, lines[0], len(lines)) == ("# 1", f"{url} _ {crc}", 2)
    header, *lines = (project.root / ".starts/deps.zlc").read_text().splitlines()
    assert (header, f"{url} {crc} app.OneTest,app.PickTest" in lines) == ("PLAIN_TEXT", True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--technique", "hyrts"], "there is no technique `hyrts`"),
        (["--technique", "ekstazi", "--since", "HEAD"], "needs a recording"),
        (["--since", "nothing"], "there is no commit `nothing`"),
    ],
)
def test_bad_usage(project, words, cause):
    outcome = project.finerts("select", *words)
    assert (outcome.status, cause in outcome.err) == (2, True)
