"""What a run of a test task teaches: footprints, failures, inventories, and state newly left."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

from pyroaring import BitMap

from finerts.facts.classes import top_level
from finerts.facts.names import FAILURE, FILTER, LAUNCH, USED, everything_in, split_fact, split_test
from finerts.facts.recording import FAILED, JVM_SCOPE, Recording
from finerts.facts.records import WHOLE_TASK, Debt, Inventory, Pass
from finerts.selection.declarations import runs_together, unknown_runner
from finerts.selection.footprints import Footprints, Names
from finerts.selection.reliance import OutsideFact, Reliance
from finerts.selection.sharing import union

FAILED_BEFORE = "failed: it failed when it last ran"


@dataclass
class Leftover:
    """Long-lived state that a test changed."""

    test: str
    state: str
    value: str
    """The fact that stands for the value that it left."""
    accessors: list[str]
    """The facts of the methods through which it did."""


@dataclass
class Lessons:
    """Footprints are sets of numbers in `names`."""

    names: Names
    passes: dict[str, Pass] = field(default_factory=dict)
    debts: dict[str, Debt] = field(default_factory=dict)
    inventories: dict[str, Inventory] = field(default_factory=dict)
    leftovers: list[Leftover] = field(default_factory=list)


class Learner:
    """Takes the recordings of all the JVMs of one run of a task."""

    def __init__(
        self, reliance: Reliance, names: Names, test_classes: set[str], all_together: bool
    ) -> None:
        self._reliance, self._program = reliance, reliance.program
        self._test_classes, self._all_together = test_classes, all_together
        self._lessons = Lessons(names)
        self._bitmap = self._lessons.names.bitmap
        self._roots: dict[str, str] = {}
        self._facts: dict[str, BitMap] = defaultdict(BitMap)
        self._needs: dict[str, set[str]] = defaultdict(set)
        self._follows: dict[str, set[str]] = defaultdict(set)
        self._micros: dict[str, int] = defaultdict(int)
        self._failed: set[str] = set()
        self._spoiled: set[str] = set()
        self._together: set[str] = set()
        self._discovery: dict[str, BitMap] = defaultdict(BitMap)

    def add(self, recording: Recording, outside: OutsideFact, blame_unfinished: bool) -> None:
        self._roots |= {test: self._root(root) for test, root in recording.roots.items()}
        self._failed |= {test for test, status in recording.outcomes.items() if status == FAILED}
        self._failed.update(recording.unfinished() if blame_unfinished else ())
        self._spoiled |= recording.spoiled
        self._together.update(map(self._root, recording.together))
        tests = {n: scope for n, scope in recording.scopes.items() if scope.kind == "test"}
        if not recording.is_whole:
            self._spoiled.update(scope.name for scope in tests.values())
            return
        footprints = Footprints(recording, self._reliance, outside, self._lessons.names)
        sharing = footprints.sharing
        first_below: dict[int, str] = {}
        for number, scope in tests.items():
            for each in sharing.ancestry(number)[:-1]:
                first_below.setdefault(each, scope.name)
        for number, scope in tests.items():
            test, ancestry = scope.name, sharing.ancestry(number)
            if test not in recording.outcomes or any(
                recording.scopes[each].hits is None for each in ancestry
            ):
                self._spoiled.add(test)
                continue
            self._micros[test] += scope.micros
            self._facts[test] |= footprints.of_scope(number)
            for each in ancestry:
                for mine, theirs in (
                    (self._needs, sharing.needs),
                    (self._follows, sharing.follows),
                ):
                    others = theirs.get(each, set()).difference(ancestry)
                    mine[test].update(first_below[n] for n in others if n in first_below)
                self._note_state(test, each, footprints, first_below.get(each) == test)
            if recording.framework == "TestNg":
                self._facts[test] |= self._bitmap(["suite-fixture:"])
            runner = recording.unknown.get(test) or self._unknown_runner(test)
            if runner:
                self._facts[test] |= self._bitmap([f"unknown:{runner}"])
        self._note_classes_used(recording, footprints)
        self._discovery[WHOLE_TASK] |= footprints.of_scope(JVM_SCOPE)
        for number, scope in recording.scopes.items():
            if scope.kind == "shared" and scope.name.startswith("class "):
                root = self._root(scope.name.removeprefix("class "))
                self._discovery[root] |= footprints.of_shared(sharing.own(number))

    def _note_classes_used(self, recording: Recording, footprints: Footprints) -> None:
        """What a test class used itself, without what it inherits. The techniques go by that."""
        hits: dict[str, BitMap] = defaultdict(BitMap)
        for scope in recording.scopes.values():
            if scope.hits and scope.kind in ("test", "group"):
                hits[self._root(scope.root)] |= scope.hits
        names, owner_of = self._lessons.names.names, cache(_owner_of)
        notes = {}
        for root, marks in hits.items():
            owners = {owner_of(names[number]) for number in footprints.facts_of(marks)}
            notes[root] = self._bitmap(f"{USED}{name}" for name in owners if name)
        for test in recording.outcomes.keys() & self._facts.keys():
            self._facts[test] |= notes.get(self._roots[test], BitMap())

    def _root(self, class_name: str) -> str:
        root = class_name if class_name in self._test_classes else top_level(class_name)
        return root if root in self._test_classes else WHOLE_TASK

    def _unknown_runner(self, test: str) -> str:
        names = (split_test(test)[0], self._roots[test])
        return next(filter(None, (unknown_runner(self._program, name) for name in names)), "")

    def _note_state(self, test: str, scope: int, footprints: Footprints, is_first: bool) -> None:
        """These facts always hold. They let a later run tell new leftovers from known ones."""
        sharing, names = footprints.sharing, self._lessons.names.names
        used = [s for s in sharing.states_used.get(scope, ()) if not s.startswith("file ")]
        notes = [f"{'busy' if state in sharing.busy else 'state'}:{state}" for state in used]
        for state, value in sharing.left_behind.get(scope, {}).items() if is_first else ():
            if state in used and state not in sharing.busy:
                facts = footprints.facts_of(sharing.accessors(state, scope))
                methods = [names[n] for n in facts if names[n].startswith("method:")]
                notes.append(f"left:{state}={value:x}")
                self._lessons.leftovers.append(Leftover(test, state, notes[-1], methods))
        if notes:
            self._facts[test] |= self._bitmap(notes)

    def lessons(
        self, trusted: bool, explored: Callable[[str, bool], bool], keeps_failures: bool
    ) -> Lessons:
        """`explored` tells whether a class's tests were all seen, given whether any were.

        With `keeps_failures`, a failure leaves a marked footprint in place of a debt, so that it
        too runs again only when it is affected.
        """
        by_root: dict[str, list[str]] = defaultdict(list)
        for test, root in self._roots.items():
            by_root[root].append(test)
        for root, tests in by_root.items():
            if self._runs_together(root, tests):
                self._join(root, tests)
        lessons = self._lessons
        known = self._facts.keys() - self._spoiled if trusted else set()
        known -= set() if keeps_failures else self._failed
        for test in self._failed:
            self._needs[test] |= self._follows[test]
        needs = {test: tuple(sorted(self._needs[test] - {test})) for test in known | self._failed}
        for test in self._failed - known:
            lessons.debts[test] = Debt(self._roots[test], needs[test], FAILED_BEFORE)
        if not trusted:
            return lessons
        launch = self._bitmap([LAUNCH])
        for test in known:
            footprint = (
                self._facts[test] | launch | self._bitmap([FAILURE] * (test in self._failed))
            )
            lessons.passes[test] = Pass(
                footprint, self._roots[test], needs[test], self._micros[test]
            )
        for root in (WHOLE_TASK, *self._test_classes):
            if explored(root, root in by_root):
                facts = self._bitmap(_discovery_facts(root, by_root[root])) | self._discovery[root]
                lessons.inventories[root] = Inventory(facts, tuple(sorted(by_root[root])))
        return lessons

    def _runs_together(self, root: str, tests: list[str]) -> bool:
        if self._all_together or root in self._together:
            return True
        names = {root, *(split_test(test)[0] for test in tests)}
        return any(runs_together(self._program, name) for name in names)

    def _join(self, root: str, tests: list[str]) -> None:
        """One footprint for all, which holds only while the group has the same members."""
        ran = [test for test in tests if test in self._facts]
        facts = union(self._facts[test] for test in ran) | self._bitmap(
            _discovery_facts(root, tests)
        )
        if not self._spoiled.isdisjoint(tests):
            self._spoiled.update(tests)
        for test in tests:
            self._needs[test] = self._needs[test].difference(tests) | {everything_in(root)}
        for test in ran:
            self._facts[test] = facts


def _owner_of(fact: str) -> str:
    kind, subject = split_fact(fact)
    return (
        subject.partition("#")[0] if kind in ("method", "field", "view", "header", "bytes") else ""
    )


def _discovery_facts(root: str, tests: Iterable[str]) -> list[str]:
    facts = [LAUNCH, FILTER] + ([f"discovery:{root}"] if root else [])
    if any(top_level(split_test(test)[0]) != root for test in tests):
        # A suite may find its members anywhere.
        facts += ["suites:", "libraries:"]
    return facts
