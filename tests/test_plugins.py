"""The example plugin, and shell completion."""

import shutil
import tomllib
from pathlib import Path

from support.project import Project
from support.repository import compile_jar

EXAMPLE = Path(__file__).parent.parent / "sample-projects/plugin"
FILES = {
    "main/Calc.java": "class Calc { int one() { return 1; } }",
    "test/CardTest.java": "class CardTest { @Test void expires() {} }",
    "test/NameTest.java": "class NameTest { @Test void name() {} }",
}


def installed(tmp_path):
    site = shutil.copytree(EXAMPLE, tmp_path / "site")
    entries = tomllib.loads((site / "pyproject.toml").read_text())["project"]["entry-points"]
    (info := site / "example-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: example\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[finerts]\nexample = {entries['finerts']['example']}")
    return str(site)


def test_a_plugin_can_drop_patterns(tmp_path):
    project = Project(tmp_path, {"pom.xml": ""})
    project.write({"pom.xml": None})
    sources = {
        f"{package}.{name}": f"public class {name} {{ public static void call() {{}} }}"
        for package, name in (("lib", "Api"), ("lib.internal", "Own"))
    }
    library = compile_jar(project.path("lib.jar"), sources, [], tmp_path)
    client = "class Main { void use() { lib.Api.call(); lib.internal.Own.call(); } }"
    compile_jar(project.path("client.jar"), {"app.Main": client}, [library], tmp_path)
    words = ["usage", "mine", "--library", "lib.jar", "--client", "client.jar", "--json"]
    found = project.finerts(*words, PYTHONPATH=installed(tmp_path)).json
    assert (len(found["patterns"]), found["dropped"]) == (1, {"it calls an internal package": 1})


def test_the_example_plugin(tmp_path):
    project = Project(tmp_path, FILES).record()
    project.env["PYTHONPATH"] = installed(tmp_path)
    outcome = project.run("--build-tool", "offline", "--via-build")
    assert (outcome.ran, "1 tests were spared" in outcome.err) == ({"expires"}, True)
    project.edit("main/Calc.java", "1", "2")
    assert project.run("--technique", "package").ran == {"expires", "name"}


def test_completion(tmp_path):
    project = Project(tmp_path, {})
    assert (
        "complete -o nosort -F _finerts_completion finerts"
        in project.finerts("completion", "bash").out
    )
    asked = {
        "_FINERTS_COMPLETE": "bash_complete",
        "COMP_WORDS": "finerts run --sh",
        "COMP_CWORD": "2",
    }
    assert project.finerts(**asked).out.split() == ["plain,--shard"]
