"""What follows, statically, from each thing that the agent saw a test use."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from finerts.facts.classes import (
    ANNOTATION,
    INITIALISER,
    STATIC,
    ClassSummary,
    is_method,
    package_of,
    simple_name,
)
from finerts.facts.names import split_test
from finerts.facts.recording import Mark
from finerts.facts.references import Reference
from finerts.selection.declarations import fixture_members, with_enclosing, with_meta_annotations
from finerts.selection.program import Program

LOADS_CLASSES, READS_MODIFIERS, READS_NAMES = "loads classes", "reads modifiers", "reads names"
STORE = "store "
"""Starts the key of state that the agent cannot watch, because a framework or library holds it."""
_FRAMEWORK_STORE = re.compile(
    r"ExtensionContext\$Store|HierarchicalStore|org\.testng\.I(TestContext|Suite|Attr)"
)
_FILLS = re.compile(r"set|put|add|register|install|getOrCompute|compute")
_HOLDS_NOTHING = re.compile(
    r"java\.(lang|nio|util(?!\.logging))\.|.*(Asserti?o?n?s?|(Field|Array|Collection|Reflection\w*)Utils?)$"
)
_FROM_MANIFEST = re.compile("getImplementation|getSpecification|isSealed|isCompatible")
ANY_PROPERTY = "property *"
_SETTERS = ("setProperty", "clearProperty", "setProperties", "put", "putAll", "remove", "load")
_HABITS = {
    **dict.fromkeys(
        ["getModifiers", "accessFlags", "isSealed", "toGenericString"], READS_MODIFIERS
    ),
    **dict.fromkeys(["getName", "getTypeName", "toString", "getEnclosingMethod"], READS_NAMES),
}


@dataclass(slots=True)
class Uses:
    facts: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)
    """Keys of work done once, such as initialisers, that the user inherits."""
    packages: set[str] = field(default_factory=set)
    """Packages outside the project that it names."""
    reads: set[str] = field(default_factory=set)
    """Keys of long-lived state that it reads, and `writes` those that it assigns."""
    writes: set[str] = field(default_factory=set)
    habits: set[str] = field(default_factory=set)

    def add(self, other: "Uses") -> None:
        self.facts |= other.facts
        self.shared |= other.shared
        self.packages |= other.packages


OutsideFact = Callable[[Mark], Mark | str | None]
"""Names the fact behind a mark that is not about code, or restates the mark."""


class Reliance:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.of_method = cache(self._of_method)
        self.of_type = cache(self._of_type)
        self.of_touch = cache(self._of_touch)
        self.of_view = cache(self._of_view)
        self._of_fixture = cache(self._fixture)

    def _of_method(self, name: str) -> Uses:
        uses = Uses()
        class_name, _, key = name.partition("#")
        self._method(uses, class_name, key)
        return uses

    def of_mark(self, mark: Mark, outside: OutsideFact) -> Uses:
        if mark.kind == "method":
            return self.of_method(mark.name)
        uses = Uses(packages={mark.by} if mark.by else set())
        match mark.kind:
            case "unprobed":
                uses.facts.add(f"bytes:{mark.name}")
                summary = self.program.summary(mark.name)
                for key in filter(is_method, summary.members if summary else ()):
                    self._method(uses, mark.name, key)
                uses.add(self.of_view(mark.name))
            case "members":
                uses.add(self.of_view(mark.name))
            case "header":
                self._header(uses, mark.name)
            case "lookup":
                uses.facts.add(f"shape:{self.program.steady_class(mark.name)}")
                uses.add(self.of_touch(mark.name))
                if not self.program.summary(mark.name):
                    uses.facts.add(f"library:{package_of(mark.name)}")
            case "declares":
                self._declaration(uses, mark.name)
            case "shared":
                uses.shared.add(mark.name)
            case "state":
                uses.reads.add(mark.name)
            case "loaded":
                pass
            case _:
                fact = outside(mark)
                if isinstance(fact, Mark):
                    return self.of_mark(fact, outside)
                if fact:
                    uses.facts.add(fact)
                if mark.kind == "property" and mark.by.startswith("org.springframework."):
                    uses.facts.add(f"relaxed:{mark.name}")
                if mark.kind == "property":
                    uses.reads.add(f"property {mark.name}")
        return uses

    def _of_type(self, name: str) -> Uses:
        """Naming a class: its place in the hierarchy, but none of its code."""
        lineage = self.program.lineage(name)
        outside = self.program.outside_supertypes(name) if lineage else [name]
        facts = {f"shape:{self.program.steady_class(each.name)}" for each in lineage}
        if not all(each.readable for each in lineage):
            facts |= {"classes:", "libraries:"}
        packages = {package_of(each) for each in outside if not each.startswith("java.")}
        return Uses(facts, packages=packages)

    def _of_touch(self, name: str) -> Uses:
        """Using a class in a way that initialises it."""
        uses = Uses(shared={f"init {each.name}" for each in self.program.lineage(name)})
        uses.add(self.of_type(name))
        return uses

    def _of_view(self, name: str) -> Uses:
        uses = Uses()
        uses.add(self.of_touch(name))
        lineage = self.program.lineage(name)
        if lineage:
            uses.facts.add(f"overrides:{self.program.steady_class(name)}")
        for summary in lineage:
            uses.facts.add(f"view:{self.program.steady_class(summary.name)}")
            on_members = [a for member in summary.members.values() for a in member.annotations]
            self._annotations(uses, [*summary.annotations, *on_members])
        return uses

    def _header(self, uses: Uses, name: str) -> None:
        uses.add(self.of_touch(name))
        for summary in self.program.lineage(name):
            uses.facts.add(f"header:{self.program.steady_class(summary.name)}")
            self._annotations(uses, list(summary.annotations))

    def _annotations(self, uses: Uses, names: list[str]) -> None:
        for name in with_meta_annotations(self.program, names):
            uses.add(self.of_type(name))
            summary = self.program.summary(name)
            if summary and summary.access & ANNOTATION:
                uses.facts.add(f"view:{name}")

    def _method(self, uses: Uses, class_name: str, key: str) -> None:
        program = self.program
        uses.add(self.of_touch(class_name))
        member = program.member(class_name, key)
        if member is None:
            # Something rewrote the class as it was loaded, or it cannot be read.
            uses.facts.add(f"bytes:{class_name}")
            return
        uses.facts.add(f"method:{program.steady_member(class_name, key)}")
        if not member.access & STATIC:
            uses.facts.add(f"overrides:{program.steady_class(class_name)}")
        for reference in set(program.references(class_name, key)):
            if reference.owner:
                self._reference(uses, reference)
        if key == INITIALISER:
            own = f"field {class_name}#"
            uses.reads = {state for state in uses.reads if not state.startswith(own)}
            uses.writes = {state for state in uses.writes if not state.startswith(own)}

    def _reference(self, uses: Uses, reference: Reference) -> None:
        how, owner, key = reference
        program = self.program
        uses.add(self.of_type(owner))
        name = simple_name(key)
        if name == "loadClass":
            uses.habits.add(LOADS_CLASSES)
        if not program.summary(owner):
            if owner == "java.lang.Class" and name in _HABITS:
                uses.habits.add(_HABITS[name])
            elif owner == "java.lang.Package" and _FROM_MANIFEST.match(name):
                uses.facts.add("resource:META-INF/MANIFEST.MF")
            elif owner in ("java.lang.System", "java.util.Properties") and name in _SETTERS:
                uses.writes.add(ANY_PROPERTY)
            elif how.startswith("INVOKE"):
                _outside_store(uses, how, owner, name)
        elif how == "LITERAL":
            self._header(uses, owner)
        elif how == "LAMBDA":
            uses.add(self.of_touch(owner))
            uses.facts.add(f"overrides:{program.steady_class(owner)}")
        elif key and how not in ("INVOKEVIRTUAL", "INVOKEINTERFACE"):
            declarers = program.declarers(owner, key)
            if not declarers or declarers[0].name != owner:
                uses.facts.add(f"link:{program.steady_class(owner)}#{key}")
            if not is_method(key):
                self._field(uses, how, declarers, key)

    def _field(self, uses: Uses, how: str, declarers: list[ClassSummary], name: str) -> None:
        for declarer in declarers:
            uses.add(self.of_touch(declarer.name))
            uses.facts.add(f"field:{self.program.steady_member(declarer.name, name)}")
            (uses.reads if how.startswith("GET") else uses.writes).add(
                f"field {declarer.name}#{name}"
            )

    def _declaration(self, uses: Uses, test: str) -> None:
        class_name, method = split_test(test)
        uses.add(self._of_fixture(class_name))
        if method:
            uses.facts.add(f"test:{class_name}#{method}")
            start = f"{method}("
            for summary in self.program.lineage(class_name):
                for member in [m for key, m in summary.members.items() if key.startswith(start)]:
                    self._annotations(uses, [*member.annotations, *member.types])

    def _fixture(self, class_name: str) -> Uses:
        uses = Uses({f"fixture:{class_name}"})
        uses.add(self.of_touch(class_name))
        for summary in with_enclosing(self.program, class_name):
            uses.add(self.of_type(summary.name))
            members = fixture_members(self.program, summary)
            named = [name for member in members for name in (*member.annotations, *member.types)]
            self._annotations(uses, [*summary.annotations, *named])
        return uses


def _outside_store(uses: Uses, how: str, owner: str, name: str) -> None:
    """A test framework's store, or a registry behind a library's static methods, such as `MDC`."""
    if _FRAMEWORK_STORE.search(owner) and (owner.endswith("Store") or "Attribute" in name):
        state = f"{STORE}of the test framework"
    elif how == "INVOKESTATIC" and not _HOLDS_NOTHING.match(owner):
        state = STORE + owner
    else:
        return
    (uses.writes if _FILLS.match(name) else uses.reads).add(state)
    if "ompute" in name:
        uses.reads.add(state)
