"""One test task of one client: what a change to the library does to it."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pyroaring import BitMap

from finerts.build.planning import Plan
from finerts.build.sandbox import Sandbox
from finerts.ecosystem.confined_tests import ConfinedTests, Outcomes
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
from finerts.facts.records import Reason
from finerts.facts.task import TestTask
from finerts.report.run import short_trace
from finerts.selection.sharing import union
from finerts.selection.suspects import ranked

_DOES_NOT_LINK = re.compile(
    r"java\.lang\.(NoSuch(Method|Field)|AbstractMethod|IncompatibleClassChange|IllegalAccess|Verify"
    r"|Instantiation|UnsupportedClassVersion|NoClassDefFound(?!Error: Could not initialize))Error"
)
_LEAST_PATIENCE, _TIMES_THE_SLOWEST = 20, 10
_BRIEF_MICROS = 3_000_000


class Judge:
    def __init__(
        self, project: Project, workshop: Workshop, sandbox: Sandbox, result: ClientResult
    ) -> None:
        self._project, self._workshop, self._result = project, workshop, result
        self._tests = ConfinedTests(sandbox)

    def compare(self, old: TestTask, new: TestTask) -> dict[str, int]:
        self._baseline(old, recorded=True)
        return Step(self._workshop, self._run(old), self._run(new)).rates()

    def judge(self, old: TestTask, new: TestTask, technique: str) -> None:
        before = self._baseline(old, recorded=technique != "JJ")
        with self._timed("change"):
            known = self._run(old)
            if slowest := max(
                (each[0].micros for each in known.history.passes.values()), default=0
            ):
                patience = max(_LEAST_PATIENCE, _TIMES_THE_SLOWEST * slowest / 1e6)
                self._tests.patience = min(self._tests.patience, patience)
            if technique == "JJ":
                after = self._tests.run_plain(new, _test_classes(known), before.fatal)
            else:
                step = Step(self._workshop, known, self._run(new))
                more = () if technique == verdicts.DEFAULT else step.tests(technique)
                after = self._selected(new, before.fatal, more)
            broken = after.failing - before.failing
            self._result.selected += len(after.statuses)
            flaky = self._flaky(old, new, broken - after.fatal, before, after)
            if technique != "JJ":
                self._settle(new, before, after, broken - flaky)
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

    def _settle(self, new: TestTask, before: Outcomes, after: Outcomes, broken: set[str]) -> None:
        if not broken and before.failing <= after.statuses.keys():
            return
        run = self._run(new)
        # These passed when the same change was last tried.
        fixed = (before.failing & run.selection.unaffected) - after.statuses.keys()
        after.statuses |= dict.fromkeys(fixed, PASSED)
        passes = run.history.passes
        explained = (
            t for t in broken if all(p.footprint.intersect(run.stale) for p in passes.get(t, ()))
        )
        self._project.histories.forgive(new.key, explained)

    @contextmanager
    def _timed(self, phase: str) -> Iterator[None]:
        start, seconds = time.perf_counter(), self._result.seconds
        yield
        seconds[phase] = round(seconds.get(phase, 0.0) + time.perf_counter() - start, 3)

    def _run(self, task: TestTask, forced: dict[str, Reason] | None = None) -> TaskRun:
        return TaskRun(self._project, task, forced or {}, None)

    def _file_of(self, task: TestTask, recorded: bool) -> Path:
        contents = list(map(self._workshop.content_of, task.class_path))
        key = checksum(task.key, recorded, self._run(task).present.value(LAUNCH), contents)
        return Path(self._project.root, f"outcomes-{key}.json")

    def _baseline(self, task: TestTask, recorded: bool) -> Outcomes:
        """How the tests end on the old version. They run only the first time."""
        path = self._file_of(task, recorded)
        if path.exists():
            statuses, roots, fatal = json.loads(path.read_text("ascii"))
            return Outcomes(statuses, roots, fatal=set(fatal))
        with self._timed("record"):
            if recorded:
                found = self._selected(task, ())
                known = self._run(task)
                unaffected = known.selection.unaffected - found.statuses.keys()
                found.statuses |= dict.fromkeys(unaffected, PASSED)
                found.roots |= {test: known.history.passes[test][0].root for test in unaffected}
            else:
                found = self._tests.run_plain(task, _test_classes(self._run(task)), ())
        if found.error or not found.statuses:
            raise BuildError("on the old version", found.error or "no test was found")
        _keep(path, found)
        return found

    def _selected(
        self, task: TestTask, skipped: Collection[str], more: Collection[str] = ()
    ) -> Outcomes:
        """Runs and records the affected tests, and then those that read what they newly left."""
        forced, total = dict.fromkeys(more, Reason("technique", "")), Outcomes()
        runs: list[TaskRun] = []
        exposed: dict[str, object] = {}

        def plan_in(folder: str) -> Plan:
            runs.append(first if first not in runs else self._run(task, forced))
            return runs[-1].plan(folder, False)

        def ended(failed: bool) -> None:
            exposed.update(learn(runs[-1], failed, interrupted=False))

        for _ in range(MOST_ROUNDS):
            first = self._run(task, forced)
            if not first.selection.needs_jvm:
                break
            exposed.clear()
            passes, selected = first.history.passes, first.selection.selected
            micros = sum(passes[test][0].micros for test in selected if test in passes)
            brief = bool(passes) and micros < _BRIEF_MICROS
            found = self._tests.run(task, plan_in, {*skipped, *total.fatal}, ended, brief)
            total.add(found)
            if not exposed or found.error:
                break
            forced = {}
        return total

    def _flaky(
        self, old: TestTask, new: TestTask, broken: set[str], before: Outcomes, after: Outcomes
    ) -> set[str]:
        """A break must fail again on the new version, and pass again on the old.

        Each is tried with only the tests that it needs, and if that clears it, with their classes.
        """
        roots, doubtful = before.roots | after.roots, broken
        debts = self._project.histories.of(new.key).debts if broken else {}
        for whole_classes in (False, True):
            if not doubtful:
                break
            needs = {name for test in doubtful & debts.keys() for name in debts[test].needs}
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
        footprints: dict[str, BitMap] = defaultdict(BitMap)
        for test in after.statuses.keys() & history.passes.keys():
            its = history.passes[test]
            valid = (each for each in its if not each.footprint.intersect(known.stale))
            footprints[test] |= next(valid, its[0]).footprint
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
