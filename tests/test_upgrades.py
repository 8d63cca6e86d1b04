"""`finerts upgrades`, on small libraries that are published for the occasion."""

import subprocess

import pytest
from support.project import JUNIT5, Project, pom
from support.repository import dependency

from finerts.facts.artifacts import releases_like

VERSIONS = {
    "safe": {"1": "return 1;", "2": "int one = 1; return one;", "3-beta1": "return 0;"},
    "wrong": {"1": "return 1;", "2": "return 2 - 1;", "3": "return 2;", "4": "return 3;"},
    "gone": {"1": "return 1;", "2": None},
    "idle": {"1": "return 1;", "2": "return 2;"},
    "inherited": {"1": "return 1;", "2": "return 2;"},
}


@pytest.fixture(scope="module")
def project(repository, tmp_path_factory):
    for name, versions in VERSIONS.items():
        for version, body in versions.items():
            method = f"public static int one() {{ {body} }}" * bool(body)
            source = f"public class Lib {{ {method} public static int two() {{ return 2; }} }}"
            repository.publish(f"{name}:{version}", {f"{name}.Lib": source})
    for version in "12":
        for holder, held in (("bom", "idle"), ("parent", "inherited")):
            listed = f"<dependencies>{dependency(repository(f'{held}:{version}'))}</dependencies>"
            repository.publish(
                f"{holder}:{version}",
                {},
                pom=f"<dependencyManagement>{listed}</dependencyManagement>",
            )
    declared = ["safe:${safe.version}", "wrong:1", "gone:1", "idle:", "inherited:"]
    bom = dependency(repository("bom:1"), "import", "<type>pom</type>")
    rest = f"""<parent><groupId>{repository.group}</groupId><artifactId>parent</artifactId><version>1</version></parent>
        <!-- café --><dependencyManagement><dependencies>{bom}</dependencies></dependencyManagement>"""
    listed = "".join(dependency(repository(each)) for each in declared)
    text = pom(JUNIT5, rest=rest).replace(
        "<properties>", "<properties><safe.version> 1 </safe.version>"
    )
    text = text.replace(
        "</dependency></dependencies>\n      <build>",
        f"</dependency>\n{listed}</dependencies><build>",
    )
    tests = "".join(
        f"@Test void {name}() {{ assert {name}.Lib.one() == 1; }} @Test void {name}Two() {{ {name}.Lib.two(); }}"
        for name in ("safe", "wrong", "gone", "inherited")
    )
    files = {
        "test/UseTest.java": f"class UseTest {{ {tests} @Test void neverPasses() {{ assert false; }} }}"
    }
    made = Project(tmp_path_factory.mktemp("upgrades"), files)
    made.path("pom.xml").write_bytes(("\ufeff" + text).replace("\n", "\r\n").encode())
    return made.commit()


def upgrades(project, repository, *words):
    outcome = project.finerts("upgrades", "--json", "--only", f"{repository.group}:*", *words)
    return outcome, {each["name"].partition(":")[2]: each for each in outcome.json["upgrades"]}


def test_it_lists_versions_wherever_they_are_held(project, repository):
    outcome, found = upgrades(project, repository, "--list")
    assert outcome.status == 0
    assert {name: (each["held_in"], each["latest"]) for name, each in found.items()} == {
        "safe": ("the property `safe.version`", "2"),
        "wrong": ("its declaration", "4"),
        "gone": ("its declaration", "2"),
        "bom": ("a BOM", "2"),
        "parent": ("the parent", "2"),
    }


def test_each_upgrade_gets_its_verdict_and_the_safe_ones_a_patch(project, repository):
    before = project.path("pom.xml").read_bytes()
    outcome, found = upgrades(project, repository, "--patch")
    assert {name: (each["verdict"], each["newest_passing"]) for name, each in found.items()} == {
        "safe": ("safe", "2"),
        "wrong": ("breaks tests", "2"),
        "gone": ("breaks compilation", None),
        "bom": ("not exercised", "2"),
        "parent": ("breaks tests", None),
    }
    assert (outcome.status, outcome.json["all_at_once"]["verdict"]) == (1, "breaks compilation")
    (failure,) = found["wrong"]["findings"]
    assert (failure["test"], failure["changes"]) == (
        "app.UseTest#wrong",
        ["`wrong.Lib#one()` changed"],
    )
    assert [name for name, each in found.items() if each["why_build"]] == ["parent"]
    assert found["safe"]["ran"] == 2  # With the one that never passes.
    assert project.git("status", "--short", "--ignored") == ""
    subprocess.run(
        ["git", "apply"], input=outcome.json["patch"].encode(), cwd=project.root, check=True
    )
    after = before.replace(b"> 1 <", b"> 2 <").replace(
        b"wrong</artifactId><version>1", b"wrong</artifactId><version>2"
    )
    assert project.path("pom.xml").read_bytes() == after
    project.git("checkout", ".")


def test_modules_share_a_property_and_go_through_maven_alike(project, repository, tmp_path):
    modules = (
        "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>"
    )
    parent = (
        "<parent><groupId>sample</groupId><artifactId>all</artifactId><version>1</version></parent>"
    )
    files = {
        "pom.xml": pom(rest=modules, name="all").replace("<properties>", "<properties><it>2</it>"),
        "core/pom.xml": pom(repository("wrong:${it}"), rest=parent, name="core"),
        "core/main/Core.java": "class Core { static int one() { return wrong.Lib.one(); } }",
        "app/pom.xml": pom(JUNIT5, "sample:core:1", rest=parent),
        "app/test/AppTest.java": "class AppTest { @Test void one() { assert Core.one() == 1; } @Test void other() {} }",
    }
    several = Project(tmp_path, files)
    for way in ("--direct", "--via-build"):
        (wrong,) = upgrades(several, repository, way)[1].values()
        assert bool(wrong["why_build"]) == (way == "--via-build")
        assert (wrong["verdict"], wrong["ran"], wrong["newest_passing"]) == (
            "breaks tests",
            1,
            None,
        )


@pytest.mark.parametrize(
    ("current", "later", "releases"),
    [
        ("2.6", "2.7 2.8.0-M1 2.8.0-rc.1 3.0.0-alpha4 3.0b2 20030203.000550", "2.7"),
        ("31.0-jre", "32.0-android 32.0-jre", "32.0-jre"),
        ("31.0-android", "32.0-android 32.0-jre", "32.0-android"),
        ("19.0", "23.0 24.0-android 24.0-jre", "23.0 24.0-jre"),
        ("20200518", "20201115", "20201115"),
        ("5.0.0.Final", "5.1.0.CR1 5.1.0.Final 6.0.0", "5.1.0.Final 6.0.0"),
        ("9.4.1.v20170120", "9.4.2.v20170220 10.0.0", "9.4.2.v20170220 10.0.0"),
        ("1.0-beta-2", "1.0-SNAPSHOT 1.0", "1.0"),
    ],
)
def test_only_releases_of_the_same_flavour_count(current, later, releases):
    assert releases_like(current, later.split()) == releases.split()
