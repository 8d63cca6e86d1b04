"""Caches, shards and merges, as a CI matrix uses them."""

import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support.project import Project

NAMES = "ABCDEFGH"
FILES = {
    "main/Calc.java": "class Calc { static int one() { return 1; } static int two() { return 2; } }"
} | {
    f"test/{name}Test.java": f"""class {name}Test {{
        @Test void one{name}() {{ assert Calc.one() == 1; }}
        @Test void two{name}() {{ assert Calc.two() == 2; }} }}"""
    for name in NAMES
}
ONES = {f"one{name}" for name in NAMES}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("recorded"), FILES).record()


def clone(recorded, folder, files=(), **env):
    """A fresh checkout, with a cache and a home of its own, that has restored the store."""
    project = Project(folder, FILES | dict(files))
    project.env |= {"CI": "true", **env}
    shutil.copytree(recorded.root / ".mrts", project.root / ".mrts")
    return project


def test_each_affected_test_runs_on_one_shard_and_the_merged_store_selects_nothing(
    recorded, tmp_path
):
    edited = {
        "main/Calc.java": FILES["main/Calc.java"].replace("return 1", "return Math.abs(1)"),
        "test/NewTest.java": "class NewTest { @Test void fresh() {} }",
    }
    shards = [clone(recorded, tmp_path / str(number), edited) for number in (1, 2, 3)]
    ran = [each.run("--shard", f"{n}/3").ran for n, each in enumerate(shards, 1)]
    assert Counter(test for tests in ran for test in tests) == Counter({*ONES, "fresh"})
    assert all(ran)
    merged = clone(recorded, tmp_path / "merged", edited)
    assert merged.finerts("merge", *(str(each.root / ".mrts") for each in shards)).status == 0
    outcome = merged.run()
    assert (outcome.ran, outcome.json["tests"]["total"]) == (set(), 17)
    assert "Looking for" not in outcome.err
    assert [path.name for path in merged.root.rglob("TEST-*.xml")] == ["TEST-finerts.xml"]


def test_shards_without_a_cache_or_with_a_plan_split_all_tests(tmp_path):
    project = Project(tmp_path, FILES)
    (tmp_path / "plan").write_text(project.finerts("select", "--json").out)
    words = ["--read-only", "--plan", str(tmp_path / "plan"), "--shard"]
    first, second = (project.run(*words, f"{number}/2").ran for number in (1, 2))
    assert (len(first), len(second), len(first | second)) == (8, 8, 16)


def test_a_merge_keeps_a_failure_until_a_later_pass(recorded, tmp_path):
    broken = {"main/Calc.java": FILES["main/Calc.java"].replace("return 1", "return 0")}
    red = clone(recorded, tmp_path / "red", broken)
    assert red.run().failed == ONES
    own = clone(recorded, tmp_path / "own")
    assert own.finerts("merge", "--json", str(red.root), str(recorded.root)).json["must_run"] == 8
    assert own.run().ran == ONES
    assert own.finerts("merge", "--json", str(red.root / ".mrts/store.db")).json["must_run"] == 0


def test_another_maven_repository_and_read_only(recorded, tmp_path):
    (tmp_path / "repository").symlink_to(Path.home() / ".m2/repository")
    project = clone(
        recorded,
        tmp_path,
        {"main/Calc.java": FILES["main/Calc.java"].replace("2;", "1+1-0*one();")},
    )
    before = {path: path.read_bytes() for path in (project.root / ".mrts").iterdir()}
    outcome = project.run("--read-only", "--", f"-Dmaven.repo.local={tmp_path / 'repository'}")
    assert outcome.ran == {f"two{name}" for name in NAMES}
    assert {path: path.read_bytes() for path in (project.root / ".mrts").iterdir()} == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["run", "--shard", "0/3"], "is not a shard"),
        (["run", "--shard", "4/3"], "is not a shard"),
        (["run", "--shard", "1/2", "--plan", "pom.xml"], "cannot read the plan"),
        (["merge", "nothing"], "it is not a store"),
        (["merge", "pom.xml"], "it is damaged"),
    ],
)
def test_bad_input(recorded, words, cause):
    outcome = recorded.finerts(*words)
    assert (outcome.status, cause in outcome.err) == (2, True), outcome.err


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_github_recipes_pass_actionlint():
    page = "".join(path.read_text() for path in Path(__file__).parents[1].glob("docs/*.md"))
    recipes = re.findall(r"```yaml\n(name: .*?)```", page, re.DOTALL)
    assert len(recipes) == 3
    for recipe in recipes:
        checked = subprocess.run(["actionlint", "-"], input=recipe, capture_output=True, text=True)
        assert checked.returncode == 0, checked.stdout
