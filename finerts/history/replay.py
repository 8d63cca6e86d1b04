"""Times finerts and other commands at each commit of a history, each in a copy of its own."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from finerts.build.process import Child, Command
from finerts.build.reports import read_cases
from finerts.build.tool import BuildTool
from finerts.facts.hashing import checksum, checksum_of_bytes
from finerts.facts.replay import FINERTS, FULL, Measurement, Step
from finerts.facts.results import DIRECT, NONE
from finerts.history.repository import Commit, Repository
from finerts.report.printer import Printer
from finerts.workspace.cache import FORMAT

_LOOKED_AT_BYTES = 8 << 20


class Replay:
    """Starting it again with the same commits and commands resumes it."""

    def __init__(
        self,
        repository: Repository,
        tool: BuildTool,
        technique: str,
        commits: list[Commit],
        others: list[str],
        arguments: list[str],
        cache_folder: str,
    ) -> None:
        """`others` are shell commands, or `FULL` for the project's own build."""
        self._repository, self._commits, self._arguments = repository, commits, arguments
        self._tool, self._technique = tool, technique
        self._names = [FINERTS, *others]
        self.folder = Path(
            cache_folder,
            f"replay-{checksum(FORMAT, tool.name, technique, commits, others, arguments)}",
        )
        self.folder.mkdir(parents=True, exist_ok=True)

    def steps(self, printer: Printer) -> Iterator[Step]:
        for number, commit in enumerate(self._commits):
            step = Step(*commit)
            ran, roots = {}, {}
            for place, name in enumerate(self._names):
                saved = self.folder / f"{number}-{place}.json"
                roots[name] = self._repository.root_in(str(self.copy(place)))
                if not saved.exists():
                    self._repository.check_out(commit, str(self.copy(place)), clean=name == FULL)
                    measurement, tests = self._measure(name, roots[name], printer)
                    compared = name == FULL and _are_comparable(step.measured[FINERTS], measurement)
                    differing = differing_classes(roots[FINERTS], roots[FULL]) if compared else []
                    partial = saved.with_suffix(".partial")
                    partial.write_text(json.dumps([asdict(measurement), tests, differing]))
                    partial.replace(saved)
                plain, ran[name], step.differing = json.loads(saved.read_text())
                step.measured[name] = Measurement(**plain)
            if FULL in step.measured:
                step.missed = sorted(set(step.measured[FULL].failed).difference(ran[FINERTS]))
            yield step

    def copy(self, place: int) -> Path:
        return self.folder / f"copy-{place}"

    def _measure(self, name: str, root: str, printer: Printer) -> tuple[Measurement, list[str]]:
        for report in built_reports(root):
            report.unlink()
        start = time.perf_counter()
        child = Child(self._command(name, root), answers=False)
        start_of_output = bytearray()

        def echo(output: bytes) -> None:
            printer.echo(output)
            if len(start_of_output) < _LOOKED_AT_BYTES:
                start_of_output.extend(output)

        exited = child.follow(lambda: "", echo, lambda: None)
        seconds = time.perf_counter() - start
        cases = [case for report in built_reports(root) for case in read_cases(str(report))]
        failed = sorted({test for test, has_failed in cases if has_failed})
        measurement = Measurement(round(seconds, 3), exited.status, len(cases), failed)
        said = re.search(
            r'^  "mode": "(\w+)",\s+"why_build": (.*),$',
            start_of_output.decode(errors="replace"),
            re.MULTILINE,
        )
        if said and name == FINERTS:
            measurement.mode, measurement.why_build = said[1], json.loads(said[2])
        return measurement, sorted({test for test, _ in cases})

    def _command(self, name: str, root: str) -> Command:
        if name == FINERTS:
            words = [sys.executable, "-P", "-m", "finerts", "run", "--direct", "--json"]
            words += ["--build-tool", self._tool.name, "--technique", self._technique, "--"]
            return Command([*words, *self._arguments], root, os.environ)
        if name == FULL:
            return self._tool.plain_command(root, self._arguments)
        return Command(
            [*(["cmd", "/c"] if os.name == "nt" else ["sh", "-c"]), name], root, os.environ
        )


def _are_comparable(ours: Measurement, full: Measurement) -> bool:
    """A build that stops leaves later modules uncompiled."""
    return ours.mode in (DIRECT, NONE) and full.status == 0


def differing_classes(one: str, other: str) -> list[str]:
    """The class files that two built checkouts do not have alike."""

    def classes(root: str) -> set[tuple[str, str]]:
        folders = (
            f for kind in ("classes", "test-classes") for f in Path(root).glob(f"**/target/{kind}")
        )
        paths = (path for folder in folders for path in folder.rglob("*.class"))
        return {(p.relative_to(root).as_posix(), checksum_of_bytes(p.read_bytes())) for p in paths}

    return sorted({name for name, _ in classes(one) ^ classes(other)})


def built_reports(root: str) -> list[Path]:
    """Not those that the project keeps as test data."""
    return [
        *Path(root).glob("**/*-reports/TEST-*.xml"),
        *Path(root).glob("**/test-results/*/TEST-*.xml"),
    ]
