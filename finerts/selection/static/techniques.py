"""The published techniques, each a view of the same data. They select whole test classes."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from pyroaring import AbstractBitMap

from finerts.facts.classes import top_level
from finerts.facts.names import USED, readable
from finerts.facts.records import History
from finerts.selection.declarations import with_enclosing
from finerts.selection.program import Program
from finerts.selection.sharing import union
from finerts.selection.static.differences import Differences
from finerts.selection.static.graph import Graph, MemberGraph, class_graph

Users = dict[str, set[str]]
"""For each of some classes, the test classes that depend on it."""


class View:
    """One test task, as a technique sees it."""

    def __init__(
        self,
        program: Program,
        history: History,
        test_classes: set[str],
        differences: Differences,
        uses_member_graph: bool = True,
    ) -> None:
        self.program, self.history, self.test_classes = program, history, test_classes
        self.differences, self.uses_member_graph = differences, uses_member_graph

    @cached_property
    def class_graph(self) -> Graph:
        return class_graph(self.program)

    @cached_property
    def member_graph(self) -> MemberGraph:
        return MemberGraph(self.program)

    @cached_property
    def recorded(self) -> dict[str, set[str]]:
        """For each test class, the classes that its tests used when they last passed."""
        footprints: dict[str, list[AbstractBitMap]] = {root: [] for root in self.test_classes}
        for latest, *_ in self.history.passes.values():
            footprints.get(latest.root, []).append(latest.footprint)
        owners = {}
        for number, fact in self.history.facts.items():
            if fact.name.startswith(USED):
                steady = fact.name.removeprefix(USED)
                summary = self.program.by_steady_name(steady) if "${" in steady else None
                owners[number] = summary.name if summary else steady
        return {
            root: {owners[n] for n in union(its) if n in owners} for root, its in footprints.items()
        }

    def recorded_users(self, classes: Iterable[str]) -> Users:
        return {c: {root for root, used in self.recorded.items() if c in used} for c in classes}

    def static_users(self, classes: Iterable[str]) -> Users:
        return {c: self.test_classes & self.class_graph.reaching([c]).keys() for c in classes}

    @cached_property
    def entries(self) -> dict[str, list[str]]:
        """For each test class, the members that a test framework may call."""
        entries: dict[str, list[str]] = {root: [] for root in self.test_classes}
        for name in self.program.classes.test_class_names():
            for summary in with_enclosing(self.program, name):
                entries.get(top_level(name), []).extend(self.member_graph.members_of(summary.name))
        return entries

    def reaching(self, nodes: Iterable[str]) -> dict[str, str]:
        """The test classes that reach one of these in the member graph, and which."""
        found = self.member_graph.reaching(nodes)
        reached = (
            (root, next(filter(None, map(found.get, its)), ""))
            for root, its in self.entries.items()
        )
        return {root: node for root, node in reached if node}


@dataclass(frozen=True)
class Technique:
    name: str
    select: Callable[[View], Mapping[str, str]]
    """Gives test classes to run, each with the reason. It can only add to what finerts selects."""
    is_static: bool = False
    """Whether it needs no recording, and so can go with `--since`."""


def _by_class(users: Users) -> dict[str, str]:
    return {root: f"the class `{name}` changed" for name in sorted(users) for root in users[name]}


def _fine(view: View, users_of: Callable[[Iterable[str]], Users]) -> dict[str, str]:
    if not view.differences.classes:
        return {}
    graph = view.member_graph
    users = users_of(view.differences.beyond_findings(graph))
    if not view.uses_member_graph:
        return _by_class(users)
    candidates = set().union(*users.values())
    reasons = {
        root: reaches(node) for root, node in view.reaching(view.differences.nodes(graph)).items()
        if root in candidates
    }  # fmt: skip
    for name, roots in sorted(users.items()):
        if roots - reasons.keys():
            for root in roots - view.reaching(graph.members_of(name)).keys():
                reasons.setdefault(root, f"`{name}` changed, which the member graph does not reach")
    return reasons


def reaches(node: str) -> str:
    name = re.sub("^(call|type|object) ", "", node)
    return f"it can reach `{readable('method', name)}`, which changed"


TECHNIQUES = [
    Technique("finerts", lambda _: {}, is_static=True),
    Technique("ekstazi", lambda view: _by_class(view.recorded_users(view.differences.classes))),
    Technique("fine-ekstazi", lambda view: _fine(view, view.recorded_users)),
    Technique("starts", lambda view: _by_class(view.static_users(view.differences.classes)), True),
    Technique("fine-starts", lambda view: _fine(view, view.static_users), is_static=True),
]
