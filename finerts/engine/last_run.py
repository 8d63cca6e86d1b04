"""Keeps a run for `finerts report`, and gathers what the report shows.

Figures go to the store. Stack traces can hold paths and secrets, so the rest stays in the cache.
"""

import time
from collections import Counter, defaultdict

from pyroaring import BitMap

from finerts.engine.project import Project
from finerts.errors import UsageError
from finerts.facts.names import readable, split_fact
from finerts.facts.records import History, Pass
from finerts.facts.results import Cost, Overview, RunFigures, RunResult, TestRow
from finerts.report.run import run_document, short_trace
from finerts.selection.members import Table, compare
from finerts.store.runs import add_run, recent_runs

_KEY = "last run"
_MOST_COSTS = 100


def keep_run(project: Project, result: RunResult) -> None:
    figures = RunFigures(
        time.time_ns(),
        result.mode,
        round(result.seconds["total"], 3),
        round(result.saved_micros / 1e6, 3),
        len(result.ran),
        result.total,
        result.count("failed"),
    )
    add_run(project.database, figures)
    ran = [(test, task, status, [r.text for r in why]) for task, test, status, why in result.ran]
    failures = [
        (f"{case.class_name}#{case.name}", short_trace(case.trace)) for case in result.failures
    ]
    project.cache.put(_KEY, (tuple(figures), ran, failures, result.build_errors, result.changed))
    project.plugins.report(lambda: run_document(result))


def overview(project: Project) -> Overview:
    runs, kept = recent_runs(project.database), project.cache.get(_KEY)
    if not runs and not kept:
        raise UsageError("there is no run to report", hint="start with `finerts run`")
    figures, ran, failures, errors, changed = kept or (runs[-1], [], [], "", {})
    latest = RunFigures(*figures)
    outcomes = {(test, task): (status, reasons) for test, task, status, reasons in ran}
    tests: list[TestRow] = []
    micros: Counter[str] = Counter()
    users: Counter[str] = Counter()
    for task in sorted({*project.histories.tasks(), *(task for _, task in outcomes)}):
        history = project.histories.of(task)
        known = {test for found in history.inventories.values() for test in found[0].tests}
        for test in sorted(known.union(test for test, its in outcomes if its == task)):
            unknown = (
                "failed before" if test in history.debts else "not run" if kept else "recorded"
            )
            status, reasons = outcomes.get((test, task), (unknown, []))
            took = history.passes[test][0].micros if test in history.passes else 0
            tests.append(TestRow(test, task, status, round(took / 1e6, 3), reasons))
        _add_costs(history, known, micros, users)
    return Overview(
        latest=latest,
        runs=sorted({*runs, latest}),
        build_errors=errors,
        failures=failures,
        changes=_changes(project, changed),
        tests=tests,
        costs=[
            Cost(readable("method", name), users[name], round(total / 1e6, 3))
            for name, total in micros.most_common(_MOST_COSTS)
        ],
    )


def _changes(project: Project, classes: dict[str, tuple[str, str]]) -> list[tuple[str, str]]:
    before: Table = {}
    after: Table = {}
    unknown = []
    for name, contents in sorted(classes.items()):
        old, new = (project.classes.members(name, content) for content in contents)
        if bool(old) == bool(contents[0]) and bool(new) == bool(contents[1]):
            before, after = before | old, after | new
        else:
            unknown.append(
                (name, "edited" if all(contents) else "added" if contents[1] else "removed")
            )
    return [(readable("method", name), how) for name, how, _ in compare(before, after)] + unknown


def _add_costs(
    history: History, tests: set[str], micros: Counter[str], users: Counter[str]
) -> None:
    """For each method outside the test classes, the tests that rely on it and their time."""
    by_root: dict[str, list[Pass]] = defaultdict(list)
    for test in tests & history.passes.keys():
        by_root[history.passes[test][0].root].append(history.passes[test][0])
    facts = ((number, *split_fact(fact.name)) for number, fact in history.facts.items())
    methods = {
        number: subject
        for number, kind, subject in facts
        if kind == "method"
        and subject.partition("#")[0].partition("$")[0] not in history.inventories
    }
    wanted = BitMap(methods)
    for passes in by_root.values():
        # What all tests of a class share is counted once.
        shared = BitMap.intersection(wanted, *(each.footprint for each in passes))
        parts = [(shared, len(passes), sum(each.micros for each in passes))]
        parts += [((wanted & each.footprint) - shared, 1, each.micros) for each in passes]
        for numbers, how_many, took in parts:
            for name in map(methods.__getitem__, numbers):
                users[name] += how_many
                micros[name] += took
