"""Stores what a task's JVMs recorded, as far as it can be trusted."""

import os
import re

from finerts.build.reports import reported_classes
from finerts.engine.outside import OutsideFacts
from finerts.engine.task_run import TaskRun
from finerts.facts.classes import top_level
from finerts.facts.names import NEVER_HOLD, STEADY, split_fact, split_test
from finerts.facts.recording import FAILED, Recording
from finerts.facts.records import WHOLE_TASK, Debt, Fact, History
from finerts.selection.footprints import Names
from finerts.selection.lessons import Learner
from finerts.selection.pollution import exposed_tests
from finerts.selection.sharing import union
from finerts.store.histories import numbering

_ALL_TOGETHER = re.compile(
    r"^\s*junit\.jupiter\.(testmethod\.order|testinstance\.lifecycle)\.default", re.M
)


def learn(
    run: TaskRun, failed: bool, interrupted: bool, keeps_failures: bool = False
) -> dict[str, Debt]:
    """Returns the left-out tests that turn out to need running after all."""
    task, present, printer = run.task, run.present, run.project.printer
    recordings = run.recordings()
    present.forget_files()
    run.project.roots.forget(task.project_roots)
    number_of = numbering(run.history)

    def fact(name: str) -> Fact:
        return Fact(name, STEADY if split_fact(name)[0] in NEVER_HOLD else present.value(name))

    names = Names(lambda name: number_of(fact(name)))
    learner = Learner(run.reliance, names, run.test_classes, _all_together(run))
    for recording in recordings:
        learner.add(recording, OutsideFacts(recording, present), blame_unfinished=not interrupted)
        for fault in dict.fromkeys(recording.faults):
            printer.warn(f"the tests of `{task.key}` will run again, as the agent reports: {fault}")

    # A build that fails for no test's fault may have failed for any test's.
    explained = any(FAILED in each.outcomes.values() for each in recordings)
    trusted = (explained or not failed) and _is_unchanged(run, recordings)
    whole = not interrupted and all(each.ran_to_its_end for each in recordings)
    whole &= not (explained and task.may_stop_early)
    seen = {top_level(root) for each in recordings for root in each.roots.values()}
    seen.update(top_level(split_test(test)[0]) for each in recordings for test in each.roots)
    unseen = set(map(top_level, reported_classes(task.reports, run.started_ns))) - seen
    unseen &= run.test_classes
    if unseen:
        printer.warn(f"the agent saw no test of `{min(unseen)}`, so its tests will always run")
    observed = any(each.framework for each in recordings) or (task.writes_reports and not unseen)

    met = {test for each in recordings for test in each.roots}
    overdue = {top_level(split_test(test)[0]) for test in run.selection.selected.keys() - met}

    hidden = overdue & run.history.inventories.keys() - run.selection.unexplored - unseen
    if hidden and whole and observed and not failed and not run.is_static:
        printer.warn(f"the runner left out a selected test of `{min(hidden)}`, which stays due")

    def explored(root: str, has_tests: bool) -> bool:
        if not (whole and observed) or root in run.not_searched or root in unseen:
            return False
        if root in overdue and root not in run.selection.unexplored:
            return False  # Something unknown hid a test that the class still holds.
        # With a failure, a test that was not seen may just not have had its turn.
        return (has_tests and root not in overdue) or not failed or root == WHOLE_TASK

    lessons = learner.lessons(trusted, explored, keeps_failures)
    ran = {test for each in recordings for test in each.outcomes}
    left_out = run.selection.unaffected - ran
    exposed = exposed_tests(lessons.leftovers, run.history, left_out, present.value)
    used = union(each.footprint for each in lessons.passes.values())
    used |= union(each.footprint for each in lessons.inventories.values())
    news = History(
        {number: fact(names.names[number]) for number in used},
        {test: [each] for test, each in lessons.passes.items()},
        lessons.debts | exposed,
        {root: [each] for root, each in lessons.inventories.items()},
    )
    run.project.histories.record(task.key, run.history, news)
    for recording in recordings:
        _note_launch(run, recording)
    return exposed


def _is_unchanged(run: TaskRun, recordings: list[Recording]) -> bool:
    """Whether the classes and resources are still those that the tests started with."""
    written = {path for each in recordings for path in each.written}
    for before in run.present.class_path.roots:
        after = run.project.roots.at(before.path)
        for entry, _ in () if after is before else before.entries.items() ^ after.entries.items():
            if os.path.join(before.path, *entry.split("/")) not in written:
                run.project.printer.warn(
                    f"`{entry}` changed while the tests ran, so they will run again"
                )
                return False
    return True


def _all_together(run: TaskRun) -> bool:
    task = run.task
    options = (option.removeprefix("-D") for option in task.jvm_options)
    settings = [run.present.text_of("junit-platform.properties"), task.parameters, *task.properties]
    return bool(_ALL_TOGETHER.search("\n".join([*settings, *options])))


def _note_launch(run: TaskRun, recording: Recording) -> None:
    """What a direct run needs to know, and only a JVM that the build started can tell."""
    task = run.task
    if recording.preload:
        run.project.cache.put(f"preload {task.key}", recording.preload)
    if not recording.framework or task.framework:
        return
    known = set() if recording.module_options else set(map(os.path.realpath, task.class_path))
    added = (path for path in recording.class_path if os.path.realpath(path) not in known)
    if recording.module_options or len(recording.class_path) >= len(task.project_roots):
        task.framework, task.module_options = recording.framework, recording.module_options
        task.runner_path = [
            path for path in added if not re.match("surefire|common-", os.path.basename(path))
        ]
    if any(option.startswith(("--patch-module", "--module-path")) for option in task.jvm_options):
        task.needs_build = "`argLine` sets the module path"
