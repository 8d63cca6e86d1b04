"""Turns one JVM's recording into the facts that each of its tests relied on."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from pyroaring import BitMap

from finerts.facts.classes import STATIC
from finerts.facts.recording import JVM_SCOPE, Mark, Recording
from finerts.selection.beneath import CallGraph
from finerts.selection.libraries import Libraries
from finerts.selection.reliance import (
    LOADS_CLASSES,
    READS_MODIFIERS,
    READS_NAMES,
    OutsideFact,
    Reliance,
)
from finerts.selection.sharing import Sharing, union


class Names:
    """Numbers facts by their names, so that a footprint is a bitmap."""

    def __init__(self, assign: Callable[[str], int]) -> None:
        self._assign = assign
        self.numbers: dict[str, int] = {}
        self.names: dict[int, str] = {}

    def number(self, name: str) -> int:
        number = self.numbers.get(name)
        if number is None:
            number = self.numbers[name] = self._assign(name)
            self.names[number] = name
        return number

    def bitmap(self, names: Iterable[str]) -> BitMap:
        return BitMap([self.number(name) for name in names])


class Footprints:
    def __init__(
        self, recording: Recording, reliance: Reliance, outside: OutsideFact, names: Names
    ) -> None:
        program = reliance.program
        self._program, self._reliance, self._names = program, reliance, names
        self._marks = recording.marks
        _add_declarations(recording)
        uses = {number: reliance.of_mark(mark, outside) for number, mark in self._marks.items()}
        self.sharing = Sharing(recording, uses, CallGraph(program, self._marks))
        self._facts = {number: names.bitmap(used.facts) for number, used in uses.items()}

        named = {package for used in uses.values() for package in used.packages}
        self._libraries = Libraries(recording, program.classes.libraries_with, named)
        self._naming: dict[str, BitMap] = defaultdict(BitMap)
        self._habits: dict[str, BitMap] = defaultdict(BitMap)
        self._asked_by: dict[str, list[int]] = defaultdict(list)
        for number, used in uses.items():
            for jar in self._libraries.jars_of(used.packages):
                self._naming[jar].add(number)
            for habit in used.habits:
                self._habits[habit].add(number)
            if by := self._marks[number].by:
                self._asked_by[by].append(number)
        of_jvm = self.sharing.own(JVM_SCOPE) - BitMap(
            n for n, mark in self._marks.items() if mark.kind == "method"
        )
        jars = [jar for jar, naming in self._naming.items() if naming.intersect(of_jvm)]
        self._around = names.bitmap(f"library:{p}" for p in self._libraries.behind_all_tests(jars))
        self._naming = {jar: naming - of_jvm for jar, naming in self._naming.items()}
        self._loaded = BitMap(n for n, mark in self._marks.items() if mark.kind == "loaded")
        self._inheritable = self._find_inheritable()
        self._subclasses, self._inherited = (
            BitMap(self._inheritable),
            union(self._inheritable.values()),
        )
        shapes = {n: name for name, n in names.numbers.items() if name.startswith("shape:")}
        self._shapes = {
            READS_MODIFIERS: BitMap(shapes),
            READS_NAMES: BitMap(n for n, name in shapes.items() if "${" in name),
        }
        self._header_of = cache(lambda n: names.number(shapes[n].replace("shape", "header", 1)))
        self._through_libraries = cache(self._facts_through_libraries)
        # Bitmaps are keys as bytes, which hash far quicker.
        self._links, self._links_of_one = cache(self._link_facts), cache(self._link_facts_of_one)
        self._of_group = cache(self._group)

    def of_scope(self, scope: int) -> BitMap:
        """With all that it inherits."""
        ancestry = self.sharing.ancestry(scope)
        marks, facts = self._of_group(ancestry[1]) if ancestry[1:] else (BitMap(), BitMap())
        more = self.sharing.closure(self.sharing.own(scope)) - marks
        return self._complete(marks | more, facts | self.facts_of(more))

    def of_shared(self, marks: BitMap) -> BitMap:
        marks = self.sharing.closure(marks)
        return self._complete(marks, self.facts_of(marks))

    def facts_of(self, marks: BitMap) -> BitMap:
        return union(map(self._facts.__getitem__, marks))

    def _group(self, scope: int) -> tuple[BitMap, BitMap]:
        marks = self.sharing.closure(union(map(self.sharing.own, self.sharing.ancestry(scope))))
        return marks, self.facts_of(marks)

    def _complete(self, marks: BitMap, facts: BitMap) -> BitMap:
        """Add the facts that follow only from several marks at once."""
        jars = frozenset(jar for jar, naming in self._naming.items() if naming.intersect(marks))
        kept, views, viewed = self._through_libraries(jars)
        facts |= union(views[shape] for shape in facts & viewed) | kept
        facts |= self._links(
            (facts & self._subclasses).serialize(), (marks & self._inherited).serialize()
        )
        if self._habits[LOADS_CLASSES].intersect(marks):
            for mark in marks & self._loaded:
                facts |= self._names.bitmap(self._reliance.of_type(self._marks[mark].name).facts)
        # These methods of Class are native or too hot to hook, so the receiver is unknown.
        for habit, shapes in self._shapes.items():
            if self._habits[habit].intersect(marks):
                facts.update(map(self._header_of, facts & shapes))
        return facts

    def _facts_through_libraries(
        self, jars: frozenset[str]
    ) -> tuple[BitMap, dict[int, BitMap], BitMap]:
        """A library may keep what it read for one test, and use it for the next.

        Gives the facts for any user of these jars, and those for users of a reflected class too,
        by the number of that class's shape.
        """
        packages = self._libraries.entered(jars)
        kept = self._names.bitmap(f"library:{package}" for package in packages) | self._around
        reflected: dict[str, BitMap] = defaultdict(BitMap)
        for number in (n for package in packages for n in self._asked_by.get(package, ())):
            mark = self._marks[number]
            if mark.kind in ("members", "header", "lookup") and self._program.summary(mark.name):
                reflected[mark.name] |= self._facts[number]
            else:
                kept |= self._facts[number]
        views = {}
        for name in reflected:
            # A mapper that inspects a class goes on to the types of its members.
            reached = [name]
            for each in reached:
                members = (m for s in self._program.lineage(each) for m in s.members.values())
                types = {t for member in members for t in member.types if t in reflected}
                reached += types.difference(reached)
            shape = self._names.number(f"shape:{self._program.steady_class(name)}")
            views[shape] = union(reflected[each] for each in reached)
        return kept, views, BitMap(views)

    def _find_inheritable(self) -> dict[int, BitMap]:
        """For each class with instances, the methods that ran and that it could override."""
        instance_methods: dict[str, BitMap] = defaultdict(BitMap)
        for number, mark in self._marks.items():
            name, _, key = mark.name.partition("#")
            member = self._program.member(name, key) if mark.kind == "method" else None
            if member and not member.access & STATIC and not key.startswith("<"):
                instance_methods[name].add(number)
        inheritable = {}
        for fact, number in self._names.numbers.items():
            if fact.startswith("overrides:"):
                summary = self._program.by_steady_name(fact.partition(":")[2])
                above = self._program.lineage(summary.name)[1:] if summary else []
                if methods := union(instance_methods[each.name] for each in above):
                    inheritable[number] = methods
        return inheritable

    def _link_facts(self, subclasses: bytes, methods: bytes) -> BitMap:
        ran = BitMap.deserialize(methods)
        return union(
            self._links_of_one(number, (self._inheritable[number] & ran).serialize())
            for number in BitMap.deserialize(subclasses)
        )

    def _link_facts_of_one(self, overrides: int, methods: bytes) -> BitMap:
        subclass = self._names.names[overrides].partition(":")[2]
        keys = (self._marks[mark].name.partition("#")[2] for mark in BitMap.deserialize(methods))
        return self._names.bitmap(f"link:{subclass}#{key}" for key in keys if "lambda$" not in key)


def _add_declarations(recording: Recording) -> None:
    """A test's declaration, and that of a suite around it, is one more thing that it used."""
    number = max(recording.marks, default=0)
    for scope in recording.scopes.values():
        if scope.kind in ("test", "group") and scope.name and scope.hits is not None:
            number += 1
            recording.marks[number] = Mark("declares", scope.name)
            scope.hits.add(number)
