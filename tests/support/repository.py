"""Publishes small libraries to the local Maven repository, under a group that is removed after."""

import shutil
import subprocess
import uuid
import zipfile
from pathlib import Path

from finerts.build.maven.resolver import Resolver
from finerts.facts.artifacts import coordinates


class _NoCache:
    def get(self, key):
        return None

    def put(self, key, value):
        pass


class Repository:
    def __init__(self, scratch):
        self.group, self.scratch = f"sample.g{uuid.uuid4().hex[:8]}", Path(scratch)
        self.resolver = Resolver(_NoCache())
        self.folder = Path(self.resolver.answer("repository"), *self.group.split("."))
        self._paths = {}

    def remove(self):
        self.resolver.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __call__(self, name):
        """`lib:1` as full coordinates."""
        return name if name.count(":") > 1 else f"{self.group}:{name}"

    def class_path(self, name):
        if name not in self._paths:
            found = self.resolver.artifacts("runtime", coordinates(name))
            self._paths[name] = [each.path for each in found]
        return self._paths[name]

    def jar(self, name):
        return self._paths[self(name)][0]

    def publish(self, name, sources, dependencies=(), tests=None, for_tests=(), pom=""):
        """Sources are by their class's full name, and get their package line here."""
        artifact, version = name.split(":")
        base = self.folder / artifact / version / f"{artifact}-{version}"
        base.parent.mkdir(parents=True)
        scopes = {**dict.fromkeys(dependencies, "compile"), **dict.fromkeys(for_tests, "test")}
        listed = "".join(dependency(self(each), scope) for each, scope in scopes.items())
        Path(f"{base}.pom").write_text(
            f"<project><modelVersion>4.0.0</modelVersion><groupId>{self.group}</groupId>"
            f"<artifactId>{artifact}</artifactId><version>{version}</version>"
            f"<packaging>{'jar' if sources else 'pom'}</packaging>"
            f"<dependencies>{listed}</dependencies>{pom}</project>"
        )
        versions = "".join(f"<version>{p.name}</version>" for p in base.parents[1].glob("*/"))
        (base.parents[1] / "maven-metadata-local.xml").write_text(
            f"<metadata><versioning><versions>{versions}</versions></versioning></metadata>"
        )
        path = [jar for each in dependencies for jar in self.class_path(self(each))]
        if sources:
            self._paths[self(name)] = [
                compile_jar(f"{base}.jar", sources, path, self.scratch),
                *path,
            ]
        if tests:
            more = [jar for each in for_tests for jar in self.class_path(self(each))]
            compile_jar(f"{base}-tests.jar", tests, self._paths[self(name)] + more, self.scratch)
        return self(name)


def dependency(name, scope="compile", more=""):
    group, artifact, version = name.split(":")
    version = f"<version>{version}</version>" * bool(version)
    return (
        f"<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>{version}"
        f"<scope>{scope}</scope>{more}</dependency>"
    )


def compile_jar(jar, sources, class_path, scratch):
    folder = Path(scratch, uuid.uuid4().hex)
    (folder / "classes").mkdir(parents=True)
    for name, text in sources.items():
        package, _, simple = name.rpartition(".")
        (folder / f"{simple}.java").write_text(f"package {package}; {text}", "utf-8")
    words = ["javac", "-J-XX:TieredStopAtLevel=1", "-g", "-encoding", "UTF-8", "-proc:none"]
    words += ["-cp", ":".join(map(str, class_path)), "-d", "classes"]
    subprocess.run([*words, *folder.glob("*.java")], cwd=folder, check=True)
    with zipfile.ZipFile(jar, "w") as archive:
        for path in sorted(folder.rglob("*.class")):
            archive.write(path, path.relative_to(folder / "classes"))
    return str(jar)
