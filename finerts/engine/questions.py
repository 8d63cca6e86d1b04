"""The answers of `select`, `why`, `diff` and `impacted`, from a round that ran no test."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pyroaring import BitMap

from finerts.build.direct.launch import classes_to_run
from finerts.engine.task_run import TaskRun
from finerts.facts.classes import top_level
from finerts.facts.names import readable, split_fact, split_test
from finerts.facts.records import Reason
from finerts.facts.results import MemberChange
from finerts.selection.declarations import declared_tests, may_hold_tests
from finerts.selection.members import Table, compare, member_table
from finerts.selection.select import NEW

_ABOUT_CODE = (
    "method",
    "field",
    "shape",
    "view",
    "header",
    "bytes",
    "test",
    "fixture",
    "overrides",
)
_ABOUT_FILES = ("file", "exists", "listing")


class Verdict(NamedTuple):
    task: str
    test: str
    reasons: list[Reason]
    """Empty if it is unaffected."""
    facts: int
    root: str
    micros: int


def verdicts(runs: Iterable[TaskRun]) -> list[Verdict]:
    found = []
    for run in runs:
        selection, program = run.selection, run.present.program
        reasons: dict[str, list[Reason]] = dict(selection.selected) | {
            test: [] for test in selection.unaffected
        }
        # Only a run tells for certain what a changed class holds, so go by its declarations.
        for test in list(reasons):
            class_name, method = split_test(test)
            if program.classes.content_of(class_name) == "" and "(in " not in test and class_name:
                del reasons[test]
            elif method.isidentifier() and program.summary(class_name):
                keys = (key for each in program.lineage(class_name) for key in each.members)
                if not any(key.startswith((f"{method}(", "$spock")) for key in keys):
                    del reasons[test]
        reasons = _guessed_tests(run, reasons) | reasons
        included = set(classes_to_run(run.task, list(run.test_classes)))
        for test, why in sorted(reasons.items()):
            passes = run.history.passes.get(test, [])
            root = passes[0].root if passes else top_level(split_test(test)[0])
            if run.is_static and not run.task.needs_build and root not in included:
                continue
            valid = (p.footprint for p in passes if not p.footprint.intersect(run.stale))
            found.append(
                Verdict(
                    run.task.key,
                    test,
                    why,
                    len(next(valid, ())),
                    root,
                    passes[0].micros if passes else 0,
                )
            )
    return found


def _guessed_tests(run: TaskRun, known: Iterable[str]) -> dict[str, list[Reason]]:
    """Those of unexplored classes. A class stands for its tests if none of them can be named."""
    program, names = run.present.program, sorted(run.selection.unexplored - {""})
    passes, tests = run.history.passes, []
    named = {passes[t][0].root if t in passes else top_level(split_test(t)[0]) for t in known}
    for name in names if "suiteXmlFiles" in run.task.filter else classes_to_run(run.task, names):
        whole = name not in named and may_hold_tests(program, name)
        tests += declared_tests(program, name) or [name] * whole
    return {test: [NEW] for test in tests}


def names_code(wanted: str, name: str) -> bool:
    """Whether `Class`, `pkg.Class`, `Class#member` or `Class#member(int)` means this name."""
    wanted_class, _, wanted_member = wanted.partition("#")
    class_name, _, member = name.partition("#")
    dotted = "." + re.sub(r"\$\{.*", "", class_name).replace("$", ".") + "."
    asked = "." + wanted_class.replace("$", ".") + "."
    if not wanted_member:
        return asked in dotted or wanted == re.split(r"[(]| \(in ", member)[0]
    shown = readable("method", member).replace(" ", "")
    return dotted.endswith(asked) and (
        wanted_member in (member, re.split(r"[(]| \(in ", member)[0])
        or (shown.startswith(wanted_member.replace(" ", "")) and wanted_member.endswith(")"))
    )


def impacted(runs: Iterable[TaskRun], wanted: str) -> list[tuple[str, str]]:
    """Tasks and tests whose latest footprint has a fact about a class, a member or a file."""
    found = []
    for run in runs:
        files, classes = _meanings(run, wanted)
        about = BitMap()
        for number, fact in run.history.facts.items():
            kind, subject = split_fact(fact.name)
            if (kind in _ABOUT_CODE and any(names_code(each, subject) for each in classes)) or (
                kind in (*_ABOUT_FILES, "resource") and subject in files
            ):
                about.add(number)
        tests = run.selection.unaffected | run.selection.selected.keys()
        found += [
            (run.task.key, test)
            for test, passes in sorted(run.history.passes.items())
            if test in tests and passes[0].footprint.intersect(about)
        ]
    return found


def exists(runs: Iterable[TaskRun], wanted: str) -> bool:
    return os.path.exists(wanted) or any(
        names_code(wanted, f"{name}#{key}")
        for program in (run.present.program for run in runs)
        for name in program.classes.class_names()
        if names_code(wanted.partition("#")[0], name)
        for key in ("", *program.steady_members(name))
    )


def _meanings(run: TaskRun, wanted: str) -> tuple[set[str], list[str]]:
    """The subjects of the file and resource facts, and the code, that a name can stand for."""
    path = os.path.abspath(wanted)
    parts = path.replace(os.sep, "/").split("/")
    endings = ["/".join(parts[start:]) for start in range(1, len(parts))]
    entries = {entry for root in run.present.class_path.roots for entry in root.entries}
    resource = next((ending for ending in endings if ending in entries), wanted)
    files = {run.present.anchors.portable(path), resource}
    if not os.path.isfile(path):
        return files, [wanted]
    names = (os.path.splitext(ending)[0].replace("/", ".") for ending in endings)
    return files, [name for name in names if run.present.program.summary(name)][:1]


def changes(runs: Iterable[TaskRun]) -> list[MemberChange]:
    """Since the last run."""
    kinds: dict[str, str] = {}
    tests: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for run in runs:
        program = run.present.program
        before: Table = {}
        after: Table = {}
        for name, (old, _) in run.changed_classes.items():
            before |= run.project.classes.members(name, old)
            after |= member_table(program, name)
        stale = defaultdict(list)
        for number in run.stale:
            fact = run.history.facts[number].name
            stale[re.sub(r"^link:[^#]*", "link:*", fact)].append(number)
        for name, kind, facts in compare(before, after):
            kinds[name] = kind
            numbers = BitMap(number for fact in facts for number in stale.get(fact, ()))
            tests[name].update(
                (run.task.key, test)
                for test in (run.selection.selected if numbers else ())
                if any(p.footprint.intersect(numbers) for p in run.history.passes.get(test, ()))
            )
    return [MemberChange(readable("method", n), kinds[n], len(tests[n])) for n in sorted(kinds)]
