"""Selects and records for a plain build, which starts finerts after `finerts init`.

Whatever goes wrong here, the build goes on and runs all its tests.
"""

import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeVar

from finerts.build.gradle.session import PAUSE_SECONDS, GradleSession
from finerts.build.installation import copy_shim, is_current
from finerts.build.maven.session import MavenSession
from finerts.build.model import BuildModel
from finerts.build.planning import Plan
from finerts.engine.last_run import keep_run
from finerts.engine.plugins import Plugins
from finerts.engine.project import open_project
from finerts.engine.round import Options, Round
from finerts.errors import FinertsError
from finerts.facts.results import BUILD, RunResult
from finerts.facts.task import TestTask
from finerts.report.printer import Printer
from finerts.report.run import print_summary

Result = TypeVar("Result")


class _Notes(Printer):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def say(self, text: str, colour: str | None = None) -> None:
        self.lines += text.splitlines()

    def progress(self, done: int, expected: int, failed: list[str]) -> None:
        """The build shows its own."""


class _Server:
    """The planner and the host of a session. It opens the project when a test task comes."""

    def __init__(self, root: str, tool: str, closing: ExitStack) -> None:
        self._root, self._tool, self._closing = root, tool, closing
        self._printer, self._start = _Notes(), time.perf_counter()
        self._round: Round | None = None
        self._has_failed = False
        self.echo, self.note = self._printer.echo, self._printer.note

    def _open(self) -> Round:
        if self._round is None:
            plugins = Plugins()
            tool = next(each for each in plugins.build_tools if each.name == self._tool)
            opening = open_project(self._root, tool, plugins, self._printer, wait=False)
            project = self._closing.enter_context(opening)
            self._round = Round(project, Options(repeats_in_place=True), RunResult(BUILD), [])
            self._round.is_building = True
            self._closing.callback(self._round.abandon)
        return self._round

    def _guarded(self, work: Callable[[], Result]) -> Result | None:
        if self._has_failed:
            return None
        try:
            return work()
        except Exception as error:
            self._has_failed = True
            expected = isinstance(error, FinertsError | OSError)
            cause = getattr(error, "cause", "") if expected else traceback.format_exc()
            self._printer.warn(f"no more tests are left out: {error}" + f": {cause}" * bool(cause))
            return None

    def plan(self, task: TestTask, model: BuildModel) -> Plan | None:
        return self._guarded(lambda: self._open().plan(task, model))

    def ended(self, task: TestTask, failed: bool) -> bool:
        return bool(self._guarded(lambda: self._open().ended(task, failed)))

    def tick(self) -> None:
        if self._round:
            self._guarded(self._round.tick)

    def take_notes(self) -> list[str]:
        lines, self._printer.lines = self._printer.lines, []
        return lines

    def end(self) -> None:
        if round_ := self._round:
            round_.result.seconds["total"] = time.perf_counter() - self._start
            self._guarded(lambda: keep_run(round_.project, round_.result))
            self._guarded(lambda: print_summary(self._printer, round_.result))


def serve(tool: str, root: str, channel: str) -> None:
    """Until the build closes standard input."""
    if not is_current(root, tool):
        copy_shim(root, tool)
        raise FinertsError("finerts was upgraded, and will select again from the next build")
    asked: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            asked.put(line)
        asked.put(b"")

    threading.Thread(target=listen, daemon=True).start()
    with ExitStack() as closing:
        server = _Server(root, tool, closing)
        maven = MavenSession(root, server, channel, server)
        tick = server.tick if tool == "Maven" else GradleSession(root, server, channel, server).tick
        while True:
            try:
                if not asked.get(timeout=PAUSE_SECONDS):
                    return
                print(maven.answer(), flush=True)
            except queue.Empty:
                tick()
