"""One test task of one client: what a change to the library does to it."""

import json
import re
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pyroaring import BitMap

from finerts.build.planning import Plan
from finerts.build.sandbox import Sandbox
from finerts.ecosystem.confined_tests import ConfinedTests, Outcomes
from finerts.ecosystem.downstream import recorded
from finerts.ecosystem.downstream.techniques import Step
from finerts.ecosystem.workshop import Workshop
from finerts.engine.learning import learn
from finerts.engine.project import Project
from finerts.engine.round import MOST_ROUNDS
from finerts.engine.task_run import TaskRun
from finerts.errors import BuildError
from finerts.facts import ecosystem as verdicts
from finerts.facts.classes import top_level
from finerts.facts.ecosystem import ClientResult, Finding
from finerts.facts.hashing import checksum
from finerts.facts.names import LAUNCH, describe, everything_in
from finerts.facts.recording import FAILED, PASSED
from finerts.facts.records import Debt, History, Pass, Reason
from finerts.facts.task import TestTask
from finerts.report.run import short_trace
from finerts.selection.sharing import union
from finerts.selection.suspects import ranked

_DOES_NOT_LINK = re.compile(
    r"java\.lang\.(NoSuch(Method|Field)|AbstractMethod|IncompatibleClassChange|IllegalAccess|Verify"
    r"|Instantiation|UnsupportedClassVersion|NoClassDefFound(?!Error: Could not initialize))Error"
)
_BRIEF_MICROS = 3_000_000


