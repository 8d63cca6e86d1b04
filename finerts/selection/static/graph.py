"""What can reach what, among classes as in STARTS, and among members as in mRTS."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property

from finerts.facts.classes import INITIALISER, PRIVATE, STATIC, ClassSummary, is_method
from finerts.facts.references import Reference, classes_in, parse_references
from finerts.selection.program import Program


class Graph:
    def __init__(self, edges: Mapping[str, Sequence[str]]) -> None:
        self.edges = edges

    @cached_property
    def users(self) -> dict[str, list[str]]:
        users = defaultdict(list)
        for node, targets in self.edges.items():
            for target in targets:
                users[target].append(node)
        return users

    def reaching(self, nodes: Iterable[str]) -> dict[str, str]:
        """Each node that can reach one of these, with the nearest of them."""
        return _search(nodes, self.users)

    def reached_from(self, nodes: Iterable[str]) -> dict[str, str]:
        return _search(nodes, self.edges)


def _search(starts: Iterable[str], neighbours: Mapping[str, Sequence[str]]) -> dict[str, str]:
    found = {node: node for node in starts}
    waiting = list(found)
    for node in waiting:
        for other in neighbours.get(node, ()):
            if other not in found:
                found[other] = found[node]
                waiting.append(other)
    return found


def summaries_of(program: Program) -> dict[str, ClassSummary]:
    return {name: s for name in program.classes.class_names() if (s := program.summary(name))}


def class_graph(program: Program) -> Graph:
    """A class leads to each class of the project that it names anywhere."""
    summaries, edges = summaries_of(program), {}
    for name, summary in summaries.items():
        named = {*summary.supertypes, *summary.annotations, *summary.nested, summary.outer}
        text = "\n".join(member.references for member in summary.members.values())
        named.update(classes_in(text), (each.owner for each in parse_references(text)))
        named.update(t for m in summary.members.values() for t in (*m.types, *m.annotations))
        edges[name] = sorted(named & summaries.keys() if summary.readable else summaries)
    return Graph(edges)


class MemberGraph(Graph):
    """A member is the node `Class#key`. The other nodes stand between members:

    - `call Class#key` is an instruction's target, before it is resolved or dispatched;
    - `type Class` is a class's place in the hierarchy, and `init Class` its initialisation;
    - `object Class` is what the JDK or a library can do with an instance.
    """

    def __init__(
        self, program: Program, outside: Callable[[Reference], Iterable[str]] = lambda _: ()
    ) -> None:
        """`outside` names nodes for what an instruction does outside the project."""
        self._program, self._outside = program, outside
        self.summaries = summaries_of(program)
        self.subtypes: dict[str, list[str]] = defaultdict(list)
        for name in self.summaries:
            for supertype in program.lineage(name)[1:]:
                self.subtypes[supertype.name].append(name)
        self._edges: dict[str, Sequence[str]] = {}
        self._nodes_of = cache(self._nodes_of_reference)
        for summary in self.summaries.values():
            self._add_class(summary)
        super().__init__(self._edges)

    def members_of(self, name: str) -> list[str]:
        summary = self.summaries.get(name)
        return [f"type {name}", *(f"{name}#{key}" for key in (summary.members if summary else ()))]

    def family(self, name: str) -> set[str]:
        """The classes through which a call can land in this one."""
        below = [name, *self.subtypes.get(name, ())]
        return {above.name for each in below for above in self._program.lineage(each)}

    def overrides_outside(self, name: str, key: str) -> bool:
        return key in self._overriding(name, {key})

    def _overriding(self, name: str, keys: Iterable[str]) -> set[str]:
        """Those of these methods that a supertype outside the project has, or may have."""
        found: set[str] = set()
        for methods in map(self._program.outside_methods, self._program.outside_supertypes(name)):
            found.update(keys if methods is None else methods.intersection(keys))
        return {key for key in found if is_method(key) and key[0] != "<"}

    def _add_class(self, summary: ClassSummary) -> None:
        name, program, edges = summary.name, self._program, self._edges
        lineage = program.lineage(name)
        edges[f"type {name}"] = [
            f"type {each}" for each in summary.supertypes if each in self.summaries
        ]
        if not summary.readable:
            edges[f"type {name}"] = [n for each in self.summaries for n in self.members_of(each)]
        edges[f"init {name}"] = [f"type {name}", *(f"{s.name}#{INITIALISER}" for s in lineage)]
        edges[f"object {name}"] = [
            f"{each.name}#{key}"
            for each in lineage
            for key in sorted(self._overriding(name, each.members))
            if not each.members[key].access & (STATIC | PRIVATE)
        ]
        for key, member in summary.members.items():
            references = parse_references(member.references)
            nodes = [node for reference in references for node in self._nodes_of(reference)]
            if key.startswith("<init>"):
                nodes.append(f"object {name}")
            edges[f"{name}#{key}"] = [f"init {name}", *nodes]

    def _nodes_of_reference(self, reference: Reference) -> tuple[str, ...]:
        how, owner, key = reference
        if owner not in self.summaries:
            return tuple(self._outside(reference)) if owner else ()
        if how == "TYPE":
            return (f"type {owner}",)
        if how in ("LITERAL", "LAMBDA"):
            return f"init {owner}", f"{'object' if key else 'type'} {owner}"
        node = f"call {owner}#{key}"
        if node not in self._edges:
            self._edges[node] = [f"type {owner}", *self.targets(owner, key)]
        inherited = self._program.outside_supertypes(owner) if len(self._edges[node]) == 1 else ()
        return node, *(n for each in inherited for n in self._outside(Reference(how, each, key)))

    def targets(self, owner: str, key: str) -> list[str]:
        if key[0] == "<":
            return [f"{owner}#{key}"]
        declarers = self._program.declarers(owner, key)
        fixed = declarers and declarers[0].members[key].access & (STATIC | PRIVATE)
        for subtype in self.subtypes.get(owner, ()) if is_method(key) and not fixed else ():
            declarers += self._program.declarers(subtype, key)
        return sorted({f"{each.name}#{key}" for each in declarers})
