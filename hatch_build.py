"""Puts the agent and the shims into the package when a wheel is built."""

import shutil
import subprocess
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

JARS = {"agent": "finerts-agent.jar", "maven-shim": "finerts-maven.jar"}


class BuildJars(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        if self.target_name != "wheel":
            return
        maven = shutil.which("mvn")
        if maven is None:
            raise RuntimeError("building finerts needs a JDK and Maven, and `mvn` is not on PATH")
        root = Path(self.root)
        subprocess.run([maven, "--batch-mode", "--quiet", "package"], cwd=root, check=True)
        (root / "finerts" / "jars").mkdir(exist_ok=True)
        for module, jar in JARS.items():
            shutil.copyfile(root / module / "target" / jar, root / "finerts" / "jars" / jar)
        shutil.copy(root / "gradle-shim" / "finerts.gradle", root / "finerts" / "jars")
