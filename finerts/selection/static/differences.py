"""How the classes of two versions differ, in the terms of the member graph."""

from collections.abc import Callable, Iterable
from functools import cached_property

from finerts.facts.classes import INITIALISER, PRIVATE, STATIC, is_method
from finerts.selection.members import Table, compare, member_table
from finerts.selection.program import Program
from finerts.selection.static.graph import MemberGraph


class Differences:
    def __init__(
        self, program: Program, names: Iterable[str], before: Callable[[str], Table]
    ) -> None:
        """`names` are the classes whose bytes differ, and `before` gives their old members."""
        self._program = program
        tables = {name: (before(name), member_table(program, name)) for name in sorted(names)}
        self.classes = {n for n, (old, new) in tables.items() if [*old.items()] != [*new.items()]}
        """Those that differ in more than their debugging information."""
        self._old: Table = {}
        self._new: Table = {}
        for old, new in tables.values():
            self._old |= old
            self._new |= new

    @cached_property
    def members(self) -> list[tuple[str, str, str]]:
        """A class, a key or nothing for the class itself, and how it changed."""
        found = []
        for steady, how, _ in compare(self._old, self._new):
            owner, _, key = steady.partition("#")
            summary = self._program.by_steady_name(owner)
            real = {its: key for key, its in summary.steady_names.items()} if summary else {}
            found.append((summary.name if summary else owner, real.get(key, key), how))
        return found

    def nodes(self, graph: MemberGraph) -> dict[str, str]:
        """The nodes that now behave otherwise, each with the class that is the cause."""
        nodes = {}
        for name, key, how in self.members:
            summary = graph.summaries.get(name)
            if summary and not summary.readable:
                nodes[f"type {name}"] = name
            elif how == "declared differently":
                # Visibility decides what overrides what.
                related = graph.family(name) - {name}
                if key and any(key in graph.summaries[each].members for each in related):
                    nodes[f"{name}#{key}"] = name
            elif not key:
                nodes[f"type {name}"] = name
            else:
                nodes[f"{name}#{key}"] = name
                if how == "removed":
                    nodes |= {f"call {each}#{key}": name for each in graph.family(name)}
                    below = (name, *graph.subtypes.get(name, ()))
                    nodes |= {f"object {n}": name for n in below if graph.overrides_outside(n, key)}
        return nodes

    def beyond_findings(self, graph: MemberGraph) -> set[str]:
        """The classes with a change that FineRTS's findings do not let a test skip.

        Those are reordered members, other modifiers or `throws`, and members that are added or
        removed and override, hide or initialise nothing.
        """
        found = set()
        for name, key, how in self.members:
            if how != "declared differently" and (
                how == "edited" or not key or self._is_in_hierarchy(graph, name, key)
            ):
                found.add(name)
        return found

    def _is_in_hierarchy(self, graph: MemberGraph, name: str, key: str) -> bool:
        member = self._program.member(name, key)
        if key[0] == "<":
            return key == INITIALISER
        if member and is_method(key) and member.access & PRIVATE and not member.access & STATIC:
            return False
        others = (graph.summaries[each] for each in graph.family(name) - {name})
        return graph.overrides_outside(name, key) or any(key in each.members for each in others)
