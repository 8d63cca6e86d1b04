"""Checksums of class files."""

import shutil
import subprocess
from pathlib import Path

import pytest

from finerts.build.maven.surefire import jdk_of
from finerts.bytecode import jvm
from finerts.bytecode.summarise import summarise
from finerts.facts.references import Reference, parse_references

SOURCE = """
import java.util.function.*;
class A {
  static final String TEXT = "a\\n\\n  // access flags 0x1";
  static int count;
  /** @deprecated */ float half() { return 0.5f; }
  Object all(Object o) {
    try { count++; Supplier<A> s = A::new; return (A[]) o; }
    catch (Error e) { return String[].class + "INVOKESTATIC B.c ()V"; }
  }
}"""


@pytest.fixture
def compiled(tmp_path):
    jvm.start(jdk_of(str(Path(shutil.which("javac")).resolve().parents[1])))

    def compile_(source, *options):
        (tmp_path / "A.java").write_text(source)
        subprocess.run(["javac", "-nowarn", *options, "A.java"], cwd=tmp_path, check=True)
        return (tmp_path / "A.class").read_bytes()

    return compile_


def test_debug_data_comments_and_the_order_of_constants_do_not_count(compiled):
    plain = summarise("A", compiled(SOURCE, "-g:none"))
    assert plain.readable
    assert (
        summarise("A", compiled(SOURCE.replace("/** @deprecated */", "\n\n"), "-g")).view
        == plain.view
    )
    padded = summarise(
        "A",
        compiled(
            SOURCE.replace("static int count;", "static int count; double d() { return 7.25; }"),
            "-g",
        ),
    )
    assert all(padded.members[key] == member for key, member in plain.members.items())


@pytest.mark.parametrize(
    ("old", "new", "key"), [("0.5f", "-0.5f", "half()F"), ("0x1", "0x2", "TEXT")]
)
def test_an_edit_changes_one_member(compiled, old, new, key):
    before, after = (summarise("A", compiled(text)) for text in (SOURCE, SOURCE.replace(old, new)))
    assert [k for k in before.members if before.members[k].body != after.members[k].body] == [key]


def test_references(compiled):
    method = summarise("A", compiled(SOURCE)).members["all(Ljava/lang/Object;)Ljava/lang/Object;"]
    found = set(parse_references(method.references))
    assert found >= {
        Reference("PUTSTATIC", "A", "count"),
        Reference("HANDLE", "A", "<init>()V"),
        Reference("LAMBDA", "java.util.function.Supplier", "get"),
        Reference("TYPE", "A"),
        Reference("TYPE", "java.lang.Error"),
        Reference("LITERAL", "java.lang.String"),
    }
    assert all(
        each.owner == "A" or each.owner.startswith("java.") or not each.owner for each in found
    )


@pytest.mark.parametrize(("major", "readable"), [(52, True), (69, True), (200, False)])
def test_class_file_versions(compiled, major, readable):
    data = compiled(SOURCE)
    assert summarise("A", data[:7] + bytes([major]) + data[8:]).readable == readable


def test_a_damaged_class_is_known_by_its_bytes(compiled):
    data = compiled(SOURCE)
    summaries = [summarise("A", data[:size]) for size in range(0, len(data) - 40, 37)]
    assert not any(each.readable for each in summaries)
    assert len({each.content for each in summaries}) == len(summaries)