class Judge:
    def __init__(
        self, project: Project, workshop: Workshop, sandbox: Sandbox, result: ClientResult
    ) -> None:
        self._project, self._workshop, self._result = project, workshop, result
        self._tests = ConfinedTests(sandbox)

    def compare(self, old: TestTask, new: TestTask) -> dict[str, int]:
        failing = self._baseline(old, probed=True).failing
        return Step(self._workshop, self._run(old), self._run(new), failing).rates()

    def judge(self, old: TestTask, new: TestTask, technique: str) -> None:
        before = self._baseline(old, probed=technique != "JJ")
        with self._timed("change"):
            known = self._run(old)
            self._tests.micros = {t: each.micros for t, each in recorded.footprints(known).items()}
            if technique == "JJ":
                after = self._tests.run_plain(new, _test_classes(known), before.fatal)
                self._result.selected += len(after.statuses)
            else:
                step = Step(self._workshop, known, run := self._run(new), before.failing)
                more = set() if technique == verdicts.DEFAULT else step.tests(technique)
                # A break that an earlier run found is to be shown again, with its trace.
                more |= (recorded.failing(run) & run.selection.unaffected) - before.failing
                after = self._selected(self._run(new, more) if more else run, before.fatal)
                self._result.selected += len(after.statuses)
                if left := (before.failing & run.selection.unaffected) - after.statuses.keys():
                    after.statuses |= dict.fromkeys(left - recorded.failing(run), PASSED)
            broken = after.failing - before.failing
            flaky = self._flaky(old, new, broken - after.fatal, before, after)
            changes = self._changes(known, new, after) if broken - flaky else {}
        if not (broken or after.error):
            # The new version may well be the next run's old one.
            both = Outcomes(before.statuses | after.statuses, before.roots | after.roots)
            _keep(self._file_of(new, technique != "JJ"), replace(both, fatal=before.fatal))
        result = self._result
        result.tests += len(before.statuses.keys() | after.statuses.keys())
        result.error = result.error or after.error
        ranks = ranked(changes, broken - flaky)
        for test in sorted(before.failing | after.failing):
            verdict = _verdict(test, before, after, flaky)
            shown = short_trace(after.traces.get(test, "")) if test in broken else ""
            result.findings.append(Finding(test, verdict, shown, ranks.get(test, ())))

    @contextmanager
    def _timed(self, phase: str) -> Iterator[None]:
        start, seconds = time.perf_counter(), self._result.seconds
        yield
        seconds[phase] = round(seconds.get(phase, 0.0) + time.perf_counter() - start, 3)

    def _run(self, task: TestTask, forced: Collection[str] = ()) -> TaskRun:
        return TaskRun(self._project, task, dict.fromkeys(forced, Reason("technique", "")), None)

    def _file_of(self, task: TestTask, probed: bool) -> Path:
        contents = list(map(self._workshop.content_of, task.class_path))
        key = checksum(task.key, probed, self._run(task).present.value(LAUNCH), contents)
        return Path(self._project.root, f"outcomes-{key}.json")

    def _baseline(self, task: TestTask, probed: bool) -> Outcomes:
        """How the tests end on the old version. They run only the first time."""
        path = self._file_of(task, probed)
        if path.exists():
            statuses, roots, fatal = json.loads(path.read_text("ascii"))
            return Outcomes(statuses, roots, fatal=set(fatal))
        with self._timed("record"):
            if probed:
                found = self._selected(self._run(task), ())
                known = self._run(task)
                unaffected = known.selection.unaffected - found.statuses.keys()
                failing = recorded.failing(known)
                found.statuses |= {
                    test: FAILED if test in failing else PASSED for test in unaffected
                }
                found.roots |= {test: known.history.passes[test][0].root for test in unaffected}
            else:
                found = self._tests.run_plain(task, _test_classes(self._run(task)), ())
        if found.error or not found.statuses:
            raise BuildError("on the old version", found.error or "no test was found")
        _keep(path, found)
        return found

    def _selected(self, run: TaskRun, skipped: Collection[str]) -> Outcomes:
        """Runs and records the affected tests, and then those that read what they newly left."""
        total, exposed = Outcomes(), dict[str, object]()

        def plan_in(folder: str) -> Plan:
            nonlocal run
            if run.started_ns:  # A JVM was lost.
                run = self._run(run.task, run.selection.selected)
            return run.plan(folder, False)

        def ended(failed: bool) -> None:
            exposed.update(learn(run, failed, interrupted=False, keeps_failures=True))

        for _ in range(MOST_ROUNDS):
            passes, selection = run.history.passes, run.selection
            if not selection.needs_jvm:
                break
            micros = sum(passes[test][0].micros for test in selection.selected if test in passes)
            brief = bool(passes) and micros < _BRIEF_MICROS
            total.add(self._tests.run(run.task, plan_in, {*skipped, *total.fatal}, ended, brief))
            if not exposed or total.error:
                break
            exposed.clear()
            run = self._run(run.task)
        return total

    def _flaky(
        self, old: TestTask, new: TestTask, broken: set[str], before: Outcomes, after: Outcomes
    ) -> set[str]:
        """A break must fail again on the new version, and pass again on the old.

        Each is tried with only the tests that it needs, and if that clears it, with their classes.
        """
        roots, doubtful = before.roots | after.roots, broken
        history = self._project.histories.of(new.key) if broken else History()
        latest: dict[str, Pass | Debt] = {
            **{test: its[0] for test, its in history.passes.items()},
            **history.debts,
        }
        for whole_classes in (False, True):
            if not doubtful:
                break
            needs = {name for test in doubtful & latest.keys() for name in latest[test].needs}
            wanted = doubtful | {t for t, r in roots.items() if {t, everything_in(r)} & needs}
            classes = set(map(top_level, map(roots.__getitem__, wanted)))
            others = () if whole_classes else roots.keys() - wanted
            skipped = {*others, *before.fatal, *after.fatal}
            names = [name for name in _test_classes(self._run(new)) if top_level(name) in classes]
            again, then = (self._tests.run_plain(t, names, skipped, True) for t in (new, old))
            doubtful = doubtful - (again.failing - then.failing)
        return doubtful

    def _changes(self, known: TaskRun, new: TestTask, after: Outcomes) -> dict[str, set[str]]:
        """For each test that ran, what differs between the versions among its facts."""
        history, then = known.history, known.present.value
        now: Callable[[str], str] = self._run(new).present.value
        passes = recorded.footprints(known)
        footprints = {test: passes[test].footprint for test in after.statuses if test in passes}
        names = {number: history.facts[number].name for number in union(footprints.values())}
        words = {n: describe(name) for n, name in names.items() if then(name) != now(name)}
        changed = BitMap(words)
        return {test: {words[n] for n in its & changed} for test, its in footprints.items()}


def _keep(path: Path, found: Outcomes) -> None:
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps([found.statuses, found.roots, sorted(found.fatal)]), "ascii")
    partial.replace(path)


def _test_classes(run: TaskRun) -> list[str]:
    return run.present.class_path.test_class_names()


def _verdict(test: str, before: Outcomes, after: Outcomes, flaky: set[str]) -> str:
    if before.statuses.get(test) == FAILED:
        return verdicts.FIXED if after.statuses.get(test) == PASSED else verdicts.ALREADY_FAILING
    if test in flaky:
        return verdicts.FLAKY
    unlinked = _DOES_NOT_LINK.search(after.traces.get(test, ""))
    return verdicts.UNLINKED if unlinked else verdicts.REGRESSED
