"""Selects with no recording, by comparing with a revision in which the tests are taken to pass.

The member graph tells which tests can reach a change. Where it is blind, the choice is widened.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from finerts.facts.classes import STATIC, ClassSummary, is_method, simple_name, top_level
from finerts.facts.names import split_test
from finerts.facts.records import Reason, Selection
from finerts.selection import declarations
from finerts.selection.shards import Shard
from finerts.selection.static import blind_spots as blind
from finerts.selection.static.graph import MemberGraph
from finerts.selection.static.techniques import Technique, View, reaches

_PLAIN_TESTS = {"org.junit.Test", "org.junit.jupiter.api.Test", "org.junit.jupiter.api.DisplayName"}


@dataclass(frozen=True)
class Surroundings:
    """What differs besides the classes."""

    why_all: str
    """A resource, a library or the launch."""
    file: str
    """Another file of the project, if there is any."""
    named_in_resources: set[str]
    """Classes that may be loaded for any test, as a service or by a logging configuration."""


class Static:
    """A unit is a test, or a whole top-level class where its tests cannot be told apart."""

    def __init__(self, view: View, around: Surroundings, technique: Technique) -> None:
        self._view, self._around, self._technique = view, around, technique
        self._program = view.program
        view.member_graph = MemberGraph(view.program, blind.blind_spots)
        self._graph = view.member_graph

    def selection(self, forced: Callable[[str], Reason | None], shard: Shard | None) -> Selection:
        reasons, roots = self._reasons(), self._view.test_classes
        tests = {root: declarations.declared_tests(self._program, root) for root in roots}
        selected = {}
        for root, its in tests.items():
            for test in its:
                text = reasons.get(test) or reasons.get(root)
                if reason := Reason("static", text) if text else forced(test):
                    selected[test] = [reason]
        whole = {root for root in roots if root in reasons or (not tests[root] and forced(root))}
        busy = whole | {top_level(split_test(test)[0]) for test in selected}
        foreign = {root for root in ("", *roots) if shard and not shard.owns(root)}
        elsewhere = {test for root in foreign - {""} for test in tests[root] if test in selected}
        return Selection(
            selected={test: why for test, why in selected.items() if test not in elsewhere},
            unaffected={test for its in tests.values() for test in its} - selected.keys(),
            settled={root: tuple(its) for root, its in tests.items() if root not in busy},
            unexplored=whole - foreign,
            needs_jvm=bool(busy - foreign or self._around.why_all),
            elsewhere=elsewhere,
            classes_elsewhere=foreign,
        )

    def _reasons(self) -> dict[str, str]:
        view, around, graph = self._view, self._around, self._graph
        if around.why_all:
            return dict.fromkeys(view.test_classes, around.why_all)
        changed = view.differences.classes
        affected = graph.reaching(view.differences.nodes(graph))
        if self._technique.name == "finerts":
            reasons = {unit: reaches(node) for unit, node in self._reaching(affected).items()}
        else:
            reasons = {root: reaches(node) for root, node in view.reaching(affected).items()}
            reasons |= self._technique.select(view)
        for name in sorted(around.named_in_resources):
            if name in changed or not affected.keys().isdisjoint(graph.members_of(name)):
                return dict.fromkeys(
                    view.test_classes, f"a resource names `{name}`, which is affected"
                )
        self._widen(reasons, affected)
        self._add_readers_of_state(reasons)
        return reasons

    def _widen(self, reasons: dict[str, str], affected: dict[str, str]) -> None:
        view, graph = self._view, self._graph
        changed = view.differences.classes

        def add(units: Iterable[str], text: str) -> None:
            reasons.update({unit: text for unit in units if unit not in reasons})

        for root in view.test_classes if changed else ():
            found = declarations.discovery_classes(self._program, root)
            names = changed.intersection(each.name for each in found)
            add(self._redeclared(root, names), "its declaration or set-up changed")
        if changed or self._around.file:
            text = "it can reach reflection, a container or a process, which may find any change"
            add(self._reaching(graph.reaching([blind.FINDS])), text)
        if self._around.file:
            text = f"it can read files, and `{self._around.file}` changed"
            add(self._reaching(graph.reaching([blind.READS_FILES])), text)
        touched = changed.union(node.partition("#")[0] for node in affected if " " not in node)
        within_sight = view.class_graph.reaching(sorted(touched)) if touched else {}
        for unit in self._reaching(graph.reaching([blind.INSPECTS])) if touched else ():
            if name := within_sight.get(top_level(split_test(unit)[0])):
                add([unit], f"it can reach reflection or a library, and `{name}` is affected")

    def _redeclared(self, root: str, names: set[str]) -> list[str]:
        """Given the changed classes among those that decide what a test class holds."""
        units = []
        for name, key, how in self._view.differences.members if names else ():
            member = self._program.member(name, key)
            if name in names and member and declarations.is_test(self._program, member):
                own = (unit for unit in self._units[root] if unit.endswith(f"#{simple_name(key)}"))
                units += [*own] or [root]
            elif name in names and (how != "edited" or not member or member.annotations):
                units.append(root)
        return units

    def _add_readers_of_state(self, reasons: dict[str, str]) -> None:
        """A selected test may now leave other state behind than it did."""
        units = (
            (unit, nodes) for root, its in self._units.items() for unit, nodes in its.items()
            if unit in reasons or root in reasons
        )  # fmt: skip
        reached = self._graph.reached_from(node for _, nodes in units for node in nodes)
        if not reached:
            return
        fields = blind.shared_fields(self._program, self._graph)
        states = [field for field, writers in fields.items() if not writers.isdisjoint(reached)]
        states += [blind.READS_PROPERTIES] * (blind.SETS_PROPERTIES in reached)
        for unit, state in self._reaching(self._graph.reaching(states)).items():
            name = "a system property" if state == blind.READS_PROPERTIES else f"`{state}`"
            reasons.setdefault(unit, f"it can read {name}, which a selected test can set")
        for root in self._view.test_classes if blind.SETS_DEFAULTS in reached else ():
            reasons.setdefault(root, "a selected test can set the default locale or time zone")

    def _reaching(self, found: dict[str, str]) -> dict[str, str]:
        units = (item for its in self._units.values() for item in its.items())
        hits = ((unit, next(filter(None, map(found.get, nodes)), "")) for unit, nodes in units)
        return {unit: node for unit, node in hits if node}

    @cached_property
    def _units(self) -> dict[str, dict[str, list[str]]]:
        """For each top-level class, where each of its units enters the graph."""
        return {root: self._units_of(root) for root in self._view.test_classes}

    def _units_of(self, root: str) -> dict[str, list[str]]:
        program = self._program
        classes = declarations.discovery_classes(program, root)
        annotations = [a for s in classes for m in s.members.values() for a in m.annotations]
        annotations += [a for s in classes for a in s.annotations]
        common = [f"init {each.name}" for each in classes] + self._behind(annotations)
        common += [blind.FINDS] * bool(declarations.unknown_runner(program, root))
        tests = declarations.declared_tests(program, root)
        if not tests or not self._are_apart(root, classes, annotations):
            return {root: common + [n for s in classes for n in self._graph.members_of(s.name)]}
        plain = all(
            _PLAIN_TESTS.issuperset(member.annotations)
            for each in classes
            for member in each.members.values()
            if declarations.is_test(program, member)
        )
        entries: dict[str, list[str]] = {}
        for each in classes:
            for key, member in each.members.items():
                if declarations.is_test(program, member):
                    entries.setdefault(simple_name(key), []).append(f"{each.name}#{key}")
                # A test's annotation may name any other method, as its source of arguments.
                elif member.annotations or key[0] == "<" or not (plain or "lambda$" in key):
                    common.append(f"{each.name}#{key}")
        return {root: common} | {test: entries.get(split_test(test)[1], []) for test in tests}

    def _are_apart(self, root: str, classes: list[ClassSummary], annotations: list[str]) -> bool:
        """Whether each test gets a new instance, and the class keeps nothing between them."""
        junit = not any(name.startswith("org.testng.") for name in annotations)
        outside = set(self._program.outside_supertypes(root)) - {"java.lang.Object"}
        keeps = any(
            member.access & STATIC and member.types and member.types != ("java.lang.String",)
            for each in classes
            for key, member in each.members.items()
            if not is_method(key)
        )
        together = any(declarations.runs_together(self._program, each.name) for each in classes)
        return junit and not (outside or keeps or together)

    def _behind(self, annotations: list[str]) -> list[str]:
        """A framework makes what it likes of a class that an annotation names."""
        nodes = []
        for name in (names := declarations.with_meta_annotations(self._program, annotations)):
            for summary in self._program.lineage(name):
                nodes += self._graph.members_of(summary.name)
                more = [a for m in summary.members.values() for a in m.annotations]
                names += [a for a in {*more, *summary.annotations} if a not in names]
            nodes += [] if name in self._graph.summaries else blind.behind_annotation(name)
        return nodes
