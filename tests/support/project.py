"""Write Java, record, edit, and see which tests run: with real Maven and real JVMs."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
from lxml import etree

JUNIT5 = "org.junit.jupiter:junit-jupiter:5.14.4"
JUNIT4 = "junit:junit:4.13.2"
TESTNG = "org.testng:testng:7.10.2"
_IMPORTS = {
    "org.junit.jupiter": "org.junit.jupiter.api.*",
    "junit:junit:4": "org.junit.*",
    "org.testng": "org.testng.annotations.*",
}


def pom(*dependencies, surefire="", version="3.5.3", plugins="", java="8", rest="", name="app"):
    listed = "".join(
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
        "</dependency>".format(*each.split(":"))
        for each in dependencies
    )
    return f"""<project xmlns="http://maven.apache.org/POM/4.0.0">
      <modelVersion>4.0.0</modelVersion>
      <groupId>sample</groupId><artifactId>{name}</artifactId><version>1</version>{rest}
      <properties>
        <maven.compiler.source>{java}</maven.compiler.source>
        <maven.compiler.target>{java}</maven.compiler.target>
        <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
      </properties>
      <dependencies>{listed}</dependencies>
      <build><plugins>
        {plugin("maven-resources-plugin:3.3.1")}{plugin("maven-compiler-plugin:3.13.0")}
        {plugin(f"maven-surefire-plugin:{version}", configuration=surefire)}{plugins}
      </plugins></build>
    </project>"""


def plugin(coordinates, *goals, configuration="", phase=""):
    *group, artifact, version = coordinates.split(":")
    bound = "".join(f"<goal>{goal}</goal>" for goal in goals)
    when = f"<phase>{phase}</phase>" if phase else ""
    executions = f"<executions><execution>{when}<goals>{bound}</goals></execution></executions>"
    return (
        f"<plugin><groupId>{group[0] if group else 'org.apache.maven.plugins'}</groupId>"
        f"<artifactId>{artifact}</artifactId><version>{version}</version>"
        f"<configuration>{configuration}</configuration>{executions if goals else ''}</plugin>"
    )


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def mode(self):
        return self.json["mode"]

    @property
    def ran(self):
        return {_method(each["test"]) for each in self.json["selected"]}

    @property
    def failed(self):
        return {_method(e["test"]) for e in self.json["selected"] if e["status"] == "failed"}


def _method(test):
    return re.sub(r" \(in .*", "", test).rpartition("#")[2]


class Project:
    """`main/X.java` and `test/X.java` are short for sources in the package `app`."""

    def __init__(self, folder, files, dependencies=(JUNIT5,), **settings):
        self.root = Path(folder, "my project ü")
        self.env = os.environ | {"XDG_CACHE_HOME": str(Path(folder, "a cache")), "CI": ""}
        self.env.pop("GITHUB_STEP_SUMMARY", None)
        self._imports = [
            imported
            for start, imported in _IMPORTS.items()
            if dependencies and dependencies[0].startswith(start)
        ]
        self._saved = {}
        self.write({"pom.xml": pom(*dependencies, **settings)} | files)

    def path(self, name):
        return self.root / re.sub(
            r"(?<!src/)\b(main|test)/(?=[\w/]+\.java)", r"src/\1/java/app/", name
        )

    def write(self, files):
        for name, text in files.items():
            path = self.path(name)
            if text is None:
                path.unlink()
                continue
            if path != self.root / name:
                imports = ["java.util.*", *(self._imports if "test/" in name else ())]
                text = "package app; " + "".join(f"import {i}; " for i in imports) + text
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text), "utf-8")

    def edit(self, name, old, new):
        text = self.path(name).read_text("utf-8")
        assert text.count(old) == 1, f"`{old}` must occur once in {name}"
        self.path(name).write_text(text.replace(old, new), "utf-8")

    def start(self, *words, folder=None, **env):
        return subprocess.Popen(
            [sys.executable, "-m", "finerts", *words],
            cwd=folder or self.root,
            env=self.env | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finerts(self, *words, **options):
        process = self.start(*words, **options)
        out, err = process.communicate(timeout=600)
        assert "Traceback" not in err, err
        return Outcome(process.returncode, out, err)

    def run(self, *words, **options):
        return self.finerts("run", "--json", *words, **options)

    def record(self, *words):
        first = self.run(*words)
        assert first.status == 0, first.err
        assert first.ran, first.err
        assert "warning" not in first.err, first.err
        self._saved = {path: path.read_bytes() for path in self._inputs()}
        return self

    def reset(self):
        """Back to the sources and the store of `record`."""
        for path in set(self._inputs()) - self._saved.keys():
            path.unlink()
        for path, data in self._saved.items():
            if not path.exists() or path.read_bytes() != data:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
        return self

    def _inputs(self):
        files = (path for path in self.root.rglob("*") if path.is_file())
        return [path for path in files if {"target", ".git"}.isdisjoint(path.parts)]

    def maven(self, *words):
        return self.command("mvn", "-B", "-q", *words)

    def commit(self, message="start"):
        for words in (["init"], ["add", "-A"], ["commit", "-m", message]):
            self.git(*words)
        return self

    def git(self, *words):
        done = self.command(
            "git", "-c", "user.name=test", "-c", "user.email=test@example.org", *words
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def command(self, *words, **env):
        return subprocess.run(
            words, cwd=self.root, env=self.env | env, capture_output=True, text=True, check=False
        )

    def outputs(self):
        folders = [*self.root.glob("**/target/*classes"), *self.root.glob("**/generated-sources")]
        files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): path.read_bytes() for path in files}

    def outputs_of_a_clean_build(self):
        clean = Project(self.root.parent / "clean", {})
        shutil.rmtree(clean.root)
        shutil.copytree(self.root, clean.root, ignore=shutil.ignore_patterns("target"))
        built = clean.maven("test-compile")
        assert built.returncode == 0, built.stdout
        return clean.outputs()

    def reported(self):
        """Each test case in the XML reports, and how it ended."""
        return sorted(
            (
                case.get("classname"),
                case.get("name"),
                *case.xpath("name(failure|error|skipped)").split(),
            )
            for report in self.root.rglob("TEST-*.xml")
            for case in etree.parse(report).iter("testcase")
        )


def case(title, name, old, new, *, fails="", runs=""):
    """An edit, the tests that must fail, and the other tests that run. No more may."""
    return pytest.param(
        (name, old, new), set(fails.split()), set(f"{fails} {runs}".split()), id=title
    )


def check(project, edit, failing, running):
    name, old, new = edit
    project.reset()
    project.write({name: new}) if old is None else project.edit(name, old, new)
    outcome = project.run()
    assert (outcome.failed, outcome.ran) == (failing, running), outcome.err
    assert outcome.status == bool(failing)
