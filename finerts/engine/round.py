"""One pass over a project's test tasks, however they are launched."""

import importlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import TYPE_CHECKING

from finerts.build.model import BuildModel
from finerts.build.planning import NO_JVM, Plan
from finerts.build.reports import leave_a_report, remove_reports
from finerts.engine.project import Project
from finerts.engine.tally import tally
from finerts.engine.task_run import TaskRun
from finerts.facts.recording import FAILED
from finerts.facts.records import Reason
from finerts.facts.results import Ran, RunResult
from finerts.facts.task import TestTask
from finerts.report.words import exposure_line, selection_line
from finerts.selection.shards import Shard

if TYPE_CHECKING:
    from finerts.engine.views import Revision
    from finerts.selection.static.techniques import Technique

MOST_ROUNDS = 4
_BRIEF_MICROS, _FEW_CLASSES = 1_500_000, 20


@dataclass(frozen=True)
class Options:
    arguments: list[str] = field(default_factory=list)
    via_build: bool = False
    everything: bool = False
    audit: bool = False
    dry: bool = False
    """Select, and run no test."""
    shard: Shard | None = None
    technique: "Technique | None" = None
    since: "Revision | None" = None
    probes: Callable[[str], bool] | None = None
    """Which libraries to tell apart member by member, as the project's own classes are."""
    repeats_in_place: bool = False
    """Whether a task is run again at once, because no other round can follow."""


class Round:
    """The `Planner` that every way of building calls."""

    def __init__(
        self, project: Project, options: Options, result: RunResult, again: list[Ran]
    ) -> None:
        self.project, self.options, self.result, self._again = project, options, result, again
        self.is_building = False
        """Whether a build tool may be writing classes between our calls."""
        self.runs: dict[str, TaskRun] = {}
        self.written: set[str] = set()
        """The files that tests wrote."""
        self.exposed: dict[str, dict[str, Reason]] = {}
        """For each task, the left-out tests that turned out to need running after all."""
        self._repeats: Counter[str] = Counter()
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
            forced |= self.exposed.pop(task.key, {})
            if why := task.why_all or self.options.everything * "`--all` was given":
                forced["*"] = Reason("all", why)
            if self.options.probes:
                task.probe(self.options.probes)
            if self.is_building:
                self.project.roots.forget(task.project_roots)
            options = self.options
            shard = None if task.is_indivisible else options.shard
            self.runs[task.key] = TaskRun(
                self.project, task, forced, shard, options.technique, options.since
            )
        return self.runs[task.key]

    def needs_jvm(self, task: TestTask) -> bool:
        options = self.options
        with self.timed("select"):
            run = self.select(task)
            needed = run.quiet is None and run.selection.needs_jvm
        return (needed or self._runs_everything(task)) and not options.dry

    def _runs_everything(self, task: TestTask) -> bool:
        return bool(self.options.everything or self.options.audit or task.why_all)

    def is_brief(self, task: TestTask) -> bool:
        """Whether the selected tests took little time when they last passed."""
        run = self.select(task)
        passes = run.history.passes
        tests = passes if self.options.audit else run.selection.selected
        # Stops at the limit, so that a large selection costs no more than a small one.
        totals = accumulate(passes[test][0].micros for test in tests if test in passes)
        few_are_new = len(run.selection.unexplored) < _FEW_CLASSES
        return bool(passes) and few_are_new and all(total < _BRIEF_MICROS for total in totals)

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
            self.note(
                selection_line(task, run.selection, bool(run.history.passes or self.options.since))
            )
        self._unrecorded.append(run)
        plan = run.plan(folder or self.project.new_folder(), self._runs_everything(task))
        return replace(plan, is_brief=self.is_brief(task))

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

    def ended(self, task: TestTask, failed: bool, interrupted: bool = False) -> bool:
        run, exposed = self.runs[task.key], {}
        if self._running.pop(task.key, None):
            from finerts.engine.learning import learn

            self.tick()
            with self.timed("record"):
                exposed = learn(run, failed, interrupted)
        if not self.options.dry and not interrupted:
            with self.timed("record"):
                run.record_classes()
                run.look_ahead()
        self.written.update(*(each.written for each in run.recordings()))
        self.lost_a_jvm |= not all(each.ended for each in run.recordings())
        if not self.options.dry:
            del self.runs[task.key]
        if exposed:
            self.exposed[task.key] = {test: Reason.of_debt(debt) for test, debt in exposed.items()}
            self._repeats[task.key] += 1
            if (
                self.options.repeats_in_place
                and not failed
                and self._repeats[task.key] < MOST_ROUNDS
            ):
                tally(part := RunResult(), run, failed)
                self._again += part.ran
                self.note(exposure_line(len(exposed)))
                return True
        self._conclude(run, failed)
        return False

    def _conclude(self, run: TaskRun, failed: bool) -> None:
        before = self.result.total
        tally(self.result, run, failed)
        silent = self.result.total > before and not any(each.cases for each in run.recordings())
        if silent and run.task.writes_reports and not self.options.dry:
            leave_a_report(run.task.reports)

    def abandon(self) -> None:
        """Keep what can be kept of the tasks that never ended."""
        self._unrecorded.clear()
        for run in list(self._running.values()):
            self.ended(run.task, failed=False, interrupted=True)
