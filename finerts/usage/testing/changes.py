"""Which patterns can reach a change between two versions, and the constants that they meet."""

import contextlib
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import islice

from finerts.bytecode import jvm
from finerts.bytecode.flow import ClassFlow
from finerts.ecosystem.versions import Version
from finerts.ecosystem.workshop import Workshop
from finerts.facts.names import readable
from finerts.facts.usage import Member, Pattern, Value
from finerts.selection.members import member_table
from finerts.selection.static import blind_spots
from finerts.selection.static.differences import Differences
from finerts.selection.static.graph import Graph, MemberGraph
from finerts.usage.testing.mutation import Constants
from finerts.workspace.jars import unzip

_NEAREST = 40


class Code:
    """One version's."""

    def __init__(self, workshop: Workshop, version: Version) -> None:
        self._workshop, self.version = workshop, version
        self.program = workshop.program(version.jars, version.dependencies)
        self._flow = cache(self._read)

    @cached_property
    def entries(self) -> dict[str, bytes]:
        return {name: data for jar in self.version.jars[::-1] for name, data in unzip(jar).items()}

    def _read(self, name: str) -> ClassFlow | None:
        jvm.start(self._workshop.jdk)
        with contextlib.suppress(KeyError, ValueError):
            return ClassFlow(self.entries[name.replace(".", "/") + ".class"])
        return None

    def constants(self, node: str) -> list[Value]:
        name, _, key = node.partition("#")
        if not (flow := self._flow(name)):
            return []
        if method := flow.methods.get(key):
            return method.constants()
        return [value for field, value in flow.field_constants().items() if key in (field, "")]

    def place_of(self, member: Member) -> tuple[str, int]:
        """Its source file, within the package's folders, and its first line."""
        for summary in self.program.declarers(member.owner, member.key)[:1]:
            method = (flow := self._flow(summary.name)) and flow.methods.get(member.key)
            folder = summary.name.rpartition(".")[0].replace(".", "/")
            line = method.line_of(min(1, len(method.code) - 1)) if method else 0
            return f"{folder}/{summary.source}", line or 1
        return "", 1

    def constants_of(self, pattern: Pattern) -> Constants:
        """Those of its own methods, and of their classes."""
        members = [step.member for step in pattern.steps]
        nodes = [*(f"{m.owner}#{m.key}" for m in members), *(m.owner for m in members)]
        return Constants(value for node in nodes for value in self.constants(node))


class Changes:
    def __init__(self, workshop: Workshop, old: Code, new: Code, everything: bool) -> None:
        self._old, self._new = old, new
        then, now = old.program.classes, new.program.classes
        names = {*then.class_names(), *now.class_names()}
        differing = (name for name in names if then.content_of(name) != now.content_of(name))
        differences = Differences(new.program, differing, lambda n: member_table(old.program, n))
        self._graph = MemberGraph(new.program, blind_spots.blind_spots)
        self._changed = set(differences.nodes(self._graph))
        for name in (each for each in differences.classes if not then.content_of(each)):
            self._changed.update(self._graph.members_of(name))
        unseen = [blind_spots.FINDS, blind_spots.INSPECTS] * bool(differences.classes)
        self._reaching = self._graph.reaching([*sorted(self._changed), *unseen])
        self._direct = self._graph.reaching(self._changed)
        needs = [set(map(workshop.content_of, each.version.dependencies)) for each in (old, new)]
        resources = [{e for e in each.entries.items() if _is_resource(e[0])} for each in (old, new)]
        self._everything = everything or needs[0] != needs[1] or resources[0] != resources[1]
        self._nearest = cache(self._find_nearest)

    def _entries(self, member: Member) -> list[str]:
        own = [f"init {member.owner}", f"call {member.owner}#{member.key}"]
        return [*self._graph.targets(member.owner, member.key), *own, f"object {member.owner}"]

    def affects(self, pattern: Pattern) -> bool:
        nodes = (node for step in pattern.steps for node in self._entries(step.member))
        return self._everything or any(node in self._reaching for node in nodes)

    @cached_property
    def _towards_changes(self) -> Graph:
        edges, direct = self._graph.edges, self._direct
        return Graph({n: [each for each in edges.get(n, ()) if each in direct] for n in direct})

    def _find_nearest(self, member: Member) -> list[str]:
        entries = [node for node in self._entries(member) if node in self._direct]
        reached = self._towards_changes.reached_from(entries)
        return list(islice((n for n in reached if n in self._changed and " " not in n), _NEAREST))

    def reached_by(self, members: Iterable[Member]) -> list[str]:
        nodes = dict.fromkeys(node for member in members for node in self._nearest(member))
        return [readable("method", node) for node in nodes]

    def is_direct(self, pattern: Pattern) -> bool:
        """Whether it reaches changed code, and not only what the graph cannot see past."""
        return self._everything or any(self._nearest(step.member) for step in pattern.steps)

    def constants(self, pattern: Pattern) -> Constants:
        """Those that only one version has come first."""
        news: list[Value] = []
        kept: list[Value] = []
        for node in dict.fromkeys(n for step in pattern.steps for n in self._nearest(step.member)):
            before, after = self._old.constants(node), self._new.constants(node)
            shared = set(before) & set(after)
            news += (value for value in (*after, *before) if value not in shared)
            kept += after
        return Constants([*news, *kept, *self._old.constants_of(pattern).values])


def _is_resource(name: str) -> bool:
    if name.startswith("META-INF/"):
        return (
            name.startswith(("META-INF/services/", "META-INF/versions/"))
            and "module-info" not in name
        )
    return not name.endswith(".class")
