"""Times finerts and other commands at each commit of a history, each in a copy of its own."""

import json
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from finerts.build.maven.command import plain_command
from finerts.build.process import Child, Command
from finerts.build.reports import read_cases
from finerts.facts.hashing import checksum
from finerts.facts.replay import FINERTS, FULL, Measurement, Step
from finerts.history.repository import Commit, Repository
from finerts.report.printer import Printer


class Replay:
    """Starting it again with the same commits and commands resumes it."""

    def __init__(
        self,
        repository: Repository,
        commits: list[Commit],
        others: list[str],
        arguments: list[str],
        cache_folder: str,
    ) -> None:
        """`others` are shell commands, or `FULL` for the project's own build."""
        self._repository, self._commits, self._arguments = repository, commits, arguments
        self._names = [FINERTS, *others]
        self.folder = Path(cache_folder, f"replay-{checksum(commits, others, arguments)}")
        self.folder.mkdir(parents=True, exist_ok=True)

    def steps(self, printer: Printer) -> Iterator[Step]:
        for number, commit in enumerate(self._commits):
            step = Step(*commit)
            ran = {}
            for place, name in enumerate(self._names):
                saved = self.folder / f"{number}-{place}.json"
                if not saved.exists():
                    root = self._repository.check_out(commit, str(self.copy(place)))
                    measurement, tests = self._measure(name, root, printer)
                    partial = saved.with_suffix(".partial")
                    partial.write_text(json.dumps([asdict(measurement), tests]))
                    partial.replace(saved)
                plain, ran[name] = json.loads(saved.read_text())
                step.measured[name] = Measurement(**plain)
            if FULL in step.measured:
                step.missed = sorted(set(step.measured[FULL].failed).difference(ran[FINERTS]))
            yield step

    def copy(self, place: int) -> Path:
        return self.folder / f"copy-{place}"

    def _measure(self, name: str, root: str, printer: Printer) -> tuple[Measurement, list[str]]:
        for report in _built_reports(root):
            report.unlink()
        start = time.perf_counter()
        child = Child(self._command(name, root), answers=False)
        exited = child.follow(lambda: "", printer.echo, lambda: None)
        seconds = time.perf_counter() - start
        cases = [case for report in _built_reports(root) for case in read_cases(str(report))]
        failed = sorted({test for test, has_failed in cases if has_failed})
        mode = (
            exited.output.partition('\n  "mode": "')[2].partition('"')[0] if name == FINERTS else ""
        )
        measurement = Measurement(round(seconds, 3), exited.status, len(cases), failed, mode)
        return measurement, sorted({test for test, _ in cases})

    def _command(self, name: str, root: str) -> Command:
        if name == FINERTS:
            words = [sys.executable, "-P", "-m", "finerts", "run", "--direct", "--json", "--"]
            return Command([*words, *self._arguments], root, os.environ)
        if name == FULL:
            return plain_command(root, self._arguments)
        return Command(
            [*(["cmd", "/c"] if os.name == "nt" else ["sh", "-c"]), name], root, os.environ
        )


def _built_reports(root: str) -> list[Path]:
    """Not those that the project keeps as test data."""
    return list(Path(root).glob("**/*-reports/TEST-*.xml"))
