"""Walking a history."""

import json

import pytest
from support.project import Project

from finerts.history.replay import differing_classes

CALC = "main/Calc.java"
FILES = {
    ".gitignore": "target\n",
    CALC: "class Calc { static int one() { return 1; } static int two() { return 2; } }",
    "test/CalcTest.java": """class CalcTest {
        @Test void one() { assert Calc.one() == 1; }
        @Test void two() { assert Calc.two() == 2; }
        @Test void line() { assert new Error().getStackTrace()[0].getLineNumber() == 4; } }""",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("replay"), FILES).commit()
    project.edit(CALC, "return 1", "return Math.abs(1)")
    project.commit("<b>harmless</b>")
    project.edit("test/CalcTest.java", "class CalcTest", "\nclass CalcTest")
    project.commit("move a line, which finerts cannot see")
    return project


def test_replay_counts_tests_flags_a_miss_and_resumes(project, tmp_path):
    words = ["replay", "HEAD~2..HEAD", "--against", "echo", "--out", str(tmp_path)]
    outcome = project.finerts(*words, "--json")
    assert outcome.status == 1
    assert {name: each["tests"] for name, each in outcome.json["totals"].items()} == {
        "finerts": 1,
        "echo": 0,
        "full run": 6,
    }
    commits = outcome.json["commits"]
    assert [each["measured"]["finerts"]["mode"] for each in commits] == [
        "build",
        "direct",
        "direct",
    ]
    assert [each["missed"] for each in commits] == [[], [], ["app.CalcTest#line"]]
    assert [each["differing"] for each in commits] == [[], [], []]
    assert "&lt;b&gt;harmless" in (tmp_path / "replay.html").read_text()
    assert project.git("status", "--porcelain", "--ignored") == ""

    assert project.finerts(*words).out.splitlines()[0].split()[:3] == [
        "Command",
        "Seconds",
        "Tests",
    ]
    assert json.loads((tmp_path / "replay.json").read_text()) == outcome.json


@pytest.mark.parametrize(
    ("commits", "cause"),
    [
        ("HEAD", "is not a range"),
        ("nothing..HEAD", "no commit `nothing`"),
        ("HEAD..HEAD", "from 2 to"),
    ],
)
def test_bad_ranges(project, commits, cause):
    outcome = project.finerts("replay", commits)
    assert (outcome.status, cause in outcome.err) == (2, True)


def test_class_files_are_compared_by_content(tmp_path):
    for copy, files in {"one": {"A": "x", "B": "x", "C": "x"}, "two": {"A": "x", "B": "y"}}.items():
        (tmp_path / copy / "m/target/classes").mkdir(parents=True)
        for name, text in files.items():
            (tmp_path / copy / f"m/target/classes/{name}.class").write_text(text)
    assert differing_classes(str(tmp_path / "one"), str(tmp_path / "two")) == [
        "m/target/classes/B.class",
        "m/target/classes/C.class",
    ]


def test_a_list_of_commits_as_windows_saves_it(project, tmp_path):
    (tmp_path / "list").write_bytes(b"\xef\xbb\xbfHEAD~2 start\r\n\r\n# a comment\r\ngone\r\n")
    assert "there is no commit `gone`" in project.finerts("replay", str(tmp_path / "list")).err
