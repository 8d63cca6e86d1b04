"""Compiles and runs generated tests as a user's build would, and keeps those that pass."""

import os
import re
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from finerts.build.sandbox import Limits, Sandbox
from finerts.bytecode import jvm
from finerts.bytecode.javac import javac
from finerts.ecosystem.confined_tests import ConfinedTests, confined
from finerts.ecosystem.versions import Version
from finerts.ecosystem.workshop import Workshop
from finerts.errors import BuildError
from finerts.facts.artifacts import Artifact
from finerts.facts.recording import PASSED
from finerts.facts.usage import UsageTest
from finerts.usage.sources import PACKAGE

JUPITER = Artifact("org.junit.jupiter", "junit-jupiter-api", "5.14.4")
_MOST_ROUNDS = 6
Classes = dict[str, list[UsageTest]]
Writer = Callable[[str, list[UsageTest]], tuple[str, list[str]]]
"""Gives a class's source, and the name of each of its tests."""


def passing(classes: Classes, write: Writer, version: Version, workshop: Workshop) -> Classes:
    """Taking a test out can change what the next one finds, so it goes on until all pass."""
    for _ in range(_MOST_ROUNDS):
        written = {name: write(name, its) for name, its in classes.items() if its}
        failing = (
            failures({name: each[0] for name, each in written.items()}, version, workshop)
            if written
            else set()
        )
        if not failing:
            return {name: classes[name] for name in written}
        classes = {
            name: [
                t
                for t, its in zip(classes[name], names, strict=True)
                if not {(name, its), (name, "")} & failing
            ]
            for name, (_, names) in written.items()
        }
    raise BuildError("the generated tests do not settle", f"{min(failing)} fails after many tries")


def failures(
    sources: Mapping[str, str], version: Version, workshop: Workshop
) -> set[tuple[str, str]]:
    """Classes and tests that do not compile, or else those that do not pass."""
    junit = [each.path for each in workshop.resolver.artifacts("runtime", JUPITER)]
    class_path = [*version.jars, *version.dependencies, *junit]
    with tempfile.TemporaryDirectory(prefix="finerts-", ignore_cleanup_errors=True) as name:
        folder = os.path.realpath(name)
        os.mkdir(classes := os.path.join(folder, "classes"))
        for each, text in sources.items():
            Path(folder, f"{each}.java").write_text(text, "utf-8")
        jvm.start(workshop.jdk)
        words = [
            "-nowarn",
            "-proc:none",
            "-encoding",
            "UTF-8",
            "-Xmaxerrs",
            "100000",
            "-d",
            classes,
        ]
        words += ["-cp", os.pathsep.join(class_path), "-XDshould-stop.ifError=FLOW"]
        compiled, output = javac(
            [*words, *(os.path.join(folder, f"{each}.java") for each in sources)]
        )
        if not compiled:
            places = re.findall(r"(\w+)\.java:(\d+): ", output)
            if not places:
                raise BuildError("cannot compile the generated tests", output[:2000])
            return {(each, _method_at(sources[each], int(line))) for each, line in places}
        sandbox = Sandbox(folder, workshop.jdk, Limits())
        task = replace(
            workshop.task([classes, *class_path], [classes], folder), test_folders=[classes]
        )
        names = [f"{PACKAGE}.{each}" for each in sorted(sources)]
        found = ConfinedTests(sandbox).run_plain(confined(task, workshop, sandbox), names, (), True)
    if found.error:
        raise BuildError("cannot run the generated tests", found.error)
    failed = (
        test.removeprefix(f"{PACKAGE}.").partition("#")
        for test, s in found.statuses.items()
        if s != PASSED
    )
    return {(name, method) for name, _, method in failed}


def _method_at(source: str, line: int) -> str:
    """Empty above the first."""
    before = "\n".join(source.split("\n")[:line])
    return "".join(re.findall(r"^  void ([\w$]+)\(", before, re.MULTILINE)[-1:])
