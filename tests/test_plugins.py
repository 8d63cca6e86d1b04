"""The example plugin, and shell completion."""

import shutil
import tomllib
from pathlib import Path

from support.project import Project

EXAMPLE = Path(__file__).parent.parent / "sample-projects/plugin"
FILES = {
    "main/Calc.java": "class Calc { int one() { return 1; } }",
    "test/CardTest.java": "class CardTest { @Test void expires() {} }",
    "test/NameTest.java": "class NameTest { @Test void name() {} }",
}


def test_the_example_plugin(tmp_path):
    site = shutil.copytree(EXAMPLE, tmp_path / "site")
    entries = tomllib.loads((site / "pyproject.toml").read_text())["project"]["entry-points"]
    (info := site / "example-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: example\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[finerts]\nexample = {entries['finerts']['example']}")
    project = Project(tmp_path, FILES).record()
    project.env["PYTHONPATH"] = str(site)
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
