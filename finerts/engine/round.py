"""One pass over a project's test tasks, however they are launched."""

import importlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from finerts.build.model import BuildModel
from finerts.build.planning import NO_JVM, Plan
from finerts.build.reports import remove_reports
from finerts.engine.project import Project
from finerts.engine.task_run import TaskRun
from finerts.facts.recording import FAILED, PASSED
from finerts.facts.records import Reason
from finerts.facts.results import Ran, RunResult
from finerts.facts.task import TestTask
from finerts.report.words import selection_line
from finerts.selection.select import NEW

_BRIEF_MICROS, _FEW_CLASSES = 1_500_000, 20


@dataclass(frozen=True)
class Options:
    arguments: list[str] = field(default_factory=list)
    via_build: bool = False
    everything: bool = False
    audit: bool = False
    dry: bool = False
    """Select, and run no test."""


class Round:
    """The `Planner` that both ways of building call."""

    def __init__(
        self, project: Project, options: Options, result: RunResult, again: list[Ran]
    ) -> None:
        self.project, self.options, self.result, self._again = project, options, result, again
        self.is_building = False
        """Whether a build tool may be writing classes between our calls."""
        self.runs: dict[str, TaskRun] = {}
        self.written: set[str] = set()
        """The files that tests wrote."""
        self.exposed = 0
        self.lost_a_jvm = False
        self._running: dict[str, TaskRun] = {}
        self._unrecorded: list[TaskRun] = []
        self._cleared: set[str] = set()
        self._last_look = 0.0
        self.echo, self.note = project.printer.echo, project.printer.note

    @contextmanager
    def timed(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds = self.result.seconds
        seconds[phase] = seconds.get(phase, 0.0) + time.perf_counter() - start

    def select(self, task: TestTask) -> TaskRun:
        if task.key not in self.runs:
            forced = {ran.test: ran.reasons[0] for ran in self._again if ran.task == task.key}
            if self.options.everything:
                forced["*"] = Reason("all", "`--all` was given")
            if self.is_building:
                self.project.roots.forget(task.project_roots)
            self.runs[task.key] = TaskRun(self.project, task, forced)
        return self.runs[task.key]

    def needs_jvm(self, task: TestTask) -> bool:
        options = self.options
        with self.timed("select"):
            run = self.select(task)
            needed = run.quiet is None and run.selection.needs_jvm
        return (needed or options.everything or options.audit) and not options.dry

    def is_brief(self, task: TestTask) -> bool:
        """Whether the selected tests took little time when they last passed."""
        run = self.select(task)
        tests = run.history.passes if self.options.audit else run.selection.selected
        known = [run.history.passes[test][0].micros for test in tests if test in run.history.passes]
        return sum(known) < _BRIEF_MICROS and len(run.selection.unexplored) < _FEW_CLASSES

    def plan(self, task: TestTask, model: BuildModel, folder: str = "") -> Plan:
        """`folder` is that of a JVM that stands by."""
        self.project.summaries.jdk = model.jdk
        if not self.options.dry and task.reports not in self._cleared:
            self._cleared.add(task.reports)
            remove_reports(task.reports)
        if not self.needs_jvm(task):
            return NO_JVM
        run = self._running[task.key] = self.runs[task.key]
        if run.test_classes:
            self.note(selection_line(task.key, run.selection, bool(run.history.passes)))
        self._unrecorded.append(run)
        everything = self.options.audit or self.options.everything
        return run.plan(folder or self.project.new_folder(), everything)

    def tick(self) -> None:
        while self._unrecorded:
            self._unrecorded.pop().record_classes()
            # These are needed once the tests end, and a run without tests goes without them.
            for module in ("finerts.engine.learning", "lxml.etree"):
                importlib.import_module(module)
        if self._running and time.monotonic() - self._last_look > 0.25:
            for run in self._running.values():
                run.prepare()
            outcomes = [r.outcomes for run in self._running.values() for r in run.recordings()]
            failed = [test for each in outcomes for test, its in each.items() if its == FAILED]
            expected = sum(len(run.selection.selected) for run in self._running.values())
            self.project.printer.progress(sum(map(len, outcomes)), expected, failed)
            self._last_look = time.monotonic()

    def ended(self, task: TestTask, failed: bool, interrupted: bool = False) -> None:
        run = self.runs[task.key]
        if self._running.pop(task.key, None):
            from finerts.engine.learning import learn

            self.tick()
            with self.timed("record"):
                self.exposed += len(learn(run, failed, interrupted))
        if not self.options.dry and not interrupted:
            with self.timed("record"):
                run.record_classes()
                run.look_ahead()
        self._tally(run, failed)
        self.written.update(*(each.written for each in run.recordings()))
        if not self.options.dry:
            del self.runs[task.key]

    def abandon(self) -> None:
        """Keep what can be kept of the tasks that never ended."""
        self._unrecorded.clear()
        for run in list(self._running.values()):
            self.ended(run.task, failed=False, interrupted=True)

    def _tally(self, run: TaskRun, failed: bool) -> None:
        if run.quiet is not None and not run.started_ns:
            self.result.unaffected += run.quiet
            return
        result, selection, task = self.result, run.selection, run.task
        recordings = run.recordings()
        self.lost_a_jvm |= not all(each.ended for each in recordings)
        # Only a build that retries can succeed with a failure that it does not ignore.
        retried = task.retries and not failed and not task.ignores_failures
        outcomes: dict[str, str] = {}
        for recording in recordings:
            found = recording.outcomes | dict.fromkeys(recording.unfinished(), FAILED)
            outcomes |= {test: s for test, s in found.items() if outcomes.get(test) != FAILED}
            result.failures += [c for c in recording.cases if c.status == FAILED and not retried]
        for test, status in sorted(outcomes.items()):
            if test in selection.unaffected:
                how = (
                    "`--audit` was given"
                    if self.options.audit
                    else "its runner cannot leave it out"
                )
                reasons = [Reason("all", how)]
            else:
                reasons = selection.selected.get(test, [NEW])
            result.ran.append(
                Ran(task.key, test, PASSED if retried and status == FAILED else status, reasons)
            )
        existing = {test for each in recordings for test in each.roots}
        existing.update(*selection.settled.values())
        result.unaffected += len((selection.unaffected & existing) - outcomes.keys())
        if result.audit:
            left_out = selection.unaffected & outcomes.keys()
            result.audit.missed += sorted(
                t for t in left_out if outcomes[t] == FAILED and not retried
            )
            result.audit.would_leave_out += len(left_out)
            scopes = (scope for each in recordings for scope in each.scopes.values())
            result.audit.would_save += sum(s.micros for s in scopes if s.name in left_out) / 1e6
