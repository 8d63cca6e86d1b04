"""The wheel carries all that it needs."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from support.project import Project

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not shutil.which("uv"), reason="builds with uv")
def test_a_wheel_built_from_the_source_distribution_works_elsewhere(tmp_path):
    subprocess.run(["uv", "build", "-q", "--out-dir", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    project = Project(tmp_path, {"test/ATest.java": "class ATest { @Test void passes() {} }"})
    project.env["PYTHONPATH"] = str(tmp_path / "installed")
    assert project.run().ran == {"passes"}
    (tmp_path / "installed/finerts/jars/finerts-agent.jar").unlink()
    assert project.run("--all").status != 0, "it must have been the wheel's own jar"
