"""Builds a stranger's Maven project in the sandbox, offline.

What it lacks is downloaded outside, by a Maven that runs none of its code, and it is tried again.
"""

import io
import json
import os
import re
import shutil
import time
import zipfile
from pathlib import Path

from finerts.build.maven.command import EXTENSION_PROPERTY
from finerts.build.maven.resolver import request
from finerts.build.maven.session import errors_in
from finerts.build.process import Child, Command, Exited
from finerts.build.sandbox import Limits, Sandbox
from finerts.ecosystem.versions import Version, jar_of
from finerts.ecosystem.workshop import Workshop
from finerts.errors import BuildError
from finerts.facts.artifacts import Artifact
from finerts.shipped import MAVEN_JAR

MOST_UNPACKED_BYTES = 1 << 30
_MOST_ROUNDS = 30
_NAMED = re.compile(r"(\w[\w.-]*):(\w[\w.-]*):(pom|jar)(?::(\w[\w.-]*))?:(\w[\w.+-]*\w|\w)")
_CHECKS = (
    "rat",
    "enforcer",
    "checkstyle",
    "animal.sniffer",
    "maven.gitcommitid",
    "maven.buildNumber",
)


def unpack(archive: bytes, folder: str) -> Path:
    """GitHub's archive of a commit has one folder, which is returned."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
            if sum(each.file_size for each in zipped.infolist()) > MOST_UNPACKED_BYTES:
                raise BuildError("cannot unpack the sources", "they hold more than 1 GiB")
            zipped.extractall(folder)
        (top,) = Path(folder).iterdir()
    except (zipfile.BadZipFile, ValueError) as error:
        raise BuildError("cannot unpack the sources", str(error)) from error
    return top


def build_isolated(name: str, project: Path, workshop: Workshop, limits: Limits) -> Version:
    """The folder above the project is the sandbox's."""
    if not (project / "pom.xml").is_file():
        raise BuildError(f"cannot build {name}", "it has no `pom.xml` in its root")
    maven = _Maven(project, workshop, limits)
    maven.run(name, "compile")
    (asked := project.parent / f"requests-{time.time_ns()}").write_text("modules", "ascii")
    extension = [f"-D{EXTENSION_PROPERTY}={MAVEN_JAR}", f"-Dfinerts.requests={asked}"]
    outputs = (pom.with_name("target") / "classes" for pom in sorted(project.rglob("pom.xml")))
    inside = [each for each in outputs if each.is_dir() and each.resolve() == each]
    jars = [jar_of(each.parents[1].name, [str(each)]) for each in inside]
    if not jars:
        raise BuildError(f"the build of {name} makes no classes")
    return Version(name, jars, maven.dependencies(asked, extension))


class _Maven:
    def __init__(self, project: Path, workshop: Workshop, limits: Limits) -> None:
        self._project, self._resolver = project, workshop.resolver
        self._sandbox = Sandbox(str(project.parent), workshop.jdk, limits)
        self._repository = os.path.realpath(workshop.resolver.answer("repository"))
        self._deadline = time.monotonic() + limits.seconds
        if not (program := shutil.which("mvn")):
            raise BuildError("cannot find Maven", "`mvn` is not on PATH", "install Maven")
        self._program = Path(program).resolve()

    def run(self, name: str, goal: str) -> None:
        fetched: set[str] = set()
        for _ in range(_MOST_ROUNDS):
            if not (exited := self._start([goal])).status:
                return
            lines = "\n".join(re.findall(r"^\[(?:ERROR|WARNING|FATAL)\].*", exited.output, re.M))
            missing = {
                request("runtime" if kind == "jar" else "managed", Artifact(g, a, v, c), kind)
                for g, a, kind, c, v in _NAMED.findall(lines)
            }
            if missing <= fetched:
                break
            self._resolver.prefetch(sorted(missing))
            fetched |= missing
        raise BuildError(f"{name} does not build", errors_in(exited.output))

    def dependencies(self, asked: Path, extension: list[str]) -> list[str]:
        """The answer comes from the stranger's build, so only jars of the repository are taken."""
        self._start([*extension, "validate"])
        try:
            (modules,) = json.loads(b"" if asked.is_symlink() else asked.read_bytes())
            found = [Artifact(*each) for module in modules for each in module["artifacts"]]
            paths = [os.path.realpath(each.path) for each in found if each.scope != "test"]
        except (OSError, ValueError, TypeError, KeyError):
            return []
        kept = (p for p in paths if p.startswith(self._repository + os.sep) and p.endswith(".jar"))
        return list(dict.fromkeys(kept))

    def _start(self, words: list[str]) -> Exited:
        sandbox, home = self._sandbox, self._program.parents[1]
        # Without the user's settings, Maven would not know the mirror that each file came from.
        options = ["-B", "-o", f"-Dmaven.repo.local={self._repository}", "-Dmaven.test.skip"]
        options += ["-Daether.enhancedLocalRepository.trackingFilename=_none"]
        options += [f"-D{check}.skip" for check in _CHECKS]
        jvm = f"-Xmx{sandbox.limits.megabytes}m -XX:TieredStopAtLevel=1 -Xss16m"
        command = Command(
            [str(self._program), *options, *words],
            str(self._project),
            sandbox.environment | {"MAVEN_OPTS": jvm},
        )
        parts = [str(home / part) for part in ("bin", "boot", "lib", "conf/logging")]
        readable = [*parts, "/etc/maven/m2.conf", "/etc/maven/logging", self._repository, MAVEN_JAR]
        child = Child(sandbox.confine(command, readable), answers=False)
        try:
            return child.wait(self._deadline - time.monotonic())
        except TimeoutError as error:
            raise BuildError(f"the build took more than {sandbox.limits.seconds} s") from error
