"""What ran beneath a method, judged from the calls among the methods that one test ran."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from pyroaring import BitMap

from finerts.facts.classes import INITIALISER, simple_name
from finerts.facts.recording import Mark, Write
from finerts.facts.references import classes_in
from finerts.selection.declarations import is_test
from finerts.selection.program import Program

_NO_CALLBACKS = ("java.lang.String", "java.lang.Math", "java.lang.Character", "java.lang.Object")
_PURE = re.compile(
    r"java\.lang\.(String\w*|Math|Character|Object|Integer|Long|Enum|ThreadLocal|\w+(Exception|Error))#"
    r"(?!getInteger|getLong)|java\.lang\.(System#arraycopy|ref\.)|java\.nio\.(\w+Buffer|charset)"
    r"|java\.io\.(Reader|InputStream|\w+Exception)#"
    r"|java\.util\.(?!Scanner|ResourceBundle|ServiceLoader|Properties|zip|jar|prefs|logging)"
)
_STORES = re.compile(
    r"#(put|add|set|compute|merge|push|offer|append|update|compareAnd)|(Local|Value)#get|^(?!java\.)"
)
_TAKES_FUNCTION = ("Ljava/util/function/", "Ljava/util/concurrent/Callable;", "Loader;")


class CallGraph:
    def __init__(self, program: Program, marks: dict[int, Mark]) -> None:
        self._program = program
        self._methods = {
            number: (name, key)
            for number, mark in marks.items()
            if mark.kind == "method"
            for name, _, key in [mark.name.partition("#")]
        }
        self._other_marks = BitMap(marks) - BitMap(self._methods)
        self._declarations = BitMap(n for n, mark in marks.items() if mark.kind == "declares")

    @cached_property
    def _edges(self) -> "_Edges":
        return _Edges(self._program, self._methods)

    def beneath(self, accessors: BitMap, ran: BitMap, write: Write) -> BitMap:
        """The marks that can have made a value that these accessors stored."""
        edges = self._edges
        reached = self._with_suppliers(accessors, ran, write.state)
        if not reached or reached.intersect(edges.tests):
            return ran
        new, held = reached, self._held_callbacks(ran, write.holds)
        while new:
            found = BitMap().union(*(edges.callees[mark] for mark in new))
            if new.intersect(edges.calling_out):
                found |= held
            new = (found & ran) - reached
            reached = reached | new
        if not reached.intersect(edges.storing):
            return ran  # The change was made elsewhere, through a reference that was handed on.
        # Files, properties and reflection are not tied to the method that used them.
        if reached.intersect(edges.impure):
            reached |= (ran & self._other_marks) - self._declarations
        return reached

    def _with_suppliers(self, accessors: BitMap, ran: BitMap, state: str) -> BitMap:
        """A setter stores, and a getter lets be stored, what its callers made."""
        edges = self._edges
        reached = new = accessors & edges.all
        while new:
            between = (m for m in new if m in edges.setters or state in edges.returned.get(m, ()))
            new = (BitMap().union(*(edges.callers[mark] for mark in between)) & ran) - reached
            reached = reached | new
        return reached

    def _held_callbacks(self, ran: BitMap, holds: list[str] | None) -> BitMap:
        """Lambdas and overrides that the state holds, and may call: a cache's loader, say."""
        edges = self._edges
        if holds is None:
            return BitMap(m for m in ran & edges.callbacks if not edges.makers[m].intersect(ran))
        held = (each.name for name in holds for each in self._program.lineage(name))
        return BitMap().union(*(edges.callbacks_of[name] for name in held))


class _Edges:
    def __init__(self, program: Program, methods: dict[int, tuple[str, str]]) -> None:
        self.all = BitMap(methods)
        self.callees: dict[int, BitMap] = {mark: BitMap() for mark in methods}
        self.callers: dict[int, BitMap] = defaultdict(BitMap)
        self.makers: dict[int, BitMap] = defaultdict(BitMap)
        """For a callback, the methods other than initialisers that make its object."""
        self.callbacks, self.calling_out, self.setters, self.tests = (BitMap() for _ in range(4))
        self.callbacks_of: dict[str, BitMap] = defaultdict(BitMap)
        """For a class, its overrides and the targets of the lambdas that it makes."""
        self.impure = BitMap()
        """Methods that call what may read a file or a setting."""
        self.storing = BitMap()
        """Methods that may store into an object that existed before."""
        self.returned: dict[int, set[str]] = {}
        self._program, self._methods = program, methods
        self._marks = {method: mark for mark, method in methods.items()}
        self._below: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._by_interface: dict[str, BitMap] = defaultdict(BitMap)
        self._constructed_by: dict[str, BitMap] = defaultdict(BitMap)
        for mark, (name, key) in methods.items():
            supertypes = {each for summary in program.lineage(name) for each in summary.supertypes}
            for supertype in () if key.startswith("<") else supertypes:
                self._below[supertype, key].append(mark)
        for mark in methods:
            self._add_creations(mark)
        for mark in methods:
            self._add_calls(mark)
            self._classify(mark)

    def _targets(self, owner: str, key: str) -> list[int]:
        """The methods that ran and that a call can land in: inherited ones, and overrides."""
        above = (self._marks.get((each.name, key)) for each in self._program.lineage(owner))
        return [mark for mark in above if mark is not None] + self._below.get((owner, key), [])

    def _add_creations(self, mark: int) -> None:
        interface = ""
        name, own_key = self._methods[mark]
        for how, owner, key in self._program.references(name, own_key):
            made_here = [] if own_key == INITIALISER else [mark]
            if how == "LAMBDA":
                interface = owner
            elif how == "HANDLE":
                for target in self._targets(owner, key):
                    self.callees[mark].add(target)
                    self.callbacks.add(target)
                    self.callbacks_of[name].add(target)
                    self.makers[target].update(made_here)
                    self._by_interface[interface].add(target)
            elif key.startswith("<init>") and owner != name:
                self._constructed_by[owner].update(made_here)

    def _add_calls(self, mark: int) -> None:
        for how, owner, key in set(self._program.references(*self._methods[mark])):
            outside = not self._program.summary(owner)
            if how.startswith("PUT") and not self._methods[mark][1].startswith("<"):
                self.storing.add(mark)
            if not how.startswith("INVOKE"):
                continue
            if outside and _STORES.search(f"{owner}#{key}") and "StringBuilder" not in owner:
                self.storing.add(mark)
            targets = BitMap(self._targets(owner, key))
            if how == "INVOKEINTERFACE":
                targets |= self._by_interface.get(owner, BitMap())
            if outside and not _PURE.match(f"{owner}#{key}"):
                self.impure.add(mark)
            if outside and not owner.startswith(_NO_CALLBACKS):
                self.calling_out.add(mark)
                if any(kind in key for kind in _TAKES_FUNCTION):
                    for interface in classes_in(key.partition(")")[0]):
                        targets |= self._by_interface.get(interface, BitMap())
            self.callees[mark] |= targets
            for target in targets:
                self.callers[target].add(mark)

    def _classify(self, mark: int) -> None:
        program = self._program
        name, key = self._methods[mark]
        member = program.member(name, key)
        if member and is_test(program, member):
            self.tests.add(mark)
        if key.endswith(")V") and not key.endswith("()V") and simple_name(key) != "<init>":
            self.setters.add(mark)
        self.returned[mark] = {
            f"field {first.owner}#{first.member}"
            for first, second in pairwise(program.references(name, key))
            if first.how.startswith("GET") and second.how == "ARETURN"
        }
        outside = (program.outside_methods(each) for each in program.outside_supertypes(name))
        if not key.startswith("<") and any(found is None or key in found for found in outside):
            self.callbacks.add(mark)
            self.callbacks_of[name].add(mark)
            self.makers[mark] |= self._constructed_by.get(name, BitMap())
            for constructor in self._constructed_by.get(name, ()):
                self.callees[constructor].add(mark)
